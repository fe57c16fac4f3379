"""How a picture is judged against the truth."""

from dataclasses import dataclass

import numpy as np

from pestolab.experiments.problem import Problem
from pestolab.runtime.arrays import Floats


@dataclass(frozen=True)
class Score:
    """One fit, judged on the fine grid, in the function's units."""

    n_centers: int
    mse: float
    ssim: float
    max_error: float


def judge(problem: Problem, n_centers: int, values: Floats) -> Score:
    """The score of a fit's values on the fine grid."""
    from skimage.metrics import structural_similarity

    truth = problem.true_picture
    picture = values.reshape(truth.shape)
    ssim = structural_similarity(truth, picture, data_range=np.ptp(truth) or 1)
    gaps = np.abs(picture - truth) / problem.unit
    return Score(n_centers, float(np.mean(gaps**2)), float(ssim), float(gaps.max()))
