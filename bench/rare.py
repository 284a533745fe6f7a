"""Hide rare groups in a large table, and see whether each stays together and apart on sneq's map.

A group is a copy of some rows of the table that lie near each other, moved off in a random direction.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.spatial import cKDTree

import programs

SIZES = (15, 50, 200)
GROUPS_OF_A_SIZE = 8
# How far a group is moved, in distances from its first row to that row's 200th neighbour.
REMOVE = 3


def group(x: NDArray[np.float32], size: int, rng: np.random.Generator) -> NDArray[np.float32]:
    distances = np.linalg.norm(x - x[rng.integers(len(x))], axis=1)
    nearest = np.argsort(distances)[: max(SIZES)]
    direction = rng.standard_normal(x.shape[1])
    move = direction * REMOVE * distances[nearest[-1]] / np.linalg.norm(direction)
    return np.asarray(x[nearest[:size]] + move, np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sneq", type=Path, help="the binary")
    parser.add_argument("input", help="a .npy table")
    parser.add_argument("picture", type=Path, help="gets the surroundings of each group")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    x, rng = np.load(args.input), np.random.default_rng(args.seed)
    sizes = np.repeat(SIZES, GROUPS_OF_A_SIZE)
    with tempfile.TemporaryDirectory() as folder:
        table, out = Path(folder, "table.npy"), Path(folder, "map.npy")
        np.save(table, np.concatenate([x, *(group(x, size, rng) for size in sizes)]))
        programs.Sneq(args.sneq.absolute()).run(table, out, threads=2)
        y = np.load(out)

    owner = np.concatenate([np.full(len(x), -1), np.repeat(np.arange(len(sizes)), sizes)])
    tree, figure = cKDTree(y), Figure(figsize=(2 * GROUPS_OF_A_SIZE, 2 * len(SIZES)), layout="constrained")
    print("| Rows | Own rows among each one's 10 nearest | Other rows within its radius |")
    print("|---:|---:|---:|")
    for i, axes in enumerate(figure.subplots(len(SIZES), GROUPS_OF_A_SIZE).flat):
        own = y[owner == i]
        centre = np.median(own, axis=0)
        radius = np.linalg.norm(own - centre, axis=1).max()
        together = (owner[tree.query(own, 11)[1][:, 1:]] == i).mean()
        within = np.count_nonzero(owner[tree.query_ball_point(centre, radius)] != i)
        print(f"| {len(own)} | {together:.1%} | {within} |")
        reach = 4 * radius + 10
        axes.scatter(*(y[tree.query_ball_point(centre, reach, p=np.inf)] - centre).T, s=1, c="silver")
        axes.scatter(*(own - centre).T, s=2, c="crimson")
        axes.set(xticks=[], yticks=[], xlim=(-reach, reach), ylim=(-reach, reach), title=f"{len(own)} rows")
    figure.savefig(args.picture, dpi=100)


if __name__ == "__main__":
    main()
