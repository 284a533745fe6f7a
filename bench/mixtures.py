"""The experiments of papers.py on mixture SNE."""

from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse
from scipy.spatial import cKDTree
from sklearn.metrics import roc_auc_score

from lab import Array, Figures, Lab

VOTERS = 10
LEAST_WEIGHT = 0.1
FORMS = {
    "learnt": "--method mixture-sne",
    "halves": "--method mixture-sne --proportions equal --spring 0.025",
}


def classes(images: Array, labels: Array) -> Array:
    """Give each image the commonest label of its 10 nearest images of other rows that have one.

    An image too light to count neither votes nor differs from its row's first. -1 is no label.
    """
    owners = np.broadcast_to(np.arange(len(images))[:, None], images.shape[:2])
    counted = images[..., -1] >= LEAST_WEIGHT
    voting = counted & (labels[owners] >= 0)
    found = owners[voting][cKDTree(images[voting][:, :-1]).query(images[..., :-1], VOTERS + 2)[1]]
    votes = np.empty(owners.shape, int)
    for (row, image), _ in np.ndenumerate(votes):
        near = found[row, image]
        votes[row, image] = np.bincount(labels[near[near != row][:VOTERS]]).argmax()
    return np.where(counted, votes, votes[:, :1])


def splitting(images: Array, labels: Array, parents: Array) -> Figures:
    """Score a map whose last rows are made up, each from a pair of classes."""
    votes, made = classes(images, labels), np.arange(len(labels)) >= len(labels) - len(parents)
    split = votes[:, 0] != votes[:, 1]
    strays = (votes[made][:, :, None] != parents[:, None, :]).all(2)
    # This needs no labels: how much of a row lies how far from its first image.
    spread = images[:, 1, -1] * np.linalg.norm(images[:, 0, :-1] - images[:, 1, :-1], axis=1)
    return {
        "made_up_split": split[made].mean(),
        "others_split": split[~made].mean(),
        "images_in_a_third_class": int(strays.sum()),
        "of_those_in_split_rows": int(strays[split[made]].sum()),
        "spread_auroc": roc_auc_score(made, spread),
    }


def collect(runs: list[Figures]) -> Figures:
    return {key: [run[key] for run in runs] for key in runs[0]}


def pairs(rng: np.random.Generator, labels: Array, count: int) -> Array:
    """Pick pairs of rows with different labels, using no row twice."""
    free, picked = list(rng.permutation(np.flatnonzero(labels >= 0))), []
    for _ in range(count):
        first = free.pop()
        second = next(i for i, row in enumerate(free) if labels[row] != labels[first])
        picked.append([first, free.pop(second)])
    return np.array(picked)


def hybrids(lab: Lab) -> Figures:
    x, digits = lab.table("usps3000"), lab.labels("usps3000").astype(int)
    runs: dict[str, list[Figures]] = {"mixture-2002": [], "learnt": [], "halves": []}
    for seed in range(5):
        rng = np.random.default_rng(seed)
        rows = np.concatenate(
            [rng.choice(np.flatnonzero(digits == d), 100, replace=False) for d in (2, 3, 4)]
        )
        parents = rows[pairs(rng, digits[rows], 100)]
        mixed = np.where(rng.random((100, x.shape[1])) < 0.5, x[parents[:, 0]], x[parents[:, 1]])
        table, labels = (
            lab.save("hybrids", np.vstack([x[rows], mixed])),
            np.r_[digits[rows], np.full(100, -1)],
        )
        names = lab.save_labels(np.where(labels < 0, "hybrid", labels.astype(str)))
        for form, flags in {"mixture-2002": "--preset mixture-2002", **FORMS}.items():
            plot: list[str | Path] = ["--labels", names, "--plot", lab.out / "hybrids.png"]
            flags += f" --perplexity 10 --pca 0 --seed {seed}"
            m = lab.embed(
                table, f"hybrids-{form}", flags, *(plot if (form, seed) == ("mixture-2002", 0) else [])
            )
            runs[form].append(splitting(m.images(), labels, digits[parents]) | {"cpu_seconds": m.cpu_seconds})
    lab.shrink("hybrids", 800)
    return {form: collect(found) for form, found in runs.items()}


def circle(lab: Lab) -> Figures:
    """A line cannot hold a circle. The map of lowest cost should cut it once."""
    angles = np.arange(30) * 2 * np.pi / 30
    table, flags = lab.save("circle", np.c_[np.cos(angles), np.sin(angles)]), "--preset mixture-2002 --dims 1"
    maps = [lab.embed(table, "circle-map", f"{flags} --perplexity 8 --seed {seed}") for seed in range(20)]
    at_both_ends, split = [], []
    for m in maps:
        places = m.images(1)[..., 0]
        apart = np.abs(places[:, 0] - places[:, 1])
        at_both_ends.append(int((apart > 0.85 * np.ptp(places)).sum()))
        split.append(int((apart > 3).sum()))
    best = int(np.argmin([m.kl for m in maps]))
    plot: list[str | Path] = ["--labels", lab.save_labels(np.arange(30)), "--plot", lab.out / "circle.png"]
    lab.embed(table, "circle-map", f"{flags} --perplexity 8 --seed {best}", *plot)
    lab.shrink("circle", 700)
    return {"kl": [m.kl for m in maps], "rows_at_both_ends": at_both_ends, "rows_split": split, "best": best}


def doublets(lab: Lab) -> Figures:
    """Each doublet is the sum of two cells of different types, which leave the table."""
    counts = scipy.sparse.csr_array(scipy.io.mmread(lab.data / "pbmc3k" / "matrix.mtx.gz").T)
    names = lab.labels("pbmc3k")
    types = np.where(names == "unlabelled", -1, np.unique(names, return_inverse=True)[1])
    runs: dict[str, list[Figures]] = {form: [] for form in FORMS}
    for seed in range(2):
        parents = pairs(np.random.default_rng(seed), types, round(len(types) / 21))
        kept = np.setdiff1d(np.arange(len(types)), parents)
        x = scipy.sparse.vstack([counts[kept], counts[parents[:, 0]] + counts[parents[:, 1]]]).tocsr()
        scipy.sparse.save_npz(table := lab.out / "doublets.npz", x, compressed=False)
        labels = np.r_[types[kept], np.full(len(parents), -1)]
        shown = lab.save_labels(np.r_[names[kept], np.full(len(parents), "doublet")])
        for form, flags in FORMS.items():
            plot: list[str | Path] = ["--labels", shown, "--plot", lab.out / "doublets.png"]
            flags += f" --recipe counts --seed {seed}"
            m = lab.embed(table, f"doublets-{form}", flags, *(plot if (form, seed) == ("halves", 0) else []))
            total = {"total_count_auroc": roc_auc_score(np.arange(len(labels)) >= len(kept), x.sum(1))}
            runs[form].append(
                splitting(m.images(), labels, types[parents]) | total | {"cpu_seconds": m.cpu_seconds}
            )
    lab.shrink("doublets", 800)
    return {form: collect(found) for form, found in runs.items()}
