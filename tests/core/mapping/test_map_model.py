from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import cdist, pdist

import pestolab
from pestolab import mapping
from pestolab.errors import InputError
from pestolab.io.table import Table
from pestolab.mapping.model import TRANSFORMS


def surface(east, north):
    return np.sin(east / 4) + north / 5


def survey(west=170, count=120):
    """An L-shaped survey, 20° wide and 10° high, with nothing in its north-east."""
    rng = np.random.default_rng(0)
    east, north = rng.uniform([0, 0], [20, 10], (3 * count, 2)).T
    keep = np.flatnonzero((east < 8) | (north < 4))[:count]
    value = surface(east, north)[keep] + rng.normal(0, 0.03, count)
    return pd.DataFrame(
        {"lat": north[keep], "lon": (west + east[keep] + 180) % 360 - 180, "v": value}
    )


@pytest.fixture(scope="module")
def data():
    frame = survey()
    return mapping.check_data(frame.assign(v=np.exp(2 * frame.v)))


@pytest.fixture(scope="module")
def model(data):
    return mapping.fit_map(data, log=True)


def test_the_date_line_changes_nothing():
    here, there = (mapping.fit_map(mapping.check_data(survey(west))) for west in (10, 170))
    points = np.array([[4.0, 5], [9.9, 2], [10.1, 2], [15, 2]])
    expected = here.predict(points + np.array([10, 0]))
    np.testing.assert_allclose(expected, surface(*points.T), atol=0.06)
    for shift in (170, -190):
        np.testing.assert_allclose(
            there.predict(points + np.array([shift, 0])), expected, atol=1e-3
        )


def test_a_log_model_is_positive_everywhere_and_right_near_the_data(model):
    wide = mapping.grid_layout(model.coverage, 20, extent=(100, -100, -80, 80))
    grid = mapping.predict_grid(model, wide, mask=False)
    assert grid.prediction.min() > 0 and grid.std.min() > 0
    assert model.predict_band(wide.points())[0].min() > 0
    assert model.predict([174, 5]) == pytest.approx(np.exp(2 * surface(4, 5)), rel=0.1)


def test_the_sd_of_a_log_model_is_log_normal():
    mean, sd = np.array([-3.0, 2.0]), np.array([1e-3, 1.5])
    expected = stats.lognorm(s=sd, scale=np.exp(mean)).std()
    np.testing.assert_allclose(TRANSFORMS["log"].backward_std(mean, sd), expected)


def test_log_names_the_value_that_is_not_positive():
    with pytest.raises(InputError, match=r"row \d+, column 'v': the log transform needs positive"):
        mapping.fit_map(mapping.check_data(survey()), log=True)


def test_the_mask_hides_the_empty_corner_and_no_data(model, data):
    grid = mapping.predict_grid(model, mapping.grid_layout(model.coverage, 60))
    assert np.isnan(grid.prediction[-1, -1]) and np.isnan(grid.std[-1, -1])
    distance = cdist(model.embed(grid.layout.points()), model.embed(data.points)).min(axis=1)
    masked = np.isnan(grid.prediction).ravel()
    assert not masked[distance < 0.85 * grid.mask_radius].any()
    assert masked[distance > grid.mask_radius].all()


def test_a_slice_holds_the_other_inputs():
    points = np.random.default_rng(0).random((150, 3)) * [1, 100, 1]
    frame = pd.DataFrame(points, columns=["a", "b", "c"]).assign(v=points @ [1, 0.02, 3])
    model = mapping.fit_map(mapping.check_data(frame))
    layout = mapping.grid_layout(model.coverage, (5, 4), axes=["C", "a"], fixed={"b": 50})
    c, a = np.meshgrid(*layout.axes)
    grid = mapping.predict_grid(model, layout, mask=False)
    np.testing.assert_allclose(grid.prediction, a + 1 + 3 * c, atol=0.05)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 10**6}, "cells; the limit"),
        ({"size": 1}, "at least 2"),
        ({"extent": (0, 1, 5, 4)}, "low end"),
        ({"extent": (0, 1, 5, 95)}, "latitudes"),
        ({"axes": ["depth"]}, "not an input"),
        ({"axes": ["lon", "lon"]}, "different axes"),
    ],
)
def test_impossible_grids(data, options, message):
    with pytest.raises(InputError, match=message):
        mapping.grid_layout(data.coverage, **options)


def test_points_go_by_name_and_keep_their_rows(model):
    frame = pd.DataFrame({"std": ["a", "b", "c"], "Latitude": [5, None, 60], "LONG": [174, 1, 2]})
    result = mapping.predict_table(model, Table.from_frame(frame))
    assert list(result.frame) == [*frame, "prediction", "std (2)"]
    assert result.frame.prediction[1] == pytest.approx(model.predict([174, 5])[0])
    assert (result.gaps, result.far) == (1, 1)
    with pytest.raises(InputError, match="no column 'lon'"):
        model.predict(pd.DataFrame({"a": [1], "b": [2]}))


def test_diagnostics_are_in_the_users_units(model, data):
    assert np.abs((data.values - model.predict(data.points)) / data.values).mean() < 0.08
    scores = mapping.cross_validate(model)
    np.testing.assert_allclose(np.sort(scores.observed), np.sort(data.values))
    assert scores.r2 > 0.95
    centers = mapping.center_table(model.at(7), data)
    assert len(centers) == 7
    np.testing.assert_allclose(centers.lat, survey().lat[centers.row - 1])


def test_suggestions_fill_gaps_inside_the_mask(model, data):
    sites = mapping.suggest_sites(model, 5)[["lon", "lat"]].to_numpy()
    assert model.coverage.near(sites).all()
    assert pdist(sites).min() > 1
    assert model.fit.predict_std(model.embed(sites)).min() > np.median(
        model.fit.predict_std(model.embed(data.points))
    )


def test_a_saved_model_gives_the_same_map(model, tmp_path):
    model.save(tmp_path / "model.pesto")
    layout = mapping.grid_layout(model.coverage, 15)
    before = mapping.predict_grid(model, layout)
    after = mapping.predict_grid(mapping.load_map(tmp_path / "model.pesto"), layout)
    np.testing.assert_array_equal(after.prediction, before.prediction)
    np.testing.assert_array_equal(after.std, before.std)


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("names", [["lat", "lon"], ["y", "x"]])
def test_the_plain_loader_gives_the_users_numbers(tmp_path, names, log):
    frame = survey(10, 40).set_axis([*names, "v"], axis=1)
    model = mapping.fit_map(mapping.check_data(frame.assign(v=frame.v + 5)), log=log)
    model.save(tmp_path / "model.pesto")
    for points in (frame[names], frame[names[::-1]].to_numpy()):
        loaded = pestolab.load(tmp_path / "model.pesto")
        np.testing.assert_array_equal(loaded.predict(points), model.predict(points))
        np.testing.assert_array_equal(loaded.predict_std(points), model.predict_std(points))


def test_amounts_stay_at_or_above_zero_and_lose_no_accuracy(tmp_path):
    points = np.random.default_rng(0).random((1150, 2))
    amount = np.maximum(np.sin(7 * points[:, 0]) * np.sin(5 * points[:, 1]), 0)
    data = mapping.check_data(pd.DataFrame(points[:150], columns=["x", "y"]).assign(v=amount[:150]))
    mapping.fit_map(data).save(tmp_path / "model.pesto")
    floored = pestolab.load(tmp_path / "model.pesto").predict(points[150:])
    bare = pestolab.fit(points[:150], amount[:150], places=2).predict(points[150:])
    assert bare.min() < floored.min() == 0
    assert np.all(np.abs(floored - amount[150:]) <= np.abs(bare - amount[150:]) + 1e-9)
    assert mapping.fit_map(data, floor=False).predict(points).min() < 0


def test_a_line_that_happens_to_be_positive_may_cross_zero():
    x = np.linspace(1, 10, 30)
    model = mapping.fit_map(mapping.check_data(pd.DataFrame({"x": x, "v": 2 * x})))
    assert model.predict([-1.0])[0] == pytest.approx(-2, abs=0.1)


def test_errors_that_hide_real_peaks_are_set_aside():
    rng = np.random.default_rng(0)
    x = rng.random(300)
    peak = 4 * np.exp(-(((x - 0.5) / 0.02) ** 2))
    frame = pd.DataFrame({"t": x, "v": peak + rng.normal(0, 0.3, 300), "sd": 0.001 + 0.2 * peak})
    stated, plain = (mapping.fit_map(mapping.check_data(f)) for f in (frame, frame[["t", "v"]]))
    assert mapping.cross_validate(stated).rmse <= mapping.cross_validate(plain).rmse


def test_a_model_file_of_version_1_still_opens():
    saved = pestolab.load(Path(__file__).parents[2] / "fixtures" / "map-v1.pesto")
    assert saved.columns.geographic
    assert saved.predict([174, 5])[0] == pytest.approx(6.27799280588, rel=1e-9)


def test_a_damaged_model_gets_a_clear_error(model, tmp_path):
    path = tmp_path / "model.pesto"
    model.save(path)
    whole = path.read_bytes()
    for damaged in (whole[:-200], whole[:900] + bytes(50) + whole[950:]):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match=r"model\.pesto is damaged"):
            mapping.load_map(path)


def test_a_rough_map_of_the_example_has_the_full_extent():
    data = mapping.check_data(mapping.example_table(2000))
    rough = mapping.rough_map(data)
    assert rough.fit.order.max() < 500
    assert rough.coverage.high.tolist() == data.points.max(axis=0).tolist()
    assert (data.values - rough.predict(data.points)).std() < 0.6 * data.values.std()


@pytest.mark.parametrize("understated", [1, 10])
def test_stated_errors_weigh_the_points_and_are_widened_only_if_too_small(understated):
    rng = np.random.default_rng(0)
    x, sd = rng.random(200), rng.choice([0.02, 0.3], 200)
    frame = pd.DataFrame({"t": x, "v": np.sin(6 * x) + rng.normal(0, sd), "sd": sd / understated})
    fit = mapping.fit_map(mapping.check_data(frame)).fit
    assert np.sqrt(np.mean(fit.noise**2)) == pytest.approx(np.sqrt(np.mean(sd**2)), rel=0.2)
    assert np.allclose(fit.noise, frame.sd) == (understated == 1) == (not fit.warnings)


def test_poisson_noise_names_the_row_in_the_file_that_is_no_count():
    frame = pd.DataFrame({"t": [1, 2, 3, 4, 5], "hits": [np.nan, 0, 3, -2, 1]})
    with pytest.raises(InputError, match="row 4, column 'hits': Poisson noise needs counts"):
        mapping.fit_map(mapping.check_data(frame), noise="poisson")
