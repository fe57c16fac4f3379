"""The data of one experiment: nodes, truth and noisy measurements."""

from dataclasses import dataclass

import numpy as np

from pestolab.errors import InputError
from pestolab.experiments.edits import read_edits
from pestolab.experiments.setting import (
    ESTIMATED,
    PARAMETERS,
    Setting,
    family_of,
    function_of,
    layout_of,
    prior_of,
)
from pestolab.fit_options import AUTO
from pestolab.fitting import tune
from pestolab.kernels import Kernel
from pestolab.problems import NOISE_MODELS
from pestolab.problems.domain import Domain
from pestolab.problems.functions import TrueFunction
from pestolab.problems.layouts import FEWEST_NODES, Layout
from pestolab.problems.noise import NoiseModel
from pestolab.runtime.arrays import Floats, Indices, frozen
from pestolab.runtime.cache import cached


@dataclass(frozen=True)
class Score:
    """One fit, judged on the fine grid, in the function's units."""

    n_centers: int
    mse: float
    ssim: float
    max_error: float


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    domain: Domain
    X: Floats
    y: Floats
    #: The true sd of the noise, one or one per node.
    sd: float | Floats
    truth_at_nodes: Floats
    truth_on_grid: Floats
    #: How much of a value makes one unit of the function: 1, unless the values are counts.
    #: Pictures and curves are in the values' units, and scores in the function's.
    unit: float = 1.0

    @property
    def true_picture(self) -> Floats:
        return self.domain.picture(self.truth_on_grid)

    def judge(self, n_centers: int, values: Floats) -> Score:
        """The score of a fit's values on the fine grid."""
        from skimage.metrics import structural_similarity

        truth = self.true_picture
        picture = values.reshape(truth.shape)
        # A level farther than this from zero changes nothing but the rounding of SSIM's variances.
        spread, level = np.ptp(truth) or 1, truth.mean()
        far = level - np.clip(level, -100 * spread, 100 * spread)
        ssim = structural_similarity(truth - far, picture - far, data_range=spread)
        gaps = np.abs(picture - truth) / self.unit
        return Score(n_centers, float(np.mean(gaps**2)), float(ssim), float(gaps.max()))

    def __repr__(self) -> str:
        return f"<Problem: {len(self.X):,} nodes in {self.domain.dimension}-D>"


@cached
def _nodes(layout: Layout, n: int, dimension: int, edits: str) -> Floats:
    """The layout's nodes, moved as the edits say, and then the added ones. None is dropped yet."""
    placed = [edit for edit in read_edits(edits) if edit.point]
    X = np.vstack([layout.nodes(n, dimension), *(e.point for e in placed if e.row is None)])
    for edit in placed:
        if edit.row is not None and edit.row < n:
            X[edit.row] = edit.point
    return frozen(X)


def kept_rows(setting: Setting) -> Indices:
    """Which of the layout's rows, followed by the added nodes, the edits leave."""
    edits = read_edits(setting.edits)
    rows = np.arange(setting.n + sum(edit.row is None for edit in edits))
    return np.delete(rows, [e.row or 0 for e in edits if not e.point and (e.row or 0) < setting.n])


def stated_kernel(setting: Setting) -> Kernel:
    """The setting's kernel, with the paper's choices in place of any that are left to the data."""
    name = PARAMETERS["kernel"].default if setting.kernel == AUTO else setting.kernel
    shape = PARAMETERS["shape"].default if setting.shape == AUTO else setting.shape
    return family_of(str(name))(float(shape))


def _noise_model(setting: Setting) -> NoiseModel:
    return NOISE_MODELS[setting.noise_model].at(setting.noise)


def stated_noise(setting: Setting, problem: Problem) -> float | Floats | str | None:
    """What a fit is told about the noise."""
    if setting.assumed_noise == ESTIMATED:
        return None
    stated, factor = _noise_model(setting).stated(problem.sd), float(setting.assumed_noise)
    if not isinstance(stated, str):
        return stated * factor
    # A value that was set by hand need not be a count.
    return stated if factor == 1 and "=" not in setting.edits else problem.sd * factor


def given_model(setting: Setting) -> tuple[str | Kernel | None, float | None, float | None]:
    """The kernel, shape and λ as `fit` takes them: None where they are left to the data."""
    shape = None if setting.shape == AUTO else float(setting.shape)
    ridge = None if setting.regularization == AUTO else float(setting.regularization)
    if setting.kernel == AUTO:
        return None, shape, ridge
    return (setting.kernel if shape is None else stated_kernel(setting)), None, ridge


def chosen_kernel(setting: Setting, problem: Problem) -> tuple[Kernel, float]:
    """The kernel and λ, with what the setting leaves open chosen by marginal likelihood."""
    noise = stated_noise(setting, problem)
    prior = tune(problem.X, problem.y, *given_model(setting), noise, "equal", "constant").prior
    return prior.kernel, prior.regularization


def _function_values(setting: Setting, points: Floats) -> Floats:
    kernel = None
    if prior := prior_of(setting):
        kernel = family_of(str(prior["prior_kernel"]))(float(prior["prior_shape"]))
    return _values(function_of(setting.function), kernel, points)


@cached
def _values(function: TrueFunction, prior: Kernel | None, points: Floats) -> Floats:
    return frozen(function(points, prior))


def truth(setting: Setting, points: Floats) -> Floats:
    """The mean measurement at any points."""
    everywhere = _function_values(setting, setting.domain.grid())
    return _noise_model(setting).expected(
        _function_values(setting, points), everywhere, setting.noise
    )


def make_problem(setting: Setting) -> Problem:
    domain, model, n = setting.domain, _noise_model(setting), setting.n
    X = _nodes(layout_of(setting.layout), n, domain.dimension, setting.edits)
    expected = truth(setting, X)
    sd = model.sd(X, expected, setting.noise)
    y = model.measure(expected, sd, np.random.default_rng(setting.seed))
    if edits := read_edits(setting.edits):
        added = [edit for edit in edits if edit.row is None]
        moved = [(edit.row, edit) for edit in edits if edit.row is not None and edit.row < n]
        for row, edit in (*moved, *enumerate(added, n)):
            y[row] = y[row] if edit.value is None else edit.value
        # Nodes go only after the draw, so that the others keep their noise.
        kept = kept_rows(setting)
        if len(kept) < FEWEST_NODES:
            raise InputError(f"the node edits must leave at least {FEWEST_NODES} nodes")
        X, y, expected = frozen(X[kept]), y[kept], expected[kept]
        sd = sd[kept] if isinstance(sd, np.ndarray) else sd
    unit = model.gain(_function_values(setting, domain.grid()), setting.noise)
    return Problem(domain, X, y, sd, expected, truth(setting, domain.grid()), unit)
