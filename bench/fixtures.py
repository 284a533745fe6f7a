"""Write what openTSNE and scanpy make of small seeded tables, which the Go tests compare with."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import scanpy as sc
from openTSNE.affinity import Multiscale, PerplexityBasedNN

INTERNAL = Path(__file__).resolve().parent.parent / "internal"


def affinities_by_opentsne() -> dict[str, Any]:
    rng = np.random.default_rng(0)
    rows = (rng.normal(size=(48, 4)) + 2 * rng.normal(size=(3, 4)).repeat(16, axis=0)).round(3)
    cases = []
    # At a perplexity of 2, openTSNE's search stops 1% short on one of these rows.
    for perplexities, affinities in [
        ([5], PerplexityBasedNN(rows, perplexity=5, method="exact")),
        ([3, 7], Multiscale(rows, perplexities=[3, 7], method="exact")),
    ]:
        # P is symmetric, so each row is written up to the diagonal.
        lower = [[float(f"{p:.7g}") for p in row[:i]] for i, row in enumerate(affinities.P.toarray())]
        cases.append({"perplexities": perplexities, "neighbours": affinities.knn_index.k, "p": lower})
    return {"source": f"openTSNE {version('openTSNE')}", "rows": rows.tolist(), "cases": cases}


def recipe_by_scanpy() -> dict[str, Any]:
    rng = np.random.default_rng(0)
    rates = rng.lognormal(0, 1, 120) * np.where(rng.random((3, 120)) < 0.1, 6, 1)
    counts = rng.poisson(rates.repeat(40, axis=0))
    counts[:, :2] = 0
    counts[5, 1] = 900  # so that one scaled value is clipped
    cells = sc.AnnData(counts.astype(np.float64))
    sc.pp.normalize_total(cells, target_sum=1e4)
    sc.pp.log1p(cells)
    sc.pp.highly_variable_genes(cells, n_top_genes=15, subset=True)
    sc.pp.scale(cells, max_value=10)
    return {
        "source": f"scanpy {version('scanpy')}",
        "counts": counts.tolist(),
        "genes": [int(name) for name in cells.var_names],
        "scaled": cells.X.round(5).tolist(),
    }


def main() -> None:
    for path, fixture in [
        ("affinity/testdata/opentsne.json", affinities_by_opentsne()),
        ("recipe/testdata/scanpy.json", recipe_by_scanpy()),
    ]:
        (INTERNAL / path).write_text(json.dumps(fixture, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
