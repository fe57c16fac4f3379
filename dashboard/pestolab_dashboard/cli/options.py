"""The options that commands share: files, and the parameters of the core."""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from pestolab.inputs.parameters import Parameter

Command = TypeVar("Command", bound=Callable[..., Any])

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)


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
