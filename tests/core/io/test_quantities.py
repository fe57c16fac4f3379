from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pestolab.errors import InputError
from pestolab.io.cells import AmbiguityError
from pestolab.io.read import read_table

MOMENTS = [datetime(2024, 2, 2) + k * timedelta(hours=133) for k in range(8)]
SAVED = sorted((Path(__file__).parents[2] / "fixtures" / "libreoffice").iterdir())


def days(moments):
    return [(moment - datetime(1970, 1, 1)) / timedelta(days=1) for moment in moments]


@pytest.fixture
def load(tmp_path):
    def load(columns, separator=",", **options):
        frame = pd.DataFrame(columns).assign(v=lambda frame: frame.index + 0.5)
        frame.to_csv(tmp_path / "data.csv", sep=separator, index=False)
        return read_table(tmp_path / "data.csv", **options)

    return load


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d %H:%M", "%Y%m%d", "%Y%m%d%H%M", "%Y%m%dT%H%M%S", "%d.%m.%Y"),
        *("%d/%m/%Y %H:%M", "%m/%d/%y %I:%M:%S %p", "%d-%b-%y", "%B %d, %Y", "%A %d %B %Y"),
        *("%Y-%m-%dT%H:%M:%S+02:00", "%a, %d %b %Y %H:%M:%S GMT", "%Y-%m", "%b %Y"),
        *(
            "%a %b %d %H:%M:%S %Y",
            "%a %b %d %H:%M:%S UTC %Y",
            "%Y:%m:%d %H:%M:%S",
            "%H:%M %d.%m.%Y",
        ),
    ],
)
def test_dates_are_days_since_1970(load, form, separator):
    texts = [moment.strftime(form) for moment in MOMENTS]
    shift = timedelta(hours=2 if "+" in form else 0)
    column = load({"site": "Well 7", "date": texts}, separator).column("date")
    assert column.kind == "date"
    expected = days(datetime.strptime(text, form) - shift for text in texts)
    np.testing.assert_allclose(column.values, expected, rtol=0, atol=1e-9)


def test_a_date_takes_its_time_from_the_next_column(load):
    table = load({"day": [f"{m:%d.%m.%Y}" for m in MOMENTS], "at": [f"{m:%H:%M}" for m in MOMENTS]})
    np.testing.assert_allclose(table.numbers("day"), days(MOMENTS), rtol=0, atol=1e-9)
    assert table.numbers("at").tolist() == [moment.hour for moment in MOMENTS]


def test_day_and_month_are_asked_for_where_both_would_do(load):
    dates = {"date": ["01/01/2024", "01/02/2024", "03/04/2024"]}
    with pytest.raises(AmbiguityError, match="row 3, column 'date'") as doubt:
        load(dates).numbers("date")
    for answer, second in zip(doubt.value.answers, [(2, 1), (1, 2)], strict=True):
        assert load(dates, dates=answer).numbers("date")[1] == days([datetime(2024, *second)])[0]


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("a", ["51°30'36\"N", "8°45'S"], [51.51, -8.75]),
        ("a", ["W0°30.6′", "E 8º 45’ 0”"], [-0.51, 8.75]),
        ("a", ["-0°30'36''", "8.75"], [-0.51, 8.75]),
        ("a", ["51 30 36 S", "8:45:00S"], [-51.51, -8.75]),
        ("a", ["51d30m36sW", "8.750W"], [-51.51, -8.75]),
        ("lon", ["51.5 W", "8,75 w"], [-51.5, -8.75]),
        ("power", ["51.5 W", "8 W"], [51.5, 8]),
        ("latency", ["51.5 s", "8 s"], [51.5, 8]),
        ("a", ["-1,5 °C", "2 °C"], [-1.5, 2]),
        ("a", ["$1,200.50", "$3"], [1200.5, 3]),
        ("a", ["12mm", "1.5e2mm"], [12, 150]),
        ("a", ["TRUE", "false"], [1, 0]),
        ("a", ["12:30 AM", "1:15 PM"], [0.5, 13.25]),
        (
            "a",
            ["0.000000000000000001234", "0.1234567890123456789"],
            [1.234e-18, 0.12345678901234568],
        ),
    ],
)
def test_cells_that_are_more_than_a_plain_number(load, name, cells, expected):
    np.testing.assert_allclose(load({name: cells * 2}).numbers(name), expected * 2, rtol=1e-15)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1 mm", "2 cm", "3 mm"], "row 3.*'2 cm' lacks the unit 'mm'"),
        (["1 mm", "2", "3 mm"], "row 3.*lacks the unit"),
        (["2024-02-28", "2024-02-30", "2024-03-01"], "row 3.*is not a date"),
        (["13/01/2024", "01/14/2024", "15/01/2024"], "row 3.*is not a date"),
        (["5°10'N", "5°70'N", "5°20'N"], "row 3.*is not an angle"),
        (["<1", "<2", "<3"], "row 2.*is not a number"),
    ],
)
def test_an_odd_cell_is_named(load, cells, message):
    with pytest.raises(InputError, match=message):
        load({"a": cells}).numbers("a")


def test_labels_are_not_quantities(load):
    labels = {"a": ["S1", "S2", "N3"], "b": ["1A", "1B", "2A"], "c": ["1.2.3", "1.2.4", "2.0.1"]}
    assert load(labels).numeric_columns == ("v",)


def test_a_named_word_is_a_gap(load):
    values = load({"a": ["1", "n.d.", "bdl", "2"]}, no_data="n.d.; bdl").numbers("a")
    np.testing.assert_array_equal(values, [1, np.nan, np.nan, 2])


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.name)
def test_files_saved_by_libreoffice(path):
    table, k = read_table(path), np.arange(8)
    dates, heights, wet, shares, temperatures = map(table.numbers, table.numeric_columns)
    first = days([datetime(2024, 1, 3, 6, 30)])[0]
    np.testing.assert_allclose(dates, first + k * (9 + 1 / 24), rtol=0, atol=1e-7)
    np.testing.assert_allclose(heights, 1200.5 + 310.25 * k)
    np.testing.assert_array_equal(wet, k % 3 == 0)
    # A workbook holds the share, and a CSV file the percentage that is shown.
    np.testing.assert_allclose(shares, (11 + 7 * k % 13) / (10 if path.suffix == ".csv" else 1000))
    np.testing.assert_allclose(temperatures, -2.5 + 1.37 * k)
    assert table.frame.index.tolist() == list(range(4, 12))


def test_a_short_year_in_front_is_not_taken_for_the_day(load):
    moments = [datetime(2023, 11, 20) + timedelta(days=k) for k in range(60)]
    dates = {"date": [f"{moment:%y-%m-%d}" for moment in moments]}
    with pytest.raises(AmbiguityError, match="the day or the year first"):
        load(dates).numbers("date")
    assert load(dates, dates="year-first").numbers("date").tolist() == days(moments)


def test_degrees_take_minutes_seconds_and_hemisphere_from_the_next_columns(load):
    lat = {"lat_deg": [51, 0], "min": [30, 45], "sec": [36, 0], "NS": ["N", "S"]}
    table = load({**lat, "Lon (deg)": [-8, 0], "lon_min": [45, -30.6], "tmin": [1, 2]})
    assert table.numbers("lat_deg") == pytest.approx([51.51, -0.75])
    assert table.numbers("Lon (deg)") == pytest.approx([-8.75, -0.51])
    assert load({"lat": [51, 52], "min": [30, 45]}).numbers("lat").tolist() == [51, 52]


@pytest.mark.parametrize("cells", [["8.5 O", "9.5 O"], ["8.5°O", "9.5°O"], ["8°30'O", "9°30'O"]])
def test_o_may_be_east_or_west(load, cells):
    with pytest.raises(InputError, match="write E or W"):
        load({"lon": cells}).numbers("lon")


@pytest.mark.parametrize("form", ["{}°30'N", "{} m"])
def test_a_first_row_with_a_bad_cell_is_not_the_header(tmp_path, form):
    rows = [f"{form.format(k)},{form.format(k + 9)},{k or 'about 2'}\n" for k in range(9)]
    (tmp_path / "data.csv").write_text("".join(["a,b,v\n", *rows]), "utf-8")
    with pytest.raises(InputError, match="row 2, column 'v'"):
        read_table(tmp_path / "data.csv").numbers("v")
