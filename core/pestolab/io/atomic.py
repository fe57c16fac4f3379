"""Writing a file so that it is either whole or absent, and never replaces an input."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pestolab.errors import InputError

AnyPath = str | os.PathLike[str]

_IN_USE = "another program, such as Excel, may have it open; close it"


def check_target(target: AnyPath, *, inputs: Iterable[AnyPath] = ()) -> None:
    """Refuse a target that cannot or must not be written. Call it before long work."""
    path = Path(target)
    with _naming(path):
        if not path.resolve().parent.is_dir():
            raise InputError(f"cannot write {path}: its folder does not exist")
        if path.exists():
            _check_replaceable(path, inputs)
        trial = _beside(path)
        trial.touch(exist_ok=False)
        trial.unlink()


def _check_replaceable(path: Path, inputs: Iterable[AnyPath]) -> None:
    if not path.is_file():
        raise InputError(f"cannot write {path}: it is a folder or a device, not a file")
    for source in map(Path, inputs):
        if source.exists() and path.samefile(source):
            raise InputError(f"cannot write {path}: it is the input {source}")
    # The mode counts too, since an administrator has access to everything.
    if not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise InputError(f"cannot write {path}: it is read-only")
    with _naming(path, denied=_IN_USE):
        path.open("rb+").close()


@contextmanager
def atomic_path(target: AnyPath, *, inputs: Iterable[AnyPath] = ()) -> Iterator[Path]:
    """Yield an empty file beside `target`; it becomes `target` when the block succeeds.

    The temporary name keeps the suffix, for writers that choose a format by it.
    """
    check_target(target, inputs=inputs)
    path = Path(target)
    final, temporary = path.resolve(), _beside(path)  # write through a link, not over it
    try:
        with _naming(path):
            temporary.touch(exist_ok=False)
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            if final.exists():
                shutil.copymode(final, temporary)
        with _naming(path, denied=_IN_USE):
            temporary.replace(final)
    finally:
        temporary.unlink(missing_ok=True)


def _beside(path: Path) -> Path:
    return path.resolve().with_name(f".partial-{secrets.token_hex(6)}{path.suffix}")


@contextmanager
def _naming(path: Path, denied: str = "permission is denied in its folder") -> Iterator[None]:
    """Turn a failure of the system, such as a full disk, into one line about the user's file."""
    try:
        yield
    except PermissionError as error:
        raise InputError(f"cannot write {path}: {denied}") from error
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    except MemoryError as error:
        raise InputError(f"cannot write {path}: there is not enough memory") from error
