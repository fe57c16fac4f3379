"""Files that the first release wrote. Each model's metadata hold what that release answered."""

from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import pestolab
from pestolab.experiments.runs import run
from pestolab.experiments.sweeps.journal import Journal
from pestolab.experiments.sweeps.summaries import setting_of

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize("name", ["dense-v1.pesto", "detail-v1.pesto"])
def test_a_fit_of_rough_data_answers_as_it_did(name, tmp_path):
    pestolab.load(FIXTURES / name).save(tmp_path / name)
    for fit in (pestolab.load(FIXTURES / name), pestolab.load(tmp_path / name)):
        then = fit.metadata
        points = then["points"]
        assert_allclose(fit.predict(points), then["predictions"], rtol=1e-8)
        assert_allclose(fit.predict_std(points), then["sd"], rtol=1e-6)
        assert_allclose(fit.at(then["step"]).predict(points), then["at step"], rtol=1e-6)
        assert fit.cross_validate().rmse == pytest.approx(then["cross-validated"])
        assert then["summary"].items() <= fit.summary().items()


def test_a_journal_opens_and_its_runs_can_be_done_again():
    runs = Journal.read(FIXTURES / "journal-v1.sweep").runs()
    assert len(runs) == 8
    for row in runs.index:
        score = run(setting_of(runs, row)).score()
        assert score.n_centers == runs["n_centers"][row]
        assert score.mse == pytest.approx(runs["mse"][row])
