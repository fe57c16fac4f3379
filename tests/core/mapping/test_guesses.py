"""Guesses are checked against the data, and said."""

import numpy as np
import pandas as pd
import pytest

from pestolab import mapping
from pestolab.errors import InputError
from pestolab.io.table import Table

N, NOISE, ROWS = 100, 0.2, [3, 40, 77]


def truth(frame):
    return 20 + 4 * np.cos(frame.x / 25) + frame.y / 15


def random():
    return np.random.default_rng(1)


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(0, 100, (N, 2)), columns=["x", "y"])
    return frame.assign(v=truth(frame) + rng.normal(0, NOISE, N))


def fitted(frame, **choices):
    data = mapping.check_data(frame, mapping.choose_columns(frame, **choices))
    model = mapping.fit_map(data)
    return model, " ".join([*data.check.lines(), *model.warnings])


def assert_clean(model):
    assert model.summary()["noise"] == pytest.approx(NOISE, rel=0.25)


@pytest.mark.parametrize("code", [9999, -99, 99.9, -1, 0, 5000, -777, 1e30, -3.4028235e38])
def test_a_code_of_any_sign_and_size_is_a_gap(frame, code):
    frame.loc[ROWS, "v"] = code
    check = mapping.check_data(frame).check
    assert check.gap_rows.tolist() == [4, 41, 78]
    assert f"{code:.10g} in 'v' is taken to mean no data: 3 rows (4, 41, 78)." in check.notes


@pytest.mark.parametrize(
    "change",
    [
        lambda f: f.assign(v=np.where(f.x < 30, 0, f.v + 20)),
        lambda f: f.assign(v=99 * (f.x > 50)),
        lambda f: f.assign(v=np.maximum(f.v - 24, 0)),
        lambda f: f.assign(v=random().poisson(3, N) - 1),
        lambda f: f.assign(v=random().lognormal(0, 2, N).round()),
        lambda f: f.assign(v=random().choice([1, 2, 3, 4, 5, 7, 8, 9], N)),
        lambda f: f.assign(x=np.r_[1000, 1000, 1000, f.x[3:]]),
        lambda f: f.assign(x=random().choice([0, 365, 366, 370], N)),
    ],
    ids=[
        "a plateau",
        "two levels",
        "dry days",
        "counts",
        "a long tail",
        "a missing level",
        "a repeated top dose",
        "a baseline",
    ],
)
def test_repeated_real_values_are_no_codes(frame, change):
    assert len(mapping.check_data(change(frame))) == N


def test_a_code_is_found_behind_a_wild_value_and_in_an_outage(frame):
    frame.loc[ROWS, "v"], frame.loc[5, "v"] = 500, 2314.5
    assert mapping.check_data(frame).check.gap_rows.tolist() == [4, 41, 78]
    series = pd.DataFrame({"t": np.arange(N) / 9}).assign(v=lambda f: 10 + 5 * np.sin(f.t))
    series.loc[10:13, "v"] = -50
    assert mapping.check_data(series).check.gap_rows.tolist() == [11, 12, 13, 14]


def test_the_user_names_a_code_or_says_that_there_is_none(frame, tmp_path):
    frame.loc[5, "x"], frame.loc[6, "v"], frame.loc[ROWS, "v"] = 22, 22, 9999
    frame.to_csv(tmp_path / "data.csv", index=False)
    for code, gaps in {22: [5, 8, 42, 79], "22;none": [8], "none": []}.items():
        table = mapping.open_table(tmp_path / "data.csv", no_data=code)
        assert mapping.check_data(table).check.gap_rows.tolist() == gaps


@pytest.mark.parametrize(
    ("name", "errors", "is_used"),
    [
        ("Se", random().uniform(2, 20, N), False),
        ("Se", random().lognormal(-1.8, 1.2, N), False),
        ("sigma", 25 + random().random(N), False),
        ("error", random().normal(size=N), False),
        ("error (%)", 0.9, True),
        ("Fehler", NOISE, True),
        ("sd", np.where(np.arange(N) % 10, np.nan, NOISE), True),
    ],
)
def test_an_error_column_is_believed_only_if_it_agrees(frame, name, errors, is_used):
    model, _ = fitted(frame.assign(**{name: errors}))
    assert (model.columns.value, model.columns.error) == ("v", name if is_used else None)
    assert len(model.fit.data) == N
    assert_clean(model)


def test_a_chosen_error_column_stays_with_a_warning(frame):
    model, said = fitted(frame.assign(Se=random().uniform(9, 10, N)), error="Se")
    assert np.min(model.noise) > 9 and "scatter far less" in said


@pytest.mark.parametrize("name", ["hour", "pressure", "visit"])
def test_an_unused_column_that_explains_the_values_is_an_input(frame, name):
    further = random().uniform(0, 24, N)
    cells = (
        pd.Timestamp("2024-05-01") + pd.to_timedelta(further, "D") if name == "visit" else further
    )
    frame.insert(0, name, cells)
    frame["v"] += 20 * np.sin(further / 4)
    model, said = fitted(frame)
    assert model.columns.inputs == ("x", "y", name) and f"{name!r} is an input too" in said
    assert model.summary()["noise"] < 2 * NOISE
    chosen = mapping.choose_columns(frame, ["x", "y"], "v")
    assert chosen.inputs == ("x", "y") and "add it to the inputs" in chosen.notes[0]


def test_groups_that_explain_the_values_are_named(frame):
    summer = random().random(N) < 0.5
    frame = frame.assign(v=frame.v + 50 * summer, season=np.where(summer, "summer", "winter"))
    assert "'season' explains much of 'v'" in " ".join(mapping.choose_columns(frame).notes)


def test_other_measurements_and_chance_add_no_input(frame):
    assert mapping.choose_columns(frame.assign(w=2 * frame.v), value="v").inputs == ("x", "y")
    for seed in range(10):
        noise = pd.DataFrame(np.random.default_rng(seed).random((40, 9)), columns=[*"xyabcdefv"])
        assert mapping.choose_columns(noise).inputs == ("x", "y")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: f.assign(v="warm"), "column 'v'.*'warm' in row 1"),
        (lambda f: f.assign(v=np.nan), "column 'v'.*empty"),
        (lambda f: f.assign(v=f.v.astype(str).mask(f.index > 20, "bdl")), "row 22, column 'v'"),
        (lambda f: f.assign(x="east of the barn"), "row 1, column 'x'"),
        (lambda f: f.set_axis(["lon", "lat", "Fehler"], axis=1), "cannot tell"),
    ],
)
def test_a_column_that_cannot_be_read_is_not_passed_over(frame, change, message):
    with pytest.raises(InputError, match=message):
        mapping.check_data(change(frame))


@pytest.mark.parametrize(
    "names", [("LONGITUDE_X", "LATITUDE_Y"), ("decimalLongitude", "GPSLat"), ("geo.lng", "geo.lat")]
)
def test_coordinates_are_never_the_value(frame, names):
    frame = frame[["v", "x", "y"]].assign(**{names[1]: frame.y / 9, names[0]: frame.x / 9})
    assert mapping.choose_columns(frame) == mapping.Columns(names, "v", geographic=True)


def test_hemispheres_tell_longitude_from_latitude(frame):
    angles = {"a": frame.y.map("{:.4f}°S".format), "b": frame.x.map("{:.4f}°E".format)}
    table = Table.from_frame(pd.DataFrame(angles).assign(v=frame.v)[frame.y < 80])
    assert mapping.choose_columns(table) == mapping.Columns(("b", "a"), "v", geographic=True)


@pytest.mark.parametrize("far", [500, 1e8])
def test_a_far_point_is_fitted_and_spoils_nothing(frame, far):
    frame.loc[0, "x"] = far
    model, said = fitted(frame)
    assert len(model.fit.data) == N and "outside the map: row 1." in said
    assert np.abs(model.predict(frame) - truth(frame))[1:].mean() < NOISE / 2


def test_the_top_dose_is_on_the_curve():
    dose = np.array([0, 1, 2, 3, 4, 5, 6, 7, 9, 11, 60.0])
    response = 80 * dose / (dose + 4) + random().normal(0, 0.5, 11)
    model, _ = fitted(pd.DataFrame({"dose": dose, "response": response}))
    assert model.predict([60]) == pytest.approx(75, abs=3) and model.coverage.high[0] == 60


def test_a_saved_model_knows_its_dates(tmp_path):
    dates = pd.date_range("2024-01-01", periods=60)
    values = np.sin(np.arange(60) / 9) + random().normal(0, 0.02, 60)
    fitted(pd.DataFrame({"level": values, "when": dates}))[0].save(tmp_path / "model.pesto")
    model = mapping.load_map(tmp_path / "model.pesto")
    assert model.columns.dates == ("when",)
    for point in (["2024-01-10"], dates[9:10], pd.DataFrame({"When": ["10 Jan 2024"]}), [19732]):
        assert model.predict(point) == pytest.approx(np.sin(1), abs=0.03)


def test_a_last_column_of_mere_noise_is_not_the_value(frame):
    assert mapping.choose_columns(frame.assign(u=random().uniform(0.1, 0.3, N))).value == "v"
    assert mapping.choose_columns(frame.assign(u=frame.x * frame.y)).value == "u"


def test_failed_fixes_at_zero_are_gaps(frame):
    frame[["x", "y"]] += [5e5, 4e6]
    frame.loc[ROWS, ["x", "y"]] = 0
    model, said = fitted(frame)
    assert_clean(model)
    assert "0 in 'x' is taken to mean no data: 3 rows (4, 41, 78)." in said


def test_a_wild_value_does_not_make_the_values_skewed(frame):
    frame.loc[5, "v"] *= 100
    model = fitted(frame)[0]
    assert model.wild_rows == (6,) and not model.floor and not model.log_advised


def test_longitude_and_latitude_off_the_globe_are_named(frame):
    named = frame.assign(y=frame.y + 100).set_axis(["lon", "lat", "v"], axis="columns")
    assert "lie off the globe" in " ".join(mapping.check_data(named).check.lines())
