"""What the experiments of papers.py share: the data, and a way to run sneq on it."""

import gzip
import json
import resource
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.spatial import cKDTree

import machine

Array = NDArray[Any]
Figures = dict[str, Any]


@dataclass(frozen=True)
class Map:
    y: Array
    kl: float
    seconds: float
    cpu_seconds: float

    def images(self, dims: int = 2) -> Array:
        """Return a mixture's values by row and image: the position, and then the weight."""
        return self.y.reshape(len(self.y), -1, dims + 1)


@dataclass(frozen=True)
class Lab:
    data: Path
    out: Path
    sneq: Path
    threads: int
    store: Path

    def labels(self, name: str) -> Array:
        return np.array((self.data / name / "labels.txt").read_text().splitlines())

    def table(self, name: str) -> Array:
        with gzip.open(self.data / name / "X.npy.gz") as file:
            return np.asarray(np.load(file), dtype=np.float32)

    def save(self, name: str, x: Array) -> Path:
        np.save(self.out / f"{name}.npy", x)
        return self.out / f"{name}.npy"

    def save_labels(self, labels: Array) -> Path:
        (self.out / "labels.txt").write_text("".join(f"{label}\n" for label in labels))
        return self.out / "labels.txt"

    def embed(self, table: Path, name: str, flags: str, *more: str | Path, cold: bool = False) -> Map:
        """Draw a map, as name.npy. The times are the whole process's, and include every stage if cold."""
        out, report = self.out / f"{name}.npy", self.out / f"{name}.json"
        store = self.store / (name if cold else "shared")
        command: list[str | Path] = [self.sneq, "embed", table, "-o", out, "--report", report, *flags.split()]
        before = cpu_seconds()
        used = machine.measure([*command, *more, "--store", store], self.threads)
        return Map(np.load(out), json.loads(report.read_text())["kl"], used.seconds, cpu_seconds() - before)

    def draw(self, picture: str, maps: dict[str, str], labels: Array, width: int) -> None:
        """Plot saved maps under their titles, and shrink the picture to suit a page of the manual."""
        path, titled = self.out / f"{picture}.png", [self.store / f"{title}.npy" for title in maps]
        for copy, name in zip(titled, maps.values(), strict=True):
            copy.write_bytes((self.out / f"{name}.npy").read_bytes())
        flags: list[str | Path] = ["-o", path, "--labels", self.save_labels(labels)]
        machine.measure([self.sneq, "plot", *titled, *flags], self.threads)
        self.shrink(picture, width)

    def shrink(self, picture: str, width: int) -> None:
        path = self.out / f"{picture}.png"
        image = Image.open(path).convert("RGB")
        image.thumbnail((width, width), Image.Resampling.LANCZOS)
        image.quantize(64, Image.Quantize.FASTOCTREE).save(path, optimize=True)


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def nearest_error(y: Array, labels: Array) -> float:
    """Return the share of rows whose nearest on the map has another label."""
    found = cKDTree(y).query(y, 2)[1]
    other = np.where(found[:, 0] == np.arange(len(y)), found[:, 1], found[:, 0])
    return float(np.mean(labels[other] != labels))


def summary(maps: list[Map], labels: Array) -> Figures:
    """List the figures of several seeds."""
    return {
        "kl": [m.kl for m in maps],
        "nearest_error": [nearest_error(m.y, labels) for m in maps],
        "seconds": [m.seconds for m in maps],
        "cpu_seconds": [m.cpu_seconds for m in maps],
    }


def components(x: Array, count: int) -> Array:
    centred = x - x.mean(0)
    axes = np.linalg.eigh((centred.T @ centred).astype(np.float64))[1][:, ::-1][:, :count]
    return np.asarray(centred @ axes.astype(np.float32))
