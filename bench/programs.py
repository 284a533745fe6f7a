"""How each program is run, and which part of its run is timed."""

import json
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import machine

# The environment that holds each peer.
PEERS = {"opentsne": "peers", "onedal": "onedal", "sklearn": "peers", "umap": "peers"}


@dataclass(frozen=True)
class Run:
    version: str
    seconds: float
    peak_mb: float
    report: dict[str, Any] = field(default_factory=dict)
    store_bytes_a_row: float | None = None


class Program(Protocol):
    def run(self, table: Path, out: Path, threads: int) -> Run:
        """Embed the table, and write its map to out."""


@dataclass(frozen=True)
class Sneq:
    """The time is that of the whole process, with nothing cached in its store."""

    binary: Path
    flags: tuple[str, ...] = ()

    def run(self, table: Path, out: Path, threads: int) -> Run:
        version = subprocess.check_output([self.binary, "version"], text=True).partition("\n")[0]
        with tempfile.TemporaryDirectory(prefix="sneq-bench-") as scratch:
            report = Path(scratch, "report.json")
            command: list[str | Path] = [self.binary, "embed", table, "-o", out, "--threads", str(threads)]
            store = Path(scratch, "store")
            with machine.watch_size(store) as sizes:
                used = machine.measure([*command, "--store", store, "--report", report, *self.flags], threads)
            told = json.loads(report.read_text())
            return Run(version, used.seconds, used.peak_mb, told, max(sizes) / told["rows"])


@dataclass(frozen=True)
class Peer:
    """The time is the peer's own, which leaves out imports and files."""

    name: str
    python: Path

    def run(self, table: Path, out: Path, threads: int) -> Run:
        script = machine.BENCH / "peer.py"
        used = machine.measure([self.python, script, self.name, table, out, f"--threads={threads}"], threads)
        told = json.loads(used.output.splitlines()[-1])
        return Run(told["version"], told["seconds"], used.peak_mb)
