"""Bad input gets one line that names the argument and the rows."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import pestolab
from surfaces import noisy

X, y, Z = noisy(20)


def spoiled(array, rows, value):
    array = array.copy()
    array[rows] = value
    return array


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": spoiled(X, [3, 7], np.nan)}, "X has NaN or infinity in rows 3, 7 "),
        ({"y": spoiled(y, slice(9), np.inf)}, "y has NaN or infinity in rows 0, 1, 2, 3, 4 and 4"),
        ({"y": np.ma.array(y, mask=np.arange(20) == 4)}, "y has NaN or infinity in row 4 "),
        ({"y": pd.Series([None, *range(19)], dtype="Int64")}, "y has NaN or infinity in row 0 "),
        ({"y": spoiled(y, 2, 1e200)}, "y has numbers beyond .* row 2 "),
        ({"y": y[:19]}, "X has 20 rows but y has 19"),
        ({"y": X}, "y must be one column.*fit_columns"),
        ({"y": y + 1j}, "y must be an array of real numbers"),
        ({"y": ["a"] * 20}, "y must be an array of real numbers"),
        ({"X": pd.date_range("2020", periods=20)}, "X must be an array of real numbers"),
        ({"X": [[1, 2], [3]]}, "X must be an array of real numbers"),
        ({"X": None}, "X must be an array"),
        ({"X": X[:, :, None]}, "X must be a table"),
        ({"X": X[:0], "y": y[:0]}, "no rows"),
        ({"X": X[:2], "y": y[:2]}, "X has too few points"),
        ({"noise": -1}, "noise must be"),
        ({"noise": np.nan}, "noise must be"),
        ({"noise": "gauss"}, "noise must be"),
        ({"noise": y[:3]}, "noise has 3"),
        ({"noise": spoiled(y, 5, -1)}, "noise is negative in row 5 "),
        ({"noise": "poisson", "y": spoiled(y, 1, -1)}, "y is negative in row 1 "),
        ({"method": "best"}, "method must be one of paper, refit, auto"),
        ({"kernel": "rbf"}, "kernel must be one of"),
        ({"kernel": pestolab.kernel("imq", shape=1), "shape": 2}, "not both"),
        ({"shape": 0}, "shape must be a positive"),
        ({"shape": "wide"}, "shape must be a positive"),
        ({"shape": [1, 2, 3]}, "shape must be one number, or 2"),
        ({"shape": [1, 2], "scaling": "equal"}, "takes one shape"),
        ({"regularization": -1e-3}, "regularization must be"),
        ({"max_centers": 0}, "max_centers must be"),
        ({"patience": 2.5}, "patience must be"),
        ({"memory": 5}, "memory must be"),
        ({"method": "paper", "trend": "linear"}, "has no trend"),
        *(({name: "?"}, f"{name} must be") for name in ("scaling", "trend", "selection", "trace")),
        *(({name: "?"}, f"{name} must be") for name in ("stopping", "tolerance")),
    ],
)
def test_fit_names_the_cause(arguments, message):
    with pytest.raises(pestolab.InputError, match=message) as caught:
        pestolab.fit(**{"X": X, "y": y, **arguments})
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: fit.predict(np.ones((4, 3))), "Z must have 2 columns"),
        (lambda fit: fit.predict_std(spoiled(Z, 8, 1e200)), "Z has numbers beyond .* in row 8 "),
        (lambda fit: fit.at(21), "step must be a whole number from 1 to 20"),
        (lambda fit: fit.stop("never"), "stopping must be one of"),
        (lambda fit: fit.cross_validate(1), "folds must be"),
        (lambda fit: fit.suggest(Z[:2], 3), "k must be"),
    ],
)
def test_a_fit_names_the_cause(call, message):
    with pytest.raises(pestolab.InputError, match=message):
        call(pestolab.fit(X, y, "paper", noise=0.1))


def test_importing_the_package_loads_nothing_heavy():
    heavy = "{'pandas', 'sklearn', 'scipy.stats', 'scipy.optimize', 'pestolab.analysis'}"
    code = f"import sys, pestolab; assert not {heavy} & set(sys.modules); pestolab.analysis.mercer"
    subprocess.run([sys.executable, "-c", code], check=True)
