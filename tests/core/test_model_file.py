"""Saved models: the same answers, also in later releases, or a clear error."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pestolab
from surfaces import noisy

FIXTURE = Path(__file__).parents[1] / "fixtures" / "model-v1.pesto"


@pytest.mark.parametrize("noise", [None, np.linspace(0.05, 0.2, 150), "poisson"])
@pytest.mark.parametrize("method", pestolab.METHODS)
def test_a_loaded_fit_answers_as_the_saved_one(tmp_path, method, noise):
    X, y, Z = noisy()
    fit = pestolab.fit(pd.DataFrame(X, columns=["λ", "b"]), y, method, noise=noise)
    replace(fit, metadata={"unit": "°C"}).save(tmp_path / "model")
    loaded = pestolab.load(tmp_path / "model")
    assert np.array_equal(loaded.predict(Z), fit.predict(Z))
    assert np.array_equal(loaded.at(5).predict(Z), fit.at(5).predict(Z))
    assert np.array_equal(loaded.predict_std(Z), fit.predict_std(Z))
    assert (loaded.summary(), loaded.metadata) == (fit.summary(), {"unit": "°C"})


@pytest.mark.parametrize("entry", ["sheet 12", {"version": 3}])
def test_metadata_of_any_name_comes_back(tmp_path, entry):
    replace(pestolab.load(FIXTURE), metadata={"map": entry}).save(tmp_path / "model")
    assert pestolab.load(tmp_path / "model").metadata == {"map": entry}
    survey = pestolab.load(FIXTURE.with_name("map-v1.pesto"))
    assert "map" not in survey.metadata
    survey.metadata["map"] = entry
    survey.save(tmp_path / "map")
    assert pestolab.load(tmp_path / "map").metadata["map"] == entry
    assert pestolab.load(tmp_path / "map").summary() == survey.summary()


def test_a_file_of_format_1_still_opens():
    fit = pestolab.load(FIXTURE)
    recorded = fit.metadata
    assert_allclose(fit.predict(recorded["points"]), recorded["predictions"], rtol=1e-10)
    assert_allclose(fit.at(4).predict(recorded["points"]), recorded["at step 4"], rtol=1e-10)


def test_damage_anywhere_is_an_error_or_harmless(tmp_path):
    whole, rng, path = FIXTURE.read_bytes(), np.random.default_rng(0), tmp_path / "model"
    good, refused = pestolab.load(FIXTURE), 0
    for trial in range(300):
        damaged, place = bytearray(whole), rng.integers(len(whole))
        damaged[place] ^= rng.integers(1, 256)
        path.write_bytes(whole[:place] if trial % 5 == 0 else damaged)
        try:
            loaded = pestolab.load(path)
        except pestolab.InputError as error:
            refused += "damaged" in str(error)
        else:
            assert np.array_equal(loaded.predict_std(good.centers), good.predict_std(good.centers))
            assert np.array_equal(loaded.predict(good.centers), good.predict(good.centers))
    assert refused > 200


@pytest.mark.parametrize(
    ("header", "arrays", "message"),
    [
        ({"version": 3}, {}, "newer pestolab"),
        ({"format": "other"}, {}, "not a pestolab model"),
        ({"n_centers": 999}, {}, "damaged"),
        ({"kernel": "unknown"}, {}, "damaged"),
        ({}, {"weights": np.ones(2)}, "bad weights"),
        ({}, {"order": np.array([-1, 500])}, "damaged"),
        ({}, {"X": np.array([print], dtype=object)}, "damaged"),
    ],
)
def test_altered_files_are_refused(tmp_path, header, arrays, message):
    with np.load(FIXTURE) as archive:
        members = dict(archive)
    text = json.dumps(json.loads(members["header"].tobytes()) | header)
    members["header"] = np.frombuffer(text.encode(), np.uint8)
    np.savez(tmp_path / "model.npz", **members | arrays)
    with pytest.raises(pestolab.InputError, match=message):
        pestolab.load(tmp_path / "model.npz")


def test_a_missing_file_and_unsavable_metadata_are_named(tmp_path):
    with pytest.raises(pestolab.InputError, match="cannot read"):
        pestolab.load(tmp_path / "model")
    with pytest.raises(pestolab.InputError, match="metadata"):
        replace(pestolab.load(FIXTURE), metadata={"a": {1}}).save(tmp_path / "model")
    assert not list(tmp_path.iterdir())
