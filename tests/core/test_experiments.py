"""Per-step errors, fields and bounds against their definitions."""

import numpy as np
import pytest
from scipy.stats import qmc
from skimage.metrics import structural_similarity

from pestolab import InputError
from pestolab.experiments import fields
from pestolab.experiments.bounds import bounds
from pestolab.experiments.problem import make_problem
from pestolab.experiments.runs import PATIENCE, draws, run, solve
from pestolab.experiments.sampled import errors_by_step
from pestolab.experiments.setting import setting
from pestolab.experiments.sweeps.schedule import basis_key
from pestolab.problems import FUNCTIONS, LAYOUTS, NOISE_MODELS
from pestolab.problems.domain import LINE, unit_grid
from pestolab.problems.functions import TrueFunction

GRID = unit_grid(200)


def cardinal_functions(result, step, points):
    fit = result.fit
    centers = result.problem.X[fit.order[:step]]
    A = fit.kernel(centers) + fit.regularization * np.eye(step)
    return np.linalg.solve(A, fit.kernel(centers, points)), centers


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_has_a_range_near_one(name):
    values = make_problem(setting(function=name, n=25)).truth_on_grid
    assert 0.9 < np.ptp(values) < (1.4 if name != "prior" else 8)


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("n", [25, 1000])
def test_every_layout_gives_distinct_nodes_in_the_square(name, n):
    chosen = setting(layout=name, n=n)
    X = make_problem(chosen).X
    assert len(np.unique(X, axis=0)) == chosen.n
    assert X.min() >= 0 and X.max() <= 1


@pytest.mark.parametrize("method", ["paper", "refit", "auto"])
def test_the_error_curves_are_the_errors_of_each_step(method):
    result = run(setting(n=100, method=method))
    problem = result.problem
    for step in (1, 17, result.steps):
        fit = result.fit.at(step)
        on_grid = fit.predict(GRID)
        mse = np.mean((on_grid - problem.truth_on_grid) ** 2)
        assert result.grid_errors[step - 1] == pytest.approx(mse)
        at_nodes = np.mean((fit.predict(problem.X) - problem.truth_at_nodes) ** 2)
        assert result.node_errors[step - 1] == pytest.approx(at_nodes)
        truth, picture = problem.truth_on_grid.reshape(200, 200), on_grid.reshape(200, 200)
        ssim = structural_similarity(truth, picture, data_range=np.ptp(truth))
        score = result.score(step)
        assert (score.mse, score.ssim) == pytest.approx((mse, ssim))


def test_errors_near_zero_keep_their_digits():
    result = run(setting(n=169, noise=0, function="product", shape=2, regularization=1e-11))
    direct = np.mean((result.fit.at(169).predict(result.problem.X) - result.problem.y) ** 2)
    assert direct < 1e-13
    fit, X, y = result.fit, result.problem.X, result.problem.y
    errors = errors_by_step(fit.functions, fit.path.coefficients, X, y, one_of_many=True)
    assert errors[-1] == pytest.approx(direct, rel=0.01, abs=0)


@pytest.mark.parametrize(("lam", "step"), [(1e-6, 20), (0.1, 150)])
def test_fields_match_their_definitions(lam, step):
    result = run(setting(n=169, regularization=lam))
    kernel = result.fit.kernel
    cardinal, centers = cardinal_functions(result, step, GRID)
    power = 1 + (cardinal * (kernel(centers) @ cardinal - 2 * kernel(centers, GRID))).sum(axis=0)
    ours = fields.power_function(result, step).ravel()
    np.testing.assert_allclose(ours**2, power, atol=1e-6)
    ours = fields.lebesgue_l2(result, step).ravel()
    np.testing.assert_allclose(ours, np.linalg.norm(cardinal, axis=0), rtol=1e-5)
    cardinal, _ = cardinal_functions(result, step, unit_grid(100))
    ours = fields.lebesgue_l1(result, step).ravel()
    np.testing.assert_allclose(ours, np.abs(cardinal).sum(axis=0))


@pytest.mark.parametrize("model", NOISE_MODELS)
@pytest.mark.parametrize("lam", [1e-6, 0.3])
def test_sure_and_the_exact_split_give_the_mean_error_of_many_draws(model, lam):
    options = {"n": 49, "regularization": lam, "noise_model": model, "noise": 0.15}
    results = [run(setting(seed=seed, **options)) for seed in range(900)]
    expected = bounds(results[0]).expected_error

    def is_unbiased(curves):
        return np.all(np.abs(np.mean(curves, axis=0) - expected) < 4 * np.std(curves, axis=0) / 30)

    assert is_unbiased([r.node_errors for r in results])
    # SURE is not told of the wild values' noise.
    assert is_unbiased([r.fit.sure for r in results]) == (model != "wild")


@pytest.mark.parametrize("function", ["franke", "cliff"])
@pytest.mark.parametrize(("kernel", "lam"), [("gaussian", 1e-6), ("imq", 0.1), ("matern12", 0)])
def test_the_bounds_hold(function, kernel, lam):
    result = run(setting(function=function, kernel=kernel, regularization=lam, n=169))
    bound = bounds(result)
    assert np.all(bound.expected_error <= bound.sharp * (1 + 1e-9))
    assert np.all(bound.sharp <= bound.paper)
    cardinal, _ = cardinal_functions(result, 40, result.problem.X)
    lebesgue = np.mean((cardinal**2).sum(axis=0))
    assert bound.lebesgue_term[39] == pytest.approx(2 * 40 * 0.1**2 * lebesgue)


def test_draws_are_the_runs_of_the_following_seeds():
    sure, _, errors = draws(setting(n=49, seed=5), 3)
    alone = run(setting(n=49, seed=7))
    assert sure[2] == pytest.approx(alone.fit.sure)
    assert errors[2] == pytest.approx(alone.grid_errors)


def test_a_large_run_ends_by_patience_on_the_start_of_the_full_path():
    chosen = setting(n=5000)
    fit = run(chosen).fit
    assert (fit.ended, len(fit.order)) == ("patience", fit.n_centers + PATIENCE)
    longer = solve(chosen, make_problem(chosen), len(fit.order) + 50).fit
    assert longer.sure[: len(fit.order)] == pytest.approx(fit.sure)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"n": "24"}, "whole number from 25 to 100000"),
        ({"noise": "nan"}, "Noise σ must be a number"),
        ({"kernel": "cubic"}, "one of auto, gaussian"),
        ({"colour": "red"}, "a parameter must be one of"),
    ],
)
def test_bad_settings_name_the_cause(given, message):
    with pytest.raises(InputError, match=message):
        setting(**given)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_function_on_the_line_is_one_definition(monkeypatch, layout):
    monkeypatch.setitem(FUNCTIONS, "sine", TrueFunction("sine", "Sine", np.sin, (1,)))
    chosen = setting(function="sine", layout=layout)
    result, x = run(chosen), np.linspace(0, 1, 1000)
    assert result.problem.X.shape == (40, 1)
    mse = np.mean((result.fit.predict(x) - np.sin(x)) ** 2)
    assert result.score().mse == pytest.approx(mse)
    assert result.grid_errors[result.fit.n_centers - 1] == pytest.approx(mse)
    assert fields.power_function(result, 5).shape == (1000,)
    assert fields.lebesgue_l1(result, 5).shape == fields.uncertainty(result, 5).shape == (1000,)
    bound = bounds(result)
    assert np.all(bound.expected_error <= bound.sharp * (1 + 1e-9))
    assert basis_key(chosen).domain == LINE


def test_ssim_is_the_same_at_any_distant_level():
    near, far = (run(setting(function=f"{level}+sin(5*x)", n=49)).problem for level in (150, 1e7))
    wobble = 0.01 * np.sin(np.arange(200**2))
    ssim = [problem.judge(1, problem.truth_on_grid + wobble).ssim for problem in (near, far)]
    assert ssim[1] == pytest.approx(ssim[0], abs=1e-5) and ssim[0] < 0.995


@pytest.mark.parametrize("dimension", [1, 2])
def test_halton_nodes_are_scipys(dimension):
    expected = qmc.Halton(dimension, scramble=False).random(20_000)
    assert np.array_equal(LAYOUTS["halton"].nodes(20_000, dimension), expected)
