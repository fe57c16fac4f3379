"""The options of `pestolab fit` and `predict`. Their work, which is slow to import, is apart."""

import csv
from argparse import Namespace
from typing import Any

import click

from pestolab_dashboard.cli.options import (
    INPUT_FILE,
    OUTPUT_FILE,
    CommandWithCoreOptions,
    typed_option,
)


class ListOf(click.ParamType[tuple[Any, ...]]):
    """Items between commas. An item that holds a comma goes in double quotes."""

    name = "list"

    def __init__(self, item: click.ParamType[Any] = click.STRING) -> None:
        self.item = item

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[Any, ...]:
        items = next(csv.reader([" ".join(value.splitlines())], skipinitialspace=True), [])
        return tuple(self.item.convert(item, param, ctx) for item in items)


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
@click.option("--cross-validate", is_flag=True, help="Report the held-out error.")
@click.option("--folds", type=click.IntRange(2), default=5, help="Its folds (default 5).")
@click.option("--blocks", is_flag=True, help="Cross-validate by holding out whole areas.")
@click.option("--json", is_flag=True, help="Print the summary as JSON.")
@click.option("--step", type=int, help="Use exactly so many centres of the path.")
@click.option("--samples", type=int, help="Pixels or cells to draw from a picture or raster.")
@click.option("--image-noise", type=float, help="The sd to add to a picture, on a scale of 0 to 1.")
@click.option("--seed", type=int, help="The seed of that draw.")
def fit(**asked: Any) -> None:
    """Fit a table of measurements (text or a workbook), a raster or a picture.

    Columns are guessed and the model is tuned. The summary shows each choice, and an option
    overrides it.

    \b
    Examples:
      pestolab fit survey.csv --grid map.tif
      pestolab fit survey.csv --inputs x,y --value zinc --log --at wells.csv -o out.csv
    """
    from pestolab_dashboard.cli import map_work

    map_work.fit(Namespace(**asked))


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
def predict(**asked: Any) -> None:
    """Add a saved model's prediction and std to a table of points.

    \b
    Examples:
      pestolab predict model.pesto wells.csv --output predicted.csv
      pestolab predict model.pesto --grid map.tif --grid-size 1000
    """
    from pestolab_dashboard.cli import map_work

    map_work.predict(Namespace(**asked))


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
