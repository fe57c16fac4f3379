"""Files that the first release wrote. Each model's metadata hold what that release answered."""

from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import pestolab
from pestolab.experiments.runs import run
from pestolab.experiments.sweeps.journal import Journal
from pestolab.experiments.sweeps.summaries import setting_of

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(params=["as released", "saved again"])
def opened(request, tmp_path):
    def load(name):
        pestolab.load(FIXTURES / name).save(tmp_path / name)
        return pestolab.load((FIXTURES if request.param == "as released" else tmp_path) / name)

    return load


def test_a_dense_fit_predicts_as_it_did(opened):
    fit = opened("dense-v1.pesto")
    then, points = fit.metadata, fit.metadata["points"]
    assert_allclose(fit.predict(points), then["predictions"], rtol=1e-8)
    assert_allclose(fit.at(then["step"]).predict(points), then["at step"], rtol=1e-6)
    assert_allclose(fit.predict_std(points), then["sd"], rtol=1e-3)
    assert fit.cross_validate().rmse == pytest.approx(then["cross-validated"], rel=0.01)
    assert then["summary"].items() <= fit.summary().items()


def test_a_fit_with_local_detail_predicts_as_it_did(opened):
    fit = opened("detail-v1.pesto")
    then, points = fit.metadata, fit.metadata["points"]
    assert_allclose(fit.predict(points), then["predictions"], rtol=1e-8)
    assert_allclose(fit.predict_std(points), then["sd"], rtol=0.01)
    assert (fit.n_centers, fit.kernel.name) == (len(fit.data), then["summary"]["kernel"])


def test_a_journal_opens_and_its_runs_can_be_done_again():
    runs = Journal.read(FIXTURES / "journal-v1.sweep").runs()
    assert len(runs) == 8
    for row in runs.index:
        score = run(setting_of(runs, row)).score()
        assert score.n_centers == runs["n_centers"][row]
        assert score.mse == pytest.approx(runs["mse"][row])
