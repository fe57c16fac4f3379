"""What the Kernels page adds to Explore's setting."""

from pestolab.analysis import WEIGHTINGS, fourier_series
from pestolab.inputs.parameters import Choice, Number, OpenChoice, Parameter, Value, log_stops
from pestolab.kernels import KERNELS
from pestolab_dashboard.framework.state import toggle

#: Midpoints for Mercer's eigenvalues.
GRID_POINTS = 400


class _Kernels(Parameter):
    def parse(self, given: Value) -> str:
        names = [name for name in str(given).split(",") if name]
        if not set(names) <= set(KERNELS):
            raise self.refuse(given, "some of " + ", ".join(KERNELS))
        return ",".join(dict.fromkeys(names))


def _count(key: str, label: str, help: str, default: int, most: int, least: int = 1) -> Number:
    """A whole number, on a slider that is even in its logarithm."""
    stops = sorted({min(round(stop), most) for stop in log_stops(least, most, 20)} | {most})
    return Number(key, label, help, default, least, most, tuple(stops), whole=True)


VIEW = Choice(
    "view",
    "View",
    "What to look at.",
    "space",
    {
        "fourier": "Fourier",
        "space": "Function space",
        "mercer": "Mercer",
        "bochner": "Bochner",
        "information": "Information gain",
        "pesto": "Why this step?",
    },
)
LENGTHSCALE = Number(
    "lengthscale",
    "Lengthscale ℓ",
    "The shape, stated as a width: ℓ = 1/r, or 1/(√2 r) for the Gaussian. Whichever of the two "
    "you set last stays put when the kernel changes.",
    0.1,
    0.005,
    7,
    log_stops(0.02, 2, 20),
)
DRAW = Number("draw", "Seed", "Picks the random draw.", 0, 0, 2**31, whole=True)
#: Labels and formulas by name, from rough to smooth.
SIGNALS = {
    "step": ("A jump", "sign(0.5-x)"),
    "ramp": ("Ends that do not meet", "x"),
    "triangle": ("A kink", "1-4*abs(x-0.5)"),
    "arcs": ("A jump in curvature", "16*(x-0.5)*(abs(x-0.5)-0.5)"),
    "smooth": ("Smooth all round", "exp(sin(2*pi*x))"),
}
SIGNAL = OpenChoice(
    "signal",
    "Function f",
    "The function to expand. A formula in x makes your own.",
    "triangle",
    {name: label for name, (label, _) in SIGNALS.items()},
    fourier_series,
)
HARMONICS = _count(
    "harmonics", "Frequencies J", "How many the sum keeps. Each has a cosine and a sine.", 3, 256
)
GUARANTEE = Choice(
    "guarantee",
    "Guarantee",
    "The bounds that the mean's norm gives, or a band for the unknown truth.",
    "norm",
    {"norm": "What the norm guarantees", "band": "The confidence band"},
)
NORM_BOUND = Number(
    "bound",
    "Norm bound B",
    "The band holds for a truth whose norm is at most this.",
    2.0,
    0,
    1000,
    tuple(k / 4 for k in range(41)),
)
DELTA = Number(
    "delta",
    "Risk δ",
    "The truth leaves the band somewhere with at most this chance.",
    0.05,
    1e-6,
    0.5,
    (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5),
)
TERMS = _count("terms", "Terms m", "How many eigenfunctions the draw keeps.", 10, GRID_POINTS)
WEIGHTING = Choice(
    "weighting",
    "Weighting density",
    "Where accuracy counts. It changes the eigenfunctions, but not the kernel.",
    "uniform",
    {name: weighting.label for name, weighting in WEIGHTINGS.items()},
)
OVERLAY = _Kernels("overlay", "Overlay", "Further kernels, at the same lengthscale.", "")
CIRCLE = toggle(
    "circle",
    "Compare with a circle",
    "The eigenvalues of the kernel wrapped round a circle of length 1, uniformly weighted.",
    default=True,
)
FEATURES = _count(
    "features", "Frequencies M", "How many to sample. Each gives a cosine and a sine.", 20, 2000
)
EVALUATIONS = _count(
    "evaluations", "Evaluations T", "How many noisy values the curves go up to.", 200, 1000, 2
)

OPTIONS = (
    *(VIEW, LENGTHSCALE, DRAW, SIGNAL, HARMONICS, GUARANTEE, NORM_BOUND, DELTA),
    *(TERMS, WEIGHTING, OVERLAY, CIRCLE, FEATURES, EVALUATIONS),
)
