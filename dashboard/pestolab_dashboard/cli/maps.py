"""`pestolab fit` and `pestolab predict`. `asked` holds the options as they were given."""

import csv
import json
from argparse import Namespace
from collections.abc import Iterable, Iterator
from typing import Any

import click
import numpy as np

from pestolab import mapping
from pestolab.errors import InputError
from pestolab.fit_options import AUTO, FIT_OPTIONS
from pestolab.io.dates import is_date
from pestolab.io.read import read_table
from pestolab.io.table import name_key
from pestolab.io.write_csv import print_csv, write_csv
from pestolab.mapping.export import check_grid_file
from pestolab.mapping.model import IN_BLOCKS, Placed
from pestolab.mapping.results import check_suggestions, table_points
from pestolab_dashboard.cli.options import INPUT_FILE, OUTPUT_FILE
from pestolab_dashboard.cli.shared import check_outputs, progress_bar, typed_option

_NOTATION = ("decimal", "dates", "no_data")
_READING = ("sheet", "separator", "encoding", *_NOTATION)
_SAMPLING = ("samples", "image_noise", "seed")
_ONLY_IN_JSON = ("rows", "points", "copies", "dimension", "wild")  # other lines say as much
_SCORES = ("folds", "rmse", "r2", "in_blocks")
_LABELS = {"n_centers": "centres", "dof": "degrees of freedom", "sure": "SURE"}


class ListOf(click.ParamType[tuple[Any, ...]]):
    """Items between commas. An item that holds a comma goes in double quotes."""

    name = "list"

    def __init__(self, item: click.ParamType[Any] = click.STRING) -> None:
        self.item = item

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[Any, ...]:
        items = next(csv.reader([" ".join(value.splitlines())], skipinitialspace=True), [])
        return tuple(self.item.convert(item, param, ctx) for item in items)


@click.command(params=[typed_option(parameter) for parameter in FIT_OPTIONS.values()])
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
@click.option("--cross-validate", is_flag=True, help="Report the held-out error.")
@click.option("--folds", type=click.IntRange(2), default=5, help="Its folds (default 5).")
@click.option("--blocks", is_flag=True, help="Cross-validate by holding out whole areas.")
@click.option("--json", is_flag=True, help="Print the summary as JSON.")
@click.option("--step", type=int, help="Use exactly so many centres of the path.")
@click.option("--samples", type=int, help="Pixels or cells to draw from a picture or raster.")
@click.option("--image-noise", type=float, help="The sd to add to a picture, on a scale of 0 to 1.")
@click.option("--seed", type=int, help="The seed of that draw.")
def fit(**given: Any) -> None:
    """Fit a table of measurements (text or a workbook), a raster or a picture.

    Columns are guessed and the model is tuned. The summary shows each choice, and an option
    overrides it.

    \b
    Examples:
      pestolab fit survey.csv --grid map.tif
      pestolab fit survey.csv --inputs x,y --value zinc --log --at wells.csv -o out.csv
    """
    asked = Namespace(**given)
    typed = {key: FIT_OPTIONS[key].parse(text) for key, text in _given(asked, FIT_OPTIONS).items()}
    options: dict[str, Any] = {key: value for key, value in typed.items() if value != AUTO}
    if asked.at and not asked.output:
        raise InputError("--at needs --output, the file for the predictions")
    if asked.suggest:
        check_suggestions(asked.suggest)
    outputs = [asked.output, asked.save_model, asked.centers, *asked.grid]
    sources = [asked.file, asked.at, asked.boundary]
    written = check_outputs(outputs, sources, tables=[asked.output, asked.centers])

    with progress_bar():
        table = mapping.open_table(asked.file, **_given(asked, _READING + _SAMPLING))
        error = False if asked.no_error else asked.error
        columns = mapping.choose_columns(table, asked.inputs, asked.value, error, asked.geographic)
        data = mapping.check_data(table, columns, keep_strays=asked.keep_strays)
        layout = _layout(asked, data)
        if asked.at:
            table_points(table := read_table(asked.at, **_given(asked, _NOTATION)), data)

        model = mapping.fit_map(data, log=asked.log, floor=asked.floor, **options)
        model = model if asked.step is None else model.at(asked.step)
        check = data.check.without(model.wild_rows)
        notes = check.lines()
        if model.wild_rows:
            notes.append("Wild values are left out; --wild keep uses them.")
        if model.log_advised:
            notes.append("The values are positive and skewed: --log may predict them better.")
        if asked.save_model:
            model.save(asked.save_model)
        if asked.output:
            inputs = None if asked.at else columns.inputs
            result = mapping.predict_table(model, table, inputs, std=asked.std)
            write_csv(result.as_written(), asked.output)
            notes += [f"{table.name}: {note}" for note in table.notes if asked.at] + result.lines()
        if asked.centers:
            write_csv(mapping.center_table(model, data), asked.centers)

        report = {"file": str(asked.file), **model.summary(), "rows": check.counts()}
        if asked.grid:
            _write_grids(asked, model, layout)
            report |= {"slice": layout.held(columns.dates)} if layout.fixed else {}
        if asked.cross_validate or asked.blocks:
            scores = model.cross_validate(asked.folds, asked.blocks or None)
            report["cross_validation"] = {key: getattr(scores, key) for key in _SCORES}
            notes += [IN_BLOCKS] if scores.in_blocks else []
        if asked.suggest:
            sites = mapping.suggest_sites(model, asked.suggest, layout, mask=_mask(asked))
            report["measure_next"] = sites.to_dict("records")

    report |= {"notes": notes, "written": list(map(str, written))}
    click.echo(json.dumps(report, indent=2) if asked.json else "\n".join(_lines(report)))


@click.command()
@click.argument("model", type=INPUT_FILE)
@click.argument("points", type=INPUT_FILE, required=False)
@click.option(
    "--inputs",
    type=ListOf(),
    metavar="A,B,…",
    help="The columns of POINTS, in the model's order. Default: those with the model's names.",
)
@click.option("-o", "--output", type=OUTPUT_FILE, help="The CSV file. Default: standard output.")
@click.option("--json", is_flag=True, help="Print the result as JSON.")
def predict(**given: Any) -> None:
    """Add a saved model's prediction and std to a table of points.

    \b
    Examples:
      pestolab predict model.pesto wells.csv --output predicted.csv
      pestolab predict model.pesto --grid map.tif --grid-size 1000
    """
    asked = Namespace(**given)
    if asked.points is None and (asked.output or not asked.grid):
        raise InputError("give a table of POINTS, or --grid FILE for a map")
    sources = [asked.model, asked.points, asked.boundary]
    written = check_outputs([asked.output, *asked.grid], sources, tables=[asked.output])
    with progress_bar():
        model, notes, result = mapping.load_map(asked.model), [], None
        layout = _layout(asked, model) if asked.grid else None
        if asked.points:
            table = read_table(asked.points, **_given(asked, _READING))
            result = mapping.predict_table(model, table, asked.inputs, std=asked.std)
            notes = [*table.notes, *result.lines()]
            if asked.output:
                write_csv(result.as_written(), asked.output)
        if layout:
            _write_grids(asked, model, layout)

    if asked.json:
        report = model.summary() | {"notes": notes, "written": list(map(str, written))}
        if result and not asked.output:
            report["predictions"] = result.frame.replace({np.nan: None}).to_dict("records")
        click.echo(json.dumps(report, indent=2))
        return
    if result and not asked.output:
        with click.open_file("-", "w", encoding="utf-8") as stdout:
            print_csv(result.as_written(), stdout)
    for line in (*notes, *(f"Wrote {path}" for path in written)):
        click.echo(line, err=True)


# Both commands write grids and read tables.
for option in (
    click.option(
        "--grid",
        type=OUTPUT_FILE,
        multiple=True,
        help="Write the map as .csv, .nc (NetCDF) or .tif (GeoTIFF). May be repeated.",
    ),
    click.option(
        "--grid-size",
        type=ListOf(click.INT),
        default="200",
        metavar="N[,N]",
        help="Nodes along the longer side (default 200), or across and up.",
    ),
    click.option("--extent", type=ListOf(), metavar="W,E,S,N", help="The grid's ends."),
    click.option("--axes", type=ListOf(), metavar="A,B", help="The inputs that span a slice."),
    click.option(
        "--fix",
        type=(str, str),
        multiple=True,
        metavar="INPUT VALUE",
        help="Hold another input of a slice at a value or date. Default: at a central data point.",
    ),
    click.option("--mask/--no-mask", default=True, help="Leave cells far from data empty."),
    click.option(
        "--mask-radius",
        type=click.FloatRange(0, min_open=True),
        help="How far that is. In km on the globe.",
    ),
    click.option("--boundary", type=INPUT_FILE, help="A GeoJSON file: map only its polygons."),
    click.option("--epsg", type=int, help="The EPSG code of projected inputs."),
    click.option("--std/--no-std", default=True, help="Write the uncertainty too."),
    click.option("--sheet", help="Sheet of a workbook. Default: the first with a table."),
    click.option("--separator", metavar="NAME", help="comma, semicolon, tab, bar or spaces."),
    click.option("--decimal", metavar="NAME", help="The decimal mark: point or comma."),
    click.option("--encoding", metavar="NAME", help="The text encoding, such as cp1251."),
    click.option("--dates", metavar="ORDER", help="day-first, month-first or year-first."),
    click.option("--no-data", metavar="CODE", help="What marks a gap, as in -99;n.d., or none."),
):
    for command in (fit, predict):
        option(command)


def _given(asked: Namespace, keys: Iterable[str]) -> dict[str, Any]:
    return {key: value for key in keys if (value := getattr(asked, key)) is not None}


def _mask(asked: Namespace) -> bool | float:
    return bool(asked.mask) and (asked.mask_radius or True)


def _layout(asked: Namespace, source: Placed) -> mapping.GridLayout:
    """The grid's nodes. Any fault in the request shows here, which can be before the fit."""
    area = asked.boundary and mapping.read_boundary(asked.boundary, source, epsg=asked.epsg)
    slicing = {"axes": asked.axes, "fixed": dict(asked.fix), "boundary": area}
    layout = mapping.grid_layout(source.coverage, asked.grid_size, extent=asked.extent, **slicing)
    dates = set(map(name_key, source.columns.dates))
    ends = [(layout.names[index // 2], end) for index, end in enumerate(asked.extent or ())]
    for name, text in (*asked.fix, *ends):
        if is_date(text) != (name_key(name) in dates):
            kind = "a number" if is_date(text) else "a date, such as 2024-05-31"
            raise InputError(f"{name} takes {kind}; got {text!r}")
    for path in asked.grid:
        check_grid_file(source, layout, path, asked.epsg)
    return layout


def _write_grids(asked: Namespace, model: mapping.MapModel, layout: mapping.GridLayout) -> None:
    """Predict the grid once, and write it to each file."""
    grid = mapping.predict_grid(model, layout, std=asked.std, mask=_mask(asked))
    if np.isnan(grid.prediction).all():
        click.echo("The grid is empty: no cell is near the data. See --no-mask.", err=True)
    for path in asked.grid:
        mapping.write_grid(grid, path, epsg=asked.epsg)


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
