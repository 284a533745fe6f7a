"""Plot time against rows for sneq and its peers, from the results.json files of bench/run."""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

NAMES = {
    "sneq": "sneq",
    "opentsne": "openTSNE",
    "onedal": "oneDAL",
    "sklearn": "scikit-learn",
    "umap": "umap-learn",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path, help="the file to write")
    parser.add_argument("results", type=Path, nargs="+")
    args = parser.parse_args()

    times: dict[str, list[tuple[int, float]]] = defaultdict(list)
    settings = set()
    for path in args.results:
        results = json.loads(path.read_text())
        settings.add("{threads} threads of {cpu}".format_map(results))
        rows = results["programs"][0]["runs"][0]["report"]["rows"]
        for program in results["programs"]:
            if program["program"] in NAMES:
                times[program["program"]].append((rows, program["seconds"]))
    if len(settings) > 1:
        parser.error(f"the results are from different settings: {'; '.join(sorted(settings))}")

    figure = Figure(figsize=(6.4, 4.2), layout="constrained")
    axes = figure.subplots()
    for name, points in times.items():
        axes.loglog(*zip(*sorted(points), strict=True), marker="o", label=NAMES[name])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axis.set_minor_formatter(NullFormatter())
    axes.set(xlabel="Rows", ylabel="Seconds", title=settings.pop())
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(args.picture, dpi=120)


if __name__ == "__main__":
    main()
