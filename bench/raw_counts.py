"""Go from a 10x folder of raw counts to a map with sneq, and with scanpy and openTSNE, and compare the two.

sneq's time is the whole process, with an empty store. The peers' leaves out imports, and a first run
that compiles their numba code. sneq's genes and components are read from its model.
"""

import argparse
import json
import statistics
import tempfile
import time
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import scanpy as sc
from openTSNE import TSNE

import machine


def prepare(folder: Path) -> Any:
    cells = sc.read_10x_mtx(folder)
    cells.var["column"] = np.arange(cells.n_vars)
    sc.pp.normalize_total(cells, target_sum=1e4)
    sc.pp.log1p(cells)
    sc.pp.highly_variable_genes(cells, n_top_genes=2000, subset=True)
    sc.pp.scale(cells, max_value=10)
    sc.pp.pca(cells, n_comps=50)
    return cells


def agreement(model: Path, places: Any, cells: Any) -> dict[str, float]:
    """Compare the model's genes and its first ten components with those in cells."""
    with zipfile.ZipFile(model) as archive:

        def column(member: str, name: str) -> Any:
            return np.array(pa.ipc.open_file(archive.read(member)).read_all()[name].to_pylist(), "f4")

        genes, known = column("selection.arrow", "source"), column("known.arrow", "y")
        blocks = sorted(name for name in archive.namelist() if name.startswith("rows-"))
        components = np.vstack([column(block, "values") for block in blocks])
    # The model has the rows in another order, so they are paired by their places on the map.
    ours, theirs = components[np.lexsort(known.T)], cells.obsm["X_pca"][np.lexsort(places.T)]
    return {
        "same_genes": float(np.isin(genes, cells.var["column"]).mean()),
        "least_correlation": min(abs(float(np.corrcoef(ours[:, c], theirs[:, c])[0, 1])) for c in range(10)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sneq", type=Path, help="the binary")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    cells, ours, theirs = prepare(args.folder), [], []
    with tempfile.TemporaryDirectory(prefix="sneq-bench-") as scratch:
        at = Path(scratch)
        embed = [args.sneq, "embed", args.folder, "-o", at / "map.npy"]
        for repeat in range(args.repeats):
            ours.append(machine.measure([*embed, "--store", at / str(repeat)], args.threads).seconds)
            start = time.perf_counter()
            TSNE(n_jobs=args.threads, random_state=0).fit(prepare(args.folder).obsm["X_pca"])
            theirs.append(time.perf_counter() - start)
        machine.measure([*embed, "--store", at / "0", "--model", at / "model"], args.threads)
        same = agreement(at / "model", np.load(at / "map.npy"), cells)
    seconds = {"sneq_seconds": statistics.median(ours), "peer_seconds": statistics.median(theirs)}
    print(json.dumps(same | seconds))


if __name__ == "__main__":
    main()
