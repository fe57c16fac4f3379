"""The `pestolab` command. Commands import NumPy and Dash only when run, so that help is instant."""

import io
import signal
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from pestolab_dashboard.cli.options import INPUT_FILE, plugin_option

#: The module of each command that is imported only when asked for, and its line of help.
_LAZY = {
    "fit": ("maps", "Fit a table of measurements, a raster or a picture."),
    "predict": ("maps", "Add a saved model's prediction and std to a table of points."),
    "sweep": ("sweep", "Run every combination of some settings, and score each run."),
    "reproduce": ("sweep", "Compute the paper's Tables 1-3, beside the published figures."),
    "talk": ("talk", "Hand over a talk as HTML or PDF."),
}


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Anything that does not name a command opens the dashboard."""
        if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows has no Greek letters
            sys.stdout.reconfigure(errors="backslashreplace")
        if not args or args[0] not in {*self.commands, *ctx.help_option_names, "--version"}:
            args = [str(serve.name), *args]
        return super().parse_args(ctx, args)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if name in _LAZY:
            command = getattr(import_module(f"{__name__}.{_LAZY[name][0]}"), name)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        # A plain kill then cleans up as Ctrl-C does.
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        asked = " ".join(ctx.args)
        try:
            return super().invoke(ctx)
        except MemoryError as error:
            raise click.ClickException(f"there is not enough memory for {asked}") from error
        except click.UsageError as error:
            error.ctx = None  # which leaves out the lines on usage
            raise
        except (ValueError, OSError) as error:
            from pestolab.errors import InputError
            from pestolab.io.cells import AmbiguityError

            if isinstance(error, AmbiguityError):
                answers = " or ".join(f"--{error.option} {answer}" for answer in error.answers)
                raise click.ClickException(f"{error} with {answers}") from error
            if isinstance(error, InputError | OSError) and not isinstance(error, BrokenPipeError):
                raise click.ClickException(str(error)) from error
            raise
        finally:
            signal.signal(signal.SIGTERM, before)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pestolab")
def main() -> None:
    """Greedy kernel regression of noisy scattered data, stopped early by SURE.

    \b
    With no command, opens the dashboard:
      pestolab [FILE] [--port N] [--no-browser] [--window] [--debug] [--plugin FILE]
    """


for name, (_, summary) in _LAZY.items():
    main.add_command(click.Command(name, short_help=summary))


@main.command("open")
@click.argument("file", required=False, type=INPUT_FILE)
@click.option("--port", type=click.IntRange(0, 65535), help="Default: 8050, or any free port.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--window", is_flag=True, help="Open a desktop window, with Chrome or Edge.")
@click.option("--debug", is_flag=True, help="Turn on Dash's dev tools.")
@plugin_option
def serve(file: Path | None, port: int | None, no_browser: bool, window: bool, debug: bool) -> None:
    """Open the dashboard, on FILE if one is given. This is the default command."""
    from pestolab_dashboard import server

    server.serve(file, port=port, browser=not no_browser, window=window, debug=debug)
