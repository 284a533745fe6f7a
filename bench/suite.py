"""Make the tables of docs/performance.md, and put each through bench/run with its peers."""

import argparse
import gzip
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import machine


@dataclass(frozen=True)
class Table:
    source: str
    # The script that makes the table from its source, and its arguments before the output.
    recipe: str = ""
    peers: str = ""
    repeats: int = 3
    # Flags to time sneq with, beside its defaults.
    also: tuple[str, ...] = ()


SMALL_PEERS = "opentsne,onedal,umap"
SHORTCUTS = ("--search lists", "--levels 1", "--attraction thinned", "--attraction exact", "--workers 2")
TABLES = {
    "covid10k": Table("covid10k", peers=SMALL_PEERS),
    "mnist50": Table("mnist", "pca50.py", SMALL_PEERS, also=("--attraction exact", "--kernels portable")),
    "cytof80k": Table("cytof80k", peers=SMALL_PEERS),
    "shifted": Table("mnist", "shift.py"),
    "covid1m": Table("covid10k", "grow.py 1000000", "umap", also=SHORTCUTS),
    "covid10m": Table("covid10k", "grow.py 10000000", repeats=1),
    "covid25m": Table("covid10k", "grow.py 25000000", repeats=1),
}


def make(table: Table, data: Path, out: Path, python: Path) -> Path:
    """Write a table as out, unless it is there, and return the file of its labels."""
    labels, source = data / table.source / "labels.txt", out.with_name(f"{table.source}.npy")
    if not source.exists():
        with gzip.open(data / table.source / "X.npy.gz") as packed, source.open("wb") as plain:
            shutil.copyfileobj(packed, plain)
    if not table.recipe:
        return labels
    script, *arguments = table.recipe.split()
    adds_rows = script != "pca50.py"
    if not out.exists():
        command: list[str | Path] = [python, machine.BENCH / script, source, *arguments, out]
        subprocess.run([*command, *(["--labels", str(labels)] if adds_rows else [])], check=True)
    return out.with_suffix(".labels.txt") if adds_rows else labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to bench/run.")
    parser.add_argument("data", type=Path, help="a folder for each source, with X.npy.gz and labels.txt")
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--envs", type=Path, default=machine.WORK)
    parser.add_argument("--out", type=Path, default=machine.WORK / "suite", help="for tables and results")
    args, others = parser.parse_known_args()

    args.out.mkdir(parents=True, exist_ok=True)
    python = machine.python(args.envs, "peers")
    for name in args.only:
        table, path = TABLES[name], args.out / f"{name}.npy"
        labels = make(table, args.data, path, python)
        command: list[str | Path] = [sys.executable, machine.BENCH / "compare.py", path, "--labels", labels]
        command += ["--peers", table.peers, "--repeats", str(table.repeats), "--envs", args.envs]
        command += [f"--also={flags}" for flags in table.also]
        subprocess.run([*command, "--out", args.out / name, *others], check=True)
    results = sorted(args.out.glob("*/results.json"))
    subprocess.run([python, machine.BENCH / "growth.py", args.out / "time-by-rows.png", *results], check=True)


if __name__ == "__main__":
    main()
