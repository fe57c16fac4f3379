"""Copies of dropped files, which last no longer than the server unless a scene needs them."""

import hashlib
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import IO

from filelock import FileLock

from pestolab.errors import InputError
from pestolab.io.limits import MAX_BYTES, check_limit
from pestolab_dashboard.talks.talk_file import TABLES, Need

#: Beyond either, the files that were used longest ago are deleted.
KEPT_BYTES, KEPT_FILES = 4 * MAX_BYTES, 200


@dataclass(frozen=True)
class Stored:
    name: str
    path: Path
    size: int


class Uploads:
    """Each server has a folder, and holds its lock: a folder with a free lock is a leftover."""

    def __init__(self, parent: Path, on_exit: ExitStack) -> None:
        self._folder = parent / secrets.token_hex(8)
        self._owner, self._kept = _lock_of(self._folder), parent.with_name(TABLES)
        self._files: dict[str, Stored] = {}  # least recently used first
        self._lock = Lock()
        for folder in [lock.with_suffix("") for lock in parent.glob("*.lock")]:
            with suppress(OSError):  # a Timeout, which is one, says that its server is alive
                _remove(folder, _lock_of(folder).acquire(timeout=0).lock)
        on_exit.callback(self.close)

    def add(self, stream: IO[bytes], name: str) -> str:
        """Keep a file, and return its key. The same file always gets the same one."""
        name = "".join(char for char in name if char.isprintable())[-200:] or "table"
        if stream.seekable():
            check_limit(name, stream.seek(0, 2), MAX_BYTES, "bytes")
            stream.seek(0)
        with self._lock:
            if not self._owner.is_locked:
                self._folder.parent.mkdir(parents=True, exist_ok=True)
                self._owner.acquire()
            self._folder.mkdir(mode=0o700, exist_ok=True)
        path, digest, size = self._folder / secrets.token_hex(8), hashlib.sha256(name.encode()), 0
        try:
            with path.open("wb") as file:
                while block := stream.read(2**20):
                    size += file.write(block)
                    check_limit(name, size, MAX_BYTES, "bytes or more")
                    digest.update(block)
            key = digest.hexdigest()[:16]
            with self._lock:
                self._files.pop(key, None)
                self._files[key] = Stored(name, path.replace(self._folder / f"{key}.data"), size)
                self._trim()
        finally:
            path.unlink(missing_ok=True)
        return key

    def find(self, key: str) -> Stored:
        with self._lock:
            if key not in self._files:
                with suppress(OSError):
                    path = self._kept / f"{key if key.isalnum() else ''}.data"
                    name = path.with_suffix(".name").read_text("utf-8", "replace")
                    return Stored(name, path, path.stat().st_size)
                raise InputError(
                    "The file of this link is gone: pestolab keeps its copy only for a while, "
                    "and never after it stops. Choose the file again."
                )
            self._files[key] = self._files.pop(key)
            return self._files[key]

    def needs(self, key: str) -> Iterator[Need]:
        """A file and its name, or nothing if it is gone."""
        with suppress(InputError):
            file = self.find(key)
            if not (name := file.path.with_suffix(".name")).exists():
                name.write_text(file.name, "utf-8")
            yield from (Need(f"{TABLES}/{one.name}", one, file.name) for one in (file.path, name))

    def close(self) -> None:
        if self._owner.is_locked:
            _remove(self._folder, self._owner)

    def _trim(self) -> None:
        files = self._files
        while len(files) > KEPT_FILES or sum(file.size for file in files.values()) > KEPT_BYTES:
            with suppress(PermissionError):  # Windows, while it is being read
                files.pop(next(iter(files))).path.unlink(missing_ok=True)


def _lock_of(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"), thread_local=False)


def _remove(folder: Path, lock: FileLock) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    lock.release()
    folder.with_suffix(".lock").unlink(missing_ok=True)
