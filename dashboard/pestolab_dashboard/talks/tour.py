"""The built-in talk. Its scenes and words are in `tour.toml`."""

import tomllib
from pathlib import Path

from pestolab_dashboard.talks.scenes import Alternative, Scene

_ENTRIES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))

TOUR = tuple(
    Scene(
        id=name,
        alternatives=tuple(Alternative(*pair) for pair in entry.pop("alternatives", {}).items()),
        **entry,
    )
    for name, entry in _ENTRIES.items()
)
