"""The charts of a kernel's frequencies. `estimate` is None for a kernel with no sampler."""

import numpy as np

from pestolab.analysis.frequencies import Bochner, FeatureEstimate
from pestolab.figures.curves import UNIT_INTERVAL, by_step, log_chart
from pestolab.figures.specs import Axis, Chart, Series

# More markers than this merge into the line, and are slow to draw.
_MOST_FREQUENCIES_DRAWN = 150


def _features(estimate: FeatureEstimate) -> str:
    return f"M = {len(estimate.radii):,}"


def density(waves: Bochner, estimate: FeatureEstimate | None) -> Chart:
    reach = waves.frequency_axis[-1]
    curves = [Series("Density", waves.frequency_axis, waves.density)]
    if estimate:
        radii, heights = (v[:_MOST_FREQUENCIES_DRAWN] for v in (estimate.radii, estimate.density))
        label = "Sampled frequencies"
        if len(radii) < len(estimate.radii):
            label = f"The first {len(radii)} sampled frequencies"
        inside = radii <= reach
        if beyond := np.count_nonzero(~inside):
            label += f" ({beyond} beyond the axis)"
        curves.append(Series(label, radii[inside], heights[inside], "orange", "points"))
    across = Axis("Frequency |ω|, in radians", span=(0, reach))
    return log_chart("Spectral density", across, "s(ω)", curves, decades=7)


def kernel_estimate(waves: Bochner, estimate: FeatureEstimate | None) -> Chart:
    series = [Series("Exact", waves.distances, waves.exact_kernel)]
    if estimate:
        series.append(
            Series(_features(estimate), waves.distances, estimate.kernel_estimate, "orange")
        )
    low = min(-0.4, *(float(np.min(curve.y)) - 0.05 for curve in series))
    across, up = Axis("Distance d", span=(0, 1)), Axis("κ(d)", span=(low, 1.05))
    return Chart("The kernel as an average of cosines", across, up, series)


def gaps(waves: Bochner, estimate: FeatureEstimate) -> Chart:
    curves = [
        by_step("Measured", waves.gaps, "orange"),
        by_step("1/√(2M)", waves.typical_gaps, "muted", "dash"),
        Series(_features(estimate), [len(estimate.radii)], [estimate.gap], "ink", "points"),
    ]
    across = Axis("Frequencies M", True, (1, len(waves.gaps)))
    return log_chart("The estimate's gap", across, "Root mean square", curves)


def draws(waves: Bochner, estimate: FeatureEstimate | None) -> Chart:
    series = [Series("Exact", waves.distances, waves.exact_draw)]
    if estimate:
        series.append(Series(_features(estimate), waves.distances, estimate.draw, "orange"))
    title = "Two independent draws" if estimate else "A draw from the prior"
    return Chart(title, UNIT_INTERVAL, Axis("f(x)", span=(-4, 4)), series)
