import gzip

import numpy as np
import pandas as pd
import pytest
import rasterio
from PIL import Image

from pestolab import mapping
from pestolab.errors import InputError

X, Y = 105 + 10.0 * np.arange(6), 275 - 10.0 * np.arange(8)


def height(x, y):
    return 1000 + np.sin(x / 40) + y / 7


HEIGHTS = height(*np.meshgrid(X, Y))


def write_tiff(path, values, crs="EPSG:25832", transform=(10, 0, 100, 0, -10, 280), **profile):
    profile |= {"crs": crs, "transform": rasterio.Affine(*transform), "dtype": values.dtype}
    with rasterio.open(path, "w", "GTiff", *values.shape[::-1], 1, **profile) as raster:
        raster.write(values, 1)
        raster.units = ["m"]
        if values.dtype == np.int16:
            raster.scales, raster.offsets = [0.01], [1000]


def assert_heights(data, count, tolerance=1e-12):
    assert len(data) == count
    np.testing.assert_allclose(data.values, height(*data.points.T), rtol=0, atol=tolerance)


@pytest.mark.parametrize("packed", [False, True])
def test_a_geotiff_has_its_own_places_units_and_gaps(tmp_path, packed):
    values = np.round((HEIGHTS - 1000) * 100).astype(np.int16) if packed else HEIGHTS.copy()
    values[2, 3] = -7
    write_tiff(tmp_path / "upload", values, nodata=-7)
    data = mapping.check_data(mapping.open_table(tmp_path / "upload", name="dem.tif"))
    assert_heights(data, 47, 0.005 if packed else 1e-12)
    mapping.fit_map(data).save(tmp_path / "model.pesto")
    model = mapping.load_map(tmp_path / "model.pesto")
    assert rasterio.CRS.from_wkt(model.crs).to_epsg() == 25832
    assert model.units == {"x": "metre", "y": "metre", "value": "m"}


def test_a_geotiff_in_degrees_is_on_the_globe_and_a_draw_is_said(tmp_path):
    write_tiff(tmp_path / "dem.tif", HEIGHTS, "EPSG:4326", (0.1, 0, 8, 0, -0.1, 50))
    data = mapping.check_data(mapping.open_table(tmp_path / "dem.tif", samples=30))
    assert data.columns.geographic and len(data) == 30
    assert "30 cells were drawn" in " ".join(data.check.lines())


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("corner", ["xllcorner 100\nyllcorner 200", "XLLCENTER 105\nYLLCENTER 205"])
def test_an_esri_grid_keeps_every_digit(tmp_path, corner, pack):
    rows = [" ".join(map(repr, row)) for row in HEIGHTS.tolist()]
    rows[0] = "-1 " + rows[0].split(" ", 1)[1]
    lines = ["ncols 6", "nrows 8", corner, "cellsize 10", "NODATA_value -1", *rows]
    (tmp_path / "grid.txt").write_bytes(pack("\r\n".join(lines).encode()))
    assert_heights(mapping.check_data(mapping.open_table(tmp_path / "grid.txt")), 47)
    (tmp_path / "grid.txt").write_bytes(pack("\n".join(lines[:-2]).encode()))
    with pytest.raises(InputError, match="damaged raster"):
        mapping.open_table(tmp_path / "grid.txt")


@pytest.mark.parametrize("corner", [None, "y\\x", "0", "depth"])
@pytest.mark.parametrize("notation", [{}, {"sep": ";", "decimal": ","}, {"sep": " "}])
def test_a_matrix_with_its_axes(tmp_path, corner, notation):
    pd.DataFrame(HEIGHTS, Y, X).rename_axis(corner).to_csv(tmp_path / "matrix.csv", **notation)
    assert_heights(mapping.check_data(mapping.open_table(tmp_path / "matrix.csv")), 48)


def test_a_table_with_numbered_rows_and_columns_is_no_matrix(tmp_path):
    values = np.random.default_rng(0).random((30, 3))
    pd.DataFrame(values).to_csv(tmp_path / "array.csv")
    data = mapping.check_data(mapping.open_table(tmp_path / "array.csv"))
    np.testing.assert_array_equal(np.column_stack([data.points, data.values]), values)


def test_only_a_photograph_gets_noise_and_says_so(tmp_path):
    Image.fromarray(HEIGHTS.astype(np.float32)).save(tmp_path / "heights.tif")
    Image.new("RGB", (6, 8)).save(tmp_path / "photo.tif")
    heights, photo = (mapping.open_table(tmp_path / f"{n}.tif") for n in ("heights", "photo"))
    np.testing.assert_array_equal(heights.numbers("value"), HEIGHTS.astype(np.float32).ravel())
    assert "noise of sd 0.05 was added" in photo.notes[0]


@pytest.mark.parametrize("word", ["NA", "*", "#N/A"])
def test_a_word_in_an_ascii_grid_is_not_read_as_zero(tmp_path, word):
    header = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n"
    (tmp_path / "grid.asc").write_text(f"{header}1.5 {word}\n-.5 2\n")
    with pytest.raises(InputError, match="which is no number"):
        mapping.open_table(tmp_path / "grid.asc")


def test_a_matrix_may_have_units_on_its_axes_but_needs_axes(tmp_path):
    x, y = np.arange(12) * 8, np.arange(10) * 5
    values = np.sin(x / 40) + y[:, None] / 20
    pd.DataFrame(values, y, [f"{at} m" for at in x]).to_csv(tmp_path / "units.csv")
    data = mapping.check_data(mapping.open_table(tmp_path / "units.csv"))
    assert data.values == pytest.approx(np.sin(data.points[:, 0] / 40) + data.points[:, 1] / 20)
    np.savetxt(tmp_path / "bare.txt", values)
    with pytest.raises(InputError, match="matrix without axes"):
        mapping.choose_columns(mapping.open_table(tmp_path / "bare.txt"))


def test_a_matrix_heeds_the_users_gap_word_and_order_of_dates(tmp_path):
    frame = pd.DataFrame(HEIGHTS, [f"0{k}/03/2024" for k in range(1, 9)], X).astype(object)
    frame.iloc[2, 3] = "n.d."
    frame.to_csv(tmp_path / "matrix.csv")
    table = mapping.open_table(tmp_path / "matrix.csv", no_data="n.d.", dates="day-first")
    data = mapping.check_data(table)
    assert len(data) == 47 and np.ptp(data.points[:, 1]) == 7
