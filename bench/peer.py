"""Run a peer t-SNE at its own defaults (perplexity 30) and print its version and wall time as JSON.

The time covers neighbours, affinities and descent, and leaves out imports and files.
"""

import argparse
import importlib
import json
import time
from importlib.metadata import version

import numpy as np

# The package, the module that holds its TSNE, and the method that returns the map.
PEERS = {
    "opentsne": ("openTSNE", "openTSNE", "fit"),
    "onedal": ("scikit-learn-intelex", "sklearnex.manifold", "fit_transform"),
    "sklearn": ("scikit-learn", "sklearn.manifold", "fit_transform"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("input", help="a .npy table")
    parser.add_argument("map", help="the .npy file to write")
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()

    package, module, method = PEERS[args.peer]
    fit = getattr(importlib.import_module(module).TSNE(n_jobs=args.threads, random_state=0), method)
    x = np.load(args.input).astype(np.float32)
    start = time.perf_counter()
    y = fit(x)
    seconds = time.perf_counter() - start
    np.save(args.map, np.asarray(y, dtype=np.float32))
    print(json.dumps({"version": f"{package} {version(package)}", "rows": len(x), "seconds": seconds}))


if __name__ == "__main__":
    main()
