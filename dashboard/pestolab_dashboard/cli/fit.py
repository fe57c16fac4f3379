"""`pestolab fit`: from a file to predictions, a map and a model."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from pestolab_dashboard.cli.options import (
    INPUT_FILE,
    OUTPUT_FILE,
    CommandWithCoreOptions,
    GridRequest,
    ListOf,
    check_outputs,
    grid_options,
    reading_options,
    take_reading,
    typed_option,
)
from pestolab_dashboard.cli.progress import progress_bar

_ONLY_IN_JSON = ("rows", "points", "copies", "dimension", "wild")  # other lines say as much
_SCORES = ("folds", "rmse", "r2", "in_blocks")
_LABELS = {"n_centers": "centres", "dof": "degrees of freedom", "sure": "SURE"}


def _fit_options() -> list[click.Option]:
    from pestolab.fit_options import FIT_OPTIONS

    return [typed_option(parameter) for parameter in FIT_OPTIONS.values()]


@click.command(cls=CommandWithCoreOptions, core_options=_fit_options)
@click.argument("file", type=INPUT_FILE)
@click.option("--inputs", type=ListOf(), metavar="A,B,…", help="Coordinates, by name or number.")
@click.option("--value", metavar="COLUMN", help="The measured quantity.")
@click.option("--error", metavar="COLUMN", help="The sd of each value.")
@click.option("--no-error", is_flag=True, help="Use no error column.")
@click.option(
    "--geographic/--planar",
    default=None,
    help="Whether the first two inputs are longitude and latitude.",
)
@click.option("--log", is_flag=True, help="Fit the logarithm, so that predictions stay positive.")
@click.option(
    "--floor/--no-floor",
    default=None,
    help="Stop predictions at zero. Default: if the values crowd towards zero and never cross it.",
)
@click.option("--keep-strays", is_flag=True, help="Stretch the map to far-off points too.")
@click.option("--at", type=INPUT_FILE, help="Predict at the rows of this table, not of FILE.")
@click.option("-o", "--output", type=OUTPUT_FILE, help="Write the rows with prediction and std.")
@click.option("--save-model", type=OUTPUT_FILE, help="Write the model, for pestolab predict.")
@click.option("--centers", type=OUTPUT_FILE, help="Write the centres as CSV.")
@click.option("--suggest", type=click.IntRange(1), metavar="K", help="List K places to measure.")
@click.option("--cross-validate", "validate", is_flag=True, help="Report the held-out error.")
@click.option("--folds", type=click.IntRange(2), default=5, help="Its folds (default 5).")
@click.option("--blocks", is_flag=True, help="Cross-validate by holding out whole areas.")
@click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON.")
@grid_options
@click.option("--step", type=int, help="Use exactly so many centres of the path.")
@reading_options
@click.option("--samples", type=int, help="Pixels or cells to draw from a picture or raster.")
@click.option("--image-noise", type=float, help="The sd to add to a picture, on a scale of 0 to 1.")
@click.option("--seed", type=int, help="The seed of that draw.")
def fit(
    file: Path,
    inputs: tuple[str, ...] | None,
    value: str | None,
    error: str | None,
    no_error: bool,
    geographic: bool | None,
    keep_strays: bool,
    at: Path | None,
    output: Path | None,
    save_model: Path | None,
    centers: Path | None,
    suggest: int | None,
    validate: bool,
    folds: int,
    blocks: bool,
    as_json: bool,
    step: int | None,
    **options: Any,
) -> None:
    """Fit a table of measurements (text or a workbook), a raster or a picture.

    Columns are guessed and the model is tuned. The summary shows each choice, and an option
    overrides it.

    \b
    Examples:
      pestolab fit survey.csv --grid map.tif
      pestolab fit survey.csv --inputs x,y --value zinc --log --at wells.csv -o out.csv
    """
    import json

    from pestolab import mapping
    from pestolab.errors import InputError
    from pestolab.fit_options import AUTO, FIT_OPTIONS
    from pestolab.io.read import read_table
    from pestolab.io.write_csv import write_csv
    from pestolab.mapping.model import IN_BLOCKS
    from pestolab.mapping.results import check_suggestions, table_points

    reading, request = take_reading(options), GridRequest.take(options)
    given = {k: v for k, v in options.items() if v is not None}
    given |= {key: FIT_OPTIONS[key].parse(given[key]) for key in given.keys() & FIT_OPTIONS.keys()}
    options = {key: value for key, value in given.items() if value != AUTO}
    if at and not output:
        raise InputError("--at needs --output, the file for the predictions")
    if suggest:
        check_suggestions(suggest)
    outputs = [output, save_model, centers, *request.grid_files]
    written = check_outputs(outputs, [file, at, request.boundary], tables=[output, centers])

    with progress_bar():
        table = mapping.open_table(file, **reading)
        columns = mapping.choose_columns(
            table, inputs, value, False if no_error else error, geographic
        )
        data = mapping.check_data(table, columns, keep_strays=keep_strays)
        layout = request.layout(data)
        notation = {key: reading.get(key) for key in ("decimal", "dates", "no_data")}
        targets = read_table(at, **notation) if at else table
        if at:
            table_points(targets, data)

        model = mapping.fit_map(data, **options)
        model = model if step is None else model.at(step)
        check = data.check.without(model.wild_rows)
        notes = check.lines()
        if model.wild_rows:
            notes.append("Wild values are left out; --wild keep uses them.")
        if model.log_advised:
            notes.append("The values are positive and skewed: --log may predict them better.")
        if save_model:
            model.save(save_model)
        if output:
            own = columns.inputs if at is None else None
            result = mapping.predict_table(model, targets, own, std=request.std)
            write_csv(result.as_written(), output)
            notes += [f"{at.name}: {note}" for note in targets.notes] if at else []
            notes += result.lines()
        if centers:
            write_csv(mapping.center_table(model, data), centers)
        request.write(model, layout)

        report = {"file": str(file), **model.summary(), "rows": check.counts()}
        if request.grid_files and layout.fixed:
            report["slice"] = layout.held(model.columns.dates)
        if validate or blocks:
            scores = model.cross_validate(folds, blocks or None)
            report["cross_validation"] = {key: getattr(scores, key) for key in _SCORES}
            notes += [IN_BLOCKS] if scores.in_blocks else []
        if suggest:
            sites = mapping.suggest_sites(model, suggest, layout, mask=request.masking)
            report["measure_next"] = sites.to_dict("records")

    report |= {"notes": notes, "written": list(map(str, written))}
    click.echo(json.dumps(report, indent=2) if as_json else "\n".join(_lines(report)))


def _lines(report: dict[str, Any]) -> Iterator[str]:
    """The report in two columns. Sentences and records get a line each."""
    for key, entry in report.items():
        if key in _ONLY_IN_JSON or entry in (None, []):
            continue
        is_long = key in ("decisions", "notes", "warnings", "written", "measure_next")
        for index, item in enumerate(entry if is_long else [entry]):
            label = "" if index else _LABELS.get(key, key.replace("_", " "))
            yield f"{label:<20}{_show(item)}"


def _show(entry: object, digits: int = 4) -> str:
    if isinstance(entry, dict):
        return ", ".join(f"{key} {_show(item, 7)}" for key, item in entry.items())
    if isinstance(entry, list | tuple):
        return ", ".join(map(_show, entry))
    if isinstance(entry, bool):
        return "yes" if entry else "no"
    return f"{entry:.{digits}g}" if isinstance(entry, float) else str(entry)
