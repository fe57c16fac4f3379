import numpy as np
import pandas as pd
import pytest

from pestolab.errors import InputError
from pestolab.io.table import Table
from pestolab.mapping import Columns, choose_columns


def table(*names, **given):
    rng = np.random.default_rng(0)
    return Table.from_frame(pd.DataFrame({n: given.get(n, rng.random(200)) for n in names}))


COUNT = np.arange(1, 201)
CODES = np.random.default_rng(1).permutation(900)[:200]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (table("a", "b", "c"), Columns(("a", "b"), "c")),
        (table("accel", "times"), Columns(("times",), "accel")),
        (table("x", "y", "a", "b", b=[f"−{k}.5" for k in COUNT]), Columns(("x", "y"), "b")),
        (table("x", "y", "a", "b", b=[f"{k} mm" for k in COUNT]), Columns(("x", "y"), "b")),
        (table("x", "y"), Columns(("x",), "y")),
        (table("Y", "X", "z"), Columns(("X", "Y"), "z")),
        (table("x", "y", "z", "temp"), Columns(("x", "y", "z"), "temp")),
        (table("y", "x1", "x2"), Columns(("x1", "x2"), "y")),
        (table("TARGET", "a", "b", "c"), Columns(("a", "b", "c"), "TARGET")),
        (table("t", "v", "sigma"), Columns(("t",), "v", "sigma", error_guessed=True)),
        (table("x", "y", "noise"), Columns(("x",), "y", "noise", error_guessed=True)),
        (table("east", "north", "noise"), Columns(("east", "north"), "noise")),
        (table("rownames", "t", "v", rownames=COUNT), Columns(("t",), "v")),
        (table("", "t", "v", **{"": COUNT - 1}), Columns(("t",), "v")),
        (table("trial", "t", "v", trial=COUNT), Columns(("t",), "v")),
        (table("a", "b", "v", "WellID", WellID=CODES), Columns(("a", "b"), "v")),
        (table("station", "a", "b", "v", station=CODES), Columns(("a", "b"), "v")),
        (table("day", "v", day=COUNT), Columns(("day",), "v")),
        (table("x", "y", "heat_index"), Columns(("x", "y"), "heat_index")),
        (table("a", "b", "k", "v", k=np.ones(200)), Columns(("a", "b"), "v")),
        (
            table("northing", "easting", "ohm", "track", track=COUNT // 50),
            Columns(("easting", "northing"), "ohm"),
        ),
        (
            table("Lat (°N)", "LON_WGS84", "rain", "elev"),
            Columns(("LON_WGS84", "Lat (°N)"), "rain", geographic=True),
        ),
        (table("lon", "lat", "v", lat=CODES * 1e3), Columns(("lon", "lat"), "v")),
        (
            table("lat", "lon", "v_east", "v_north", "v_up", "std_up", "std_east", "lat_error"),
            Columns(("lon", "lat"), "v_up", "std_up", True, error_guessed=True),
        ),
    ],
)
def test_guesses(data, expected):
    assert choose_columns(data) == expected


def test_what_is_given_is_kept_in_any_spelling():
    data = table("Lat", "Lon", "Zinc ppm", "zinc error", "lead", "lead error")
    expected = Columns(("Lon", "Lat"), "Zinc ppm", "zinc error", True, error_guessed=True)
    assert choose_columns(data, ["lat", 2], " ZINC_PPM") == expected
    plain = choose_columns(data, error=False, geographic=False)
    assert plain == Columns(("Lon", "Lat"), "lead")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"value": "zinc"}, "no column 'zinc'; its columns are 'a', 'b'"),
        ({"inputs": ["a"], "value": 1}, "chosen twice"),
        ({"inputs": ["a", "b"]}, "cannot tell"),
        ({"geographic": True}, "need two"),
    ],
)
def test_impossible_choices(options, message):
    with pytest.raises(InputError, match=message):
        choose_columns(table("a", "b"), **options)
