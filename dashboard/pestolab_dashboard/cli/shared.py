"""The steps that commands share: the core's parameters as options, outputs, and progress."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from pestolab.errors import InputError
from pestolab.inputs.parameters import Choice, Parameter, as_text
from pestolab.io.atomic import check_target
from pestolab.runtime.progress import watch


def typed_option(parameter: Parameter, **settings: Any) -> click.Option:
    """An option that leaves its text for the parameter to parse."""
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


@contextmanager
def progress_bar() -> Iterator[None]:
    """Show on standard error, if it is a terminal, how far the work in the block has come."""
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(
        total=1.0, bar_format=layout, delay=0.3, miniters=0, leave=False, disable=None
    ) as bar:

        def show(stage: str, fraction: float) -> None:
            bar.set_description_str(stage, refresh=False)
            bar.update(min(fraction, 1.0) - bar.n)

        with watch(show):
            yield
