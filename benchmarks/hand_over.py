"""`pestolab talk` on the built-in tour, from the command to the finished file."""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

from live import COMMAND
from report import at_most, heading, seconds


def main(data: Path | None = None) -> None:
    heading("The tour as one file")
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("html", "pdf"):
            path = Path(folder, f"tour.{kind}")
            command = [*COMMAND, "talk", "--output", str(path)]
            export = partial(subprocess.run, command, check=True, capture_output=True)
            at_most(f"{kind.upper()}: time", seconds(export), 30, "s")
            at_most(f"{kind.upper()}: size", path.stat().st_size / 1e6, 20, "MB")
