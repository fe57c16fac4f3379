"""One interface: to a fit and a map model, and to the options of a fit."""

import inspect

import numpy as np
import pandas as pd
import pytest

import pestolab
from pestolab import fitting, mapping
from pestolab.fit_options import AUTO, FIT_OPTIONS
from pestolab.runtime import cache
from pestolab.sklearn import PestoRegressor
from pestolab.tuning import stages
from surfaces import noisy


def table_of(X, y, **more):
    frame = pd.DataFrame({"x": X[:, 0], "y": X[:, 1], "value": y, **more})
    return mapping.check_data(frame, mapping.Columns(("x", "y"), "value", *more))


@pytest.mark.parametrize("gap", [np.nan, np.inf])
def test_a_fit_and_a_map_model_answer_alike(gap):
    X, y, Z = noisy()
    Z[3, 1] = gap
    model = mapping.fit_map(table_of(X, y), floor=False)
    fit = model.fit
    for name in ("predict", "predict_std", "predict_with_std", "predict_band", "suggest"):
        np.testing.assert_array_equal(getattr(model, name)(Z), getattr(fit, name)(Z))
    assert np.flatnonzero(np.isnan(fit.predict_std(Z))).tolist() == [3]
    assert type(model.cross_validate()) is type(fit.cross_validate())
    assert model.cross_validate(3).rmse == fit.cross_validate(3).rmse
    assert model.stop("gcv") == fit.stop("gcv")

    def methods(kind):
        return {name for name in dir(kind) if callable(getattr(kind, name)) and name[0] != "_"}

    assert methods(pestolab.Fit) - {"values"} <= set(dir(mapping.MapModel))


def test_every_declared_option_is_an_argument_with_that_default():
    for function in (pestolab.fit, PestoRegressor):
        arguments = inspect.signature(function).parameters
        for key, option in FIT_OPTIONS.items():
            assert option.default == (arguments[key].default or AUTO)


@pytest.fixture
def tunings(monkeypatch):
    started, unitless = [], stages.Unitless
    monkeypatch.setattr(stages, "Unitless", lambda *given: started.append(1) or unitless(*given))
    cache.clear()
    return started


def test_the_noise_level_and_the_uncertainty_of_a_paper_fit_share_a_tuning(tunings):
    X, y, Z = noisy()
    fit = pestolab.fit(X, y, "paper")
    fit.predict_std(Z), fit.at(3).predict_std(Z)
    assert fit.noise**2 == pytest.approx(fitting.tune(X, y).variance)
    assert len(tunings) == 1


def test_a_map_with_doubtful_errors_tunes_once_with_them_and_once_without(tunings):
    X, y, _ = noisy()
    model = mapping.fit_map(table_of(X, y, error=np.linspace(0.01, 0.02, len(y))))
    assert "scatter more" in model.warnings[0]
    assert len(tunings) == 2


def test_the_summary_gives_the_tuners_decisions():
    X, y, _ = noisy(200, 0.05, truth=lambda X: np.sin(20 * X[:, 0]) + 300 * X[:, 1])
    fit = pestolab.fit(X, y)
    said = " ".join(fit.summary()["decisions"])
    assert "linear trend holds" in said and "each axis" in said and fit.kernel.label in said
    assert pestolab.fit(X, y, "paper").summary()["decisions"] == []
