"""The restricted likelihood of a Gaussian process, exact, over blocks, or projected on centres."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack, solve_triangular

from pestolab.kernels import Kernel
from pestolab.runtime.arrays import Floats, Indices, chunks
from pestolab.runtime.parallel import in_parallel
from pestolab.tuning import thresholds as t


@dataclass(frozen=True, eq=False)
class Whitened:
    """Each observation less what those before it predict, over the sd of that prediction."""

    #: One column for the values, then one for each function of the trend.
    columns: Floats
    log_sd: Floats
    #: How many observations each row stands for.
    counts: Floats


@dataclass(frozen=True, eq=False)
class Deviance:
    #: −2 log likelihood, but for a constant.
    value: float
    amplitude: float
    #: The whitened residuals, and the log sd of each, amplitude included.
    errors: Floats
    log_sd: Floats
    counts: Floats


def score(whitened: Whitened, terms: int, amplitude: float | None) -> Deviance:
    """Integrate out `terms` trend functions, and take the best amplitude unless it is given.

    The values and the trend functions have unit variance, which makes trends comparable.
    """
    values, trend = whitened.columns[:, 0], whitened.columns[:, 1 : 1 + terms]
    directions, triangle = np.linalg.qr(trend)
    errors = values - directions @ (values @ directions)
    squares, freedom = float(errors @ errors), max(float(whitened.counts.sum()) - terms, 1)
    if amplitude is None:
        amplitude = max(squares / freedom, 1e-28)
    volume = whitened.counts @ whitened.log_sd + np.log(np.abs(np.diag(triangle)) + 1e-150).sum()
    deviance = squares / amplitude + freedom * math.log(amplitude) + 2 * float(volume) + terms
    log_sd = whitened.log_sd + math.log(amplitude) / 2
    return Deviance(deviance, amplitude, errors / math.sqrt(amplitude), log_sd, whitened.counts)


class BlockLikelihood:
    """Exact within blocks of points, which are taken to be independent of each other.

    Compact blocks show the finest scale. Blocks from ever thinner subsets show the longer ones.
    """

    def __init__(
        self, points: Floats, columns: Floats, ridge_factors: Floats, metric: Floats, quick: bool
    ) -> None:
        """`metric` maps the points to find compact blocks. `quick` takes few, small blocks."""
        self.blocks = [
            (points[rows], np.asfortranarray(columns[rows]), ridge_factors[rows])
            for rows in _blocks(points @ metric, quick)
        ]

    def whiten(self, family: type[Kernel], metric: Floats, lam: float) -> Whitened:
        """Raises LinAlgError if the covariance matrix is singular to rounding."""
        kernel = family(1.0)

        def whiten(block: tuple[Floats, Floats, Floats]) -> tuple[Floats, Floats]:
            points, right, ridge_factors = block
            placed, matrix = points @ metric, np.empty((len(points), len(points)))
            for band in chunks(len(points), 1, 96):
                matrix[band, band.start :] = kernel(placed[band], placed[band.start :])
            np.fill_diagonal(matrix, 1 + lam * ridge_factors)
            return _whitened(matrix, right)

        columns, sds = zip(*in_parallel(whiten, self.blocks), strict=True)
        log_sd = np.log(np.concatenate(sds))
        return Whitened(np.vstack(columns), log_sd, np.ones(len(log_sd)))


class CompressedLikelihood:
    """Of all the data, at a cost that does not depend on their number.

    A smooth surface is known by its values at enough centres. Projected on the centres' basis, the
    data shrink to one number a centre, plus a sum of squares that is pure noise.
    """

    def __init__(self, centers: Floats, inverse: Floats, gram: Floats, count: int) -> None:
        """`gram` is of the Newton basis, whose L⁻¹ is `inverse`, and then of the columns."""
        m = len(centers)
        factor = np.linalg.cholesky(gram[:m, :m])
        self.centers = centers
        #: From the surface's values at the centres to its projection.
        self.projector = factor.T @ inverse
        self.projected = solve_triangular(factor, gram[:m, m:], lower=True)
        squares, directions = np.linalg.eigh(gram[m:, m:] - self.projected.T @ self.projected)
        self.leftover = (directions * np.sqrt(np.maximum(squares, 0))).T
        self.counts = np.append(np.ones(m), np.full(len(squares), (count - m) / len(squares)))

    def whiten(self, family: type[Kernel], metric: Floats, lam: float) -> Whitened:
        matrix = self.projector @ family(1.0)(self.centers @ metric) @ self.projector.T
        matrix[np.diag_indices_from(matrix)] += lam
        columns, sds = _whitened(matrix, self.projected)
        sds = np.append(sds, np.full(len(self.leftover), math.sqrt(lam)))
        columns = np.vstack([columns, self.leftover / math.sqrt(lam)])
        return Whitened(columns, np.log(sds), self.counts)


def _whitened(covariance: Floats, columns: Floats) -> tuple[Floats, Floats]:
    """L⁻¹ times the columns, and L's diagonal. Reads the upper triangle, and overwrites it."""
    factor, failed = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True, clean=False)
    if failed:
        raise np.linalg.LinAlgError
    return lapack.dtrtrs(factor, columns, lower=True)[0], factor.diagonal().copy()


def _blocks(points: Floats, quick: bool) -> list[Indices]:
    n = len(points)
    if n <= t.EXACT_POINTS:
        return [np.arange(n)]
    # Rounding keeps tied coordinates tied, whatever the units were.
    points = np.rint(points * (1e7 / (float(np.abs(points).max()) or 1)))
    size = t.QUICK_BLOCK if quick else t.PLANE_BLOCK if points.shape[1] <= 2 else t.SPACE_BLOCK
    rng = np.random.default_rng(0)
    rows = rng.permutation(n)
    blocks = _patches(points, rows, size, t.QUICK_BLOCKS if quick else t.FINE_POINTS // size, rng)
    while len(rows) > 2 * size:
        rows = rows[: max(size, len(rows) // t.THINNING)]
        blocks += _patches(points, rows, size, 1 if quick else 2, rng)
    return blocks


def _patches(
    points: Floats, rows: Indices, size: int, most: int, rng: np.random.Generator
) -> list[Indices]:
    """Up to `most` compact groups of at most `size` rows, spread over all of them."""
    groups = math.ceil(len(rows) / size)
    if groups == 1 or not most:
        return [rows][:most]
    coordinates = points[rows]
    axis = np.round(coordinates[:4096].std(axis=0), -2).argmax()
    ranked = np.argsort(coordinates[:, axis], kind="stable")
    cut = len(rows) * (groups // 2) // groups
    # Each half goes on in random order, which the likelihood's curvature estimate prefers.
    low, high, most = rows[np.sort(ranked[:cut])], rows[np.sort(ranked[cut:])], min(most, groups)
    share = int(most * (groups // 2) / groups + rng.random())
    return _patches(points, low, size, share, rng) + _patches(points, high, size, most - share, rng)
