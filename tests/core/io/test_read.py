import gzip
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from pestolab.errors import InputError
from pestolab.io import limits, read
from pestolab.io.read import read_table

CLEAN = [[1.5, 20.25, -3.0], [2.5, 21.0, 4.125], [3.75, 22.5, 5.0], [4.0, 23.5, 1234.5]]
BODY = "1.5,20.25,-3\n2.5,21,4.125\n3.75,22.5,5\n4,23.5,1234.5\n"
GERMAN = BODY.replace(",", ";").replace(".", ",")


@pytest.fixture
def load(tmp_path):
    def load(content, name="data.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return load


def numbers(table, names=None):
    return np.column_stack([table.numbers(name) for name in names or table.columns])


SAME = {
    "plain": "x,y,z\n" + BODY,
    "semicolons": "x;y;z\n" + GERMAN,
    "thousands points": "x;y;z\n" + GERMAN.replace("1234,5", "1.234,5"),
    "thousands spaces": "x;y;z\n" + GERMAN.replace("1234,5", "1\u00a0234,5"),
    "thousands commas": "x,y,z\n" + BODY.replace("1234.5", '"1,234.5"'),
    "quoted decimal commas": 'x,y,z\n"' + GERMAN.replace(";", '","').replace("\n", '"\n"')[:-1],
    "tabs with decimal commas": "x\ty\tz\n" + GERMAN.replace(";", "\t"),
    "spaces with decimal commas": "x y z\n" + GERMAN.replace(";", " "),
    "aligned": " x   y   z \n --- --- ---\n" + BODY.replace(",", "   ").replace("\n", " \n  "),
    "tabs below spaces": "x y z\n" + BODY.replace(",", " \t "),
    "old Mac": ("x,y,z\n" + BODY).replace("\n", "\r"),
    "title": 'Survey of 2020, "north part, by A, B\n\nx,y,z\n' + BODY,
    "padded title": "Survey,,\nRows:,4,\n,,\nx,y,z\n" + BODY,
    "separator line": "sep=;\nx;y;z\n" + GERMAN,
    "comments": "# a, b, c\nx,y,z\n" + BODY.replace("\n2.5", "\n# 1,2,3,4,5,6\n2.5"),
    "header in a comment": "# made by hand\n# x y z\n" + BODY.replace(",", " "),
    "units": "x,y,z\ndeg,m,mg/l\n" + BODY,
    "group names": "Place,,Result\nx,y,z\n" + BODY,
    "empty rows": "\n\nx,y,z\n\n" + BODY.replace("\n2.5", "\n  \n,,\n2.5") + ",,\n\n",
    "trailing separators": "x,y,z\n" + BODY.replace("\n", ",\n"),
    "empty first column": ",x,y,z\n," + BODY.replace("\n", "\n,"),
    "case and spaces": " X , Y ,Z \n" + BODY.replace(",", " , "),
    "totals": "x,y,z\n" + BODY + "Total,87.25,1240.625\n\nSource: our lab\n",
    "minus sign": "x,y,z\n" + BODY.replace("-", "−"),
    "Fortran": "x y z\n" + BODY.replace(",", " ").replace("1234.5", "1.2345D+03"),
    "GSLIB": "a title\n3\nx\tmetres\ny\tmetres\nz\t10th of mm\n" + BODY,
    "R": '"x" "y" "z"\n' + "".join(
        f'"{k}" {line}\n' for k, line in enumerate(BODY.replace(",", " ").splitlines(), 1)
    ),
}  # fmt: skip


@pytest.mark.parametrize("form", SAME)
def test_a_file_as_people_save_it_gives_the_clean_result(load, form):
    assert numbers(load(SAME[form]), "xyz").tolist() == CLEAN


@pytest.mark.parametrize("top", ["", "My survey of the north field\n", "4\n", "# note\n"])
@pytest.mark.parametrize("body", [BODY, GERMAN, BODY.replace(",", "  ")])
def test_without_a_header_columns_go_by_number(load, top, body):
    table = load(top + body)
    assert not table.has_header
    assert numbers(table, [1, "2", "column 3"]).tolist() == CLEAN


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *(("Höhe °C", code) for code in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        ("température", "cp1252"),
        *((name, "cp1252") for name in ("µg/l", "año", "Área m²", "kg/m³", "Größe", "densità")),
        ("глубина", "utf-16"),
        ("温度", "utf-8"),
    ],
)
def test_encodings(load, name, encoding):
    table = load(f"x;y;{name}\n{GERMAN * 100}".replace("\n", "\r\n").encode(encoding))
    assert table.columns == ("x", "y", name)
    assert numbers(table).tolist() == CLEAN * 100


def test_a_given_encoding_is_used_and_a_wrong_one_is_named(load):
    content = f"x,y,ψ\n{BODY}".encode("cp1253")
    assert load(content, encoding="cp1253").columns[2] == "ψ"
    for wrong in ("utf-8", "klingon"):
        with pytest.raises(InputError, match=f"cannot be read as {wrong}"):
            load(content, encoding=wrong)


@pytest.mark.parametrize("header", ["x (m)  y (m)  total depth", "x (m) y (m) depth"])
def test_aligned_names_may_hold_spaces(load, header):
    assert load(f"{header}\n{BODY.replace(',', ' ')}").columns[:2] == ("x (m)", "y (m)")


def test_names_may_be_years_repeated_or_empty(load):
    assert load("x,2019,2020\n" + BODY).columns == ("x", "2019", "2020")
    assert load(",a,a\n" + BODY).columns == ("column 1", "a", "a (2)")


@pytest.mark.parametrize("gap", ["", "NA", "n/a", "NaN", " Null ", "-", "#N/A", "#DIV/0!", "inf"])
def test_spellings_of_a_gap(load, gap):
    table = load(f"x,y,z\n{gap},1,2\n{BODY}{gap},3,4\n")
    assert np.isnan(table.numbers("x")).tolist() == [True, *[False] * 4, True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y,z\n\n" + BODY + "5,6,<0.5\n", r"row 7, column 'z': '<0.5' is not a number"),
        ("x,y,z\n5,6,some\n" + BODY, r"row 2, column 'z': 'some'"),
        ("5.5,6,some\n" + BODY, r"row 1, column 'column 3': 'some'"),
        ("x\ty\n1\t1,234\n2\t5,678\n", r"row 2, column 'y'.*decimal or a thousands"),
        ("x;y\n1;1.234\n2;678\n", r"row 2, column 'y'.*decimal or a thousands"),
        ("x;y\n1,5;46.512\n2,5;46.678\n", r"row 2, column 'y'.*decimal or a thousands"),
        ("x;y\n1;13.966\n2;12,5\n3;13.963\n", r"column 'y'.*mark"),
        ("x,y,z\n" + GERMAN.replace(";", ","), r"3 column names|more cells"),
        ("x,y,z\n" + BODY + "1,2,3,4\n", r"row 6 has more cells"),
        ("x,y,z\n" + BODY + "1,2,3,4,5,6\n", r"row 6 has more cells"),
        ("x,y,z\n1,2,3,4,5,6\n" + BODY, r"row 2 has more cells"),
        ("x y z\n1 2\n" + BODY.replace(",", " "), r"row 2 has 2 of 3 cells"),
        ("x y z w\n" + BODY.replace(",", " ") + "1 2 3 4\n", r"cells"),
        ("x,y,z\n" + BODY + '1,2,"3\n' + BODY, r"row 6 opens a quote"),
        ('x,y,note\n1,2,a\n3,4,"\n5,6,"\n7,8,b', r"row 3 opens a quote that takes in"),
        ("x;y;z\n181.385;330.115;231\n182.497;330.345;232\n", "decimal or a thousands"),
        ("day,v\n2024-01-01,about 3\n2024-01-02,4\n2024-01-03,5\n", "row 2, column 'v'"),
        ("x,y,z\n", "no rows of numbers"),
        ("", "no rows of numbers"),
        (bytes(range(256)) * 9, "not a text table|no rows"),
    ],
)
def test_what_is_unclear_is_refused_with_its_place(load, text, message):
    with pytest.raises(InputError, match=f"data.csv.*({message})"):
        numbers(load(text))


def test_a_given_decimal_mark_settles_the_doubt(load):
    text = "x\ty\n1\t1,234\n2\t5,678\n"
    assert load(text, decimal="comma").numbers("y").tolist() == [1.234, 5.678]
    assert load(text, decimal="point").numbers("y").tolist() == [1234, 5678]


def test_odd_cells_far_down_a_long_file_are_still_seen(load):
    table = load("x;y;z\n" + "1;2;3\n" * 200_000 + "1,5;oops;4\n")
    assert table.numbers("x")[[0, -1]].tolist() == [1, 1.5]
    with pytest.raises(InputError, match="row 200002, column 'y'"):
        table.numbers("y")


def test_labels_stay_as_written(load):
    table = load("id,land,x\n007,NA,1.5\n012,DE,2.5\n")
    assert table.preview() == [["007", "NA", "1.5"], ["012", "DE", "2.5"]]


@pytest.mark.parametrize(("first", "rows"), [("3 50 16", 50), ("0 1 2", 50), ("3 5 16", 51)])
def test_a_first_line_that_counts_rows_or_columns_is_not_data(load, first, rows):
    lines = [f"{x:.2f} {y:.2f} {z:.2f}" for x, y, z in np.random.default_rng(0).random((50, 3))]
    assert len(load("\n".join([first, *lines]))) == rows


def test_a_workbook_is_read_from_the_sheet_with_the_table(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About these data"])
    sheet = book.create_sheet("Data")
    for row in (["A title"], [], ["x", "y", "z\nin m"], *CLEAN, [1, 2, "high"]):
        sheet.append(row)
    book.save(tmp_path / "upload")
    table = read_table(tmp_path / "upload", name="book.XLSX")
    assert numbers(table, "xy")[:4].tolist() == [row[:2] for row in CLEAN]
    with pytest.raises(InputError, match="row 8, column 'z in m'"):
        table.numbers(3)
    with pytest.raises(InputError, match="no sheet 'other'"):
        read_table(tmp_path / "upload", name="book.xlsx", sheet="other")


def test_a_workbook_that_is_vast_or_damaged_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(tmp_path / "vast.xlsx")
    with pytest.raises(InputError, match="cells; the limit"):
        read_table(tmp_path / "vast.xlsx")
    with zipfile.ZipFile(tmp_path / "hollow.xlsx", "w") as archive:
        archive.writestr("[Content_Types].xml", "")
    with pytest.raises(InputError, match="not a readable workbook"):
        read_table(tmp_path / "hollow.xlsx")


@pytest.mark.parametrize(
    ("module", "limit", "unit"),
    [
        (read, "MAX_BYTES", "bytes"),
        (limits, "MAX_ROWS", "rows"),
        (limits, "MAX_COLUMNS", "columns"),
        (limits, "MAX_CELLS", "cells"),
    ],
)
def test_limits_are_refused_before_parsing(load, monkeypatch, module, limit, unit):
    monkeypatch.setattr(module, limit, 2)
    monkeypatch.delattr("pandas.read_csv")
    with pytest.raises(InputError, match=f"{unit}; the limit is 2"):
        load(BODY)


@pytest.mark.parametrize("seed", range(60))
def test_random_tables_in_random_dress_come_back_exactly(load, seed):
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    width = rng.integers(2, 7)
    values = rng.normal(size=(rng.integers(6, 40), width)) * 10.0 ** rng.integers(-6, 7, width)
    values[rng.integers(1, len(values)), rng.integers(width)] = np.nan
    separator = pick(",", ";", "\t", "|", "   ", ", ")
    mark = "." if "," in separator else pick(".", ",")
    gap = pick("NA", "nan", "-") if separator == "   " else pick("", "N/A")
    rows = [
        [gap if np.isnan(v) else repr(v).replace(".", mark) for v in row] for row in values.tolist()
    ]
    header = [f"größe{k}" for k in range(width)]
    if labelled := pick(0, 1):
        rows = [[f'"site {k}, b"', *row] for k, row in enumerate(rows)]
        header = ["label", *header]
    top = pick([], ["A title", ""], ["# one", "# two, three"])
    lines = [*top, *map(separator.join, pick([], [header]) + rows), *pick([], ["", ""])]
    content = pick("\n", "\r\n").join(lines).encode(pick("utf-8", "utf-8-sig", "utf-16", "cp1252"))
    table = load(content)
    np.testing.assert_allclose(numbers(table, table.columns[labelled:]), values, rtol=1e-11)


@pytest.mark.parametrize("seed", range(4))
def test_mangled_files_give_a_table_or_an_input_error(load, seed):
    rng = np.random.default_rng(seed)
    outcomes = set()
    for text in SAME.values():
        chars = list(text)
        for _ in range(rng.integers(1, 8)):
            chars[rng.integers(len(chars))] = rng.choice(list(',;\t \n"#.-e0x\r'))
        try:
            table = load("".join(chars))
            outcomes.add(all(len(table.numbers(c)) == len(table) for c in table.numeric_columns))
        except InputError as error:
            assert "\n" not in str(error)
    assert outcomes == {True}


def test_packed_files_open_within_the_limit(load, tmp_path, monkeypatch):
    text = "x,y,z\n" + BODY * 50
    assert numbers(load(gzip.compress(text.encode()), "data.gz")).tolist() == CLEAN * 50
    with zipfile.ZipFile(tmp_path / "data.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("README.txt", "a.csv", "b.csv"):
            archive.writestr(name, text)
    with pytest.raises(InputError, match=r"a\.csv.*b\.csv.*name one"):
        read_table(tmp_path / "data.zip")
    assert numbers(read_table(tmp_path / "data.zip", sheet="b.csv")).tolist() == CLEAN * 50
    with pytest.raises(InputError, match="damaged"):
        load(gzip.compress(text.encode())[:-20])
    monkeypatch.setattr(read, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="the limit is 1,000"):
        load(gzip.compress(text.encode()))


@pytest.mark.parametrize("decimal", [None, "comma"])
def test_a_sheet_is_sized_by_its_values(tmp_path, decimal):
    book = openpyxl.Workbook()
    for row in (["x", "y", "z"], *CLEAN):
        book.active.append(row)
    book.active["XFD1000000"].font = openpyxl.styles.Font(bold=True)
    book.save(tmp_path / "bold.xlsx")
    assert numbers(read_table(tmp_path / "bold.xlsx", decimal=decimal)).tolist() == CLEAN


@pytest.mark.parametrize(
    "footer",
    [
        {"Moyenne": "mean", "Écart-type": "std", "Effectif": "count"},
        {"Spread": "std"},
        {"": "sum"},
        {"Minimum": "min", "Maximum": "max"},
    ],
)
def test_statistics_below_the_data_are_known_by_their_numbers(load, footer):
    frame = pd.DataFrame(
        np.random.default_rng(0).normal(50, 20, (30, 3)).round(2), columns=[*"xyz"]
    )
    frame.index = [*(f"site {k}" for k in range(29)), "SD"]
    below = frame.agg(list(footer.values())).round(2).set_axis(list(footer))
    table = load(pd.concat([frame, below]).to_csv())
    assert numbers(table, "xyz").tolist() == frame.values.tolist()
    assert "left out" in table.notes[0] and "32" in table.notes[0]


def test_the_centre_point_of_a_design_is_data(load):
    rows = [f"{a},{b},{10 + a + b}\n" for a in (-1, 1) for b in (-1, 1)] * 2
    assert len(load("a,b,y\n" + "".join(rows) + "0,0,10\n")) == 9


def test_a_remark_may_span_lines_and_cells_keep_their_spelling(load):
    table = load('x,y,note\n1.10,NA,"wet,\nwindy"\n2.50,1e3,\n3,4,dry\n')
    assert table.texts().fillna("").values.tolist() == [
        ["1.10", "NA", "wet,\nwindy"],
        ["2.50", "1e3", ""],
        ["3", "4", "dry"],
    ]
