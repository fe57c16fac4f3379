"""Which rows cross-validation holds out together."""

from itertools import islice

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from pestolab.inputs.coordinates import inverse_spans, within_hull
from pestolab.prediction.surface import Surface
from pestolab.runtime.arrays import Floats, Indices
from pestolab.solvers.selection import farthest_first

#: Each row's fold, and the rows that are scored by it.
Split = tuple[Indices, Indices]

_BLOCKS_A_FOLD = 5
_SAMPLED = 2000
# Points cluster if the map lies this many times farther from them than they do from each other.
_CLUSTERED = 2.0


def assign_folds(X: Floats, folds: int, blocks: bool = False) -> Indices:
    """A fold for each row: at random, or the same for all rows of a compact block."""
    shuffled = np.random.default_rng(0).permutation(len(X))
    if blocks:
        points = (X - X.min(axis=0)) * inverse_spans(X)
        seeds = points[shuffled[: folds * _BLOCKS_A_FOLD]]
        block = np.unique(KDTree(seeds).query(points)[1], return_inverse=True)[1]
        if block.max() + 1 >= folds:
            return block % folds
    return shuffled % folds


def splits_like_the_map(fit: Surface, folds: int, places: Floats | None) -> list[Split]:
    """Hold rows out at the distances at which the fit predicts; no splits if random folds do so.

    Distances are the kernel's. By default the places fill the hull of data in one or two inputs.
    """
    X, rng, place = fit.sample.X, np.random.default_rng(0), fit.prior.coordinates.place
    places = between(X, rng) if places is None else places
    if not len(places):
        return []
    points, rows, at_random = place(X), rng.permutation(len(X)), assign_folds(X, folds)
    gaps, some = KDTree(points, balanced_tree=False).query(place(places))[0], rows[:_SAMPLED]

    def reach(fold: Indices) -> Floats:
        """The distances from held-out rows to the nearest that is not."""
        trees = {k: KDTree(points[fold != k], balanced_tree=False) for k in np.unique(fold)}
        return np.concatenate([trees[k].query(points[some[fold[some] == k]])[0] for k in trees])

    wanted, near = np.median(gaps), reach(at_random)
    if _CLUSTERED * np.median(near) >= wanted:
        return []
    if (fold := _by_cluster(points, some, wanted, folds)) is not None:
        # A survey line or a cluster shares errors that no gap within it reveals, so it goes whole.
        # That is farther than the map lies, so only a share of the rows is scored that way.
        share = min(1, (gaps.mean() - near.mean()) / max(reach(fold).mean() - near.mean(), 1e-300))
        count = max(1, round(share * len(X)))
        return [(fold, rows[:count]), (at_random, rows[count:])]
    seeds = points[some[list(islice(farthest_first(points[some], 0), _SAMPLED // 2))]]
    count, fold = len(seeds), at_random
    while count >= folds and np.median(reach(fold)) < wanted:
        block = np.unique(KDTree(seeds[:count]).query(points)[1], return_inverse=True)[1]
        count, fold = count * 3 // 4, block % folds if block.max() + 1 >= folds else fold
    return [(fold, rows)]


def clusters(tree: KDTree, link: float, fewest: int) -> Indices | None:
    """Each point's cluster, joined by steps up to `link`; None if few, or if one is large."""
    cluster = connected_components(tree.sparse_distance_matrix(tree, link), directed=False)[1]
    sizes = np.bincount(cluster)
    return None if len(sizes) < fewest or sizes.max() > 0.3 * len(cluster) else cluster


def _by_cluster(points: Floats, some: Indices, gap: float, folds: int) -> Indices | None:
    """Folds of whole clusters among `some` rows."""
    if (cluster := clusters(tree := KDTree(points[some]), 2 * gap, folds)) is None:
        return None
    sizes = np.bincount(cluster)
    middles = np.array([np.bincount(cluster, axis) / sizes for axis in points[some].T])
    # Clusters that follow each other go to different folds.
    rank = np.argsort(np.argsort(middles[np.ptp(middles, axis=1).argmax()]))
    return np.asarray(rank[cluster[tree.query(points)[1]]] % folds)


def between(X: Floats, rng: np.random.Generator) -> Floats:
    """Places that fill the hull of data in one or two inputs; none for other data."""
    unit = rng.random((_SAMPLED, X.shape[1]))
    low, span = X.min(axis=0), np.ptp(X, axis=0)
    if X.shape[1] > 2 or not span.all():
        return X[:0]
    if X.shape[1] == 2:
        unit = unit[within_hull(unit, (X - low) / span)]
    return np.asarray(low + unit * span)
