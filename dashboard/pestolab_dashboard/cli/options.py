"""The options that commands share: files, how to read a table and how to write a grid."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from pestolab.inputs.parameters import Parameter
    from pestolab.mapping import GridLayout, MapModel
    from pestolab.mapping.model import Placed

Command = TypeVar("Command", bound=Callable[..., Any])

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)


class ListOf(click.ParamType[tuple[Any, ...]]):
    """Items between commas. An item that holds a comma goes in double quotes."""

    name = "list"

    def __init__(self, item: click.ParamType[Any] = click.STRING) -> None:
        self.item = item

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[Any, ...]:
        import csv

        items = next(csv.reader([" ".join(value.splitlines())], skipinitialspace=True), [])
        return tuple(self.item.convert(item, param, ctx) for item in items)


class CommandWithCoreOptions(click.Command):
    """Takes some options from the core, which is imported only if this command is asked for."""

    def __init__(self, *args: Any, core_options: Callable[[], list[click.Option]], **kwargs: Any):
        super().__init__(*args, **kwargs)
        self._core_options = cache(core_options)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*self._core_options(), *super().get_params(ctx)]


def typed_option(parameter: "Parameter", **settings: Any) -> click.Option:
    """An option that leaves its text for the parameter to parse."""
    from pestolab.inputs.parameters import Choice, as_text

    allowed = f" From: {', '.join(parameter.options)}." if isinstance(parameter, Choice) else ""
    text = f"{parameter.help}{allowed} Default: {as_text(parameter.default)}."
    return click.Option(["--" + parameter.key.replace("_", "-")], help=text, **settings)


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


reading_options = _together(
    click.option("--sheet", help="Sheet of a workbook. Default: the first with a table."),
    click.option("--separator", metavar="NAME", help="comma, semicolon, tab, bar or spaces."),
    click.option("--decimal", metavar="NAME", help="The decimal mark: point or comma."),
    click.option("--encoding", metavar="NAME", help="The text encoding, such as cp1251."),
    click.option("--dates", metavar="ORDER", help="day-first, month-first or year-first."),
    click.option("--no-data", metavar="CODE", help="What marks a gap, as in -99;n.d., or none."),
)

grid_options = _together(
    click.option(
        "--grid",
        "grid_files",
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
)


def take_reading(options: dict[str, Any]) -> dict[str, Any]:
    """Remove the reading options from a command's, and return those that are given."""
    keys = ("sheet", "separator", "decimal", "encoding", "dates", "no_data")
    taken = {key: options.pop(key, None) for key in (*keys, "samples", "image_noise", "seed")}
    return {key: value for key, value in taken.items() if value is not None}


@dataclass(frozen=True)
class GridRequest:
    """The values of `grid_options`."""

    grid_files: tuple[Path, ...]
    grid_size: tuple[int, ...]
    extent: tuple[str, ...] | None
    axes: tuple[str, ...] | None
    fix: tuple[tuple[str, str], ...]
    mask: bool
    mask_radius: float | None
    boundary: Path | None
    epsg: int | None
    std: bool

    @classmethod
    def take(cls, options: dict[str, Any]) -> "GridRequest":
        """Remove the grid options from a command's, and return them."""
        return cls(*(options.pop(field.name) for field in fields(cls)))

    @property
    def masking(self) -> bool | float:
        """The `mask` of `predict_grid`."""
        return self.mask and (self.mask_radius or True)

    def layout(self, source: "Placed") -> "GridLayout":
        """The grid's nodes. Any fault in the request shows here, which can be before the fit."""
        from pestolab.errors import InputError
        from pestolab.io.dates import is_date
        from pestolab.io.table import name_key
        from pestolab.mapping import grid_layout, read_boundary
        from pestolab.mapping.export import check_grid_file

        area = read_boundary(self.boundary, source, epsg=self.epsg) if self.boundary else None
        slicing: dict[str, Any] = {"axes": self.axes, "fixed": dict(self.fix), "boundary": area}
        layout = grid_layout(source.coverage, self.grid_size, extent=self.extent, **slicing)
        dates = set(map(name_key, source.columns.dates))
        ends = [(layout.names[index // 2], end) for index, end in enumerate(self.extent or ())]
        for name, text in (*self.fix, *ends):
            if is_date(text) != (name_key(name) in dates):
                kind = "a number" if is_date(text) else "a date, such as 2024-05-31"
                raise InputError(f"{name} takes {kind}; got {text!r}")
        for path in self.grid_files:
            check_grid_file(source, layout, path, self.epsg)
        return layout

    def write(self, model: "MapModel", layout: "GridLayout") -> None:
        """Predict the grid once, and write it to each file."""
        import numpy as np

        from pestolab.mapping import predict_grid, write_grid

        if self.grid_files:
            grid = predict_grid(model, layout, std=self.std, mask=self.masking)
            if np.isnan(grid.prediction).all():
                click.echo("The grid is empty: no cell is near the data. See --no-mask.", err=True)
            for path in self.grid_files:
                write_grid(grid, path, epsg=self.epsg)


def check_outputs(
    outputs: Iterable[Path | None],
    inputs: Iterable[Path | None] = (),
    *,
    tables: Iterable[Path | None],
) -> list[Path]:
    """The files to write. Refuses, before any work, one that is an input or is named twice."""
    from pestolab.errors import InputError
    from pestolab.io.atomic import check_target

    paths, sources = [path for path in outputs if path], [path for path in inputs if path]
    resolved = [path.resolve() for path in paths]
    for path in paths:
        check_target(path, inputs=sources)
        if resolved.count(path.resolve()) > 1:
            raise InputError(f"two outputs name the same file, {path}")
    for table in filter(None, tables):
        if table.suffix.lower() in (".xlsx", ".xls", ".nc", ".tif", ".tiff", ".tsv", ".json"):
            maps = ", and maps go to --grid" if sources else ""
            raise InputError(f"cannot write {table}: tables are CSV{maps}")
    return paths
