import json

import numpy as np
import pandas as pd
import pytest
import rasterio
from scipy.io import netcdf_file

from pestolab import mapping
from pestolab.errors import InputError

VALUE = '=Höhe <b> & "more"'


def plane_grid(names, origin, std=True):
    """A plane that rises eastward and ten times as fast northward, with an empty north-east."""
    points = np.random.default_rng(0).random((150, 2)) * [4, 2]
    points = points[(points[:, 0] < 2) | (points[:, 1] < 0.7)]
    frame = pd.DataFrame(points + origin, columns=names).assign(**{VALUE: points @ [1, 10]})
    model = mapping.fit_map(mapping.check_data(frame))
    return mapping.predict_grid(model, mapping.grid_layout(model.coverage, (41, 21)), std=std)


@pytest.fixture(scope="module")
def grid():
    return plane_grid(["lon", "lat"], [240, 30])


@pytest.mark.parametrize(
    ("suffix", "source", "west"), [(".tif", "{}", -120), (".nc", 'NETCDF:"{}":prediction', 240)]
)
def test_gdal_finds_each_value_at_its_place(grid, tmp_path, suffix, source, west):
    path = tmp_path / f"map{suffix}"
    mapping.write_grid(grid, path)
    with rasterio.open(source.format(path)) as file:
        band = file.read(1, masked=True)
        rows, columns = np.nonzero(~band.mask)
        x, y = map(np.array, file.xy(rows, columns))
        expected = (x - west) % 360 + 10 * (y - 30)
        np.testing.assert_allclose(band.compressed(), expected, atol=0.03)
        assert band.mask[0, -1] and len(rows) == np.isfinite(grid.prediction).sum()


def test_a_geotiff_records_its_projection_and_settings(grid, tmp_path):
    mapping.write_grid(grid, tmp_path / "map.TIF")
    with rasterio.open(tmp_path / "map.TIF") as file:
        assert (file.crs.to_epsg(), file.descriptions) == (4326, ("prediction", "std"))
        assert json.loads(file.tags()["pestolab_settings"])["value"] == VALUE
        np.testing.assert_array_equal(file.read(2), grid.std[::-1])
    projected = plane_grid(["x", "y"], [180_000, 330_000], std=False)
    for epsg in (28992, None):
        mapping.write_grid(projected, tmp_path / "map.tif", epsg=epsg)
        with rasterio.open(tmp_path / "map.tif") as file:
            assert (file.count, file.crs and file.crs.to_epsg()) == (1, epsg)
            assert next(file.sample([(180_001, 330_001)]))[0] == pytest.approx(11, abs=0.6)


def test_csv_has_a_row_for_each_node(grid, tmp_path):
    mapping.write_grid(grid, tmp_path / "map.csv")
    frame = pd.read_csv(tmp_path / "map.csv")
    assert list(frame) == ["lon", "lat", "prediction", "std"] and len(frame) == 41 * 21
    frame = frame.dropna()
    assert len(frame) == np.isfinite(grid.prediction).sum() < 41 * 21
    np.testing.assert_allclose(frame.prediction, frame.lon - 240 + 10 * (frame.lat - 30), atol=0.03)


def test_a_curve_goes_to_netcdf_under_a_legal_name_but_not_to_geotiff(tmp_path):
    t = np.linspace(0, 1, 30)
    model = mapping.fit_map(mapping.check_data(pd.DataFrame({"Zeit/ä": t, "v": t**2})))
    curve = mapping.predict_grid(model)
    mapping.write_grid(curve, tmp_path / "curve.nc")
    with netcdf_file(tmp_path / "curve.nc", mmap=False) as file:
        x = file.variables["x"]
        assert x.long_name.decode() == json.loads(file.pestolab_settings)["inputs"][0] == "Zeit/ä"
        np.testing.assert_allclose(file.variables["prediction"][:], x[:] ** 2, atol=0.01)
    for name, message in (("curve.tif", "two axes"), ("curve.png", "suffix")):
        with pytest.raises(InputError, match=message):
            mapping.write_grid(curve, tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["curve.nc"]
