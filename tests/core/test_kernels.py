import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.gaussian_process.kernels import RBF, Matern, RationalQuadratic

import pestolab
from pestolab.kernels import KERNELS

X = np.random.default_rng(0).random((60, 3))


@pytest.mark.parametrize(
    ("name", "peer"),
    [
        ("gaussian", RBF(0.3)),
        ("imq", RationalQuadratic(0.3, alpha=0.5)),
        ("matern12", Matern(0.3, nu=0.5)),
        ("matern32", Matern(0.3, nu=1.5)),
        ("matern52", Matern(0.3, nu=2.5)),
    ],
)
def test_matches_scikit_learn(name, peer):
    assert pestolab.kernel(name, lengthscale=0.3)(X, X[:7]) == pytest.approx(peer(X, X[:7]))


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("wendland0", lambda s: (1 - s) ** 2),
        ("wendland2", lambda s: (1 - s) ** 4 * (4 * s + 1)),
        ("wendland4", lambda s: (1 - s) ** 6 * (35 * s**2 + 18 * s + 3) / 3),
    ],
)
def test_wendland_has_its_textbook_form_in_three_dimensions(name, formula):
    expected = formula(np.minimum(2 * cdist(X, X), 1))
    assert pestolab.kernel(name, shape=2)(X) == pytest.approx(expected)


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize("dimension", [1, 2, 5, 10])
def test_is_positive_definite_with_unit_diagonal(name, dimension):
    points = np.random.default_rng(dimension).random((200, dimension))
    matrix = pestolab.kernel(name, shape=1.5 / dimension**0.5)(points)
    assert np.diag(matrix) == pytest.approx(1)
    assert np.linalg.eigvalsh(matrix).min() > -1e-12


@pytest.mark.parametrize(
    "arguments", [{}, {"shape": 1, "lengthscale": 1}, {"shape": 0}, {"lengthscale": np.nan}]
)
def test_bad_scales_are_refused(arguments):
    with pytest.raises(pestolab.InputError, match=r"shape|lengthscale"):
        pestolab.kernel("gaussian", **arguments)
