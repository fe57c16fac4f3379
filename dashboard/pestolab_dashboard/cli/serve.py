"""`pestolab`: open the dashboard."""

from pathlib import Path

import click

from pestolab_dashboard.cli.options import INPUT_FILE
from pestolab_dashboard.cli.plugins import plugin_option


@click.command("open")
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
