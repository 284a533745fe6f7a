"""Measure warm starts on a table that grows by 5% a night, against a cold run of each night's rows.

The last night has every row. Rows arrive in a random order, or with --groups one group after
another, as samples do. A map's span is its largest coordinate less its smallest.

With --changed there is one night, on which a share of the rows swap their values and keep their ids.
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
CHANGED_SHARES = (0, 0.1, 0.3, 0.5, 0.8, 1)


@dataclass(frozen=True)
class Map:
    file: Path
    y: NDArray[np.float64]
    kl: float
    start: str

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
    facts = json.loads(report.read_text())
    return Map(file, y, facts["kl"], facts["options"]["init"])


def write(table: Path, x: NDArray[np.float64]) -> None:
    lines = ["id," + ",".join(f"c{j}" for j in range(x.shape[1]))]
    lines += [f"row{i}," + ",".join(map(str, row)) for i, row in enumerate(x)]
    table.write_text("\n".join(lines))


def grow(sneq: Path, table: Path, x: NDArray[np.float64]) -> None:
    print("| Night | Rows | Median move, % of span | KL ÷ cold | Span ÷ cold |\n|---|---|---|---|---|")
    last = None
    for night in range(NIGHTS + 1):
        rows = round(len(x) / GROWTH ** (NIGHTS - night))
        write(table, x[:rows])
        cold = embed(sneq, table, f"cold{night}")
        if last is None:
            last = cold
            continue
        warm = embed(sneq, table, f"warm{night}", last)
        move = np.median(np.linalg.norm(warm.y[: len(last.y)] - last.y, axis=1)) / last.span
        ratios = f"{warm.kl / cold.kl:.3f} | {warm.span / cold.span:.3f}"
        print(f"| {night} | {rows} | {100 * move:.2f} | {ratios} |", flush=True)
        last = warm


def change(sneq: Path, table: Path, x: NDArray[np.float64]) -> None:
    print("| Changed | Start | Median move of the others, % of span | KL ÷ cold |\n|---|---|---|---|")
    write(table, x)
    earlier = embed(sneq, table, "earlier")
    for share in CHANGED_SHARES:
        count = round(share * len(x))
        write(table, np.vstack([np.roll(x[:count], 1, axis=0), x[count:]]))
        cold, warm = embed(sneq, table, "cold"), embed(sneq, table, "warm", earlier)
        moves = np.linalg.norm(warm.y - earlier.y, axis=1)[count:] / earlier.span
        move = f"{100 * np.median(moves):.2f}" if len(moves) else ""
        print(f"| {share:.0%} | {warm.start} | {move} | {warm.kl / cold.kl:.3f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("input", help="a .npy file")
    parser.add_argument("--groups", type=Path, help="each row's group, one to a line")
    parser.add_argument("--seed", type=int, default=0, help="of the order of arrival")
    parser.add_argument("--changed", action="store_true", help="change rows under their ids, and add none")
    args = parser.parse_args()

    x = np.load(args.input)
    x = x[arrival_order(len(x), args.groups, args.seed)]
    measure = change if args.changed else grow
    with tempfile.TemporaryDirectory() as folder:
        measure(machine.build_sneq(), Path(folder, "table.csv"), x)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        raise SystemExit(error.stderr or str(error)) from None
