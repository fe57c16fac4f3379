import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rasterio
from click.testing import CliRunner
from scipy.io import netcdf_file

from pestolab_dashboard.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, arguments)


def columns_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}


def test_other_columns_come_out_as_they_went_in(run):
    given = {
        "x": [f"{k / 2:.2f}" for k in range(6)],
        "v": ["1", "2.50", "3", "4e0", "5", "6.1"],
        "code": ["1.10", "1.1", "NA", "", "007", "-"],
        "flag": ["TRUE", "FALSE"] * 3,
    }
    pd.DataFrame(given).to_csv("in.csv", index=False)
    run("fit", "in.csv", "--inputs", "x", "--value", "v", "-o", "out.csv", "--save-model", "m")
    run("predict", "m", "in.csv", "-o", "again.csv")
    for name in ("out.csv", "again.csv"):
        assert given.items() <= columns_of(name).items()


def test_european_numbers_keep_their_digits_under_a_decimal_point(run):
    given = {
        "x": [f"{k},50" for k in range(6)],
        "v": ["1,1", "2,5", "3", "4,2", "5", "6,1"],
        "zinc": ["1.022", "987", "1.141,50", "<0,5", "NA", "-1,5E-03"],
        "code": ["1.10", "1.100", "1.1", "2.3", "2.30", "3.1"],
        "note": ["a, 1,5"] * 6,
    }
    pd.DataFrame(given).to_csv("in.csv", sep=";", index=False)
    run("fit", "in.csv", "--inputs", "x", "--value", "v", "-o", "out.csv")
    written = columns_of("out.csv")
    assert written["zinc"] == ["1022", "987", "1141.50", "<0.5", "NA", "-1.5E-03"]
    assert written["x"][1] == "1.50"
    assert (written["code"], written["note"]) == (given["code"], given["note"])


def test_dates_are_taken_and_written_as_dates(run):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((90, 2)), columns=["x", "y"])
    day = rng.integers(0, 9, 90)
    frame["time"] = np.datetime64("2024-05-01") + day
    frame.assign(v=frame.x + day + rng.normal(0, 0.01, 90)).to_csv("in.csv", index=False)
    fit = "fit", "in.csv", "--inputs", "x,y,time", "--save-model", "m", "--centers", "c.csv"
    done = run(*fit, "--grid", "g.csv", "--fix", "time", "2024-05-03 12:00", "--suggest", "1")
    assert done.output.count("time 2024-05-03 12:00") == 2
    grid = pd.read_csv("g.csv").dropna()
    assert set(grid.time) == {"2024-05-03 12:00:00"}
    np.testing.assert_allclose(grid.prediction, grid.x + 2.5, atol=0.05)
    assert set(columns_of("c.csv")["time"]) <= {f"2024-05-0{k}" for k in range(1, 10)}

    span = "--axes", "time,x", "--extent", "2024-05-02,2024-05-04,0,1", "--grid-size", "3,3"
    run("predict", "m", "--grid", "g.nc", *span)
    with netcdf_file("g.nc", mmap=False) as file:
        time = file.variables["time"]
        assert time.units == b"days since 1970-01-01"
        assert np.datetime64(int(time[1]), "D") == np.datetime64("2024-05-03")
    assert "takes a date" in run("predict", "m", "--grid", "g.csv", "--fix", "time", "2024").output
    pd.DataFrame({"x": [0.5], "y": [0.5], "time": [3]}).to_csv("at.csv", index=False)
    assert "must hold dates" in run("predict", "m", "at.csv").output


def test_a_rasters_coordinate_system_and_unit_reach_the_map(run):
    corner = rasterio.Affine(10, 0, 500_000, 0, -10, 5_000_000)
    with rasterio.open("in.tif", "w", "GTiff", 8, 6, 1, "EPSG:32632", corner, "float32") as file:
        file.write(np.add.outer(np.arange(6.0), np.arange(8.0) ** 2), 1)
        file.units = ("m",)
    run("fit", "in.tif", "--save-model", "m")
    run("predict", "m", "--grid", "out.tif", "--grid", "out.nc")
    for name in ("out.tif", 'NETCDF:"out.nc":prediction'):
        with rasterio.open(name) as file:
            assert (file.crs.to_epsg(), file.units[0]) == (32632, "m")
