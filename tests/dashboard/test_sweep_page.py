"""The Sweep and Paper pages' views, without a browser."""

import json
import random
import shlex
import shutil
import subprocess
from contextlib import ExitStack
from itertools import product
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from pestolab import InputError
from pestolab.experiments import reproduce
from pestolab.experiments.runs import run
from pestolab.experiments.setting import PARAMETERS, label_of, setting
from pestolab.experiments.sweeps import journal, make_plan, run_plan, store
from pestolab.experiments.sweeps.export import write_latex
from pestolab.experiments.sweeps.summaries import METRICS
from pestolab.figures.printed import sheet
from pestolab.figures.theme import COLORS, Theme
from pestolab_dashboard.cli.sweep import sweep as sweep_command
from pestolab_dashboard.components.plotly_figures import to_json
from pestolab_dashboard.framework.page import Gesture, Workspace
from pestolab_dashboard.framework.state import read_state
from pestolab_dashboard.pages import explore, paper, sweep
from pestolab_dashboard.pages.scenes.edits import pin
from pestolab_dashboard.pages.sweep.options import OPTIONS, VIEW, cut_of, plan_of

SMALL = {"n": "25,36", "shape": "2,5,10", "kernel": "gaussian,imq", "repeats": "3"}


@pytest.fixture
def workspace(tmp_path):
    with ExitStack() as on_exit:
        yield Workspace(tmp_path, on_exit)


@pytest.fixture
def page(workspace):
    return sweep.page(workspace)


def state(page, query):
    found, errors = read_state(page.parameters, query)
    assert errors == {}
    return found


def finish(page, workspace, query):
    page.actions["run"](state(page, query), Gesture())
    id = workspace.sweeps.find(plan_of(state(page, query))).id
    assert workspace.sweeps.wait(id, 120).state == "finished"
    return workspace.sweeps.results(id)


def query_of(link):
    return dict(parse_qsl(urlsplit(link).query))


def score(link):
    return run(setting(**query_of(link))).score()


def as_json(parts):
    return json.dumps(parts, default=lambda part: part.to_plotly_json(), ensure_ascii=False)


def attributes(part, name):
    """The values of an attribute, throughout a part."""
    found = []
    json.loads(as_json(part), object_hook=lambda node: found.append(node.get(name)))
    return [value for value in found if value]


def test_a_link_shows_the_count_and_runs_nothing(page, workspace):
    view = page.view(state(page, SMALL))
    assert view.texts["status"].startswith("36 runs, about ")
    assert "new" in view.flags
    assert workspace.sweeps.sweeps() == []


def test_an_oversized_sweep_names_the_limit_and_offers_no_run(page):
    view = page.view(state(page, {"n": "25:999:900", "shape": "1:9:900"}))
    assert "the limit is 100,000" in as_json(view.parts["warnings"])
    assert "new" not in view.flags


def test_ticking_a_default_changes_the_plan_only_where_auto_would_tune_it(page):
    def plan(**query):
        return plan_of(state(page, query))

    assert plan(kernel="imq", function="franke", shape="") == plan()
    assert plan(method="paper,auto", kernel="imq") != plan(method="paper,auto")


def test_each_cell_is_the_median_and_opens_a_run_with_that_score(page, workspace):
    finish(page, workspace, SMALL)
    cut = {"view": "heatmap", "x": "shape", "by": "n", "only_kernel": "gaussian"}
    cells = page.view(state(page, SMALL | cut)).figures["chart"].cells
    expected = [
        np.median(
            [run(setting(kernel="gaussian", n=n, shape=r, seed=s)).score().mse for s in range(3)]
        )
        for n in (25, 36)
        for r in (2, 5, 10)
    ]
    assert cells.values.ravel() == pytest.approx(expected)
    assert [score(link).mse for link in cells.links] == pytest.approx(expected)


@pytest.mark.parametrize("name", ["lines", "distributions", "steps"])
def test_each_point_opens_a_run_with_its_number(page, workspace, name):
    finish(page, workspace, SMALL)
    cut = {"view": name, "metric": "n_centers", "by": "n", "only_kernel": "imq"}
    chart = page.view(state(page, SMALL | cut)).figures["chart"]
    points = [pair for s in chart.series if s.links for pair in zip(s.links, s.y, strict=True)]
    assert len(points) == (6 if name == "lines" else 18)
    assert all(score(link).n_centers == y for link, y in points)
    sheet([chart]).draw_without_rendering()


def test_the_table_sorts_over_all_its_pages(page, workspace):
    runs = finish(page, workspace, SMALL)
    order = SMALL | {"view": "table", "sort": "mse", "descending": "on"}
    tables = [page.view(state(page, order | {"page": k})).parts["table"] for k in ("1", "99")]
    errors = [score(link).mse for link in attributes(tables, "data-link")]
    assert errors == pytest.approx(sorted(runs["mse"], reverse=True))


def test_the_script_the_command_and_the_files_hold_the_numbers_shown(page, workspace, tmp_path):
    runs = finish(page, workspace, SMALL)
    shown = state(page, SMALL | {"view": "heatmap", "metric": "ssim", "only_n": "36"})
    view, names = page.view(shown), {}
    exec(page.script(shown), names)
    medians = names["shown"].pivot(index=names["shown"].columns[1], columns="shape")["median"]
    assert view.figures["chart"].cells.values == pytest.approx(medians.to_numpy())

    arguments = [*shlex.split(view.texts["command"])[4:-1], str(tmp_path / "command.csv")]
    assert CliRunner().invoke(sweep_command, arguments).exit_code == 0
    for download in page.downloads.values():
        download.write(shown, tmp_path / download.file_name)
    for name in ("command.csv", "pestolab-runs.csv"):
        assert pd.read_csv(tmp_path / name)["mse"].tolist() == pytest.approx(runs["mse"].tolist())
    assert (tmp_path / "pestolab-medians.tex").read_text().count(r"\\") == 1 + 12


@pytest.mark.parametrize(
    "query",
    [
        {"repeats": "1"},
        {"seed": "0,5", "regularization": "0,1e-9,1", "assumed_noise": "1,estimated"},
        {"noise_model": "poisson,gaussian", "noise": "0,0.1", "layout": "grid,hole", "n": "25,27"},
        {"noise_model": "poisson", "noise": "0"},
        {"noise": "0:0.3:10", "shape": "5,auto", "repeats": "1"},
    ],
)
def test_every_view_of_an_awkward_sweep_can_be_drawn(page, workspace, query):
    query = {"n": "25", "repeats": "2"} | query
    runs, rng = finish(page, workspace, query), random.Random(0)
    for name in [*VIEW.options] * 3:
        axes = {key: rng.choice([*query, "none"]) for key in ("x", "by", "sort")}
        cut = {key: value for key, value in axes.items() if value != "repeats"}
        cut |= {"view": name, "metric": rng.choice(list(METRICS))}
        view = page.view(state(page, query | cut | {"only_noise": rng.choice(["0", "0.1", "x"])}))
        drawn = [to_json(figure, Theme(COLORS["dark"])) for figure in view.figures.values()]
        json.dumps(drawn, allow_nan=False)
        assert drawn or {"table", "blank", "start"} & set(view.flags)
        assert "nan" not in view.texts["headline"]
        assert ("Poisson counts need" in as_json(view.parts["warnings"])) == runs["mse"].hasnans


def later_release(monkeypatch):
    for module in (journal, store):
        monkeypatch.setattr(module, "release", lambda: "9.0+later")


def test_results_of_another_release_open_and_say_so(page, workspace, monkeypatch):
    finish(page, workspace, SMALL)
    [old] = workspace.sweeps.sweeps()
    assert page.view(state(page, SMALL)).parts["warnings"] == []
    later_release(monkeypatch)
    view = page.view(state(page, SMALL))
    assert view.figures and "outdated" in view.flags
    assert old.release in as_json(view.parts["warnings"])

    finish(page, workspace, SMALL)
    assert page.view(state(page, SMALL)).parts["warnings"] == []
    assert "outdated" in page.view(state(page, SMALL | {"id": old.id})).flags


@pytest.mark.parametrize("key", PARAMETERS)
def test_sweep_this_includes_the_view_it_came_from(page, key):
    given = {"method": "auto", "n": "50", "shape": "3.3", "seed": "7"}
    source = explore.page(None)
    link = source.actions["sweep"](state(source, given), Gesture(key)).go_to
    assert setting(**given) in plan_of(state(page, query_of(link))).settings


def test_the_paper_page_marks_agreement_and_never_shows_another_release(workspace, monkeypatch):
    one_row = {"kernel": "gaussian", "n": 169, "noise": 0.1, "repeats": 30, "baselines": True}
    # With another shape than the paper's, some medians must differ.
    monkeypatch.setattr(reproduce, "PAPER_PLAN", make_plan(shape=8, **one_row))
    page = paper.page(workspace)
    page.view(state(page, {}))
    [first] = workspace.sweeps.sweeps()
    workspace.sweeps.wait(first.id, 120)
    view = page.view(state(page, {}))
    comparison = reproduce.compare(workspace.sweeps.results(first.id)).dropna()
    verdicts = ["agrees" if agrees else "differs" for agrees in comparison["agrees"]]
    assert set(verdicts[:6]) == {"agrees", "differs"}
    assert attributes(view.parts["table"], "className") == verdicts[:6]
    assert view.texts["headline"].startswith(f"{verdicts.count('agrees')} of 8 medians so far")
    assert "grids" not in view.texts["headline"]
    steps = [query_of(link)["step"] for link in attributes(view.parts["table"], "href")]
    assert steps == ["stop", "last", "best"] * 2
    names = {}
    exec(page.script(state(page, {})), names)
    printed = names["ours"].dropna()[list(reproduce.COLUMNS)].to_numpy()[0]
    assert printed == pytest.approx(comparison["ours"].to_numpy())

    later_release(monkeypatch)
    paper.page(workspace).view(state(page, {}))
    assert [status.release for status in workspace.sweeps.sweeps()] == ["9.0+later", first.release]


@pytest.mark.parametrize("number", ["1", "3"])
def test_a_paper_figure_opens_as_the_same_curves_in_explore(number):
    figure, source = paper.FIGURES[number], explore.page(None)
    link = figure.link(figure.kernels[1], "0.05")
    there = source.view(state(source, query_of(link))).figures["curves"]
    here = paper.charts(number, "0.05")[1]
    for ours, theirs in zip(here.series, there.series, strict=True):
        np.testing.assert_array_equal(ours.y, theirs.y)


def test_a_pinned_paper_figure_describes_itself(workspace, monkeypatch):
    monkeypatch.setattr(reproduce, "PAPER_PLAN", make_plan(n=25, baselines=True))
    page = paper.page(workspace)
    for focus in ("upper", "table"):
        pin(workspace, page, state(page, {"focus": focus, "noise": "0.05"}), Gesture())
    figure, table = (scene.caption for scene in workspace.talks.current().scenes)
    assert figure.startswith("The paper's Figure 1, with σ = 0.05. The bound and SURE")
    assert table.startswith("Tables 1-3")


def test_latex_pools_seeds_and_says_when_it_is_partial(page, workspace, tmp_path):
    query = {"n": "25,36", "seed": "0,1", "repeats": "1", "metric": "condition"}
    runs, path = finish(page, workspace, query), tmp_path / "t.tex"
    page.downloads["latex"].write(state(page, query), path)
    rows = [line.split(" & ") for line in path.read_text().splitlines() if line[0].isdigit()]
    medians = [float(row[1].split()[0]) for row in rows]
    assert medians == pytest.approx(runs.groupby("n")["mse"].median().tolist(), rel=0.005)
    assert "Condition number" in path.read_text() and "Partial" not in path.read_text()
    write_latex(runs[:3], plan_of(state(page, query)), path)
    assert "Partial sweep: 3 of 4 runs" in path.read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="TeX is not installed")
def test_the_latex_compiles(tmp_path):
    functions = ["π·x² − y³ ÷ 2 × (x<y)^2", lambda x, y: x, "1/(x-0.5)"]
    plan = make_plan(function=functions, method="paper,ridge", noise_model="gaussian,poisson", n=25)
    write_latex(run_plan(plan, workers=1)[:-1], plan, tmp_path / "t.tex", "condition")
    document = r"\documentclass{article}\begin{document}\input{t}\end{document}"
    call = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", document]
    done = subprocess.run(call, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout


def test_run_refuses_while_a_value_is_refused(page, workspace):
    asked, _ = read_state(page.parameters, {"shape": "5,oops"}, {"shape": "5"})
    with pytest.raises(InputError, match="oops"):
        page.actions["run"](asked, Gesture())
    assert workspace.sweeps.sweeps() == []


def test_labels_are_short_and_layouts_share_their_columns(page, workspace):
    query = {"shape": "1:20:12", "n": "30,50", "layout": "halton,grid", "repeats": "1"}
    finish(page, workspace, query)
    chart = page.view(state(page, query | {"view": "heatmap"})).figures["chart"]
    assert list(chart.x.names[:3]) == ["1", "2.727", "4.455"]
    view = page.view(state(page, query | {"view": "heatmap", "x": "n", "by": "layout"}))
    assert list(view.figures["chart"].x.names) == ["30", "50"]
    assert np.isfinite(view.figures["chart"].cells.values).all()
    assert "49 for 50" in view.texts["note"]
    assert label_of("shape", 10.0025, (10.0, 10.0025)) == "10.002"


def test_log_log_lines_give_slopes_and_theory_where_it_applies(page, workspace):
    query = {"n": "33,65,129,257", "dimension": "1", "layout": "grid", "repeats": "1"}
    query |= {"kernel": "matern32,gaussian", "noise": "0", "regularization": "0"}
    finish(page, workspace, query)
    chart = page.view(state(page, query | {"metric": "condition"})).figures["chart"]
    gaussian, matern = chart.series
    slope = np.polyfit(np.log(matern.x), np.log(matern.y), 1)[0]
    assert matern.label == f"Matérn 3/2: slope {slope:.2f}, theory 4.00"
    assert slope == pytest.approx(4, abs=0.15)
    assert "theory" not in gaussian.label


def test_every_view_and_metric_takes_baselines_and_formulas(page, workspace):
    query = {"method": "paper,ridge", "function": "max(x,y),runge", "n": "25", "repeats": "2"}
    finish(page, workspace, query)
    for name, metric, only in product(
        VIEW.options, ("mse", "lebesgue", "best_step"), ("all", "ridge")
    ):
        cut = {"view": name, "metric": metric, "only_method": only, "x": "function"}
        view = page.view(state(page, query | cut | {"by": "none"}))
        json.dumps(
            [to_json(f, Theme(COLORS["light"])) for f in view.figures.values()], allow_nan=False
        )
        assert "nan" not in as_json([view.texts, view.parts]).lower()
        if view.figures:
            left_out = name == "steps" or metric != "mse"
            assert ("Baselines have no such measure" in view.texts["note"]) == left_out
    table = page.view(state(page, query | {"view": "table"})).parts["table"]
    for link in attributes(table, "data-link"):
        assert read_state(PARAMETERS.values(), query_of(link))[1] == {}
    assert '--function "max(x,y),runge"' in view.texts["command"]
    assert view.texts["command"].startswith("uv run pestolab sweep ")


def test_a_default_of_the_square_is_no_default_on_the_line(page):
    assert plan_of(state(page, {"function": "runge", "n": "441"})).settings[0].n == 441
    assert page.view(state(page, {"dimension": "1"})).values["n"] == 40


def test_methods_are_not_pooled_while_another_choice_takes_the_colours():
    state = read_state(OPTIONS, {"layout": "halton,grid", "n": "49,100", "method": "paper,gp"})[0]
    assert cut_of(state, plan_of(state)).keys == ["n", "method"]
