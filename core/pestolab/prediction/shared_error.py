"""An error that a whole survey line shares, and that a fit takes for surface."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.spatial import KDTree

from pestolab.inputs.sample import Sample
from pestolab.kernels import KERNELS
from pestolab.prediction.folds import between, clusters
from pestolab.runtime.arrays import Floats, Indices
from pestolab.runtime.parallel import single_threaded_blas
from pestolab.tuning import thresholds as t

#: From points, and whether a new measurement is meant, to the variance that is added there.
SharedError = Callable[[Floats, bool], Floats | float]


def shared_error(sample: Sample) -> SharedError | None:
    """None unless the data lie on lines, and are clearly likelier with an offset for each."""
    rng, X = np.random.default_rng(0), sample.X
    if X.shape[1] != 2 or not len(places := between(X, rng)):
        return None
    some, span = rng.permutation(len(X))[: t.SHARED_LINKED], np.ptp(X, axis=0)
    tree = KDTree(X[some] / span)
    gap = float(np.median(tree.query(places / span)[0]))
    lines = _middle_lines(tree, gap)
    if not lines or not (variance := _offset_variance(sample.take(some[lines[0]]), span, lines[1])):
        return None
    sites = KDTree(X / span)

    def added(Z: Floats, measurement: bool) -> Floats | float:
        """On a line, a new measurement has the offset that was fitted. Off it, it has its own."""
        return variance * (
            2 * np.minimum(sites.query(Z / span)[0] / gap, 1) ** 4 if measurement else 1
        )

    return added


def _middle_lines(tree: KDTree, gap: float) -> tuple[Indices, Indices] | None:
    """Some of the points in the middle, and the line of each, unless they lie on no lines."""
    if gap < t.LINE_GAP * np.median(tree.query(tree.data, 2)[0][:, 1]):
        return None
    if (line := clusters(tree, t.LINE_LINK * gap, t.FEWEST_LINES)) is None:
        return None
    outwards = line[tree.query(tree.data.mean(axis=0), tree.n)[1]]
    middle = list(dict.fromkeys(outwards))[: t.SHARED_LINES]
    lengths = [np.ptp(tree.data[line == one], axis=0).max() for one in middle]
    rows = np.flatnonzero(np.isin(line, middle))[: t.SHARED_ROWS]
    return (rows, line[rows]) if np.median(lengths) > t.LINE_LENGTH * gap else None


def _offset_variance(sample: Sample, span: Floats, line: Indices) -> float:
    """The fit's own kernel has bent to follow the offsets, so both models are tuned afresh."""
    from scipy.optimize import minimize

    points, y = sample.X / span, sample.y - sample.y.mean()
    same, noise = line[:, None] == line, np.diag(sample.ridge_factors)

    def scored(logs: Floats, name: str) -> tuple[float, float]:
        """The deviance and the offsets' variance, from the logs of its share, λ and the shapes."""
        share, ridge, *shapes = np.exp(logs)
        factor = cho_factor(KERNELS[name](1)(points * shapes) + 1 + share * same + ridge * noise)
        amplitude = float(y @ cho_solve(factor, y)) / len(y) + 1e-300
        deviance = len(y) * np.log(amplitude) + 2 * np.log(factor[0].diagonal()).sum()
        return deviance, share * amplitude

    def likeliest(name: str, shares: tuple[float, float]) -> tuple[float, float]:
        start, bounds = [-4, -4, 1, 1], [shares, (-16, 4), (-3, 6), (-3, 6)]
        steps = {"eps": 1e-4, "ftol": 1e-5}
        found = minimize(lambda logs: scored(logs, name)[0], start, bounds=bounds, options=steps)
        return scored(found.x, name)

    with single_threaded_blas():
        without = min(likeliest(name, (-30, -30)) for name in t.SHARED_KERNELS)[0]
        deviance, variance = min(likeliest(name, (-16, 4)) for name in t.SHARED_KERNELS)
    return t.ABSORBED_OFFSETS * variance if deviance < without - t.SHARED_GAIN else 0.0
