"""Measure warm starts on a table that grows by 5% a night, against a cold run of each night's rows.

The last night has every row. Rows arrive in a random order, or with --groups one group after
another, as samples do. A map's span is its largest coordinate less its smallest.
"""

import argparse
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import machine

NIGHTS = 10
GROWTH = 1.05


@dataclass(frozen=True)
class Map:
    file: Path
    y: NDArray[np.float64]
    kl: float

    @property
    def span(self) -> float:
        return float(np.ptp(self.y))


def arrival_order(rows: int, groups: Path | None, seed: int) -> NDArray[np.intp]:
    rng = np.random.default_rng(seed)
    if groups is None:
        return rng.permutation(rows)
    names, group = np.unique(groups.read_text().splitlines(), return_inverse=True)
    if len(group) != rows:
        raise SystemExit(f"{groups} has {len(group)} lines for {rows} rows")
    return np.argsort(rng.permutation(len(names))[group], kind="stable")


def embed(sneq: Path, table: Path, name: str, earlier: Map | None = None) -> Map:
    file, report = table.with_name(f"{name}.csv"), table.with_name("report.json")
    command: list[str | Path] = [sneq, "embed", table, "-o", file, "--report", report]
    command += ["--store", table.with_name("store")]
    if earlier:
        command += ["--warm-start", earlier.file]
    machine.measure(command, threads=2)
    y = np.loadtxt(file, delimiter=",", skiprows=1, usecols=(1, 2))
    return Map(file, y, json.loads(report.read_text())["kl"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("input", help="a .npy file")
    parser.add_argument("--groups", type=Path, help="each row's group, one to a line")
    parser.add_argument("--seed", type=int, default=0, help="of the order of arrival")
    args = parser.parse_args()

    x = np.load(args.input)
    x = x[arrival_order(len(x), args.groups, args.seed)]
    lines = ["id," + ",".join(f"c{j}" for j in range(x.shape[1]))]
    lines += [f"row{i}," + ",".join(map(str, row)) for i, row in enumerate(x)]
    sneq = machine.build_sneq()

    print("| Night | Rows | Median move, % of span | KL ÷ cold | Span ÷ cold |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        table, last = Path(folder, "table.csv"), None
        for night in range(NIGHTS + 1):
            rows = round(len(x) / GROWTH ** (NIGHTS - night))
            table.write_text("\n".join(lines[: rows + 1]))
            cold = embed(sneq, table, f"cold{night}")
            if last is None:
                last = cold
                continue
            warm = embed(sneq, table, f"warm{night}", last)
            move = np.median(np.linalg.norm(warm.y[: len(last.y)] - last.y, axis=1)) / last.span
            ratios = f"{warm.kl / cold.kl:.3f} | {warm.span / cold.span:.3f}"
            print(f"| {night} | {rows} | {100 * move:.2f} | {ratios} |", flush=True)
            last = warm


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        raise SystemExit(error.stderr or str(error)) from None
