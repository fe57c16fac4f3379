"""The lazy selection against Algorithm 1 written out with dense algebra."""

import numpy as np
import pytest

import pestolab
from pestolab.problems import LAYOUTS
from pestolab.solvers.greedy import build_basis
from pestolab.solvers.selection import SELECTIONS


def squared_power(kernel, X, centers, lam):
    """Equation (3)."""
    K, k = kernel(X[centers]), kernel(X[centers], X)
    cardinal = np.linalg.solve(K + lam * np.eye(len(K)), k)
    return 1 - 2 * (k * cardinal).sum(axis=0) + (cardinal * (K @ cardinal)).sum(axis=0)


def algorithm_1(kernel, X, lam, steps):
    order = [0]
    while len(order) < steps:
        power = squared_power(kernel, X, order, lam)
        power[order] = -np.inf
        order.append(int(power.argmax()))
    return order


@pytest.mark.parametrize(
    ("name", "shape", "lam", "n", "steps"),
    [
        ("gaussian", 10, 1e-6, 169, 169),
        ("imq", 10, 1e-6, 169, 169),
        ("imq", 10, 1e-6, 4000, 120),
        ("imq", 10, 0.5, 4000, 120),
        ("gaussian", 3, 1e-3, 4000, 120),
        ("matern32", 5, 0.0, 4000, 120),
        ("wendland2", 0.7, 10.0, 2000, 60),
    ],
)
def test_picks_what_algorithm_1_picks(name, shape, lam, n, steps):
    X, kernel = LAYOUTS["halton"].nodes(n), pestolab.kernel(name, shape=shape)
    assert build_basis(X, kernel, lam, steps).order.tolist() == algorithm_1(kernel, X, lam, steps)


@pytest.mark.parametrize("seed", range(12))
def test_each_pick_has_the_largest_power_in_any_dimension(seed):
    rng = np.random.default_rng(seed)
    X = rng.random((rng.integers(50, 3000), rng.integers(1, 6)))
    kernel = pestolab.kernel(list(pestolab.kernels.KERNELS)[seed % 8], shape=rng.uniform(1, 20))
    lam = 10 ** rng.uniform(-6, 0)
    basis = build_basis(X, kernel, lam, 50)
    for j in range(1, 50):
        power = squared_power(kernel, X, basis.order[:j], lam)
        power[basis.order[:j]] = -np.inf
        assert power[basis.order[j]] >= power.max() - 1e-11
    factor = np.linalg.cholesky(kernel(X[basis.order]) + lam * np.eye(50))
    assert factor @ basis.at_nodes == pytest.approx(kernel(X[basis.order], X), abs=1e-9)
    assert basis.inverse @ factor == pytest.approx(np.eye(50), abs=1e-7)


def test_ties_go_to_the_lowest_row():
    basis = build_basis(LAYOUTS["grid"].nodes(25), pestolab.kernel("imq", shape=10), 1e-6, 5)
    assert basis.order.tolist() == [0, 24, 4, 20, 12]


def test_stops_at_numerical_rank_with_repeated_nodes():
    X = np.tile(LAYOUTS["halton"].nodes(30), (50, 1))
    basis = build_basis(X, pestolab.kernel("matern12", shape=3), 0.0, 100)
    assert basis.exhausted
    assert sorted(basis.order) == list(range(30))


@pytest.mark.parametrize("rule", SELECTIONS.values(), ids=SELECTIONS)
def test_going_on_from_a_shorter_basis_gives_the_same_order(rule):
    X, kernel = LAYOUTS["uniform"].nodes(3000), pestolab.kernel("matern32", shape=5)
    values = np.sin(7 * X[:, 0]) + X[:, 1]
    short = build_basis(X, kernel, 1e-6, 37, rule, values)
    resumed = build_basis(X, kernel, 1e-6, 90, rule, values, start=short)
    assert resumed.order.tolist() == build_basis(X, kernel, 1e-6, 90, rule, values).order.tolist()
