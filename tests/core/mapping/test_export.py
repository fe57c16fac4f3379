import json

import numpy as np
import pandas as pd
import pytest
import rasterio
from rasterio.warp import transform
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


@pytest.fixture(scope="module")
def projected():
    return plane_grid(["x", "y"], [180_000, 330_000])


@pytest.mark.parametrize(("epsg", "metres"), [(4547, 1), (28992, 1), (2263, 0.3048), (2053, 1)])
def test_both_formats_carry_the_coordinate_system(projected, tmp_path, epsg, metres):
    for name, source in (("map.tif", "{}"), ("map.nc", 'NETCDF:"{}":std')):
        mapping.write_grid(projected, tmp_path / name, epsg=epsg)
        with rasterio.open(source.format(tmp_path / name)) as file:
            assert file.crs.is_projected and file.crs.to_epsg() == epsg
            assert file.xy(20, 0) == pytest.approx(projected.layout.points()[0], abs=1e-6)
    with netcdf_file(tmp_path / "map.nc", mmap=False) as file:
        *factor, unit = file.variables["x"].units.split()
        assert unit == b"metre" and float(*factor or [1]) == pytest.approx(metres, rel=1e-4)
        assert file.variables["y"].standard_name == b"projection_y_coordinate"


def test_a_code_that_cannot_be_the_maps_is_refused(grid, projected, tmp_path):
    for wrong, epsg, cause in (
        (grid, 32632, "lon and lat are degrees"),
        (projected, 4326, "x and y are not"),
        (projected, 4978, "cannot place"),
        (projected, 5703, "cannot place"),
        (projected, 1234, "not the EPSG code"),
    ):
        with pytest.raises(InputError, match=cause):
            mapping.write_grid(wrong, tmp_path / "map.tif", epsg=epsg)


def test_a_map_with_latitude_across_is_written_with_east_across(grid, tmp_path):
    layout = mapping.grid_layout(grid.model.coverage, (21, 41), axes=["lat", "lon"])
    mapping.write_grid(mapping.predict_grid(grid.model, layout), tmp_path / "map.tif", epsg=4269)
    with rasterio.open(tmp_path / "map.tif") as file:
        assert file.crs.to_epsg() == 4269
        np.testing.assert_allclose(file.read(1)[::-1], grid.prediction)


def box(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


def boundary_file(folder, *rings):
    shapes = [{"type": "Polygon", "coordinates": rings}, {"type": "Point", "coordinates": [0, 0]}]
    features = [{"type": "Feature", "geometry": shape} for shape in [*shapes, None]]
    path = folder / "area.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path


def test_a_boundary_with_a_hole_masks_the_grid_and_the_suggestions(grid, tmp_path):
    path = boundary_file(tmp_path, box(-120, 30, -118, 32), box(-119.5, 30.5, -118.5, 31.5))
    model = grid.model
    boundary = mapping.read_boundary(path, model)
    layout = mapping.grid_layout(model.coverage, (30, 30), boundary=boundary)
    in_hole = (np.abs(layout.points() - [241, 31]) < 0.5).all(axis=1)
    masked = mapping.predict_grid(model, layout, mask=False).prediction
    assert layout.axes[0][[0, -1]].tolist() == [240, 242]
    np.testing.assert_array_equal(np.isnan(masked).ravel(), in_hole)
    sites = mapping.suggest_sites(model, 10, layout, mask=8).to_numpy()[:, :2]
    assert (np.abs(sites - [241, 31]).max(axis=1) >= 0.5).all()
    assert model.coverage.near(sites, 8).all()


def test_a_boundary_in_degrees_is_projected_to_the_data(projected, tmp_path):
    model = projected.model
    corners = np.array(box(180_000, 330_000, 180_002, 330_001), float)
    degrees = np.transpose(transform("EPSG:32632", "EPSG:4326", *corners.T))
    path = boundary_file(tmp_path, degrees.tolist())
    found = mapping.read_boundary(path, model, epsg=32632).area.bounds
    assert found == pytest.approx([180_000, 330_000, 180_002, 330_001], abs=0.01)
    with pytest.raises(InputError, match="give the EPSG code"):
        mapping.read_boundary(path, model)
    own = mapping.read_boundary(boundary_file(tmp_path, corners.tolist()), model, epsg=32632)
    assert own.area.area == 2
    for text in ("", "[1]", '{"type": "Polygon", "coordinates": [[1]]}', '{"type": "Point"}'):
        path.write_text(text)
        with pytest.raises(InputError, match=r"area\.geojson (is not valid|holds no polygon)"):
            mapping.read_boundary(path, model)
