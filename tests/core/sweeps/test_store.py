import json
import os

import psutil
import pytest

from pestolab import InputError
from pestolab.experiments.sweeps import make_plan
from pestolab.experiments.sweeps.journal import Journal, release
from pestolab.experiments.sweeps.schedule import Batch
from pestolab.experiments.sweeps.store import Store

SHORT = make_plan(n=25, noise="0.1,0.2", repeats=2)
LONG = make_plan(n=25, repeats=300)


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "sweeps", workers=1)
    yield store
    store.close()


def test_a_sweep_reopens_after_a_restart_and_can_be_deleted(store, tmp_path):
    assert store.sweeps() == []
    assert not store.warm_up()[0].result(120)[0]["error"]
    id = store.start(SHORT)
    assert store.start(SHORT) == id
    status = store.wait(id, 120)
    assert (status.state, status.done, status.failed, status.plan) == ("finished", 4, 0, SHORT)

    (tmp_path / "sweeps" / f"{'0' * 16}.sweep").write_text("damaged")
    later = Store(tmp_path / "sweeps", workers=1)
    assert later.sweeps() == [status]
    assert later.results(id).equals(store.results(id))
    later.delete(id)
    assert store.sweeps() == []
    with pytest.raises(InputError, match="no sweep"):
        store.results(id)


def test_cancel_keeps_finished_runs_and_resume_adds_the_rest(store):
    id = store.start(LONG)
    assert store.wait(id, 120, runs=1).done
    assert store.status(id).seconds_left > 0
    store.cancel(id)
    status, kept = store.status(id), store.results(id)
    assert (status.state, status.error) == ("stopped", "")
    assert 0 < status.done == len(kept) < LONG.count

    assert store.wait(store.resume(id), 120).state == "finished"
    assert store.results(id).loc[kept.index].equals(kept)


def test_a_killed_worker_loses_nothing(store):
    worker = psutil.Process(store._workers[0]._submit(os.getpid).result(120))
    id = store.start(LONG)
    assert store.wait(id, 120, runs=1).done
    worker.kill()
    status = store.wait(id, 120)
    assert (status.state, status.failed) == ("finished", 0)
    assert store.results(id)["seed"].tolist() == list(range(300))


def test_a_full_disk_stops_the_sweep_and_says_so(store, monkeypatch):
    def full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(Journal, "append", full)
    status = store.wait(store.start(SHORT), 120)
    assert status.state == "stopped"
    assert "No space left" in status.error
    monkeypatch.undo()
    status = store.wait(store.resume(status.id), 120)
    assert (status.state, status.error) == ("finished", "")


@pytest.mark.parametrize("id", ["", "../runs", "0" * 17])
def test_a_mangled_id_is_refused(store, id):
    with pytest.raises(InputError, match="not the id"):
        store.delete(id)


def test_failed_runs_are_done_again_on_resume(store, tmp_path):
    id = store.start(SHORT)
    store.wait(id, 120)
    whole, path = store.results(id), tmp_path / "sweeps" / f"{id}.sweep"
    header, first, second = path.read_text().splitlines()
    path.write_text("\n".join([header, second]))
    cell, died = json.loads(first)["cell"], [{"draw": draw, "error": "killed"} for draw in (0, 1)]
    Journal.read(path).append(Batch(cell, SHORT.settings[cell], (0, 1), False), died)
    assert (store.status(id).done, store.status(id).failed) == (4, 2)

    status = store.wait(store.resume(id), 120)
    assert (status.state, status.done, status.failed) == ("finished", 4, 0)
    assert store.results(id)["mse"].equals(whole["mse"])


def test_the_release_changes_with_the_code(tmp_path, monkeypatch):
    source = tmp_path / "__init__.py"
    monkeypatch.setattr(f"{release.__module__}.__file__", str(tmp_path / "a/b/journal.py"))
    seen = []
    for code in (b"ridge = 1\n", b"ridge = 1\r\n", b"ridge = 2\n"):
        source.write_bytes(code)
        seen.append(release.__wrapped__())
    assert seen[0] == seen[1] != seen[2]
