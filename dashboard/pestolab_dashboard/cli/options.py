"""The options that commands share: files and plugins."""

from pathlib import Path

import click

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)


def _load(ctx: click.Context, option: click.Parameter, paths: tuple[Path, ...]) -> None:
    for path in paths:
        from pestolab.experiments.plugins import load

        load(path)


plugin_option = click.option(
    "--plugin",
    type=INPUT_FILE,
    multiple=True,
    is_eager=True,
    expose_value=False,
    callback=_load,
    help="Run this Python file, to add its functions, kernels, layouts and rules. May be repeated.",
)
