import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import pestolab
from pestolab.mapping import load_map
from pestolab_dashboard.cli import main


def run(command):
    return CliRunner().invoke(main, command, catch_exceptions=False)


@pytest.fixture(autouse=True)
def survey(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    x, y = rng.random((2, 80))
    frame = pd.DataFrame({"id": range(80), "y": y, "x": x, "zinc": np.exp(x + 2 * y)})
    frame["zinc"] *= rng.lognormal(0, 0.01, 80)
    frame.to_csv("survey.csv", sep=";", decimal=",", index=False)
    Path("wells.csv").write_text("name,X,Y\n=A1,0.2,0.7\n007,0.6,0.3\n")
    return frame


def test_fit_writes_everything_and_predict_repeats_it():
    result = run(
        "fit survey.csv --log --at wells.csv -o out.csv --save-model m.pesto --centers c.csv "
        "--grid g.csv --grid g.tif --grid-size 12,8 --suggest 2 --cross-validate --json"
    )
    report = json.loads(result.stdout)
    assert (report["inputs"], report["value"], report["transform"]) == (["x", "y"], "zinc", "log")
    assert report["cross_validation"]["r2"] > 0.99 and len(report["measure_next"]) == 2
    assert all(Path(name).exists() for name in report["written"]) and len(report["written"]) == 5
    out = pd.read_csv("out.csv")
    assert out.name.tolist() == ["'=A1", "007"]
    np.testing.assert_allclose(out.prediction, np.exp([1.6, 1.2]), rtol=0.02)

    assert run("predict m.pesto wells.csv").stdout == Path("out.csv").read_text()
    run("predict m.pesto --grid again.csv --grid-size 12,8")
    assert Path("again.csv").read_text() == Path("g.csv").read_text()
    rows = json.loads(run("predict m.pesto wells.csv --json").stdout)["predictions"]
    assert [row["std"] for row in rows] == pytest.approx(out["std"].tolist())
    assert load_map("m.pesto").predict([[0.2, 0.7]])[0] == pytest.approx(out.prediction[0])


def test_overrides_reach_the_fit(survey):
    result = run(
        "fit survey.csv --inputs X,2 --value ZINC --method paper --kernel gaussian --shape 3 "
        "--regularization 1e-4 --noise 0.1 --max-centers 30 --output out.csv"
    )
    assert "gaussian" in result.stdout and "80 of 80 rows used." in result.stdout
    X = survey[["x", "y"]].to_numpy()
    fit = pestolab.fit(X, survey.zinc.to_numpy(), "paper", "gaussian", 3, 1e-4, 0.1, 30)
    np.testing.assert_allclose(pd.read_csv("out.csv").prediction, fit.predict(X), rtol=1e-6)


def test_predict_opens_a_model_saved_from_python(survey):
    fit = pestolab.fit(survey[["x", "y"]].to_numpy(), survey.zinc.to_numpy())
    fit.save("plain.pesto")
    out = pd.read_csv(io.StringIO(run("predict plain.pesto wells.csv --inputs x,y").stdout))
    np.testing.assert_allclose(out.prediction, fit.predict([[0.2, 0.7], [0.6, 0.3]]))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit survey.csv -o ./survey.csv", "is the input"),
        ("fit survey.csv --at wells.csv -o wells.csv", "is the input"),
        ("fit survey.csv -o a.csv --grid a.csv", "two outputs"),
        ("fit survey.csv -o a.xlsx", "tables are CSV"),
        ("fit survey.csv -o a.csv --value lead", "no column 'lead'"),
        ("fit survey.csv -o a.csv --grid a.png", "suffix"),
        ("fit survey.csv -o a.csv --grid a.nc --grid-size 9999", "the limit"),
        ("fit survey.csv -o a.csv --kernel cubic", "Kernel must be one of"),
        ("fit survey.csv -o a.csv --suggest 1001", "1 to 1,000"),
        ("fit survey.csv --at wells.csv", "needs --output"),
        ("predict wells.csv wells.csv", "model"),
    ],
)
def test_a_mistake_gives_one_line_and_touches_no_file(tmp_path, command, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = run(command)
    assert result.exit_code == 1
    assert message in result.stderr and result.stderr.count("\n") == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_bad_option_gives_one_line_too():
    result = run("fit absent.csv")
    assert result.exit_code == 2
    assert "absent.csv" in result.stderr and result.stderr.count("\n") == 1


def test_a_saved_model_opens_in_python_and_answers_as_a_fit(survey):
    run("fit survey.csv --save-model model.pesto")
    X = survey[["x", "y"]].to_numpy()
    model, fit = pestolab.load("model.pesto"), pestolab.fit(X, survey.zinc, places=2)
    np.testing.assert_allclose(model.predict(X), fit.predict(X), rtol=1e-6)
    for new in (False, True):
        np.testing.assert_allclose(model.predict_std(X, new), fit.predict_std(X, new), rtol=1e-4)
    assert model.predict([]).shape == (0,)


STALLED_WRITE = """
import os, time
from pestolab_dashboard.cli import main
os.fsync = lambda _: print(flush=True) or [time.sleep(0.1) for _ in range(600)]
main("fit survey.csv -o wells.csv".split())
"""


@pytest.mark.parametrize("stop", ["kill", "terminate"])
def test_a_job_stopped_while_writing_leaves_the_old_file(tmp_path, stop):
    before = Path("wells.csv").read_bytes()
    with subprocess.Popen([sys.executable, "-c", STALLED_WRITE], stdout=subprocess.PIPE) as job:
        job.stdout.readline()
        assert len(list(tmp_path.iterdir())) == 3
        getattr(job, stop)()
        assert job.wait(30) != 0
    assert Path("wells.csv").read_bytes() == before
    if stop == "terminate" and sys.platform != "win32":
        assert len(list(tmp_path.iterdir())) == 2


def test_the_commands_import_nothing_heavy_until_they_run():
    code = "import sys, pestolab_dashboard.cli; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "click" in modules.split() and "numpy" not in modules.split()


def test_a_question_names_the_options_that_answer_it():
    rows = "".join(f"01/{month:02}/2024,{month**2}\n" for month in range(1, 13))
    Path("months.csv").write_text("date,level\n" + rows)
    assert "--dates day-first or --dates month-first" in run("fit months.csv").stderr
    assert "from 2024-01-01 to 2024-12-01" in run("fit months.csv --dates day-first").stdout


def test_greek_letters_pass_through_a_western_code_page(survey):
    survey.rename(columns={"zinc": "δ"}).to_csv("greek.csv", index=False)
    for command in ("fit greek.csv", "fit --help"):
        result = CliRunner(charset="cp1252").invoke(main, command, catch_exceptions=False)
        assert result.exit_code == 0 and "\\u03b" in result.stdout


def test_a_wild_value_is_named_by_its_row_in_the_file(survey):
    survey.loc[2, "zinc"], survey.loc[40, "zinc"] = np.nan, 100 * survey.zinc[40]
    survey.to_csv("slip.csv", index=False)
    said = run("fit slip.csv --save-model slip.pesto --blocks").stdout
    assert "Wild in 'zinc': row 42." in said and "held out whole areas" in said
    assert "78 of 80 rows used." in said
    assert load_map("slip.pesto").summary()["wild"] == [42]
    assert json.loads(run("fit slip.csv --wild keep --json").stdout)["wild"] == []


def test_codes_and_skipped_rows_among_the_points_are_named():
    Path("at.csv").write_text("name,x,y\na,0.5,0.5\n#2,0.5,0.5\nc,-77,0.5\nd,0.2,0.5\n")
    said = run("fit survey.csv --at at.csv --no-data -77 -o out.csv").stdout
    assert pd.read_csv("out.csv").prediction.isna().tolist() == [False, True, False]
    assert "at.csv: Comments among the data, left out: row 3." in said
