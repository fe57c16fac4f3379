"""`pestolab sweep`, and `pestolab reproduce`, which is the sweep behind the paper's tables."""

import re
from pathlib import Path
from typing import Any

import click
import platformdirs

from pestolab.experiments import reproduce as paper
from pestolab.experiments.parameters import SWEEP_PARAMETERS
from pestolab.experiments.plugins import LOADED
from pestolab.experiments.sweeps import export, schedule
from pestolab.experiments.sweeps.engine import execute
from pestolab.experiments.sweeps.journal import SUFFIX, Journal, fingerprint
from pestolab.experiments.sweeps.plan import REPEATS, Plan, Runs, make_plan, split_list
from pestolab.experiments.sweeps.presets import PRESETS
from pestolab.experiments.sweeps.summaries import failures
from pestolab.experiments.sweeps.workers import open_workers, worker_count
from pestolab.io.write_csv import write_csv
from pestolab_dashboard.cli.options import OUTPUT_FILE, plugin_option
from pestolab_dashboard.cli.shared import check_outputs, progress_bar, typed_option

_ROWS_BESIDE_A_FILE = 40
_SETTINGS = [typed_option(one, multiple=True, metavar="LIST") for one in SWEEP_PARAMETERS.values()]
_workers = click.option("--workers", type=int, help="Local processes. Default: one a core.")
_scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")


@click.command(params=[*_SETTINGS, typed_option(REPEATS, metavar="N")])
@click.option(
    "--preset",
    type=click.Choice(list(PRESETS)),
    help="Start from a ready-made sweep, which other options then change.",
)
@click.option("--baselines", is_flag=True, help="Also score the best and the last step in full.")
@click.option("--output", type=OUTPUT_FILE, help="Write one row a run, as CSV.")
@click.option("--latex", type=OUTPUT_FILE, help="Write the medians as a LaTeX table.")
@click.option("--dry-run", is_flag=True, help="Only print the run count and the time estimate.")
@_workers
@_scheduler
@plugin_option
def sweep(
    preset: str | None,
    output: Path | None,
    latex: Path | None,
    dry_run: bool,
    workers: int | None,
    scheduler: str | None,
    **given: Any,
) -> None:
    """Run every combination of some settings, and score each run.

    A LIST is values with commas between them. Among numbers, 5:20:4 stands for 4 evenly spaced
    values from 5 to 20, and 1e-8:1:9:log for 9 in equal ratios. A function or kernel may be a
    formula, a function a picture's file, and a layout a table's. To resume an interrupted sweep,
    give the same command again.

    \b
      pestolab sweep --kernel gaussian,imq --shape 5:20:4 --repeats 30 --output runs.csv
    """
    base: dict[str, Any] = PRESETS[preset].plan.texts if preset else {}
    for key in ("function", "layout"):
        items = [item for text in given[key] for item in split_list(text)]
        given[key] = tuple(Path(item) if _is_file(item) else item for item in items)
    files = [item for item in given["function"] + given["layout"] if isinstance(item, Path)]
    plan = make_plan(**(base | {key: v for key, v in given.items() if v not in (None, ())}))
    check_outputs([output, latex], inputs=[*files, *LOADED], tables=[output])
    seconds = schedule.estimate_seconds(plan, 1 if scheduler else worker_count(workers))
    duration = schedule.duration_text(seconds) + (" of one core" if scheduler else "")
    click.echo(f"{plan.title}: {plan.count:,} runs, about {duration}", err=not dry_run)
    if dry_run:
        return
    saved = output or latex
    folder = saved.parent if saved else platformdirs.user_cache_path("pestolab", ensure_exists=True)
    # The journal is named for the plan, so that no other sweep can pick it up.
    path = folder / f"pestolab-{fingerprint(plan)}{SUFFIX}"
    runs = _run(plan, path, workers, scheduler)
    if runs["mse"].notna().any():
        if output:
            write_csv(runs, output)
        if latex:
            export.write_latex(runs, plan, latex)
        if not saved or len(plan.settings) <= _ROWS_BESIDE_A_FILE:
            click.echo(export.plain_text(export.median_table(runs, plan)))
    path.unlink(missing_ok=True)
    _report_failures(runs)


@click.command()
@click.option("--output", type=OUTPUT_FILE, help="Write our medians and MADs, as CSV.")
@_workers
@_scheduler
def reproduce(output: Path | None, workers: int | None, scheduler: str | None) -> None:
    """Compute the paper's Tables 1-3, beside the published figures."""
    check_outputs([output], tables=[output])
    with progress_bar():
        runs = paper.paper_runs(workers, scheduler)
    _report_failures(runs)
    if output:
        write_csv(paper.tables(runs), output)
    click.echo(paper.report(paper.compare(runs)))


def _is_file(text: str) -> bool:
    """Whether this ends as a file's name does, and as no formula can."""
    return bool(re.search(r"[^.]\.[a-zA-Z]{3,4}$", text))


def _run(plan: Plan, path: Path, workers: int | None, scheduler: str | None) -> Runs:
    """The plan's runs, which the journal at `path` keeps in case of an interruption."""
    with open_workers(workers, scheduler) as pool:
        journal = Journal.open(plan, path)
        if journal.altered:
            click.echo(f"Lines of {path} were altered, so their runs are done again.", err=True)
        if len(journal):
            click.echo(f"Resuming: {len(journal):,} runs are done already.", err=True)
        try:
            with progress_bar():
                execute(journal, pool)
        except KeyboardInterrupt:
            kept = f"{len(journal):,} of {plan.count:,} runs are kept in {path}"
            click.echo(f"\n{kept}. The same command resumes.", err=True)
            raise click.exceptions.Exit(130) from None
    return journal.runs()


def _report_failures(runs: Runs) -> None:
    """Say why runs failed. It is an error if all did."""
    causes = failures(runs)
    for cause, count in causes.items():
        click.echo(f"{count:,} of {len(runs):,} runs failed: {cause}", err=True)
    if sum(causes.values()) == len(runs):
        raise click.ClickException("every run failed, so nothing was written")
