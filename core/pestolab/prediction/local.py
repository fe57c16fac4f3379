"""Kriging from each point's nearest sites, where using all of them would cost n² a point."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from pestolab.inputs.sample import Sample
from pestolab.kernels import Kernel
from pestolab.runtime.arrays import Floats, chunks
from pestolab.runtime.parallel import in_parallel
from pestolab.runtime.progress import report
from pestolab.solvers.path import Prior

_NEIGHBORS = 40
_BATCH = 64


class LocalKriging:
    """Kriging with covariance kernel + diag(ridges). Points are in the kernel's coordinates.

    The mean is estimated from each point's neighbours, unless it is known to be zero.
    """

    def __init__(
        self, kernel: Kernel, sites: Floats, values: Floats, ridges: Floats, zero_mean: bool = False
    ) -> None:
        self.kernel, self.sites, self.values, self.zero_mean = kernel, sites, values, zero_mean
        self.ridges = np.maximum(ridges, 1e-12)
        self.tree = KDTree(sites, balanced_tree=False)

    @classmethod
    def of(cls, sample: Sample, prior: Prior, zero_mean: bool = False) -> "LocalKriging":
        sites, ridges = (
            prior.coordinates.place(sample.X),
            prior.regularization * sample.ridge_factors,
        )
        return cls(prior.kernel, sites, sample.y, ridges, zero_mean)

    def __call__(self, points: Floats) -> tuple[Floats, Floats]:
        """The mean at each point, and its variance over the amplitude."""
        result = np.empty((2, len(points)))

        def fill(part: slice) -> None:
            result[:, part] = self._batch(points[part])

        parts = list(chunks(len(points), 1, _BATCH))
        for group in chunks(len(parts), 1, 128):
            report("kriging locally", group.start / len(parts))
            in_parallel(fill, parts[group])
        return result[0], result[1]

    def _batch(self, points: Floats) -> tuple[Floats, Floats]:
        k = min(_NEIGHBORS, len(self.sites))
        near = self.tree.query(points, k)[1].reshape(len(points), k)
        offsets = (self.sites[near] - points[:, None]) * self.kernel.shape
        squared = np.zeros((len(points), k, k))
        for axis in offsets.transpose(2, 0, 1):
            squared += np.square(axis[:, :, None] - axis[:, None, :])
        matrix = self.kernel.correlation(squared, points.shape[1])
        matrix[:, np.arange(k), np.arange(k)] += self.ridges[near]
        reach = self.kernel.correlation(np.square(offsets).sum(axis=2), points.shape[1])
        solved = np.linalg.solve(matrix, np.stack([reach, np.ones_like(reach)], axis=2))
        simple, level = solved[..., 0], solved[..., 1]
        information = level.sum(axis=1)
        lack = np.zeros(len(points)) if self.zero_mean else 1 - simple.sum(axis=1)
        weights = simple + level * (lack / information)[:, None]
        variance = 1 - (simple * reach).sum(axis=1) + lack**2 / information
        return (weights * self.values[near]).sum(axis=1), np.maximum(variance, 0)

    def covariance(self, points: Floats) -> Floats:
        """Roughly, between points: their correlation fades over the gap to the nearest site."""
        sd = np.sqrt(self(points)[1])
        gap = self.tree.query(points, min(3, len(self.sites)))[0].reshape(len(points), -1)
        squared = np.square(gap).mean(axis=1) + 1e-12 / self.kernel.shape**2
        # Paciorek and Schervish's kernel stays positive definite while its width varies.
        mean = (squared[:, None] + squared) / 2
        overlap = (np.sqrt(np.outer(squared, squared)) / mean) ** (points.shape[1] / 2)
        covariance: Floats = overlap * np.exp(-cdist(points, points, "sqeuclidean") / mean / 2)
        covariance *= np.outer(sd, sd)
        return covariance
