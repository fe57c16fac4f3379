"""Keeping, saving and loading talks, through the Scenes page's own actions."""

import io
import json
import re
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Event

import pytest

from pestolab import InputError
from pestolab.experiments.runs import run
from pestolab.experiments.setting import setting
from pestolab_dashboard.components.typesetting import slide, typeset
from pestolab_dashboard.framework.page import Gesture, Workspace, open_address
from pestolab_dashboard.pages import make_pages
from pestolab_dashboard.talks import shelf
from pestolab_dashboard.talks.scenes import Alternative, Scene, Talk, from_json, to_json

ROOT = Path(__file__).parents[2]
FIRST_VERSION = ROOT / "tests/fixtures/scenes-v1.json"
JOURNAL = (ROOT / "tests/fixtures/journal-v1.sweep").read_bytes()
SWEEP = f"sweeps/{'0' * 16}.sweep"
TABLE = "x,y,v\n" + "\n".join(f"{k % 6},{k // 6},{k % 6 + (k // 6) ** 2}" for k in range(36))


class Desk:
    def __init__(self, workspace):
        self.pages, self.talks = make_pages(workspace), workspace.talks

    def act(self, action, argument="", value="", at="/scenes"):
        page, state = open_address(self.pages, at)
        return page.actions[action](state, Gesture(argument, value))

    def view(self, at="/scenes"):
        page, state = open_address(self.pages, at)
        return page.finished_view(state)

    def load(self, data):
        self.pages["scenes"].upload(io.BytesIO(data), "given.talk")

    @property
    def scenes(self):
        return self.talks.current().scenes


@contextmanager
def started(home):
    with ExitStack() as on_exit:
        yield Desk(Workspace(home, on_exit))


@pytest.fixture
def desk(tmp_path):
    with started(tmp_path / "home") as desk:
        yield desk


def archive(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as packed:
        for name, data in {"talk.json": to_json(Talk("Given", (Scene("/"),))), **files}.items():
            packed.writestr(name, data)
    return stream.getvalue()


def test_a_version_1_list_stays_whole_beside_other_talks(tmp_path):
    shutil.copy(FIRST_VERSION, tmp_path / "scenes.json")
    old = Scene("/?function=cliff&n=169&step=1", "A cliff, σ = 0.1", play=True)
    with started(tmp_path) as desk:
        desk.load(archive({}))
        assert desk.talks.current() == Talk("Given", (Scene("/"),))
        desk.load(FIRST_VERSION.read_bytes())
        assert desk.talks.current() == Talk("My talk 2", (old,))
        desk.act("delete")
        assert len(desk.talks.others()) == 1
        desk.act("undo")
        desk.act("open", value="My talk")
        assert desk.talks.current() == Talk("My talk", (old,))
        assert list(desk.talks.others()) == ["Given", "My talk 2"]


def test_a_damaged_list_is_set_aside(desk, tmp_path):
    (tmp_path / "home").mkdir(exist_ok=True)
    (tmp_path / "home/scenes.json").write_bytes(damaged := FIRST_VERSION.read_bytes()[:-9])
    aside = re.search(r"set aside as (.*)\.$", desk.view().texts["fault"])[1]
    desk.load(archive({}))
    assert len(desk.scenes) == 1
    assert Path(aside).read_bytes() == damaged


@pytest.mark.parametrize(
    ("read", "action"), [("current", "pin"), ("others", "open"), ("others", "delete")]
)
def test_no_file_is_replaced_while_it_is_read_as_windows_forbids(desk, monkeypatch, read, action):
    for name in ("Other", "Open"):
        desk.talks.add(Talk(name, (Scene("/"),)))
    streams, reading, written = [], Event(), Event()

    def slow_at_first(stream, name):
        streams.append(stream)
        if not reading.is_set():
            reading.set()
            written.wait(0.2)
        return from_json(stream, name)

    def as_on_windows(change):
        def refusing(*paths, **options):
            if any(Path(stream.name) in paths for stream in streams if not stream.closed):
                raise PermissionError(13, "the file is being used by another process")
            return change(*paths, **options)

        return refusing

    monkeypatch.setattr(shelf, "from_json", slow_at_first)
    for name in ("replace", "rename", "unlink"):
        monkeypatch.setattr(Path, name, as_on_windows(getattr(Path, name)))
    desk.view("/?n=25")
    with ThreadPoolExecutor() as pool:
        reader = pool.submit(getattr(desk.talks, read))
        assert reading.wait(10)
        desk.act(action, value="Other", at="/?n=25" if action == "pin" else "/scenes")
        written.set()
        assert reader.result()
    talk = desk.talks.current()
    assert (talk.name, len(talk.scenes)) == (("Open", 2) if action == "pin" else ("Other", 1))


def test_a_pinned_table_stays_for_as_long_as_its_scene(tmp_path):
    with started(tmp_path) as desk:
        at = desk.pages["data"].upload(io.BytesIO(TABLE.encode()), "wells.csv").go_to
        before = desk.view(at).texts["headline"]
        desk.act("pin", at=at)
    with started(tmp_path) as desk:
        assert desk.view(at).texts["headline"] == before == desk.scenes[0].caption
        desk.act("remove", desk.scenes[0].id)
    assert not list(tmp_path.glob("tables/*"))


def test_a_pinned_caption_describes_its_step(desk):
    desk.act("pin", at="/?n=49&step=3")
    errors = run(setting(n=49)).grid_errors
    ratio = errors[2] / errors[run(setting(n=49)).fit.n_centers - 1]
    assert desk.scenes[0].caption.startswith(f"With 3 centres, the error is {ratio:.0f}× higher")


def test_all_of_a_side_by_side_scene_is_compared(desk):
    desk.act("pin", at=(at := "/?n=25&compare=on"))
    compared = desk.view(f"/scenes?b={desk.scenes[0].id}").figures.values()
    assert [one.title for one in compared] == 2 * [f.title for f in desk.view(at).figures.values()]


def test_the_list_typesets_its_captions(desk):
    desk.talks.add(Talk("Given", (Scene("/?n=25", "<i>$P$"),)))
    listed = repr(desk.view().parts["list"])
    assert "<mi>P</mi>" in listed and "$" not in listed and "<i>" not in listed


def test_alternatives_are_added_named_and_dropped(desk):
    desk.act("pin", at="/?n=25&noise=0.3")
    id, editor = desk.scenes[0].id, repr(desk.view("/scenes?vary=noise").parts["editor"])
    for noise in ("0.1", "0.2", "0.2"):
        desk.act("vary", id, re.search(f"'([^']* noise={noise})'", editor)[1])
    desk.act("label", f"{id} 1", "Loud")
    desk.act("drop", f"{id} 0")
    assert desk.scenes[0].alternatives == (Alternative("Loud", "noise=0.2"),)
    assert desk.scenes[0].addresses[1] == "/?n=25&noise=0.2"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (archive({"../outside.sweep": ""}), "no part of a talk"),
        (archive({"plugins/mine.py": ""}), "no part of a talk"),
        (archive({f"own/layout-a@{'0' * 12}.npy": bytes(2**21 + 1)}), "the limit is"),
        (archive({SWEEP: "{}"}), "not the journal of a sweep"),
        (archive({SWEEP: re.sub(rb'"repeats": \d+', b'"repeats": 1000000', JOURNAL)}), "runs"),
        (archive({}, zipfile.ZIP_BZIP2), "damaged"),
        (archive({})[:-30], "damaged"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_and_leaves_nothing(desk, tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        desk.load(data)
    assert [path.name for path in tmp_path.rglob("*.*") if path.suffix != ".lock"] == []


def test_a_loaded_sweep_completes_a_stored_one_and_never_shortens_it(desk, tmp_path):
    for journal in (JOURNAL.splitlines()[0], JOURNAL, JOURNAL.splitlines()[0]):
        desk.load(archive({SWEEP: journal}))
    assert (tmp_path / "home" / SWEEP).read_bytes() == JOURNAL


def test_the_manuals_example_opens():
    text = re.search("```json(.*?)```", (ROOT / "docs/talks.md").read_text("utf-8"), re.S)[1]
    talk = from_json(io.BytesIO(text.encode()), "example")
    assert talk.scenes[1].addresses[1] == "/?function=cliff&step=1&noise=0.2"
    assert from_json(io.BytesIO(to_json(talk)), "again") == talk


def test_text_stays_text():
    old = json.loads(FIRST_VERSION.read_bytes())
    old["scenes"][0]["caption"] = "From $5 to $6"
    [scene] = from_json(io.BytesIO(json.dumps(old).encode()), "old").scenes
    assert typeset(scene.caption) == "From $5 to $6"
    for prices in ("From $5 to $10", "$5-$10", "5$ or 6$", "in $ & in $"):
        assert typeset(prices + " of $x$") == prices.replace("&", "&amp;") + " of " + typeset("$x$")
    assert typeset("$x^^$") == "$x^^$"
    assert "<b>" not in slide("<b>", "- $\\text{<b>}$\n<b>")
