"""The user's pinned scenes, and their file format."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO

from filelock import FileLock

from pestolab.errors import InputError
from pestolab.io.atomic import atomic_path

FORMAT, VERSION = "pestolab-scenes", 1
MOST_SCENES = 500
LONGEST_CAPTION = 300
LARGEST_FILE_BYTES = 2**23


@dataclass(frozen=True)
class Scene:
    #: A path and query within the app.
    address: str
    caption: str
    #: Whether the step slider starts playing when the scene opens.
    play: bool = False


def write_scenes(scenes: Sequence[Scene], path: Path) -> None:
    content = {"format": FORMAT, "version": VERSION, "scenes": [asdict(scene) for scene in scenes]}
    with atomic_path(path) as temporary:
        temporary.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", "utf-8")


def read_scenes(stream: IO[bytes], name: str) -> list[Scene]:
    data = stream.read(LARGEST_FILE_BYTES + 1)
    if len(data) > LARGEST_FILE_BYTES:
        raise InputError(f"{name} is over the {LARGEST_FILE_BYTES >> 20} MiB limit of a scene file")
    try:
        content = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not a scene file, or is damaged: {error}") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f"{name} is not a pestolab scene file")
    version, entries = content.get("version"), content.get("scenes")
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"{name} was saved by a newer pestolab (format {version}); upgrade to open it"
        )
    if version != VERSION or not isinstance(entries, list):
        raise InputError(f"{name} is damaged: it has no version or no list of scenes")
    return [_scene(entry, f"scene {k} of {name}") for k, entry in enumerate(entries, 1)]


def _scene(entry: object, where: str) -> Scene:
    fields = entry if isinstance(entry, dict) else {}
    address, caption = fields.get("address"), fields.get("caption", "")
    if not isinstance(address, str) or not re.fullmatch(r"/[a-z]*(\?[ -~]*)?", address):
        raise InputError(f"{where} has no address within pestolab, such as /?noise=0.2")
    if not isinstance(caption, str) or re.search("[\ud800-\udfff]", caption):
        raise InputError(f"{where} has a caption that is not text")
    return Scene(address, caption, fields.get("play") is True)


class Pinned:
    """The list kept in a file, which several tabs and servers may share."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def scenes(self) -> list[Scene]:
        if not self._path.exists():
            return []
        with self._path.open("rb") as stream:
            return read_scenes(stream, str(self._path))

    def change(self, edit: Callable[[list[Scene]], None]) -> list[Scene]:
        """Apply `edit` to the list and save it."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self._path.with_suffix(".lock")):
            scenes = self.scenes()
            edit(scenes)
            if len(scenes) > MOST_SCENES:
                raise InputError(f"the list can hold at most {MOST_SCENES} scenes")
            write_scenes(scenes, self._path)
        return scenes
