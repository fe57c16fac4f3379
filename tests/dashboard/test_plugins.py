"""The manual's plugin, through the command line."""

from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from live import examples
from pestolab.experiments import plugins
from pestolab.experiments.runs import run
from pestolab.experiments.sweeps import make_plan
from pestolab.experiments.sweeps.journal import fingerprint
from pestolab.experiments.sweeps.summaries import setting_of
from pestolab.fit_options import FIT_OPTIONS
from pestolab_dashboard.cli import main
from pestolab_dashboard.framework.page import Workspace
from pestolab_dashboard.pages import explore, sweep
from pestolab_dashboard.pages.sweep.command import command

EXAMPLE = examples(Path(__file__).parents[2] / "docs/plugins.md")[0]
NAMES = {
    "function": "saddle",
    "kernel": "cauchy",
    "layout": "sunflower",
    "selection": "balanced",
    "stopping": "early",
}


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(EXAMPLE, "utf-8")
    yield tmp_path / "mine.py"
    plugins.LOADED.clear()
    for key, name in NAMES.items():
        plugins.REGISTRIES[key].pop(name, None)


def test_workers_run_what_a_plugin_adds(plugin):
    options = [word for key, name in NAMES.items() for word in (f"--{key}", name)]
    options += ["--n", "40", "--workers", "1", "--output", "runs.csv", "--plugin", "mine.py"]
    result = CliRunner().invoke(main, ["sweep", *options])
    assert result.exit_code == 0, result.output
    runs = pd.read_csv("runs.csv")
    assert runs.loc[0, list(NAMES)].to_dict() == NAMES
    assert runs["mse"][0] == pytest.approx(run(setting_of(runs, 0)).score().mse)


def test_the_dashboard_lists_it_in_every_menu(plugin, monkeypatch):
    monkeypatch.setattr("pestolab_dashboard.server.serve", lambda *_, **__: None)
    assert CliRunner().invoke(main, ["--plugin", "mine.py"]).exit_code == 0
    with ExitStack() as on_exit:
        for page in (explore, sweep):
            layout = repr(page.page(Workspace(plugin.parent, on_exit)).layout())
            assert [name for name in NAMES.values() if f"'{name}'" not in layout] == []
    assert FIT_OPTIONS["kernel"].options["cauchy"] == "Cauchy, squared"
    assert plugin.as_posix() in command(make_plan(function="saddle"))


def test_an_edited_plugin_does_not_resume_its_old_sweeps(plugin):
    seen = []
    for text in (EXAMPLE, EXAMPLE, EXAMPLE.replace("return 2 *", "return 3.5 *")):
        plugin.write_text(text, "utf-8")
        plugins.load(plugin)
        seen.append([fingerprint(make_plan(function=name)) for name in ("saddle", "franke")])
    assert seen[0] == seen[1]
    assert (seen[2][0] == seen[0][0], seen[2][1] == seen[0][1]) == (False, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n1 / 0", "mine.py, line 2: ZeroDivisionError"),
        ("def (", "SyntaxError"),
        (EXAMPLE.replace("saddle", "franke"), "franke is built in"),
    ],
    ids=["error", "syntax", "name"],
)
def test_a_broken_plugin_gets_one_line(plugin, text, message):
    plugin.write_text(text, "utf-8")
    result = CliRunner().invoke(main, ["sweep", "--dry-run", "--plugin", "mine.py"])
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
    assert message in result.stderr
