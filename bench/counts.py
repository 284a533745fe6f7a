"""Write an .h5ad file of made-up, clustered counts for any number of cells, in little memory.

A block of cells and genes depends on the seed and its place alone, so CSR and CSC hold the same values.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import anndata
import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

BLOCK_CELLS, BLOCK_GENES = 4000, 250


def make_rates(rng: np.random.Generator, clusters: int, genes: int, filled: float) -> NDArray[np.float64]:
    """Return each cluster's mean count of each gene, scaled so that this share of the counts is not zero."""
    markers = np.where(rng.random((clusters, genes)) < 0.03, 8, 1)
    rates: NDArray[np.float64] = rng.lognormal(0, 1.5, genes) * markers * filled
    for _ in range(50):
        rates *= filled / -np.expm1(-rates).mean()
    return rates


def block(rates: NDArray[np.float64], types: NDArray[np.int64], seed: int, cell: int, gene: int) -> Any:
    """Draw Poisson counts, by dealing each gene's total in a cluster among the cluster's cells."""
    rng = np.random.default_rng([seed, cell, gene])
    types, rates = types[cell : cell + BLOCK_CELLS], rates[:, gene : gene + BLOCK_GENES]
    rows, columns = [], []
    for cluster, means in enumerate(rates):
        members = np.flatnonzero(types == cluster)
        columns.append(np.arange(len(means)).repeat(rng.poisson(means * len(members))))
        rows.append(rng.choice(members, len(columns[-1])))
    places = np.concatenate(rows), np.concatenate(columns)
    return sparse.coo_matrix((np.ones(len(places[0]), "f4"), places), (len(types), rates.shape[1]))


def strips(rates: NDArray[np.float64], types: NDArray[np.int64], seed: int, layout: str) -> Iterator[Any]:
    cells, genes = range(0, len(types), BLOCK_CELLS), range(0, rates.shape[1], BLOCK_GENES)
    if layout == "csr":
        for cell in cells:
            yield sparse.hstack([block(rates, types, seed, cell, gene).tocsr() for gene in genes], "csr")
    else:
        for gene in genes:
            yield sparse.vstack([block(rates, types, seed, cell, gene).tocsc() for cell in cells], "csc")


def append(dataset: Any, values: Any) -> None:
    dataset.resize((len(dataset) + len(values),))
    dataset[len(dataset) - len(values) :] = values


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cells", type=int)
    parser.add_argument("out", type=Path)
    parser.add_argument("--genes", type=int, default=20_000)
    parser.add_argument("--filled", type=float, default=0.03)
    parser.add_argument("--clusters", type=int, default=20)
    parser.add_argument("--layout", choices=["csr", "csc"], default="csr")
    parser.add_argument("--compression", choices=["gzip", "lzf"])
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    rng = np.random.default_rng(args.seed)
    rates = make_rates(rng, args.clusters, args.genes, args.filled)
    types = rng.integers(args.clusters, size=args.cells)
    names = [f"type {i}" for i in range(args.clusters)]
    barcodes = [f"cell{i}" for i in range(args.cells)]
    obs = pd.DataFrame({"type": pd.Categorical.from_codes(types, names)}, index=barcodes)
    var = pd.DataFrame(index=[f"gene{j}" for j in range(args.genes)])
    anndata.AnnData(obs=obs, var=var).write_h5ad(args.out, compression=args.compression)

    with h5py.File(args.out, "r+") as f:
        x = f.create_group("X")
        x.attrs.update({"encoding-type": f"{args.layout}_matrix", "encoding-version": "0.1.0"})
        x.attrs["shape"] = [args.cells, args.genes]
        # anndata leaves the chunks to h5py, which picks them from the length.
        chunks = h5py.filters.guess_chunk((int(args.cells * args.genes * args.filled) + 1,), None, 4)
        options = {"shape": (0,), "maxshape": (None,), "chunks": chunks, "compression": args.compression}
        data = x.create_dataset("data", dtype="f4", **options)
        indices = x.create_dataset("indices", dtype="i4", **options)
        offsets = [np.zeros(1, "i8")]
        for strip in strips(rates, types, args.seed, args.layout):
            offsets.append(strip.indptr[1:].astype("i8") + len(data))
            append(data, strip.data)
            append(indices, strip.indices)
        x.create_dataset("indptr", data=np.concatenate(offsets), compression=args.compression)
        print(f"{args.out}: {args.cells} x {args.genes}, {len(data) / args.cells / args.genes:.2%} filled")


if __name__ == "__main__":
    main()
