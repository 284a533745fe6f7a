"""Time sneq beside its peers on one table, score every map alike, and print a Markdown table."""

import argparse
import json
import statistics
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import machine
import programs
import table
from programs import Run


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def existing(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text} is not a file")
    return Path(text).absolute()


def peer_names(text: str) -> list[str]:
    names = list(dict.fromkeys(filter(None, text.split(","))))
    for name in names:
        if name not in programs.PEERS:
            raise argparse.ArgumentTypeError(f"unknown peer {name}; choose from {', '.join(programs.PEERS)}")
    return names


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    add = parser.add_argument
    add("input", type=existing, help="a .npy table of at most 50 columns")
    add("--labels", type=existing, help="a file with one label for each row, for label_error")
    add("--threads", type=positive, default=2, help="for every program (default: 2)")
    add("--repeats", type=positive, default=1, help="runs of sneq (default: 1)")
    add("--peer-repeats", type=positive, default=1, help="runs of each peer, at most (default: 1)")
    add("--peers", type=peer_names, default="opentsne,onedal", help="'' for none (default: %(default)s)")
    add("--sneq", type=existing, help="a binary to time (default: build this checkout)")
    add("--beside", type=existing, help="another sneq binary to time, such as the last release")
    add("--also", action="append", default=[], metavar="FLAGS", help="time sneq with these flags too")
    add("--envs", type=Path, default=machine.WORK, help="where the environments live (default: bench/.work)")
    add("--out", type=Path, help="folder for maps and results.json (default: bench/.work/results/INPUT)")
    return parser.parse_args()


def score(python: Path, args: argparse.Namespace, maps: list[Path]) -> list[dict[str, Any]]:
    labels = ["--labels", args.labels] if args.labels else []
    command = [python, machine.BENCH / "score.py", args.input, *maps, *labels]
    return [json.loads(line) for line in machine.measure(command, args.threads).output.splitlines()]


def summarise(name: str, runs: list[Run], scores: dict[str, Any]) -> dict[str, Any]:
    return {
        "program": name,
        "version": runs[-1].version,
        "seconds": statistics.median(run.seconds for run in runs),
        "peak_mb": max(run.peak_mb for run in runs),
        "store_bytes_a_row": max(run.store_bytes_a_row or 0 for run in runs) or None,
        "reported_kl": runs[-1].report.get("kl"),
        **scores,
        "runs": [asdict(run) for run in runs],
    }


def main() -> None:
    args = parse_arguments()
    out = args.out or machine.WORK / "results" / args.input.stem
    out.mkdir(parents=True, exist_ok=True)

    scorer = machine.python(args.envs, "peers")
    sneq = args.sneq or machine.build_sneq()
    entrants: dict[str, programs.Program] = {"sneq": programs.Sneq(sneq)}
    for flags in args.also:
        entrants[f"sneq {flags}"] = programs.Sneq(sneq, tuple(flags.split()))
    if args.beside:
        entrants["other-sneq"] = programs.Sneq(args.beside)
    for name in args.peers:
        entrants[name] = programs.Peer(name, machine.python(args.envs, programs.PEERS[name]))

    maps = {name: out / f"{name.replace(' ', '_')}.npy" for name in entrants}
    runs: dict[str, list[Run]] = {name: [] for name in entrants}
    # Taking turns spreads any drift in the machine's speed over all the programs.
    for repeat in range(1, args.repeats + 1):
        for name, program in entrants.items():
            if name in args.peers and repeat > args.peer_repeats:
                continue
            maps[name].unlink(missing_ok=True)
            run = program.run(args.input, maps[name], args.threads)
            runs[name].append(run)
            print(f"{name}, run {repeat} of {args.repeats}: {run.seconds:.2f} s", file=sys.stderr)

    scores = score(scorer, args, list(maps.values()))
    results = {
        "input": args.input.name,
        "cpu": machine.cpu_name(),
        "threads": args.threads,
        "repeats": args.repeats,
        "programs": [summarise(name, runs[name], s) for name, s in zip(entrants, scores, strict=True)],
    }
    (out / "results.json").write_text(json.dumps(results, indent=2) + "\n")
    print(table.markdown(results))
    print(f"The maps and results.json are in {out}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.stderr or ''}{' '.join(map(str, error.cmd))} exited with {error.returncode}")
