"""The scikit-learn wrapper."""

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import pestolab
from pestolab.sklearn import PestoRegressor
from surfaces import noisy


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_passes_the_estimator_checks():
    assert any(result["status"] == "passed" for result in check_estimator(PestoRegressor()))


def test_a_grid_search_over_a_pipeline_finds_the_better_method():
    X, y, Z = noisy()
    pipeline = make_pipeline(StandardScaler(), PestoRegressor())
    search = GridSearchCV(pipeline, {"pestoregressor__method": ["paper", "auto"]}, cv=3).fit(X, y)
    assert search.best_params_ == {"pestoregressor__method": "auto"}
    mean, sd = search.best_estimator_.predict(Z, return_std=True)
    direct = pestolab.fit(X, y)
    assert np.allclose([mean, sd], [direct.predict(Z), direct.predict_std(Z)], atol=1e-6)
