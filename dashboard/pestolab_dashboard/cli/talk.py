"""`pestolab talk`: a talk as one file that needs no Python."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

import click

from pestolab.io.atomic import atomic_path
from pestolab_dashboard.cli.options import INPUT_FILE, OUTPUT_FILE, plugin_option
from pestolab_dashboard.cli.shared import progress_bar
from pestolab_dashboard.exports import hand_over
from pestolab_dashboard.framework.page import Workspace
from pestolab_dashboard.pages import make_pages
from pestolab_dashboard.talks.scenes import Talk
from pestolab_dashboard.talks.tour import TOUR


@click.command()
@click.argument("file", required=False, type=INPUT_FILE)
@click.option("--output", "-o", required=True, type=OUTPUT_FILE, help="An .html or a .pdf file.")
@click.option("--notes", is_flag=True, help="Include the speaker's notes.")
@plugin_option
def talk(file: Path | None, output: Path, notes: bool) -> None:
    """Hand over the talk saved in FILE, or else the built-in tour, as HTML or PDF."""
    with atomic_path(output, inputs=[file] if file else []) as path, ExitStack() as stack:
        # What the talk carries is unpacked here, and not among the user's own sweeps and tables.
        workspace = Workspace(Path(stack.enter_context(tempfile.TemporaryDirectory())), stack)
        chosen = Talk("A tour of pESTO", TOUR)
        if file:
            chosen = workspace.open_talk(stack.enter_context(file.open("rb")), file.name)
        with progress_bar():
            hand_over(chosen, make_pages(workspace), path, notes)
    click.echo(f"Wrote {output}, {output.stat().st_size / 1e6:.1f} MB")
