"""Writing a file so that it is either whole or absent, and never replaces an input."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pestolab.errors import InputError

AnyPath = str | os.PathLike[str]


def check_target(target: AnyPath, *, inputs: Iterable[AnyPath] = ()) -> None:
    """Refuse a target that cannot or must not be written. Call it before long work."""
    path = Path(target)
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is a folder or a device, not a file")
    if not path.resolve().parent.is_dir():
        raise InputError(f"cannot write {path}: its folder does not exist")
    for source in inputs:
        if path.exists() and Path(source).exists() and path.samefile(source):
            raise InputError(f"cannot write {path}: it is the input {Path(source)}")


@contextmanager
def atomic_path(target: AnyPath, *, inputs: Iterable[AnyPath] = ()) -> Iterator[Path]:
    """Yield an empty file beside `target`; it becomes `target` when the block succeeds.

    The temporary name keeps the suffix, for writers that choose a format by it.
    """
    check_target(target, inputs=inputs)
    final = Path(target).resolve()  # write through a link instead of replacing it
    temporary = final.with_name(f".partial-{secrets.token_hex(6)}{Path(target).suffix}")
    try:
        temporary.touch(exist_ok=False)
    except OSError as error:
        raise InputError(f"cannot write {Path(target)}: {error.strerror}") from error
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        if final.exists():
            shutil.copymode(final, temporary)
        temporary.replace(final)
    finally:
        temporary.unlink(missing_ok=True)
