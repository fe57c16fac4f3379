"""Why a run on a test problem stops where it does, read from the kernel's spectrum on its nodes."""

from dataclasses import dataclass, replace

import numpy as np

from pestolab.analysis.nodes import NodeSpectrum, Resolution, node_spectrum, resolution
from pestolab.experiments.bounds import mean_power
from pestolab.experiments.runs import Run
from pestolab.runtime.arrays import Floats
from pestolab.runtime.cache import cached
from pestolab.solvers.expansion import MatrixExpansion

# The spectrum sees neither the values nor the noise, so changing those reuses it.
_spectrum = cached(node_spectrum)
# Up to this many nodes, the whole spectrum takes less than a second.
_EXACT_NODES = 1600


@dataclass(frozen=True, eq=False)
class Explanation:
    """Entry j − 1 of each curve belongs to j centres."""

    spectrum: NodeSpectrum
    #: The truth against the noise, whose sd is its root mean square over the nodes.
    resolution: Resolution
    #: The mean of P² over the spectrum's nodes, for as many steps as it has eigenvalues.
    power: Floats
    #: How many leading directions hold no more variance than the chosen centres do. None if the
    #: stop lies past the end of `power`.
    equivalent_terms: int | None
    sure: Floats
    #: What the values were divided by. It is 1, except that counts go back to the function's units.
    unit: float


def explain(run: Run) -> Explanation:
    """The run's kernel, truth and centres in the eigenbasis of the nodes that it uses."""
    problem, functions = run.problem, run.fit.functions
    X, rows = run.fit.sample.X, run.fit.used_rows
    rank = {"rank": _EXACT_NODES // 2} if len(X) <= _EXACT_NODES else {}
    spectrum = _spectrum(functions.kernel, functions.coordinates.place(X), **rank)
    sd = float(np.sqrt(np.mean(np.broadcast_to(problem.sd, len(problem.X))[rows] ** 2)))
    unit = problem.unit
    power, stop = _power(run, spectrum), run.fit.n_centers
    equivalent = None
    if stop <= len(power):
        equivalent = int(np.count_nonzero(spectrum.tail[:stop] >= power[stop - 1]))
    return Explanation(
        spectrum,
        resolution(spectrum, problem.truth_at_nodes[rows] / unit, sd / unit),
        power,
        equivalent,
        run.fit.sure / unit**2,
        unit,
    )


def _power(run: Run, spectrum: NodeSpectrum) -> Floats:
    """P² belongs to the greedy basis itself, whatever the method then fits on it."""
    fitted, steps = run.fit.functions, min(run.steps, len(spectrum.eigenvalues))
    bare = replace(fitted.coordinates, terms=fitted.coordinates.terms[:0])
    centers, inverse = fitted.centers[:steps], fitted.inverse[:steps, :steps]
    basis = MatrixExpansion(fitted.kernel, bare, centers, fitted.ridge, inverse)
    return mean_power(basis, fitted.ridge, run.fit.sample.X[spectrum.rows])[0]
