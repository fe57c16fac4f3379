"""The user's talks, which several tabs and servers may share."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from filelock import FileLock

from pestolab.errors import InputError, look_up
from pestolab.io.atomic import atomic_path
from pestolab_dashboard.talks.scenes import Scene, Talk, from_json, to_json
from pestolab_dashboard.talks.talk_file import TABLES, Need


def _read(path: Path) -> Talk:
    with path.open("rb") as stream:
        return from_json(stream, path.name)


def _write(talk: Talk, path: Path) -> None:
    with atomic_path(path) as temporary:
        temporary.write_bytes(to_json(talk))


class Shelf:
    """The open talk, to which Pin adds, is `scenes.json`. The others wait in `talks/`.

    Reads take the lock too, since Windows cannot replace or move a file that is open.
    """

    def __init__(self, folder: Path) -> None:
        self._open, self._others = folder / "scenes.json", folder / "talks"
        self._lock = FileLock(folder / "scenes.lock")
        #: Says what became of a file that could not be read.
        self.notice = ""

    def current(self) -> Talk:
        """The open talk. A file that cannot be read is set aside, and never overwritten."""
        with self._lock:
            self._others.mkdir(parents=True, exist_ok=True)
            try:
                return _read(self._open)
            except InputError as error:
                aside = self._open.rename(self._others / f"unreadable-{time.time_ns()}.txt")
                self.notice = f"{error}. It was set aside as {aside}."
            except FileNotFoundError:
                pass
            return self._named_apart(Talk())

    def others(self) -> dict[str, Path]:
        """The files of the talks that are not open, by name."""
        found = {}
        with self._lock:
            for path in self._others.glob("*.json"):
                with suppress(InputError, OSError):
                    found[_read(path).name] = path
        return dict(sorted(found.items()))

    def change(self, edit: Callable[[list[Scene]], None], needs: Iterable[Need] = ()) -> Talk:
        """Apply `edit` to the open talk's scenes, and save them with the files that they need."""
        with self._lock:
            for need in needs:
                need.keep(self._open.parent)
            talk = self.current()
            edit(scenes := list(talk.scenes))
            _write(talk := replace(talk, scenes=tuple(scenes)), self._open)
        return talk

    def rename(self, name: str) -> None:
        with self._lock:
            _write(self._named_apart(replace(self.current(), name=name)), self._open)

    def add(self, talk: Talk) -> None:
        """Open a new talk. The one that was open is kept, unless it is empty or the same."""
        with self._lock:
            if (earlier := self.current()).scenes and earlier != talk:
                _write(earlier, self._others / f"{time.time_ns()}.json")
            _write(self._named_apart(talk), self._open)

    def open(self, name: str) -> None:
        with self._lock:
            path = look_up("the talk", name, self.others())
            self.add(Talk())
            path.replace(self._open)

    def delete(self) -> Talk:
        """Delete the open talk and return it. Another takes its place."""
        with self._lock:
            talk = self.current()
            self._open.unlink(missing_ok=True)
            for path in list(self.others().values())[:1]:
                path.rename(self._open)
        return talk

    def drop_unused_tables(self) -> None:
        """Delete the copies of the user's files that no talk mentions any more."""
        for table in self._open.parent.glob(f"{TABLES}/*"):
            with self._lock, suppress(OSError):
                talks = filter(Path.exists, [self._open, *self._others.glob("*")])
                if not any(table.stem.encode() in path.read_bytes() for path in talks):
                    table.unlink()

    def _named_apart(self, talk: Talk) -> Talk:
        taken, stem = self.others(), talk.name[:90] or Talk().name
        names = (stem if k == 1 else f"{stem} {k}" for k in count(1))
        return replace(talk, name=next(name for name in names if name not in taken))
