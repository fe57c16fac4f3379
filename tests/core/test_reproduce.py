import pandas as pd
import pytest
from click.testing import CliRunner

from pestolab.experiments import reproduce
from pestolab.experiments.reproduce import (
    KEYS,
    PAPER_PLAN,
    agreement,
    compare,
    published,
    tables,
)
from pestolab_dashboard.cli import main

FEWEST = {"mse": 44, "ssim": 43, "j": 37}


def test_the_tables_agree_with_the_paper(tmp_path, monkeypatch):
    """One test, since the 1,440 runs are too slow to do once for each parallel test process."""
    runs = reproduce.paper_runs(2, None)
    assert set(runs["seed"]) == set(range(30))
    assert runs["lebesgue"].isna().all()
    comparison = compare(runs)
    for name, count in agreement(comparison).items():
        assert count >= FEWEST[name.split("_")[0]], name

    # The check can fail: twice the error is far outside the published spread.
    assert agreement(compare(runs.assign(mse=2 * runs["mse"])))["mse_pesto"] == 0

    # A setting counts only once all its draws are in.
    partial = compare(runs.iloc[:45])
    assert partial["agrees"].notna().sum() == partial["ours"].notna().sum() == 8
    assert compare(runs.iloc[:0])["agrees"].isna().all()

    monkeypatch.setattr(reproduce, "run_plan", lambda plan, **_: runs)
    result = CliRunner().invoke(main, ["reproduce", "--output", str(tmp_path / "tables.csv")])
    assert result.exit_code == 0, result.output
    assert result.stdout.count("* (") == (~comparison["agrees"]).sum()
    assert result.stdout.count("±") == len(comparison) + 1
    written = pd.read_csv(tmp_path / "tables.csv")
    assert list(written) == list(published())
    pd.testing.assert_frame_equal(written, tables(runs))


def test_the_published_figures_cover_the_plan():
    paper = published().set_index(KEYS)
    assert set(paper.index) == {tuple(getattr(s, key) for key in KEYS) for s in PAPER_PLAN.settings}
    assert paper["mse_pesto"].iloc[0] == pytest.approx(3.0e-3)
