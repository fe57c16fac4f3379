"""`pestolab reproduce`: the paper's tables, computed again."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pestolab_dashboard.cli.options import OUTPUT_FILE, check_outputs
from pestolab_dashboard.cli.progress import progress_bar
from pestolab_dashboard.cli.sweep import report_failures, worker_options

if TYPE_CHECKING:
    import pandas as pd

    from pestolab.experiments.reproduce import PaperTable

_LEGEND = (
    "Each cell: our median over 30 draws (the published median ± MAD).\n"
    "* marks ours where it is further from the published one than that MAD, plus rounding."
)


@click.command()
@click.option("--output", type=OUTPUT_FILE, help="Write our medians and MADs, as CSV.")
@worker_options
def reproduce(output: Path | None, workers: int | None, scheduler: str | None) -> None:
    """Compute the paper's Tables 1-3, beside the published figures."""
    from pestolab.experiments import reproduce as paper
    from pestolab.experiments.sweeps import run_plan
    from pestolab.experiments.sweeps.export import plain_text
    from pestolab.io.write_csv import write_csv

    check_outputs([output], tables=[output])
    with progress_bar():
        runs = run_plan(paper.PAPER_PLAN, workers=workers, scheduler=scheduler)
    report_failures(runs)
    if output:
        write_csv(paper.tables(runs), output)
    comparison = paper.compare(runs)
    for table in paper.PAPER_TABLES:
        click.echo(f"{table.title}\n{plain_text(_rows(table, comparison))}\n")
    counts = [
        [paper.COLUMNS[name].label, f"{count} of {len(paper.PAPER_PLAN.settings)}"]
        for name, count in paper.agreement(comparison).items()
    ]
    click.echo(f"{_LEGEND}\n\nSettings that agree with the paper\n{plain_text(counts)}")


def _rows(table: "PaperTable", comparison: "pd.DataFrame") -> list[list[str]]:
    from pestolab.experiments.reproduce import COLUMNS, KEYS

    keys = KEYS if len(table.functions) > 1 else KEYS[1:]
    shown = comparison["function"].isin(table.functions) & comparison["column"].isin(table.columns)
    rows = [[*keys, *(COLUMNS[name].label for name in table.columns)]]
    for values, cells in comparison[shown].groupby(keys, sort=False):
        rows.append([*map(str, values), *map(_cell, cells.itertuples())])
    return rows


def _cell(cell: Any) -> str:
    import pandas as pd

    from pestolab.experiments.reproduce import COLUMNS

    text = COLUMNS[cell.column].text
    ours = "failed" if pd.isna(cell.agrees) else text(cell.ours) + ("" if cell.agrees else "*")
    return f"{ours} ({text(cell.published)}±{text(cell.published_mad)})"
