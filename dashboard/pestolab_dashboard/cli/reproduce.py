"""`pestolab reproduce`: the paper's tables, computed again."""

from pathlib import Path

import click

from pestolab_dashboard.cli.options import OUTPUT_FILE, check_outputs
from pestolab_dashboard.cli.progress import progress_bar
from pestolab_dashboard.cli.sweep import report_failures, worker_options


@click.command()
@click.option("--output", type=OUTPUT_FILE, help="Write our medians and MADs, as CSV.")
@worker_options
def reproduce(output: Path | None, workers: int | None, scheduler: str | None) -> None:
    """Compute the paper's Tables 1-3, beside the published figures."""
    from pestolab.experiments import reproduce as paper
    from pestolab.io.write_csv import write_csv

    check_outputs([output], tables=[output])
    with progress_bar():
        runs = paper.paper_runs(workers, scheduler)
    report_failures(runs)
    if output:
        write_csv(paper.tables(runs), output)
    click.echo(paper.report(paper.compare(runs)))
