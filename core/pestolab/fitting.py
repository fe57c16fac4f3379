"""`fit`, the one entry point for every method."""

from dataclasses import fields, replace
from functools import partial
from threading import Event
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pestolab.errors import look_up
from pestolab.inputs import checks
from pestolab.inputs.options import MEMORY_BYTES, ModelOptions, PathOptions, checked_model_options
from pestolab.inputs.sample import Noise, Sample, checked_sample
from pestolab.kernels import Kernel
from pestolab.methods import METHODS, Auto, Method
from pestolab.model import Fit
from pestolab.prediction.surface import Surface
from pestolab.prediction.uncertainty import SparseUncertainty, Uncertainty
from pestolab.runtime.arrays import Floats, Indices
from pestolab.runtime.cache import cached
from pestolab.runtime.progress import Progress, report, watch
from pestolab.solvers.selection import SELECTIONS
from pestolab.solvers.sparse import SparseExpansion
from pestolab.solvers.stopping import STOPPING_RULES
from pestolab.tuning.copies import originals
from pestolab.tuning.stages import Tuned
from pestolab.tuning.wild import find_wild


def fit(
    X: ArrayLike,
    y: ArrayLike,
    method: str = "auto",
    kernel: str | Kernel | None = None,
    shape: ArrayLike | None = None,
    regularization: float | None = None,
    noise: ArrayLike | None = None,
    max_centers: int | None = None,
    *,
    scaling: str | None = None,
    trend: str | None = None,
    places: int = 0,
    adapt: bool = True,
    wild: str | None = None,
    selection: str = "p",
    stopping: str | None = None,
    tolerance: float | None = None,
    patience: int | None = None,
    start: int | None = None,
    trace: str = "exact",
    memory: int = MEMORY_BYTES,
    reuse: bool = False,
    progress: Progress | None = None,
    cancel: Event | None = None,
) -> Fit:
    """Fit the values y at the rows of X. What is given is kept, and what is None is chosen.

    method: "auto" tunes everything; "paper" is pESTO as published; "refit" fits all the data on
        greedy centres. The last two default to "imq", shape 10 / extent and λ = 1e-6.
    kernel, shape: a name, a formula in d or a `Kernel`; in inverse data units, or one an axis.
    regularization: λ.
    noise: an sd, one sd for each point, or "poisson".
    scaling, trend: a key of `SCALINGS`, and "constant" or "linear".
    places: how many of the first columns are map coordinates in one unit, such as metres.
    adapt: False keeps "auto" to a plain Gaussian process, with one footprint and one noise level.
    wild: "drop" leaves out values that nothing around them supports, as `adapt` does; or "keep".
    selection, stopping: keys of `SELECTIONS` and `STOPPING_RULES`.
    tolerance: stop once the root mean squared residual is this small.
    patience: end the path after this many steps without a better SURE.
    start: the row of the first centre.
    trace: "exact", or "bound" for the paper's cheap bound on the degrees of freedom.
    memory: the bytes that the large matrices may take.
    reuse: keep the greedy basis in the process's cache, for later fits at the same points.
    progress, cancel: `progress(stage, fraction)` is called; setting `cancel` raises `Cancelled`.
    """
    chosen, data = look_up("method", method, METHODS), checked_sample(X, y, noise)
    given = checked_model_options(
        data.X.shape[1], kernel, shape, regularization, scaling, trend, places, adapt, wild
    )
    look_up("trace", trace, {"exact": True, "bound": False})
    usual = "cv" if look_up("selection", selection, SELECTIONS).uses_values else chosen.stopping
    if stopping is None:
        stopping = usual if tolerance is None else "tolerance"
    options = PathOptions(
        selection,
        look_up("stopping", stopping, STOPPING_RULES).name,
        None if tolerance is None else checks.not_negative("tolerance", tolerance),
        None if max_centers is None else checks.whole_number("max_centers", max_centers),
        None if patience is None else checks.whole_number("patience", patience),
        trace,
        checks.whole_number("memory", int(checks.not_negative("memory", memory)), 2**20),
        None if start is None else checks.whole_number("start", start, 0, len(data) - 1),
    )
    with watch(progress, cancel):
        report("checking the data", 0.0)
        return _fit(chosen, data, given, options, reuse)


def fit_columns(X: ArrayLike, Y: ArrayLike, **options: Any) -> list[Fit]:
    """A fit for each column of Y, with the options of `fit`, on one greedy basis.

    The first column sets the kernel and shape. Each has its own noise level, λ and stopping step.
    """
    first, *others = checks.points("Y", Y).T
    options = {"wild": "drop", **options, "reuse": True, "adapt": False}
    leader = fit(X, first, **options)
    shapes = np.ravel(leader.shape)
    if not isinstance(options.get("kernel"), Kernel):
        # A constant axis reports shape 0, and is ignored whatever it is given.
        options.update(kernel=leader.kernel.name, shape=np.where(shapes, shapes, shapes.max()))
    return [leader, *(fit(X, column, **options) for column in others)]


def tune(
    X: ArrayLike,
    y: ArrayLike,
    kernel: str | Kernel | None = None,
    shape: ArrayLike | None = None,
    regularization: float | None = None,
    noise: ArrayLike | None = None,
    scaling: str | None = None,
    trend: str | None = None,
    places: int = 0,
    adapt: bool = False,
) -> Tuned:
    """The prior and the noise level that `fit` would choose, without fitting."""
    data = checked_sample(X, y, noise)
    given = checked_model_options(
        data.X.shape[1], kernel, shape, regularization, scaling, trend, places, adapt
    )
    # Counts take their weights from a first fit, which here has one centre.
    return _prepare(Auto(), data, given, PathOptions(max_centers=1))[3]


def completed(surface: Surface) -> Fit:
    """The surface with the way of computing uncertainty that suits it."""
    kind = SparseUncertainty if isinstance(surface.functions, SparseExpansion) else Uncertainty
    parts = {one.name: getattr(surface, one.name) for one in fields(surface)}
    return Fit(**parts, uncertainty=kind(surface.sample, surface.prior, _yardstick))


@cached
def _yardstick(data: Sample) -> tuple[Fit, Uncertainty]:
    """The plain tuned fit of a sample. It is kept, for all the steps of a path to share."""
    tuned = _fit(Auto(), data, ModelOptions(), PathOptions(), reuse=False)
    return tuned, tuned.uncertainty


def _prepare(
    method: Method, data: Sample, given: ModelOptions, options: PathOptions
) -> tuple[Sample, Indices, Indices, Tuned]:
    """The data with weights and noise level; the row that stands for each; wild rows; the prior."""

    def fitted_with(noise: Noise) -> Floats:
        plain = replace(options, selection="p", stopping=method.stopping)
        return _fit(method, replace(data, noise=noise), given, plain, reuse=False).values(data.X)

    stands_for = rows = np.arange(len(data))
    model = replace(given, drops_wild=False)
    if method.tunes:
        data = replace(data, noise=data.noise.weighted(fitted_with))
        stands_for = originals(data, model)
    rows, wild = rows[stands_for == rows], rows[:0]
    choose = partial(method.choose_prior, given=model)
    if method.tunes and given.drops_wild:
        wild, tuned = find_wild(data.take(rows), given.places, choose)
        wild = np.flatnonzero(np.isin(stands_for, rows[wild]))
    else:
        tuned = choose(data.take(rows))
    if not data.noise.is_known:
        data = replace(data, noise=replace(data.noise, variance=tuned.variance))
    return data, stands_for, wild, tuned


def _fit(
    method: Method, data: Sample, given: ModelOptions, options: PathOptions, reuse: bool
) -> Fit:
    data, stands_for, wild, tuned = _prepare(method, data, given, options)
    rows = np.setdiff1d(np.flatnonzero(stands_for == np.arange(len(data))), wild, True)
    sample = data if len(rows) == len(data) else data.take(rows)
    if options.start is not None:
        options = replace(options, start=int(np.searchsorted(rows[:-1], stands_for[options.start])))
    solution = method.solve(sample, tuned.prior, options, reuse)
    surface = Surface(
        **vars(replace(solution, order=rows[solution.order])),
        method=method.name,
        data=data,
        originals=stands_for,
        prior=tuned.prior,
        options=options,
        n_centers=len(solution.order),
        weights=solution.functions.weights(solution.path.coefficients, len(solution.order)),
        decisions=tuned.decisions,
        wild_rows=wild,
    )
    whole = completed(surface)
    chosen = whole.at(whole.stop(options.stopping) if tuned.structured else 1)
    return replace(chosen, warnings=_warnings(chosen, tuned.structured))


def _warnings(fit: Fit, structured: bool) -> tuple[str, ...]:
    options, prior, warnings = fit.options, fit.prior, []
    if not structured:
        outcome = "a plane" if prior.trend == "linear" else "flat"
        beyond = " beyond a linear trend" if prior.trend == "linear" else ""
        warnings.append(f"Found no structure in the values{beyond}, so the fit is {outcome}.")
    if count := len(fit.wild_rows):
        values = "1 wild value" if count == 1 else f"{count:,} wild values"
        warnings.append(f"Left out {values}, far from what the points around predict.")
    if copies := np.count_nonzero(fit.originals != np.arange(len(fit.data))):
        warnings.append(f"Counted once: {copies:,} rows that copy another's place and value.")
    if fit.ended == "memory":
        warnings.append(
            f"The memory budget of {options.memory / 2**20:,.0f} MiB cannot hold all points as "
            f"centres, so the path ends at {len(fit.order):,}."
        )
    if SELECTIONS[options.selection].uses_values and options.stopping in ("sure", "plateau", "gcv"):
        warnings.append("This selection looks at the values, so SURE and GCV are too optimistic.")
    # SURE fails by running to the end of the path, so only a late stop pays for this check.
    is_late = fit.n_centers > len(fit.sample) / 2 and prior.amplitude is None
    if is_late and (step := fit.better_stop):
        warnings.append(
            f"The fit swings between the points: its leave-one-out error is "
            f"{fit.loo[fit.n_centers - 1] / fit.loo[step - 1]:,.1f} times that with {step:,} "
            f"centres, where the leave-one-out rule (“loo”) stops."
        )
    return tuple(warnings)
