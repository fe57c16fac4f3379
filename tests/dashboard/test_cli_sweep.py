import json
import shlex
import subprocess
import sys
import time
from urllib.request import Request, urlopen

import pandas as pd
import psutil
import pytest
from click.testing import CliRunner

from live import running_server
from pestolab.experiments.setting import PARAMETERS
from pestolab.experiments.sweeps import make_plan, run_plan
from pestolab.experiments.sweeps.journal import Journal
from pestolab.experiments.sweeps.store import Store
from pestolab_dashboard.cli import main
from pestolab_dashboard.pages.sweep.command import command


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path)


def sweep(arguments):
    return CliRunner().invoke(main, ["sweep", *shlex.split(arguments)])


def test_the_command_of_a_plan_gives_its_runs(tmp_path):
    plan = make_plan(kernel="gaussian,imq", assumed_noise="1:2:2", n=25, repeats=2, baselines=True)
    result = sweep(command(plan).partition(" sweep")[2] + " --latex t.tex --workers 1")
    assert result.exit_code == 0, result.output
    assert "8 runs, about" in result.stderr
    assert len(result.stdout.splitlines()) == 5
    assert sorted(path.name for path in tmp_path.iterdir()) == ["runs.csv", "t.tex"]
    written, runs = pd.read_csv("runs.csv"), run_plan(plan, workers=1)
    assert list(written) == list(runs)
    assert written["mse"].tolist() == pytest.approx(runs["mse"].tolist(), rel=1e-12)


def test_help_lists_every_parameter():
    text = sweep("--help").stdout
    assert all(f"--{key.replace('_', '-')} " in text for key in PARAMETERS)


def test_options_change_a_preset_and_a_dry_run_writes_nothing(tmp_path):
    result = sweep("--preset wrong-noise --noise 0.1 --noise 0.2,0.3 --repeats 2 --dry-run")
    assert "60 runs, about" in result.stdout
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--kernel cubic", "Kernel must be one of"),
        ("--shape 1:9:1000 --repeats 1000", "the limit is 100,000"),
        ("--workers 0", "number of workers"),
        ("--output missing/runs.csv", "folder does not exist"),
        ("--output a --latex a", "same file"),
        ("--function 1/(x-0.5) --workers 1 --output runs.csv", "is not finite"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(tmp_path, arguments, cause):
    result = sweep(arguments)
    assert result.exit_code != 0
    assert cause in result.stderr
    assert not list(tmp_path.iterdir())


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_sweep_leaves_no_process_and_resumes(tmp_path):
    arguments = "--n 25 --repeats 400 --workers 1 --output runs.csv"
    # A script without a __main__ guard, which workers must not run again.
    (tmp_path / "script.py").write_text("from pestolab_dashboard.cli import main\nmain()\n")
    command = [sys.executable, "script.py", "sweep", *arguments.split()]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as parent:
        try:
            wait_until(lambda: any(map(Journal.read, tmp_path.glob("pestolab-*.sweep"))))
            children = psutil.Process(parent.pid).children(recursive=True)
        finally:
            parent.kill()
    assert children
    wait_until(lambda: all(map(has_ended, children)))
    assert not (tmp_path / "runs.csv").exists()
    kept = Journal.read(next(tmp_path.glob("*.sweep"))).runs()

    assert "Resuming" not in sweep("--n 25 --workers 1 --output runs.csv").stderr
    assert f"Resuming: {len(kept)} runs" in sweep(arguments).stderr
    written = pd.read_csv("runs.csv")
    assert written["seed"].tolist() == list(range(400))
    assert written["seconds"][: len(kept)].tolist() == pytest.approx(kept["seconds"].tolist())
    assert not list(tmp_path.glob("*.sweep"))


def test_a_killed_server_leaves_no_process_and_keeps_its_finished_runs(tmp_path):
    def journals():
        return [*filter(None, map(Journal.read, tmp_path.glob("sweeps/*.sweep")))]

    body = json.dumps({"query": {"n": "25", "repeats": "1000"}}).encode()
    with running_server(tmp_path) as server:
        address = f"{server.url}/api/sweep/action/run"
        urlopen(Request(address, body, {"Content-Type": "application/json"})).close()
        wait_until(journals)
        finished = journals()[0].runs()
        children = psutil.Process(server.process.pid).children(recursive=True)
        server.process.kill()
    assert children
    wait_until(lambda: all(map(has_ended, children)))
    store = Store(tmp_path / "sweeps")
    status = store.find(journals()[0].plan)
    assert status.state == "stopped"
    assert set(finished["mse"]) <= set(store.results(status.id)["mse"])
