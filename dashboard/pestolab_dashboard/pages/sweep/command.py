"""The command line that runs a plan, as it can be pasted into a shell."""

import re
from pathlib import Path

from pestolab.experiments.plugins import LOADED
from pestolab.experiments.sweeps.plan import Plan

# In a clone, the README starts pestolab through uv, which leaves it off the PATH.
_IS_CLONE = (Path(__file__).parents[4] / "pyproject.toml").exists()
PROGRAM = "uv run pestolab" if _IS_CLONE else "pestolab"


def _quoted(text: str) -> str:
    """Alike for POSIX shells and PowerShell, to which even a bare comma has a meaning."""
    if re.fullmatch(r"\w[\w.-]*", text, re.ASCII):
        return text
    return f"'{text}'" if re.search(r'[$`!"\\]', text) else f'"{text}"'


def command(plan: Plan) -> str:
    options = [("plugin", path.as_posix()) for path in LOADED] + list(plan.texts.items())
    words = [
        f"--{key.replace('_', '-')} {_quoted(' '.join(text.split()))}" for key, text in options
    ]
    return " ".join(
        [PROGRAM, "sweep", *words, *["--baselines"] * plan.baselines, "--output runs.csv"]
    )
