"""`fit`, the one entry point for every method."""

from dataclasses import dataclass, replace
from threading import Event
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pestolab.errors import InputError, look_up
from pestolab.inputs import checks
from pestolab.inputs.coordinates import SCALINGS, TRENDS, coordinates_for, inverse_spans
from pestolab.inputs.options import MEMORY_BYTES, ModelOptions, PathOptions, Prior
from pestolab.inputs.sample import Sample, checked_sample
from pestolab.kernels import KERNELS, Kernel
from pestolab.model import Fit
from pestolab.prediction.detail import find_detail
from pestolab.runtime.arrays import Floats
from pestolab.runtime.cache import cached
from pestolab.runtime.progress import Progress, report, watch
from pestolab.solvers import solve
from pestolab.solvers.selection import SELECTIONS
from pestolab.solvers.stopping import STOPPING_RULES
from pestolab.tuning.copies import originals
from pestolab.tuning.stages import Tuned, tune


@dataclass(frozen=True)
class Method:
    name: str
    label: str


METHODS = {
    method.name: method
    for method in (
        Method("paper", "Paper: interpolate at the centres"),
        Method("refit", "Refit: all data on the centres"),
        Method("auto", "Auto: refit, tuned to the data"),
    )
}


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
    selection: str = "p",
    stopping: str | None = None,
    tolerance: float | None = None,
    patience: int | None = None,
    trace: str = "exact",
    memory: int = MEMORY_BYTES,
    reuse: bool = False,
    progress: Progress | None = None,
    cancel: Event | None = None,
) -> Fit:
    """Fit the values y at the rows of X. What is given is kept, and what is None is chosen.

    method: "auto" tunes everything; "paper" is pESTO as published; "refit" fits all the data on
        greedy centres. The last two default to "imq", shape 10 / extent and λ = 1e-6.
    kernel, shape: a name or a `Kernel`; the shape is in inverse data units, or one for each axis.
    regularization: λ.
    noise: an sd, one sd for each point, or "poisson".
    scaling, trend: a key of `SCALINGS`, and "constant" or "linear".
    selection, stopping: keys of `SELECTIONS` and `STOPPING_RULES`.
    tolerance: stop once the root mean squared residual is this small.
    patience: end the path after this many steps without a better SURE.
    trace: "exact", or "bound" for the paper's cheap bound on the degrees of freedom.
    memory: the bytes that the large matrices may take.
    reuse: keep the greedy basis in the process's cache, for later fits at the same points.
    progress, cancel: `progress(stage, fraction)` is called; setting `cancel` raises `Cancelled`.
    """
    look_up("method", method, METHODS)
    data = checked_sample(X, y, noise)
    given = _wishes(data, kernel, shape, regularization, scaling, trend)
    if method == "paper" and trend is not None:
        raise InputError("the paper's method has no trend; use method='refit' or 'auto'")
    look_up("trace", trace, {"exact": True, "bound": False})
    options = PathOptions(
        method,
        selection,
        _stopping_rule(stopping, method, selection, tolerance),
        None if tolerance is None else checks.not_negative("tolerance", tolerance),
        None if max_centers is None else checks.whole_number("max_centers", max_centers),
        None if patience is None else checks.whole_number("patience", patience),
        trace,
        checks.whole_number("memory", int(checks.not_negative("memory", memory)), 2**20),
    )
    with watch(progress, cancel):
        report("checking the data", 0.0)
        return _fit(data, given, options, reuse)


def fit_columns(X: ArrayLike, Y: ArrayLike, **options: Any) -> list[Fit]:
    """A fit for each column of Y, with the options of `fit`, on one greedy basis.

    The first column sets the kernel and shape. Each has its own noise level, λ and stopping step.
    """
    first, *others = checks.points("Y", Y).T
    options = {**options, "reuse": True}
    leader = fit(X, first, **options)
    shapes = np.ravel(leader.shape)
    # A constant axis reports shape 0, and is ignored whatever it is given.
    options.update(kernel=leader.kernel.name, shape=np.where(shapes, shapes, shapes.max()))
    return [leader, *(fit(X, column, **options) for column in others)]


def tuned_fit(data: Sample) -> Fit:
    """The default fit of a sample. It is kept, for all the steps of a path to share."""
    variance = 0.0 if data.noise_model == "estimated" else data.variance
    return _tuned_fit(replace(data, variance=variance))


@cached
def _tuned_fit(data: Sample) -> Fit:
    return _fit(data, ModelOptions(), PathOptions("auto", stopping="plateau"), reuse=False)


def _wishes(
    data: Sample,
    kernel: str | Kernel | None,
    shape: Any,
    regularization: float | None,
    scaling: str | None,
    trend: str | None,
) -> ModelOptions:
    family: type[Kernel] | None = None
    if isinstance(kernel, Kernel):
        if shape is not None:
            raise InputError("give shape or a Kernel, which has its own, but not both")
        family, shape = type(kernel), kernel.shape
    elif kernel is not None:
        family = look_up("kernel", kernel, KERNELS)
    if scaling is not None:
        look_up("scaling", scaling, SCALINGS)
    if trend is not None:
        look_up("trend", trend, TRENDS)
    if regularization is not None:
        regularization = checks.not_negative("regularization", regularization)
    shapes = None if shape is None else _shapes(shape, data.X.shape[1])
    if scaling == "equal" and shapes is not None and np.ptp(shapes):
        raise InputError("scaling='equal' takes one shape, not one for each axis")
    return ModelOptions(family, shapes, regularization, scaling, trend)


def _shapes(shape: Any, dimension: int) -> Floats:
    values = np.ravel(np.asarray(shape, dtype=object)).tolist()
    if len(values) not in (1, dimension):
        raise InputError(
            f"shape must be one number, or {dimension} for the axes; got {len(values)}"
        )
    if not all(isinstance(r, int | float | np.number) and 1e-140 < r < 1e140 for r in values):
        raise InputError(f"shape must be a positive, finite number; got {shape!r}")
    return np.full(dimension, values, dtype=float)


def _stopping_rule(name: str | None, method: str, selection: str, tolerance: float | None) -> str:
    looks_at_values = look_up("selection", selection, SELECTIONS).uses_values
    if name is not None:
        return look_up("stopping", name, STOPPING_RULES).name
    if tolerance is not None:
        return "tolerance"
    return "cv" if looks_at_values else "plateau" if method == "auto" else "sure"


def _fit(data: Sample, given: ModelOptions, options: PathOptions, reuse: bool) -> Fit:
    stands_for = rows = np.arange(len(data))
    if options.method == "auto":
        if data.noise_model == "poisson":
            data = data.weighted_by(_expected_counts(data, given, options))
        stands_for = originals(data)
        rows = np.flatnonzero(stands_for == rows)
        tuned = _tuned_for_auto(data.take(rows), given)
        prior, structured = tuned.prior, tuned.structured
        if data.noise_model == "estimated":
            data = replace(data, variance=tuned.variance)
    else:
        prior, structured = _untuned_prior(data.X, given), True
        if data.noise_model == "estimated":
            distinct = data.take(np.unique(originals(data)))
            data = replace(data, variance=tune(distinct, ModelOptions()).variance)

    sample = data if len(rows) == len(data) else data.take(rows)
    solution = solve(sample, prior, options, reuse)
    functions, path, steps = solution.functions, solution.path, len(solution.order)
    detail = None
    if solution.ended == "memory" and options.stopping == "plateau" and options.max_centers is None:
        detail = find_detail(sample, functions.combine(path.coefficients, sample.X, steps))
    whole = Fit(
        data=data,
        originals=stands_for,
        prior=prior,
        options=options,
        functions=functions,
        path=path,
        order=rows[solution.order],
        ended=solution.ended,
        n_centers=steps,
        weights=functions.weights(path.coefficients, steps),
        detail=detail,
    )
    chosen = whole.at(steps if detail else whole.stop(options.stopping) if structured else 1)
    return replace(chosen, warnings=_warnings(chosen, structured, len(data) - len(rows)))


def _tuned_for_auto(sample: Sample, given: ModelOptions) -> Tuned:
    """A λ that was given need not be the ratio of noise to signal, so it must not set either."""
    tuned = tune(sample, given)
    if given.regularization is None:
        return tuned
    variance = sample.mean_variance
    if sample.noise_model == "estimated":
        variance = tune(sample, replace(given, regularization=None)).variance
    if variance / 2 <= tuned.variance <= 2 * variance:
        return replace(tuned, variance=variance)
    return Tuned(replace(tuned.prior, amplitude=None), variance)


def _expected_counts(data: Sample, given: ModelOptions, options: PathOptions) -> Floats:
    """From an unweighted first fit. Weights from the counts themselves would favour low ones."""
    plain = replace(data, variance=data.mean_variance, noise_model="given")
    first = _fit(plain, given, replace(options, selection="p", stopping="plateau"), reuse=False)
    return np.maximum(first.predict(data.X), 0) + 0.1 * data.mean_variance


def _untuned_prior(X: Floats, given: ModelOptions) -> Prior:
    shapes = given.shapes
    if shapes is None and given.scaling in (None, "equal"):
        shapes = np.full(X.shape[1], 10 / (np.ptp(X, axis=0).max() or 1))
    elif shapes is None:
        shapes = 10 * inverse_spans(X)
    shape = float(shapes.max()) or 1.0
    return Prior(
        (given.family or KERNELS["imq"])(shape),
        coordinates_for(X, shapes / shape, given.trend),
        1e-6 if given.regularization is None else given.regularization,
        "equal" if shapes.min() == shapes.max() else "per-axis",
        given.trend,
    )


def _warnings(fit: Fit, structured: bool, copies: int) -> tuple[str, ...]:
    options, prior, warnings = fit.options, fit.prior, []
    if not structured:
        outcome = "a plane" if prior.trend == "linear" else "flat"
        beyond = " beyond a linear trend" if prior.trend == "linear" else ""
        warnings.append(f"Found no structure in the values{beyond}, so the fit is {outcome}.")
    if copies:
        warnings.append(f"Counted once: {copies:,} rows that copy another's place and value.")
    if fit.ended == "memory":
        rest = " The finer detail is kriged from each place's nearest points." if fit.detail else ""
        warnings.append(
            f"The memory budget of {options.memory / 2**20:,.0f} MiB cannot hold all points as "
            f"centres, so the path ends at {len(fit.order):,}.{rest}"
        )
    if SELECTIONS[options.selection].uses_values and options.stopping in ("sure", "plateau", "gcv"):
        warnings.append("This selection looks at the values, so SURE and GCV are too optimistic.")
    return tuple(warnings)
