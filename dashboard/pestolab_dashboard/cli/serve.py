"""`pestolab`: open the dashboard."""

from pathlib import Path

import click

from pestolab_dashboard.cli.options import INPUT_FILE


@click.command("open")
@click.argument("file", required=False, type=INPUT_FILE)
@click.option("--port", type=click.IntRange(0, 65535), help="Default: 8050, or any free port.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--window", is_flag=True, help="Open a desktop window, with Chrome or Edge.")
def serve(file: Path | None, port: int | None, no_browser: bool, window: bool) -> None:
    """Open the dashboard, on FILE if one is given. This is the default command."""
    from pestolab_dashboard import server
    from pestolab_dashboard.window import open_address

    def announce(address: str) -> None:
        click.echo(f"pestolab is at {address} (Ctrl-C stops it)")
        if not no_browser:
            open_address(address, window)

    server.serve(port, file, announce)
