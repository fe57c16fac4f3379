"""pestolab as a scikit-learn regressor. Needs the `sklearn` extra."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from pestolab import fitting
from pestolab.inputs.options import MEMORY_BYTES
from pestolab.kernels import Kernel
from pestolab.runtime.arrays import Floats
from pestolab.tuning.thresholds import FEWEST_POINTS


@dataclass(eq=False, repr=False)
class PestoRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """The parameters are those of `pestolab.fit`, and `fit_` is its result."""

    method: str = "auto"
    kernel: str | Kernel | None = None
    shape: ArrayLike | None = None
    regularization: float | None = None
    noise: float | str | None = None
    max_centers: int | None = None
    _: KW_ONLY
    scaling: str | None = None
    trend: str | None = None
    places: int = 0
    adapt: bool = True
    wild: str | None = None
    selection: str = "p"
    stopping: str | None = None
    tolerance: float | None = None
    patience: int | None = None
    start: int | None = None
    trace: str = "exact"
    memory: int = MEMORY_BYTES

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True, ensure_min_samples=FEWEST_POINTS)
        self.fit_ = fitting.fit(X, y, **self.get_params(deep=False))
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """The surface at the rows of X and, on request, its sd."""
        check_is_fitted(self)
        points = validate_data(self, X, reset=False)
        mean = self.fit_.predict(points)
        return (mean, self.fit_.predict_std(points)) if return_std else mean
