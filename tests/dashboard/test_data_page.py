import base64
import io
import re
import time
from contextlib import ExitStack
from dataclasses import replace
from threading import Event

import numpy as np
import pandas as pd
import pytest
import rasterio
from PIL import Image

import pestolab
from pestolab import mapping
from pestolab.errors import InputError
from pestolab.figures.map_pictures import thinned
from pestolab.figures.specs import Chart
from pestolab.figures.theme import COLORS, Theme
from pestolab.figures.words import number
from pestolab.io.table import Table
from pestolab.runtime.progress import report
from pestolab_dashboard.components.plotly_figures import to_json
from pestolab_dashboard.framework.page import Gesture, Workspace
from pestolab_dashboard.framework.state import read_state
from pestolab_dashboard.pages import make_pages
from pestolab_dashboard.pages.data import choices, uploads


def survey(count=80):
    rng = np.random.default_rng(0)
    east, north = rng.uniform([5, 50], [9, 52], (count, 2)).T
    value = np.sin(east) + north / 2 + rng.normal(0, 0.02, count)
    return pd.DataFrame({"id": range(count), "lat": north, "lon": east, "v": value})


class Session:
    def __init__(self, page):
        self.page, self.query = page, {}

    def drop(self, content, name="survey.csv"):
        content = content if isinstance(content, bytes) else content.to_csv(index=False).encode()
        self.query = {"file": self.page.upload(io.BytesIO(content), name).go_to.split("=")[1]}
        return self

    def state(self, **changes):
        self.query |= {key: str(value) for key, value in changes.items()}
        self.query = {key: value for key, value in self.query.items() if value != "None"}
        return read_state(self.page.parameters, self.query)[0]

    def view(self, **changes):
        state = self.state(**changes)
        while (view := self.page.view(state)).refresh_ms is not None:
            pass
        return view

    def save(self, kind, folder):
        download = self.page.downloads[kind]
        download.write(self.state(), folder / download.file_name)
        return folder / download.file_name


@pytest.fixture
def session(tmp_path):
    with ExitStack() as on_exit:
        yield Session(make_pages(Workspace(tmp_path, on_exit))["data"])


def said(view):
    """All the words of a view, apart from its figures."""
    return str([view.texts, view.errors, view.parts])


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_dropped_file_becomes_a_true_map_with_no_further_choice(session):
    view = session.drop(survey()).view()
    fit = view.figures["fit"]
    assert set(view.figures) == {"fit", "second", "risk", "validation"}
    assert (fit.x_label, fit.y_label) == ("lon", "lat")
    assert fit.aspect == pytest.approx(1 / np.cos(np.radians(51)), rel=0.01)
    east = np.linspace(*fit.extent[:2], fit.field.shape[1])
    north = np.linspace(*fit.extent[2:], fit.field.shape[0])
    assert np.nanmean(np.abs(fit.field - np.sin(east) - north[:, None] / 2)) < 0.02


def test_the_script_and_the_exports_give_the_numbers_on_screen(session, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    survey().to_csv("survey.csv", index=False)
    view = session.drop(survey()).view(scale="log", kernel="matern52", step=9, suggest=2, grid=240)
    names = {}
    exec(session.page.script(session.state()), names)
    field, model = view.figures["fit"].field, names["model"]
    assert model.n_centers == 9 and model.transform.name == "log"
    np.testing.assert_allclose(names["grid"].prediction, field)
    with rasterio.open(session.save("tif", tmp_path)) as image:
        np.testing.assert_allclose(image.read(1)[::-1], field)
    np.testing.assert_allclose(pd.read_csv(session.save("csv", tmp_path)).prediction, field.ravel())
    sites = pd.read_csv(session.save("sites", tmp_path))
    np.testing.assert_allclose(sites[["lon", "lat"]], view.figures["fit"].next_picks)
    centers = pd.read_csv(session.save("centers", tmp_path))
    np.testing.assert_allclose(centers[["lon", "lat"]], view.figures["fit"].centers)
    expected = model.predict(survey())
    np.testing.assert_allclose(pd.read_csv(session.save("rows", tmp_path)).prediction, expected)
    saved = pestolab.load(session.save("model", tmp_path))
    np.testing.assert_allclose(saved.predict(survey()), expected)

    def attach(text):
        return session.view(**session.page.attachments["points"](io.BytesIO(text), "w.csv").changes)

    assert "Choose the column of w.csv for lon and lat" in said(attach(b"a,b\n51.5,7.25\n"))
    assert "points" in session.view(match1=2, match2=1).flags
    matched = pd.read_csv(session.save("points", tmp_path)).prediction[0]
    assert matched == pytest.approx(model.predict([7.25, 51.5])[0])
    assert "extrapolation: 1" in said(attach(b"name;LAT;Lon\n=A1;51,5;7,25\nB;0;0\n"))
    predicted = pd.read_csv(session.save("points", tmp_path))
    assert predicted.name[0] == "'=A1"
    assert predicted.prediction[0] == pytest.approx(model.predict([7.25, 51.5])[0])


def test_one_input_gives_a_curve_with_a_band(session):
    x = np.linspace(0, 6, 50)
    noisy = np.sin(x) + np.random.default_rng(0).normal(0, 0.1, 50)
    view = session.drop(pd.DataFrame({"t": x, "v": noisy})).view(suggest=2, second="residuals")
    chart = view.figures["fit"]
    assert isinstance(chart, Chart) and len(chart.marks) == 2 and "surface" not in view.flags
    curve = next(series for series in chart.series if series.band)
    bare = pestolab.fit(x, noisy)
    np.testing.assert_allclose(curve.y, np.sin(curve.x), atol=0.2)
    np.testing.assert_allclose(curve.band[1] - curve.y, 1.96 * bare.predict_std(curve.x), rtol=1e-3)


def test_three_inputs_give_slices(session):
    points = np.random.default_rng(0).random((120, 3))
    session.drop(pd.DataFrame(points, columns=["a", "b", "c"]).assign(v=points @ [1, 2, 3]))
    low, high = (session.view(across=3, up=1, at2=b, mask="off").figures["fit"] for b in (0.2, 0.7))
    assert (low.x_label, low.y_label) == ("c", "a")
    np.testing.assert_allclose(high.field - low.field, 1, atol=0.02)
    assert len(low.nodes) == np.sum(np.abs(points[:, 1] - 0.2) <= np.ptp(points[:, 1]) / 20)


def test_swap_turns_a_map_whose_names_fix_its_inputs(session):
    before = session.drop(survey()).view(step=5)
    table = Table.from_frame(survey())
    changes = choices.swap(session.state(), table, mapping.choose_columns(table))
    plain, turned = session.view(step=None).figures["fit"], session.view(**changes).figures["fit"]
    assert (turned.x_label, before.figures["fit"].x_label) == ("lat", "lon")
    assert turned.aspect == pytest.approx(1 / plain.aspect) and "step" in changes
    np.testing.assert_allclose(turned.field, plain.field.T)


def test_points_show_their_row_value_and_residual(session, tmp_path):
    frame = survey().round(3)
    figure = session.drop(frame).view().figures["fit"]
    gap = frame.v[4] - pd.read_csv(session.save("rows", tmp_path)).prediction[4]
    np.testing.assert_array_equal(figure.node_values, frame.v)
    assert figure.node_tips[4] == f"Row 6: {frame.v[4]}, residual {number(gap)}"


def test_thinning_keeps_the_points_of_sparse_areas():
    rng = np.random.default_rng(0)
    places = np.vstack([rng.random((100, 2)), rng.normal(0.5, 0.005, (20_000, 2))])
    rows = thinned(places, 1000)
    assert len(rows) == 1000 and np.sum(rows < 100) >= 98


def test_the_page_gives_the_real_reason_for_a_stop(session):
    headline = session.drop(survey()).view(max_centers=6).texts["headline"]
    assert headline.startswith("“Most centres” ended the path at 6 of 80")
    paper = session.view(max_centers=None, method="paper")
    assert paper.values["kernel"] == "imq"
    failed = session.view(shape=0.01, regularization=0, noise=0.001)
    assert "stop has failed" in said(failed)
    assert "stop has failed" not in said(session.view(stopping="loo"))


def test_an_empty_map_and_a_flat_fit_get_a_sentence(session):
    empty = session.drop(survey()).view(radius=1e-6)
    assert "fit" not in empty.figures and "within the mask radius" in said(empty)
    flat = session.drop(survey().assign(v=7.3)).view(value=4).figures
    assert flat["fit"].title == "v: the fit is 7.3 everywhere"
    assert session.view().texts["remark"] == "is zero everywhere"


def test_a_dropped_boundary_masks_the_map_its_exports_and_the_script(
    session, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    survey().to_csv("survey.csv", index=False)
    shape = b'{"type": "Polygon", "coordinates": [[[6, 50], [8, 50], [6, 52], [6, 50]]]}'
    (tmp_path / "area.geojson").write_bytes(shape)
    session.drop(survey()).view()
    action, key = session.page.upload(io.BytesIO(shape), "area.geojson").follow_up
    changes = session.page.actions[action](session.state(), Gesture(key)).changes
    figure = session.view(**changes, suggest=5, radius=15, grid=240).figures["fit"]
    assert figure.extent == (6, 8, 50, 52) and len(figure.outlines) == 1
    assert (figure.next_picks.sum(axis=1) <= 58 + 1e-9).all()
    written = pd.read_csv(session.save("csv", tmp_path))
    np.testing.assert_allclose(written.prediction, figure.field.ravel())
    assert written.prediction[written.lon + written.lat > 58.001].isna().all()
    names = {}
    exec(session.page.script(session.state()), names)
    np.testing.assert_allclose(names["grid"].prediction, figure.field)
    assert names["model"].coverage.near(figure.next_picks, 15).all()


def test_unclear_dates_are_asked_about_and_give_a_time_slider(session):
    day = np.arange(80) % 5
    frame = survey().assign(time=[f"0{k + 1}/06/2024" for k in day], v=survey().v + day)
    asked = session.drop(frame).view(inputs="3,2,5", value=4)
    assert "Day first" in said(asked) and "fit" not in asked.figures
    early = session.view(dates="day-first", on3="2024-06-02").figures["fit"]
    late = session.view(on3=None, at3=np.datetime64("2024-06-04").astype(int), suggest=1)
    assert early.title.startswith("v at 2024-06-02") and late.values["on3"] == "2024-06-04"
    assert np.nanmedian(late.figures["fit"].field - early.field) == pytest.approx(2, abs=0.1)
    assert session.view(across=3, up=1).figures["fit"].dates == (True, False)


def test_stations_with_many_times_give_a_whole_map_of_one_time(session):
    stations = pd.DataFrame({"lon": [5, 6, 5, 6], "lat": [50, 50, 51, 51]})
    frame = stations.merge(pd.DataFrame({"hour": range(40)}), how="cross")
    session.drop(frame.assign(v=frame.lon + np.sin(frame.hour / 5)))
    figure = session.view(inputs="1,2,3", value=4, at3=7).figures["fit"]
    assert np.isfinite(figure.field).all() and len(figure.nodes) == 4


def test_a_wild_value_is_named_crossed_out_and_can_be_kept(session):
    frame = survey()
    frame.loc[0, "v"], frame.loc[30, "v"] = np.nan, 254.5
    view = session.drop(frame).view()
    assert "254.5 in row 32" in said(view) and view.figures["fit"].colors.span[1] < 30
    assert view.figures["validation"].x.span[1] < 30
    np.testing.assert_allclose(view.figures["fit"].crossed, frame.loc[[30], ["lon", "lat"]])
    assert not len(session.view(wild="keep").figures["fit"].crossed)


def test_a_picture_is_sampled_and_reconstructed(session):
    file = io.BytesIO()
    Image.linear_gradient("L").save(file, "png")
    view = session.drop(file.getvalue(), "fade.png").view(samples=100)
    field = view.figures["fit"].field
    assert "100 rows" in view.texts["size"]
    assert np.nanmean(field[:20]) > 0.85 and np.nanmean(field[-20:]) < 0.15


def test_the_papers_method_and_the_step_slider(session):
    stopped = session.drop(survey()).view(method="paper")
    frame = session.page.step_view(session.state(step=5))
    assert stopped.steps.count == frame.steps.count == 80
    assert len(frame.figures["fit"].centers) == 5 and frame.refresh_ms


@pytest.mark.parametrize(
    ("content", "changes", "message"),
    [
        (b"x,y,v\n1,2,3\n2,3,4\n3,1,<0.5\n5,5,6\n7,2,1\n", {}, "row 4, column 'v'"),
        (b"x,y,v\n1,2,3\n2,3,4\n3,1,-5\n5,5,6\n", {"scale": "log"}, "needs positive values"),
        (b"x,y,v\n1,2,3\n2,3,4\n3,1,5\n", {"inputs": "1,2", "value": "2"}, "chosen twice"),
        (b"x,y,v\n1,2,3\n2,3,4\n3,1,5\n", {"value": "9"}, "numbered from 1 to 3"),
        (b"", {}, "survey.csv"),
        (b"x,y,v\n", {"file": "0123"}, "is gone"),
    ],
)
def test_bad_input_is_named_and_exports_nothing(session, tmp_path, content, changes, message):
    view = session.drop(content).view(**changes)
    assert message in " ".join([*view.texts.values(), *view.errors.values()])
    if "fitted" not in view.flags:
        with pytest.raises(InputError):
            session.save("csv", tmp_path)


def test_a_huge_offset_keeps_its_digits_on_the_way_to_the_browser(session):
    figure = session.drop(survey().assign(v=survey().v + 1e10)).view().figures["fit"]
    sent = to_json(figure, Theme(COLORS["light"]))["field"]
    codes = np.frombuffer(base64.b64decode(sent["bdata"]), sent["dtype"])
    received = np.where(codes == sent["gap"], np.nan, sent["low"] + sent["step"] * codes)
    np.testing.assert_allclose(received, figure.field.ravel(), rtol=0, atol=1e-4)


def test_a_rough_map_comes_first_and_only_the_last_tab_to_cancel_stops_the_fit(
    session, monkeypatch
):
    stopped = Event()

    def endless(data, **options):
        try:
            while True:
                report("solving", 0.5)
                time.sleep(0.005)
        finally:
            stopped.set()

    monkeypatch.setattr(mapping, "fit_map", endless)
    running, paused = session.drop(survey(1100)).state(), session.state(paused="on")

    def title(state, tab):
        return getattr(session.page.view(replace(state, tab=tab)).figures.get("fit"), "title", "")

    until(lambda: "rough" in title(running, "a") and "rough" in title(running, "b"))
    assert "rough" in title(paused, "a") and not stopped.wait(0.1)
    assert "rough" in title(paused, "b") and stopped.wait(30)


def test_uploads_are_limited_bounded_and_cleaned_up(tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_BYTES", 10)
    monkeypatch.setattr(uploads, "KEPT_BYTES", 20)
    (tmp_path / "killed").mkdir()
    (tmp_path / "killed" / "left.data").touch()
    (tmp_path / "killed.lock").touch()
    with ExitStack() as on_exit:
        store = uploads.Uploads(tmp_path, on_exit)
        keys = [store.add(io.BytesIO(bytes([k] * 8)), "../a.csv") for k in range(3)]
        with pytest.raises(InputError, match="the limit is 10"):
            store.add(io.BytesIO(bytes(11)), "large.csv")
        uploads.Uploads(tmp_path, on_exit)  # another server starts
        assert sorted(tmp_path.glob("*/*")) == sorted(store.find(key).path for key in keys[1:])
        with pytest.raises(InputError, match="is gone"):
            store.find(keys[0])
    assert list(tmp_path.iterdir()) == []


def test_the_footprint_is_one_lengthscale_and_comes_with_a_sentence(session):
    x, y = np.random.default_rng(0).random((2, 150))
    session.drop(pd.DataFrame({"x": 3 * x, "y": y, "v": np.sin(9 * (x + y))}))
    view = session.view(second="footprint", validation="areas")
    assert "A turned kernel" in str(view.parts["notices"])
    assert "held out whole areas" in str(view.parts["findings"])
    ring = view.figures["second"].outlines[0][:-1]
    across, up = (ring - ring.mean(axis=0)).T
    assert np.polyfit(across, up, 1)[0] == pytest.approx(-1 / 3, rel=0.05)
    figure = session.view(method="refit", kernel="imq", scaling="equal", shape=20).figures["second"]
    ring = figure.outlines[0][:-1]
    assert np.linalg.norm(ring - ring.mean(axis=0), axis=1) == pytest.approx(1 / 20)


def test_a_raster_has_the_samples_slider_under_any_name(session):
    grid = b"ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2 3\n2 3 5\n"
    flags = session.drop(grid, "grid.txt").view().flags
    assert "sampled" in flags and "image" not in flags


def test_on_the_globe_each_input_has_one_shape_in_its_own_unit(session):
    frame = survey(40).assign(depth=np.arange(40) % 9 * 1000.0)
    session.drop(frame.assign(v=frame.v + np.sin(frame.depth / 2000)))
    said = session.view(inputs="3,2,5", value=4, scaling="per-axis").texts["chosen-shapes"]
    *places, depth = map(float, said.removeprefix("By axis: ").replace("−", "-").split(", "))
    assert len(places) == 2 and 1e-5 < depth < 1e-3


def test_the_headline_stays_true_at_another_step(session):
    view = session.drop(survey(12)).view(method="paper", noise=0, step=3)
    assert view.texts["headline"].startswith("The fit went on to all 12 nodes")
    assert view.figures["fit"].title.endswith("3 centres")


def test_a_fit_that_takes_its_whole_path_is_not_said_to_have_stopped(session):
    session.drop(survey()).state(method="refit", kernel="gaussian", shape=1e-4, regularization=0)
    view = session.view(stopping="tolerance", tolerance=0)
    assert view.steps.current == view.steps.count < 80
    assert f"went to the end of its path, {view.steps.count} of 80 nodes" in view.texts["headline"]


def test_a_first_centre_past_the_last_row_is_refused_by_its_label(session):
    fault = session.drop(survey()).view(start=80).texts["fault"]
    assert fault.startswith("First centre must be a whole number from 0 to 79")


def test_dates_are_suggested_in_round_times_and_owned_up_to_as_values(session):
    hours = np.random.default_rng(1).integers(0, 1000, 40)
    frame = survey(40).assign(time=np.datetime64("2024-06-01T00") + hours)
    session.drop(frame.assign(v=frame.v + hours / 500))
    sites = str(session.view(inputs="3,2,5", value=4, suggest=3, across=3, up=1).parts["sites"])
    assert len(re.findall(r"'2024-0\d-\d\d( \d\d:00)?'", sites)) == 3
    assert "'lon'" in sites and "'lat'" not in sites
    as_value = session.view(inputs="3,2", value=5, suggest=0, across=None, up=None)
    assert "counts days since 1970-01-01" in said(as_value)
