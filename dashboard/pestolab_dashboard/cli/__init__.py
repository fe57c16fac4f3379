"""The `pestolab` command. Commands import NumPy and Dash only when run, so that help is instant."""

import io
import signal
import sys
from typing import Any

import click

from pestolab_dashboard.cli.maps import fit, predict
from pestolab_dashboard.cli.serve import serve
from pestolab_dashboard.cli.sweep import reproduce, sweep
from pestolab_dashboard.cli.talk import talk


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Anything that does not name a command opens the dashboard."""
        if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows has no Greek letters
            sys.stdout.reconfigure(errors="backslashreplace")
        if not args or args[0] not in {*self.commands, *ctx.help_option_names, "--version"}:
            args = [str(serve.name), *args]
        return super().parse_args(ctx, args)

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


for command in (serve, fit, predict, sweep, reproduce, talk):
    main.add_command(command)
