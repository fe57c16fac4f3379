"""`pestolab predict`: a saved model at new points or on a grid."""

from pathlib import Path
from typing import Any

import click

from pestolab_dashboard.cli.options import (
    INPUT_FILE,
    OUTPUT_FILE,
    GridRequest,
    ListOf,
    check_outputs,
    grid_options,
    reading_options,
    take_reading,
)
from pestolab_dashboard.cli.progress import progress_bar


@click.command()
@click.argument("model_file", metavar="MODEL", type=INPUT_FILE)
@click.argument("points", type=INPUT_FILE, required=False)
@click.option(
    "--inputs",
    type=ListOf(),
    metavar="A,B,…",
    help="The columns of POINTS, in the model's order. Default: those with the model's names.",
)
@click.option("-o", "--output", type=OUTPUT_FILE, help="The CSV file. Default: standard output.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@grid_options
@reading_options
def predict(
    model_file: Path,
    points: Path | None,
    inputs: tuple[str, ...] | None,
    output: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Add a saved model's prediction and std to a table of points.

    \b
    Examples:
      pestolab predict model.pesto wells.csv --output predicted.csv
      pestolab predict model.pesto --grid map.tif --grid-size 1000
    """
    import json

    from pestolab.errors import InputError
    from pestolab.io.read import read_table
    from pestolab.io.write_csv import frame_parts, print_csv, write_csv
    from pestolab.mapping import load_map, predict_table

    reading, request = take_reading(options), GridRequest.take(options)
    if points is None and (output or not request.grid_files):
        raise InputError("give a table of POINTS, or --grid FILE for a map")
    sources = [model_file, points, request.boundary]
    written = check_outputs([output, *request.grid_files], sources, tables=[output])
    with progress_bar():
        model = load_map(model_file)
        layout = request.layout(model) if request.grid_files else None
        table = None if points is None else read_table(points, **reading)
        result = None if table is None else predict_table(model, table, inputs, std=request.std)
        if result and output:
            write_csv(result.as_written(), output)
        if layout:
            request.write(model, layout)

    notes = [*table.notes, *result.lines()] if table and result else []
    if as_json:
        report = model.summary() | {"notes": notes, "written": list(map(str, written))}
        if result and not output:
            report["predictions"] = (
                result.frame.astype(object).where(result.frame.notna(), None).to_dict("records")
            )
        click.echo(json.dumps(report, indent=2))
        return
    if result and not output:
        with click.open_file("-", "w", encoding="utf-8") as stdout:
            print_csv(frame_parts(result.as_written()), stdout)
    for line in (*notes, *(f"Wrote {path}" for path in written)):
        click.echo(line, err=True)
