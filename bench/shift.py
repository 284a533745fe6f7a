"""Make a large table of real rows from 28 x 28 images: each moved by up to one pixel, at 50 components.

MNIST gives 630,000 rows, in nine runs of its own order. Their neighbourhoods are unlike a grown table's.
"""

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA

MOVES = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1)]


def moved(images: NDArray[np.uint8], move: tuple[int, int]) -> NDArray[np.float32]:
    return np.roll(images, move, (1, 2)).reshape(len(images), -1).astype(np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("input", help="a .npy table of pixels")
    parser.add_argument("out", type=Path)
    parser.add_argument("--labels", type=Path, help="the images' labels, to repeat in OUT.labels.txt")
    args = parser.parse_args()

    images = np.load(args.input).reshape(-1, 28, 28)
    sample = np.concatenate([moved(images[i :: len(MOVES)], move) for i, move in enumerate(MOVES)])
    pca = PCA(50, svd_solver="covariance_eigh").fit(sample)
    np.save(args.out, np.concatenate([pca.transform(moved(images, m)) for m in MOVES]).astype(np.float32))
    if args.labels:
        labels = args.labels.read_text().splitlines() * len(MOVES)
        args.out.with_suffix(".labels.txt").write_text("\n".join(labels) + "\n")


if __name__ == "__main__":
    main()
