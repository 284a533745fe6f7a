"""Run a peer at its own defaults, and print its version and wall time as JSON.

The time covers neighbours, affinities and descent, and leaves out imports and files.
"""

import argparse
import json
import pkgutil
import time
from importlib.metadata import version

import numpy as np

# The package, its class, the method that returns the map, and the seed.
# umap-learn gets none, since with one it keeps to one thread.
PEERS = {
    "opentsne": ("openTSNE", "openTSNE:TSNE", "fit", 0),
    "onedal": ("scikit-learn-intelex", "sklearnex.manifold:TSNE", "fit_transform", 0),
    "sklearn": ("scikit-learn", "sklearn.manifold:TSNE", "fit_transform", 0),
    "umap": ("umap-learn", "umap:UMAP", "fit_transform", None),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("input", help="a .npy table")
    parser.add_argument("map", help="the .npy file to write")
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()

    package, estimator, method, seed = PEERS[args.peer]
    fit = getattr(pkgutil.resolve_name(estimator)(n_jobs=args.threads, random_state=seed), method)
    x = np.load(args.input).astype(np.float32)
    start = time.perf_counter()
    y = fit(x)
    seconds = time.perf_counter() - start
    np.save(args.map, np.asarray(y, dtype=np.float32))
    print(json.dumps({"version": f"{package} {version(package)}", "rows": len(x), "seconds": seconds}))


if __name__ == "__main__":
    main()
