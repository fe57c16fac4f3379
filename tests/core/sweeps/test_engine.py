import json
import socket
from concurrent.futures import BrokenExecutor, Future
from dataclasses import astuple, replace
from threading import Event

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from skimage.metrics import structural_similarity

import pestolab
from pestolab import Cancelled, InputError
from pestolab.experiments.measures import MEASURES
from pestolab.experiments.runs import run
from pestolab.experiments.setting import PARAMETERS
from pestolab.experiments.sweeps import make_plan, measure, run_plan, workers
from pestolab.experiments.sweeps.engine import execute
from pestolab.experiments.sweeps.journal import Journal
from pestolab.experiments.sweeps.summaries import setting_of
from pestolab.problems.domain import SQUARE
from pestolab.runtime.progress import watch

PLAN = make_plan(function="franke,product", shape="4,8", n=36, seed=7, repeats=3)


class Inline:
    """A worker in this process, which dies on its first `deaths` batches."""

    def __init__(self, deaths=0):
        self.deaths, self.batches = deaths, []

    def submit(self, batch, keep_basis):
        self.batches.append(batch)
        future = Future()
        if len(self.batches) <= self.deaths:
            future.set_exception(BrokenExecutor())
        else:
            future.set_result(measure.measure(batch))
        return future

    def result(self, future):
        return future.result()


def finish(plan, path=None, worker=None):
    journal = Journal.open(plan, path)
    execute(journal, [worker or Inline()])
    return journal.runs()


def assert_same(ours, theirs):
    ours, theirs = (runs.drop(columns="seconds") for runs in (ours, theirs))
    pd.testing.assert_frame_equal(ours, theirs, check_exact=True)


def test_a_row_has_the_numbers_of_its_setting_run_alone():
    runs = finish(make_plan(method="paper,refit,auto", n=36, seed=7, repeats=2, baselines=True))
    assert list(runs.columns[: len(PARAMETERS)]) == list(PARAMETERS)
    assert runs["seed"].tolist() == [7, 8] * 3
    assert runs["error"].tolist() == [""] * 6
    for row in runs.itertuples():
        alone = run(setting_of(runs, row.Index))
        truth = alone.problem.truth_on_grid.reshape(200, 200)
        assert (row.n_centers, row.best_step) == (alone.fit.n_centers, alone.best_step)
        for step, mse, ssim in (
            (row.n_centers, row.mse, row.ssim),
            (row.best_step, row.best_mse, row.best_ssim),
            (alone.steps, row.last_mse, row.last_ssim),
        ):
            picture = alone.fit.at(step).predict(SQUARE.grid()).reshape(200, 200)
            assert mse == pytest.approx(np.mean((picture - truth) ** 2))
            assert ssim == pytest.approx(
                structural_similarity(truth, picture, data_range=np.ptp(truth))
            )
        assert 1 <= row.mse_ratio == pytest.approx(row.mse / row.best_mse)
        assert row.seconds > 0


def test_a_newly_listed_measure_becomes_a_column(monkeypatch):
    doubled = replace(MEASURES["condition"], name="doubled", at=lambda run, step: 2 * step)
    monkeypatch.setitem(MEASURES, "doubled", doubled)
    runs = finish(make_plan(n=25, repeats=2))
    assert runs["doubled"].tolist() == (2 * runs["n_centers"]).tolist()


def test_results_do_not_depend_on_the_workers():
    assert_same(pestolab.sweep(**PLAN.texts, workers=2), run_plan(PLAN, workers=1))


def local_cluster(workers):
    return pytest.importorskip("distributed").LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    )


def test_a_dask_cluster_gives_the_same_results():
    with local_cluster(2) as dask:
        assert_same(run_plan(PLAN, scheduler=dask.scheduler_address), finish(PLAN))


def test_a_useless_scheduler_is_refused(monkeypatch):
    with local_cluster(0) as dask:
        with pytest.raises(InputError, match="has no workers"):
            run_plan(PLAN, scheduler=dask.scheduler_address)
        with pytest.raises(InputError, match="not both"):
            run_plan(PLAN, scheduler=dask.scheduler_address, workers=2)
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.1)
    with socket.socket() as deaf, pytest.raises(InputError, match="no Dask scheduler answers"):
        deaf.bind(("127.0.0.1", 0))
        run_plan(PLAN, scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


def test_a_failed_run_gives_its_reason_and_spares_the_others(monkeypatch):
    def solve_draw(setting, draw, real=measure.solve_draw):
        if draw == 1:
            raise MemoryError("no\nroom")
        return real(setting, draw)

    monkeypatch.setattr(measure, "solve_draw", solve_draw)
    runs = finish(make_plan(n=36, function="1/(x-0.5),franke", repeats=3))
    assert runs["error"].tolist()[3:] == ["", "MemoryError: no room", ""]
    assert runs["error"][:3].str.contains("is not finite at x = 0.5").all()
    assert (runs["mse"].isna() == (runs["error"] != "")).all()


def test_a_batch_is_tried_twice_when_its_worker_dies():
    assert_same(finish(PLAN, worker=Inline(deaths=1)), finish(PLAN))
    errors = finish(PLAN, worker=Inline(deaths=2))["error"]
    assert errors.str.contains("ended twice").sum() == 3
    assert (errors == "").sum() == 9


def test_a_cancelled_sweep_keeps_its_runs_and_resumes(tmp_path):
    path, cancel, first, second = tmp_path / "a.sweep", Event(), Inline(), Inline()
    with pytest.raises(Cancelled), watch(lambda _, share: share and cancel.set(), cancel):
        finish(PLAN, path, first)
    kept = len(Journal.read(path))
    assert 0 < kept < PLAN.count
    assert_same(finish(PLAN, path, second), finish(PLAN))
    assert sum(len(batch.draws) for batch in second.batches) == PLAN.count - kept


def test_a_journal_cut_anywhere_keeps_its_whole_lines(tmp_path):
    path = tmp_path / "a.sweep"
    whole, content = finish(PLAN, path), path.read_bytes()
    for end in np.random.default_rng(0).integers(content.index(b"\n"), len(content), 4):
        path.write_bytes(content[:end])
        assert len(Journal.read(path)) == 3 * content[:end].count(b"}]}")
        finish(PLAN, path)
        assert_same(Journal.read(path).runs(), whole)


def test_a_journal_that_is_removed_meanwhile_stays_readable(tmp_path):
    journal = Journal.open(PLAN, tmp_path / "a.sweep")
    journal.path.unlink()
    execute(journal, [Inline()])
    assert len(Journal.read(journal.path)) == PLAN.count


def test_only_the_same_plan_resumes(tmp_path):
    path = tmp_path / "a.sweep"
    assert Journal.open(PLAN, path).runs().empty
    with pytest.raises(InputError, match="another plan"):
        Journal.open(replace(PLAN, repeats=4), path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not the journal"),
        (b"x,y\n1,2\n", "not the journal"),
        (b"\xff\x00[", "not the journal"),
        (json.dumps({"format": "pestolab-sweep", "version": 2}).encode(), "newer pestolab"),
    ],
)
def test_other_files_are_refused_and_left_alone(tmp_path, content, cause):
    path = tmp_path / "a.sweep"
    path.write_bytes(content)
    with pytest.raises(InputError, match=cause):
        Journal.open(PLAN, path)
    assert path.read_bytes() == content


def test_a_version_1_journal_opens(tmp_path):
    path = tmp_path / "a.sweep"
    path.write_text(
        '{"format": "pestolab-sweep", "version": 1, "fingerprint": "0", "created": 0, "total": 2,'
        ' "plan": {"values": {"n": [36]}, "repeats": 2, "baselines": false}}\n'
        '{"cell": 0, "setting": {"n": 36, "seed": 5},'
        ' "runs": [{"draw": 1, "mse": 0.5, "error": ""}]}'
    )
    runs = Journal.read(path).runs()
    assert runs.loc[1, ["n", "seed", "mse"]].tolist() == [36, 6, 0.5]
    assert setting_of(runs, 1).seed == 6


def test_an_altered_line_is_noticed_and_done_again(tmp_path):
    path, worker = tmp_path / "a.sweep", Inline()
    whole = finish(PLAN, path)
    header, first, *rest = path.read_text().splitlines()
    entry = json.loads(first)
    entry["runs"][0]["mse"] /= 2
    for altered in (entry, {key: entry[key] for key in entry if key != "check"}):
        path.write_text("\n".join([header, json.dumps(altered), *rest]))
        assert (Journal.read(path).altered, len(Journal.read(path))) == (1, 9)
        assert_same(finish(PLAN, path, worker), whole)
    assert len(worker.batches) == 2


def hill(x, y):
    return np.exp(-4 * (x - y) ** 2)


class Cauchy(pestolab.Kernel):
    def profile(self, squared, dimension):
        return 1 / (1 + squared)


def test_workers_run_the_users_own_objects():
    X = np.random.default_rng(0).random((30, 2))
    given = {"function": [hill, "max(x,y),min(x,y)"], "kernel": [Cauchy(3), "imq"], "layout": X}
    runs = pestolab.sweep(**given, workers=1)
    assert runs["error"].tolist() == [""] * 6
    assert [name.partition("@")[0] for name in runs["function"][::2]] == [
        "hill",
        "max(x,y)",
        "min(x,y)",
    ]
    assert (runs["shape"].tolist(), set(runs["n"])) == ([3, 10] * 3, {30})
    for row in runs.index:
        assert runs["mse"][row] == pytest.approx(run(setting_of(runs, row)).score().mse)
    with local_cluster(1) as dask:
        assert_same(pestolab.sweep(**given, scheduler=dask.scheduler_address), runs)


def test_what_cannot_be_sent_to_a_worker_is_named():
    event = Event()

    def guarded(x, y):
        return x + event.is_set()

    with pytest.raises(InputError, match=r"guarded@\w+ cannot be sent"):
        finish(make_plan(function=guarded))


def test_baselines_and_measures_are_those_of_each_run_alone():
    plan = make_plan(method="paper,ridge,spline,gp", n=36, noise_model="poisson", repeats=2)
    runs = finish(plan)
    for row in runs.itertuples():
        alone = run(setting_of(runs, row.Index))
        assert (row.n_centers, row.mse, row.ssim, row.max_error) == pytest.approx(
            astuple(alone.score())
        )
        if row.method == "paper":
            for name, one in MEASURES.items():
                assert getattr(row, name) == pytest.approx(one.at(alone, row.n_centers))
        else:
            assert row.separation == pytest.approx(pdist(alone.problem.X).min() / 2)
