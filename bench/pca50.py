"""Write a table's first 50 principal components as float32, so that every program starts alike."""

import argparse

import numpy as np

COMPONENTS = 50


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", help="a .npy table")
    parser.add_argument("out", help="the .npy file to write")
    args = parser.parse_args()

    x = np.load(args.input).astype(np.float32)
    x -= x.mean(0)
    axes = np.linalg.eigh((x.T @ x).astype(np.float64))[1][:, ::-1][:, :COMPONENTS]
    np.save(args.out, x @ axes.astype(np.float32))


if __name__ == "__main__":
    main()
