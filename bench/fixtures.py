"""Write openTSNE's P for a small seeded table, which the tests of internal/affinity compare with."""

import json
from importlib.metadata import version
from pathlib import Path

import numpy as np
from openTSNE.affinity import Multiscale, PerplexityBasedNN

OUT = Path(__file__).resolve().parent.parent / "internal/affinity/testdata/opentsne.json"


def main() -> None:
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
    fixture = {"source": f"openTSNE {version('openTSNE')}", "rows": rows.tolist(), "cases": cases}
    OUT.parent.mkdir(exist_ok=True)
    OUT.write_text(json.dumps(fixture, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
