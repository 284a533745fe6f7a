"""Lay out a comparison's results as Markdown."""

from collections import defaultdict
from typing import Any

# Heading, key and number format.
COLUMNS = [
    ("Program", "program", ""),
    ("Seconds", "seconds", ",.2f"),
    ("Times faster (sneq)", "speedup", ",.1f"),
    ("MB", "peak_mb", ",.0f"),
    ("Store, bytes a row", "store_bytes_a_row", ",.0f"),
    ("kl", "kl", ".3f"),
    ("sampled_kl", "sampled_kl", ".3f"),
    ("recall10", "recall10", ".3f"),
    ("label_error", "label_error", ".3f"),
    ("spearman", "spearman", ".2f"),
    ("Reported kl", "reported_kl", ".3f"),
]


def line(cells: list[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def markdown(results: dict[str, Any]) -> str:
    sneq, *peers = results["programs"]
    rows = [sneq, *(peer | {"speedup": peer["seconds"] / sneq["seconds"]} for peer in peers)]
    lines = [
        "{input} on {cpu}. Threads: {threads}. Runs of sneq: {repeats}.".format_map(results),
        "",
        line([heading for heading, _, _ in COLUMNS]),
        line(["---:" if spec else "---" for _, _, spec in COLUMNS]),
    ]
    for row in rows:
        lines.append(line(["" if row.get(key) is None else format(row[key], f) for _, key, f in COLUMNS]))
    lines += ["", "Versions: " + "; ".join(row["version"] for row in rows) + "."]
    seconds: dict[str, float] = defaultdict(float)
    for stage in sneq["runs"][-1]["report"]["stages"]:
        seconds["coarser levels" if "sample_rows" in stage else stage["name"]] += stage["seconds"]
    times = ", ".join(f"{name} {spent:.2f}" for name, spent in seconds.items())
    lines += ["", f"Seconds by stage in sneq's last run: {times}."]
    return "\n".join(lines)
