"""Which pestolab computed a result."""

from functools import cache
from importlib.metadata import version
from pathlib import Path

from pestolab.runtime.cache import digest


@cache
def release() -> str:
    """The version and a digest of the core's code, such as "0.1.0+3fa2c1d0".

    The version alone would not do: it stays the same between two installs from git.
    """
    sources = sorted(Path(__file__).parents[2].rglob("*.py"))
    code = digest(*(path.read_text(encoding="utf-8") for path in sources))
    return f"{version('pestolab')}+{code.hex()[:8]}"
