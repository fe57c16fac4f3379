import numpy as np
import pandas as pd
import pytest
from scipy.stats import median_abs_deviation

from pestolab import InputError
from pestolab.experiments.sweeps import make_plan
from pestolab.experiments.sweeps.export import write_latex
from pestolab.experiments.sweeps.journal import Journal
from pestolab.experiments.sweeps.schedule import Batch
from pestolab.experiments.sweeps.summaries import (
    early_and_late,
    failures,
    quartiles,
    select,
    setting_of,
    summarize,
    thinned,
)
from pestolab.figures.printed import sheet
from pestolab.figures.sweep_charts import CHARTS, Subject, heatmap
from pestolab.io.write_csv import write_csv

PLAN = make_plan(shape="auto,20,5", assumed_noise="1,2", repeats=7)
SCORES = {"ssim": 0.5, "n_centers": 12, "best_step": 10, "best_mse": 0.1, "mse_ratio": 1.5}


@pytest.fixture
def runs():
    """Made-up records, in which the second setting fails and the third has not run."""
    rng, journal = np.random.default_rng(0), Journal.open(PLAN)
    for cell in (5, 0, 1, 4, 3):
        records = [
            {"draw": draw, "error": "no room"}
            if cell == 1
            else {"draw": draw, "mse": rng.random(), **SCORES, "seconds": 1.0, "error": ""}
            for draw in range(7)
        ]
        journal.append(Batch(cell, PLAN.settings[cell], tuple(range(7)), False), records)
    return journal.runs()


@pytest.mark.parametrize("by", [(), ("shape",), ("assumed_noise", "shape")])
def test_medians_and_mads_match_scipy(runs, by):
    summary = summarize(runs, by)
    assert (summary["count"].sum(), summary["failed"].sum()) == (28, 7)
    for row in summary[summary["count"] > 0].to_dict("records"):
        values = select(runs, {key: row[key] for key in by})["mse"].dropna()
        assert row["median"] == pytest.approx(np.median(values))
        assert row["mad"] == pytest.approx(median_abs_deviation(values, scale="normal"))
        gaps = (values - row["median"]).abs()
        assert gaps[row["run"]] == gaps.min()


def test_a_heatmap_has_ordered_axes_and_gaps(runs):
    def labels(rows):
        return list(map(str, rows.index))

    chart = heatmap(Subject(runs, "mse", "shape", "assumed_noise", PLAN.axes, labels))
    cells = chart.cells
    assert (chart.x.names, chart.y.names) == (["5", "20", "auto"], ["1", "2"])
    assert np.isnan(cells.values).tolist() == [[False, True, False], [True, False, False]]
    assert [bool(link) for link in cells.links] == np.isfinite(cells.values).ravel().tolist()
    assert runs.at[int(cells.links[5]), "mse"] == cells.values[1, 2]
    opened = setting_of(runs, int(cells.links[5]))
    assert (opened.shape, opened.assumed_noise) == ("auto", 2)
    assert failures(runs) == {"no room": 7}


def test_every_chart_can_be_drawn_without_the_dashboard(runs):
    subject = Subject(runs, "mse", "shape", "assumed_noise", PLAN.axes)
    charts = [draw(subject) for draw in CHARTS.values()]
    assert [axes.get_title() for axes in sheet(charts).axes] == [chart.title for chart in charts]


def test_no_runs_yet_give_empty_summaries():
    runs = Journal.open(PLAN).runs()
    assert summarize(runs, "shape").empty
    assert failures(runs) == {}


def test_unknown_names_are_refused(runs):
    for call in (
        lambda: summarize(runs, "colour"),
        lambda: summarize(runs, "shape", "error"),
        lambda: select(runs, {"colour": "red"}),
        lambda: setting_of(runs, 14),
    ):
        with pytest.raises(InputError):
            call()


def test_csv_keeps_every_digit_and_setting(runs, tmp_path):
    write_csv(runs, tmp_path / "runs.csv")
    back = pd.read_csv(tmp_path / "runs.csv")
    np.testing.assert_allclose(back["mse"], runs["mse"], rtol=1e-13)
    np.testing.assert_array_equal(back["n_centers"], runs["n_centers"].astype(float))
    assert [setting_of(back, k) for k in back.index] == [setting_of(runs, k) for k in runs.index]


def test_latex_has_a_row_a_setting(runs, tmp_path):
    write_latex(runs, PLAN, tmp_path / "t.tex")
    lines = (tmp_path / "t.tex").read_text().splitlines()
    assert lines[1] == r"\begin{tabular}{llrrrrr}"
    assert lines[3] == r"shape & assumed noise & MSE & SSIM & Centres & MSE / best MSE & Runs \\"
    assert lines[5].startswith("5 & 1 & ")
    assert lines[5].endswith(r" & 12.0 $\pm$ 0.0 & 1.50 $\pm$ 0.00 & 7 \\")
    assert lines[6] == "5 & 2 & " + "failed & " * 4 + r"0 \\"
    assert lines[-1] == r"\end{tabular}"


def test_quartiles_and_thinning_describe_each_group(runs):
    runs = select(runs, {"assumed_noise": 1})
    few = thinned(runs, ["shape"], "mse", most=5)
    assert len(few) < len(runs) / 2 + 1
    for row in quartiles(runs, ["shape"]).itertuples():
        values, drawn = (part.loc[part["shape"] == row.shape, "mse"] for part in (runs, few))
        assert [row.lower, row.upper] == pytest.approx(np.percentile(values, [25, 75]))
        assert (drawn.min(), drawn.max()) == (values.min(), values.max())


def test_early_and_late_stops_leave_failed_runs_out(runs):
    runs.loc[:6, "n_centers"] = 3
    assert early_and_late(runs) == (0.25, 0.75)
