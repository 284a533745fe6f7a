"""Rerun the experiments of docs/methods.md, and write their figures and pictures. See README.md."""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, xlogy

import machine
import mixtures
import score
from lab import Array, Figures, Lab, Map, components, nearest_error, summary

DENSE_USPS = "--method sne --perplexity 15 --pca 0 --neighbors 2999"


def sne_costs(x: Array, perplexity: float, y: Array) -> Figures:
    """Work out SNE's cost with dense P, and that of a uniform Q, without sneq."""
    n = len(x)
    others = np.array([np.delete(np.arange(n), i) for i in range(n)])
    p = score.conditional(x, np.arange(len(x)), others, perplexity)
    log_q = -np.take_along_axis(cdist(y, y, "sqeuclidean"), others, 1)
    log_q -= logsumexp(log_q, axis=1, keepdims=True)
    entropy = -xlogy(p, p).sum()
    return {"first_seed": -(p * log_q).sum() - entropy, "uniform": n * np.log(n - 1) - entropy}


def usps(lab: Lab) -> Figures:
    x, labels = lab.table("usps3000"), lab.labels("usps3000")
    table = lab.save("usps", x)
    paper = [lab.embed(table, f"usps-2002-{s}", f"--preset sne-2002 --seed {s}", cold=True) for s in range(3)]
    figures: Figures = {"sne-2002": summary(paper, labels), "checked": sne_costs(x, 15, paper[0].y)}
    figures["default"] = summary([lab.embed(table, "usps-default", DENSE_USPS, cold=True)], labels)
    figures["pca"] = nearest_error(np.load(lab.save("usps-pca", components(x, 2))), labels)
    return figures


def remedies(lab: Lab) -> Figures:
    """Do the 2002 paper's proposals lower the cost? Every map is scored exactly, under the same dense P."""
    table, figures = lab.save("usps", lab.table("usps3000")), {}
    found: list[Map] = []
    sparse = "--method sne --perplexity 15 --pca 0 --neighbors 150 --init random"
    for name, flags in {
        "none": "",
        "jitter": "--jitter 0.3",
        "annealing": "--anneal-from 200",
        "extra dimension": "--extra-dims 1",
        "min affinity": "--min-affinity 0.001",
    }.items():
        runs = []
        for seed in range(5):
            m = lab.embed(table, "remedy", f"{sparse} {flags} --seed {seed}")
            scored = lab.embed(
                table, "scored", f"{DENSE_USPS} --iterations 0", "--init", lab.out / "remedy.npy"
            )
            runs.append({"kl": scored.kl, "cpu_seconds": m.cpu_seconds})
            found.append(scored)
        figures[name] = mixtures.collect(runs)
    start = lab.save("best", min(found, key=lambda m: m.kl).y)
    refined = lab.embed(table, "refined", f"{DENSE_USPS} --iterations 200", "--init", start)
    return figures | {"best refined": {"kl": [refined.kl]}}


def mnist_sample(lab: Lab) -> tuple[Array, Array]:
    rows = np.random.default_rng(0).choice(70_000, 6000, replace=False)
    return lab.table("mnist")[rows], lab.labels("mnist")[rows]


def mnist(lab: Lab) -> Figures:
    x, labels = mnist_sample(lab)
    table = lab.save("mnist6000", x)
    figures: Figures = {"pca": nearest_error(np.load(lab.save("mnist-pca", components(x, 2))), labels)}
    for name in ("sne", "symmetric-sne", "uni-sne", "tsne", "tsne-2008"):
        flags = "--preset tsne-2008" if name == "tsne-2008" else f"--method {name} --init random"
        maps = [lab.embed(table, f"mnist-{name}-{s}", f"{flags} --seed {s}") for s in range(3)]
        figures[name] = summary(maps, labels)
    peer: list[str | Path] = [sys.executable, machine.BENCH / "peer.py", "opentsne"]
    files = [lab.save("mnist30", components(x, 30)), lab.out / "mnist-opentsne.npy"]
    machine.measure([*peer, *files, f"--threads={lab.threads}"], lab.threads)
    return figures | {"opentsne": nearest_error(np.load(files[1]), labels)}


def mesh(lab: Lab) -> Figures:
    """The cost of each map is found again, exactly."""
    table, runs = lab.save("mnist6000", mnist_sample(lab)[0]), []
    for seed in range(3):
        flags = f"--method sne --init random --seed {seed}"
        exact, meshed = (lab.embed(table, how, f"{flags} --repulsion {how}") for how in ("exact", "mesh"))
        again = "--method sne --repulsion exact --iterations 0"
        scored = lab.embed(table, "scored", again, "--init", lab.out / "mesh.npy")
        times = {"exact_cpu_seconds": exact.cpu_seconds, "mesh_cpu_seconds": meshed.cpu_seconds}
        runs.append({"exact": exact.kl, "mesh": scored.kl, "mesh_reported": meshed.kl} | times)
    return mixtures.collect(runs)


def scale(lab: Lab) -> Figures:
    table, labels = lab.save("mnist50", components(lab.table("mnist"), 50)), lab.labels("mnist")
    methods = ("tsne", "sne", "symmetric-sne", "uni-sne")
    return {m: summary([lab.embed(table, f"all-{m}", f"--method {m}", cold=True)], labels) for m in methods}


def others(lab: Lab) -> Figures:
    """Faces, and word counts in place of the 2002 paper's authors."""
    figures = {}
    for name, table, flags in (
        ("olivetti", lab.save("olivetti", lab.table("olivetti")), ""),
        ("newsgroups20", lab.data / "newsgroups20" / "X_csr.npz", "--recipe log1p --perplexity 25"),
    ):
        for method in ("sne", "uni-sne", "tsne"):
            m = lab.embed(table, f"{name}-{method}", f"{flags} --method {method}")
            figures[f"{name} {method}"] = summary([m], lab.labels(name))
    return figures


def pictures(lab: Lab) -> Figures:
    """Draw the maps that the other experiments saved."""
    digits = {"PCA": "usps-pca", "sne-2002": "usps-2002-0"}
    lab.draw("usps", digits, lab.labels("usps3000"), 1000)
    titles = {"sne": "SNE", "symmetric-sne": "Symmetric SNE", "uni-sne": "UNI-SNE", "tsne-2008": "tsne-2008"}
    sample = {"PCA": "mnist-pca"} | {title: f"mnist-{name}-0" for name, title in titles.items()}
    lab.draw("mnist", sample | {"openTSNE": "mnist-opentsne"}, mnist_sample(lab)[1], 1000)
    for name in ("olivetti", "newsgroups20"):
        lab.draw(name, {"SNE": f"{name}-sne", "t-SNE": f"{name}-tsne"}, lab.labels(name), 1100)
    return {}


EXPERIMENTS: dict[str, Callable[[Lab], Figures]] = {
    run.__name__: run
    for run in (
        usps,
        remedies,
        mixtures.hybrids,
        mixtures.circle,
        mixtures.doublets,
        mnist,
        mesh,
        scale,
        others,
        pictures,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS))
    parser.add_argument("--out", type=Path, default=machine.WORK / "papers")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--sneq", type=Path, help="a binary to use; by default this checkout is built")
    args = parser.parse_args()

    args.out.mkdir(parents=True, exist_ok=True)
    sneq = args.sneq or machine.build_sneq()
    for name in args.only:
        with tempfile.TemporaryDirectory(prefix="sneq-papers-") as store:
            figures = EXPERIMENTS[name](Lab(args.data, args.out, sneq, args.threads, Path(store)))
        line = json.dumps(json.loads(json.dumps(figures), parse_float=lambda v: float(f"{float(v):.6g}")))
        (args.out / f"figures-{name}.json").write_text(line + "\n")
        print(name, line, flush=True)


if __name__ == "__main__":
    main()
