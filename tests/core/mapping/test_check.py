import numpy as np
import pandas as pd
import pytest

from pestolab.errors import InputError
from pestolab.mapping import Columns, check_data
from pestolab.mapping.globe import EARTH_RADIUS_KM, Globe, unwrap_longitudes


@pytest.fixture
def frame():
    return pd.DataFrame(np.random.default_rng(0).random((200, 3)), columns=["x", "y", "value"])


def test_only_gaps_in_chosen_columns_drop_rows(frame):
    frame["unused"] = np.where(frame.x < 0.5, np.nan, frame.y)
    frame.loc[4, "x"], frame.loc[9, "value"], frame.loc[11, "value"] = np.nan, np.inf, -9999
    data = check_data(frame)
    assert data.check.gap_rows.tolist() == [5, 10, 12]
    assert data.check.lines()[0] == "197 of 200 rows used."
    assert data.values.tolist() == frame.value[data.rows - 1].tolist()


def test_a_no_data_code_within_the_values_range_is_a_value(frame):
    frame["value"] = np.arange(-1100, -900)
    assert len(check_data(frame)) == 200


def test_repeats_copies_and_near_copies_are_counted(frame):
    extra = [frame[:3], frame[3:8].assign(value=0.7), frame[10:17] + 1e-10]
    check = check_data(pd.concat([frame, *extra])).check
    assert (check.repeats, check.copies, check.near_copies) == (8, 3, 7)


def test_strays_are_fitted_but_stretch_the_map_only_if_asked(frame):
    frame.loc[0, "x"], frame.loc[5, "y"] = 40, -8345
    data = check_data(frame)
    assert data.check.stray_rows.tolist() == [1, 6]
    assert data.coverage.low.min() > 0 and data.coverage.high.max() < 1
    assert len(data) == 200 and data.coverage.near(data.points).all()
    assert check_data(frame, keep_strays=True).coverage.high[0] == 40


@pytest.mark.parametrize(
    "x",
    [
        np.r_[np.linspace(0, 1, 160), np.linspace(50, 51, 40)],
        np.r_[np.resize([1, 10, 100], 199), 1000],
        np.geomspace(1e-6, 1e6, 200),
        np.r_[np.zeros(199), 1],
    ],
    ids=["two clusters", "decades", "logarithmic", "a rare level"],
)
def test_designs_are_not_strays(frame, x):
    assert len(check_data(frame.assign(x=x))) == 200


def test_bad_cells_are_named(frame):
    with pytest.raises(InputError, match=r"row 3, column 'lat': 95 is not a latitude"):
        check_data(
            pd.DataFrame(
                {"lon": frame.x, "lat": frame.y.mask(frame.index == 2, 95), "v": frame.value}
            )
        )
    with pytest.raises(InputError, match="cannot be a standard deviation"):
        check_data(frame.assign(sd=frame.x - 0.5), Columns(("x", "y"), "value", "sd"))
    with pytest.raises(InputError, match="needs 3 rows"):
        check_data(frame[:2])


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ([170, 179, -175], [170, 179, 185]),
        ([350, 5, 10], [-10, 5, 10]),
        ([240, 245], [240, 245]),
        ([-120, 245], [-120, -115]),
        (range(-180, 180, 10), range(-180, 180, 10)),
    ],
)
def test_longitudes_come_in_one_piece(given, expected):
    assert unwrap_longitudes(np.array(given, float)).tolist() == list(expected)


def test_distances_on_the_globe_follow_the_haversine_formula():
    points = np.random.default_rng(0).uniform([-180, -90], [360, 90], (50, 2))
    places = Globe.around(points).embed(points)
    lon, lat = np.radians(points).T
    haversine = (
        np.sin(np.diff(lat) / 2) ** 2
        + np.cos(lat[1:]) * np.cos(lat[:-1]) * np.sin(np.diff(lon) / 2) ** 2
    )
    chords = np.linalg.norm(np.diff(places, axis=0), axis=1)
    np.testing.assert_allclose(chords, 2 * EARTH_RADIUS_KM * np.sqrt(haversine))
