"""True functions, each with a range of about 1 on its domain. To add one, list it below."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from pestolab.errors import InputError
from pestolab.inputs.formulas import Formula
from pestolab.kernels import Kernel
from pestolab.problems.prior import prior_draw
from pestolab.runtime.arrays import Floats


@dataclass(frozen=True)
class TrueFunction:
    name: str
    label: str
    #: Takes an array for each axis, as f(x, y). None for the draw from a kernel's prior.
    formula: Callable[..., Floats] | None
    #: Where it exists; the first is the usual one.
    dimensions: tuple[int, ...] = (2,)

    def __call__(self, points: Floats, kernel: Kernel | None = None) -> Floats:
        """The values at the rows of `points`. Only the prior draw needs the kernel."""
        if self.formula is not None:
            return self._checked(self.formula, points)
        if kernel is None:
            raise InputError("a draw from a kernel's prior needs the kernel")
        return prior_draw(kernel, points.shape[1])(points)

    def _checked(self, formula: Callable[..., Floats], points: Floats) -> Floats:
        try:
            with np.errstate(all="ignore"):
                given = np.broadcast_to(formula(*points.T.copy()), len(points))
            values = given.astype(float, casting="same_kind")
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"the function {self.label} must take an array for each axis, and give a real "
                f"number for each point: {' '.join(str(error).split())}"
            ) from error
        if not (bounded := np.abs(values) < 1e100).all():
            where = ", ".join(f"{x:.3g}" for x in points[bounded.argmin()])
            raise InputError(f"the function {self.label} is not finite, or too large, at ({where})")
        return values


@lru_cache(maxsize=256)
def from_formula(text: str) -> TrueFunction:
    """A formula in x and y. Without y, it exists on the line too."""
    formula = Formula(text, ("x", "y"))
    if formula.uses("y"):
        return TrueFunction(text, text, formula)
    along_x = Formula(text, ("x",))
    return TrueFunction(text, text, lambda x, y=None: along_x(x), (2, 1))


def _franke(x: Floats, y: Floats) -> Floats:
    u, v = 9 * x, 9 * y
    return (
        0.75 * np.exp(-((u - 2) ** 2 + (v - 2) ** 2) / 4)
        + 0.75 * np.exp(-((u + 1) ** 2) / 49 - (v + 1) / 10)
        + 0.5 * np.exp(-((u - 7) ** 2 + (v - 3) ** 2) / 4)
        - 0.2 * np.exp(-((u - 4) ** 2) - (v - 7) ** 2)
    )


def _product(x: Floats, y: Floats) -> Floats:
    return 16 * x * y * (1 - x) * (1 - y)


def _peaks(x: Floats, y: Floats) -> Floats:
    u, v = 6 * x - 3, 6 * y - 3
    return (
        3 * (1 - u) ** 2 * np.exp(-(u**2) - (v + 1) ** 2)
        - 10 * (u / 5 - u**3 - v**5) * np.exp(-(u**2) - v**2)
        - np.exp(-((u + 1) ** 2) - v**2) / 3
    ) / 12


def _ripple(x: Floats, y: Floats) -> Floats:
    """Rings whose wavelength shrinks outwards, so no one shape suits them all."""
    return 0.5 * np.cos(40 * ((x - 0.35) ** 2 + (y - 0.4) ** 2))


def _cliff(x: Floats, y: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(60 * (y - 0.25 - 0.5 * x - 0.08 * np.sin(7 * x)))


def _wave(x: Floats) -> Floats:
    return 0.55 * np.sin(9 * x) * (1 - 0.3 * x) + 0.3 * np.exp(-60 * (x - 0.75) ** 2)


def _runge(x: Floats) -> Floats:
    return 1 / (1 + 25 * (2 * x - 1) ** 2)


def _step(x: Floats) -> Floats:
    return np.where(x < 0.45, 0.0, 1.0)


def _chirp(x: Floats) -> Floats:
    return 0.5 * np.sin(25 * x**2)


def _phantom() -> Floats:
    from skimage.data import shepp_logan_phantom

    return np.asarray(shepp_logan_phantom(), dtype=float)


def _photograph() -> Floats:
    from skimage.data import camera

    return np.asarray(camera(), dtype=float)


def _terrain() -> Floats:
    """The Jacksboro fault in Tennessee, cut to a square."""
    from matplotlib.cbook import get_sample_data

    with np.load(get_sample_data("jacksboro_fault_dem.npz", asfileobj=False)) as sample:
        elevation: Floats = sample["elevation"].astype(float)
    return elevation[:, : len(elevation)]


def from_image(load: Callable[[], Floats]) -> Callable[[Floats, Floats], Floats]:
    """Bilinear interpolation of an image, scaled to [0, 1], with its first row at the top."""
    load = cache(load)

    def formula(x: Floats, y: Floats) -> Floats:
        from scipy.ndimage import map_coordinates

        image = load()
        rows, columns = (1 - y) * (image.shape[0] - 1), x * (image.shape[1] - 1)
        values = map_coordinates(image, [rows, columns], order=1, mode="nearest")
        return np.asarray((values - image.min()) / (np.ptp(image) or 1))

    return formula


FUNCTIONS = {
    function.name: function
    for function in (
        TrueFunction("franke", "Franke", _franke),
        TrueFunction("product", "Product", _product),
        TrueFunction("peaks", "Peaks", _peaks),
        TrueFunction("ripple", "Oscillation", _ripple),
        TrueFunction("cliff", "Cliff", _cliff),
        TrueFunction("phantom", "Shepp-Logan phantom", from_image(_phantom)),
        TrueFunction("photo", "Photograph", from_image(_photograph)),
        TrueFunction("terrain", "Terrain", from_image(_terrain)),
        TrueFunction("prior", "Draw from this kernel's prior", None, (2, 1)),
        TrueFunction("wave", "Wave", _wave, (1,)),
        TrueFunction("runge", "Runge", _runge, (1,)),
        TrueFunction("step", "Step", _step, (1,)),
        TrueFunction("chirp", "Chirp", _chirp, (1,)),
    )
}
