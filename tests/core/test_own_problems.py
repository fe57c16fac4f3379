"""A user's own truths, kernels and nodes, on the square and on the line."""

import math
from dataclasses import dataclass

import numpy as np
import pytest
from PIL import Image

import pestolab
from pestolab import InputError
from pestolab.experiments.edits import Edit, edited
from pestolab.experiments.problem import make_problem
from pestolab.experiments.runs import every_method, run
from pestolab.experiments.setting import essentials, functions_in, label_of, prior_of, setting
from pestolab.experiments.sweeps import make_plan
from pestolab.problems import LAYOUTS, NOISE_MODELS, own

NODES = np.random.default_rng(0).random((30, 2))


@dataclass(frozen=True)
class Rational(pestolab.Kernel):
    power: float = 1.0

    def profile(self, squared, dimension):
        return 2 / (1 + squared) ** self.power


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(own.HOME, "folder", tmp_path / "home")
    return tmp_path / "home"


def changed(chosen, **values):
    return setting(**essentials(chosen) | values)


@pytest.mark.parametrize("function", ["sin(6*x)*y", lambda x, y: np.sin(6 * x) * y])
@pytest.mark.parametrize(
    "model", [{"kernel": "1/(1+d^2)^2", "shape": 3}, {"kernel": Rational(3.0, power=2.0)}]
)
def test_an_own_problem_is_the_dense_interpolant(function, model):
    chosen = setting(function=function, layout=NODES, noise=0, **model)
    result, (x, y) = run(chosen), NODES.T

    def kernel(A, B):
        return 1 / (1 + 9 * ((A[:, None] - B) ** 2).sum(axis=2)) ** 2

    weights = np.linalg.solve(kernel(NODES, NODES) + 1e-6 * np.eye(30), np.sin(6 * x) * y)
    dense = kernel(result.grid, NODES) @ weights
    assert result.picture(30).ravel() == pytest.approx(dense, abs=1e-8)
    assert (chosen.n, chosen.shape, changed(chosen)) == (30, 3, chosen)


def test_names_follow_the_content():
    scale = 1

    def ramp(x, y):
        return scale * x

    first = setting(function=ramp, n=25)
    assert setting(function=ramp, n=25) == first
    assert label_of("function", first.function) == "ramp"
    scale = 2
    second = setting(function=ramp, n=25)
    assert [make_problem(one).truth_on_grid.max() for one in (first, second)] == [1, 2]
    assert label_of("function", first.function) != label_of("function", second.function)
    assert setting(kernel=Rational(3.0, 1.0)).kernel != setting(kernel=Rational(3.0, 2.0)).kernel
    assert setting(kernel=pestolab.kernel("gaussian", shape=4)) == setting(
        kernel="gaussian", shape=4
    )


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"function": "log(x)"}, "not finite at x = 0"),
        ({"function": lambda x, y: 1 / x}, r"not finite, or too large, at \(0, 0\)"),
        ({"function": lambda x, y: math.sin(x)}, "must take an array for each axis"),
        ({"function": lambda x, y: x + 1j}, "real number"),
        ({"function": "x*y", "dimension": 1}, "does not exist in 1-D"),
        ({"function": "runge", "layout": NODES}, "does not exist in 1-D"),
        ({"function": "gone@0123456789ab"}, "not known here"),
        ({"layout": "../../nodes@0123456789ab"}, "must be one of"),
        ({"layout": 2 * NODES}, "from 0 to 1, but does not in rows"),
        ({"layout": np.ones((9, 3))}, "1 or 2 columns"),
        ({"kernel": "max(1-d,0)"}, "not positive definite in 2-D"),
        ({"kernel": Rational(3.0), "shape": 5}, "has its own shape"),
        ({"start": 441}, "a row from 0 to 440"),
        ({"edits": "add 2 0.5"}, "from 0 to 1"),
        ({"edits": "add 0.5"}, "not for 2-D"),
        ({"method": "spline", "n": 2501}, "at most 2,500 nodes"),
    ],
)
def test_what_cannot_run_is_refused_at_once(given, message):
    with pytest.raises(InputError, match=message):
        setting(**given)


@pytest.mark.parametrize("noise_model", NOISE_MODELS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_line_takes_every_layout_and_noise(layout, noise_model):
    for function, n in zip(functions_in(1), (3, 8, 40, 41, 200), strict=True):
        result = run(
            setting(dimension=1, function=function, layout=layout, noise_model=noise_model, n=n)
        )
        assert np.unique(result.problem.X).shape == (n,)
        assert np.isfinite(result.score().mse)


def test_the_dimension_follows_what_exists_only_on_the_line():
    for given in ({"function": "runge"}, {"function": np.sin}, {"layout": NODES[:, 0]}):
        assert setting(**given).dimension == 1
    assert setting(function="sin(7*x)").dimension == 2
    assert setting(dimension=1, kernel="max(1-d,0)").n == 40


@pytest.mark.parametrize(
    "options",
    [
        {"patience": 5},
        {"start": 17},
        {"tolerance": 0.15},
        {"stopping": "loo", "selection": "random"},
    ],
)
def test_options_reach_the_fit(options):
    result, plain = run(setting(n=100, **options)), run(setting(n=100)).fit
    direct = pestolab.fit(
        result.problem.X, result.problem.y, "paper", "imq", 10, noise=0.1, **options
    )
    assert result.fit.centers.tolist() == direct.centers.tolist() != plain.centers.tolist()


def test_edits_change_only_their_own_nodes():
    chosen = setting(n=25)
    before = make_problem(chosen)
    for change in (
        Edit(3),
        Edit(None, (0.11, 0.22)),
        Edit(None, (0.5, 0.5), 7.0),
        Edit(4, (0.9, 0.9)),
        Edit(4, (1, 0.8), -1.0),
        Edit(25),
    ):
        chosen = changed(chosen, edits=edited(chosen.edits, chosen.n, change))
    assert chosen.edits == "drop 3; add 0.5 0.5 = 7; move 4 1 0.8 = -1"
    after = make_problem(chosen)
    assert after.X[[3, 24]].tolist() == [[1, 0.8], [0.5, 0.5]]
    assert after.y.tolist() == [*before.y[:3], -1, *before.y[5:], 7]


def test_dropped_files_outlive_the_process(home, tmp_path, monkeypatch):
    (tmp_path / "a").write_text("id,Y,X\n1,500,100\n2,600,300\n3,550,200\n")
    Image.fromarray(np.array([[255, 0], [0, 0]], np.uint8)).save(tmp_path / "b", "PNG")
    given = own.keep_file(tmp_path / "a", "../my wells.csv") | own.keep_file(
        tmp_path / "b", "c.png"
    )
    assert len(list((home / "own").iterdir())) == 2

    def restart():
        for key in own.OWN:
            monkeypatch.setitem(own.OWN, key, {})

    restart()
    problem = make_problem(setting(**given))
    assert problem.X.tolist() == [[0, 0.25], [1, 0.75], [0.5, 0.5]]
    assert problem.true_picture[[-1, 0], 0].tolist() == [1, 0]
    assert label_of("layout", given["layout"]) == "my_wells"
    for content in (NODES, np.array([print])):
        restart()
        np.save(own.HOME.file("layout", given["layout"]), content)
        with pytest.raises(InputError, match="drop its file"):
            setting(**given)


def test_a_prior_draw_stays_when_auto_takes_over():
    chosen = setting(function="prior", shape=3, n=25)
    truth = make_problem(chosen).truth_at_nodes
    others = [
        changed(chosen, shape="auto", **prior_of(chosen)),
        every_method(chosen)["auto"].setting,
        *make_plan(function="prior", shape="3,auto", n=25).settings,
    ]
    assert all((make_problem(other).truth_at_nodes == truth).all() for other in others)


def test_counts_are_scored_in_the_functions_units():
    for noise in (0.01, 0.1):
        counted, plain = (
            run(setting(method="spline", n=400, noise=noise, noise_model=model)).score().mse
            for model in ("poisson", "gaussian")
        )
        assert 0.5 < counted / plain < 2
    exact = run(setting(n=49, noise=0, noise_model="poisson"))
    assert exact.score() == run(setting(n=49, noise=0)).score()


def test_a_run_shows_briefly_and_its_text_stays_text():
    result = run(setting(function="x<y", n=25))
    assert len(repr(result)) < 100
    assert "x&lt;y" in result._repr_html_()
    assert f"{result.score().mse:.3g}" in result._repr_html_()
