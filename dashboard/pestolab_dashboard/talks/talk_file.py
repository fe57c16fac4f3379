"""A saved talk: a ZIP archive of its scenes, and of the workspace's files that they need."""

import math
import re
import shutil
import tempfile
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from pestolab.errors import InputError
from pestolab.experiments.sweeps.journal import Journal
from pestolab.experiments.sweeps.plan import MAX_RUNS
from pestolab.io.atomic import atomic_path
from pestolab.io.limits import MAX_BYTES, check_limit
from pestolab_dashboard.talks.scenes import Talk, from_json, to_json

#: The workspace's folder for the Data page's files that scenes need.
TABLES = "tables"
LARGEST_TALK_BYTES, MOST_FILES = 2 * MAX_BYTES, 2000
_SCENES = "talk.json"
#: The only places that a talk may fill, none of which is ever run, and the most bytes of each.
_PLACES = {
    r"sweeps/[0-9a-f]{16}\.sweep": MAX_BYTES // 2,
    r"own/(function|layout)-\w{1,32}@[0-9a-f]{12}\.npy": 2**21,
    TABLES + r"/[0-9a-f]{16}\.data": MAX_BYTES,
    TABLES + r"/[0-9a-f]{16}\.name": 1000,
}


@dataclass(frozen=True)
class Need:
    """A file without which a state cannot be shown."""

    #: Where pages look for it, within the workspace's folder.
    place: str
    #: Where it is now.
    path: Path
    #: What the user calls it, if it is their own data.
    label: str = ""

    @classmethod
    def journal(cls, path: Path) -> "Need":
        return cls(f"sweeps/{path.name}", path)

    def keep(self, folder: Path) -> None:
        """Put it in its place, unless that is filled already by as much."""
        target = folder / self.place
        if self.path != target and self.path.exists() and _adds_to(target, self.path):
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with atomic_path(target) as temporary:
                shutil.copyfile(self.path, temporary)


def _adds_to(old: Path, new: Path) -> bool:
    if old.suffix != ".sweep" or not old.exists():
        return not old.exists()
    first, second = Journal.read(new), Journal.read(old)
    return first.plan == second.plan and len(first) > len(second)


def _check_sizes(name: str, sizes: dict[str, int]) -> None:
    check_limit(name, len(sizes), MOST_FILES, "files")
    check_limit(name, sum(sizes.values()), LARGEST_TALK_BYTES, "bytes of data")
    for place, size in sizes.items():
        limits = [most for form, most in _PLACES.items() if re.fullmatch(form, place, re.ASCII)]
        if not limits:
            raise InputError(f"{name} holds {place[:60]!r}, which is no part of a talk")
        check_limit(f"{place} in {name}", size, limits[0], "bytes")


def write_talk(talk: Talk, needs: Collection[Need], path: Path) -> None:
    files = {need.place: need.path for need in needs}
    _check_sizes("this talk", {place: file.stat().st_size for place, file in files.items()})
    with atomic_path(path) as temporary, ZipFile(temporary, "w", ZIP_DEFLATED) as archive:
        archive.writestr(_SCENES, to_json(talk))
        for place, file in files.items():
            archive.write(file, place)


def read_talk(stream: IO[bytes], name: str, folder: Path) -> Talk:
    """The talk in an archive or in bare JSON. What it carries goes into the workspace `folder`."""
    check_limit(name, stream.seek(0, 2), LARGEST_TALK_BYTES, "bytes")
    stream.seek(0)
    if stream.read(2) != b"PK":
        stream.seek(0)
        return from_json(stream, name)
    with tempfile.TemporaryDirectory() as unpacked:
        try:
            with ZipFile(stream) as archive:
                talk, needs = _unpack(archive, name, unpacked)
        except InputError:
            raise
        except Exception:  # The errors of a damaged archive share no base.
            raise InputError(f"{name} is not a pestolab talk, or is damaged") from None
        for need in needs:
            need.keep(folder)
    return talk


def _unpack(archive: ZipFile, name: str, folder: str) -> tuple[Talk, list[Need]]:
    # Other methods unpack a block whole, however large it turns out.
    if any(one.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for one in archive.infolist()):
        raise BadZipFile
    talk = from_json(archive.open(_SCENES), name)
    sizes = {one.filename: one.file_size for one in archive.infolist() if not one.is_dir()}
    del sizes[_SCENES]
    _check_sizes(name, sizes)
    needs = [Need(place, Path(archive.extract(place, folder))) for place in sizes]
    for path in Path(folder).glob("sweeps/*"):
        # The Sweep page reads every stored plan, so one that makes no sense would break it.
        plan = Journal.read(path).plan.essential
        runs = math.prod(map(len, plan.values.values())) * plan.repeats
        check_limit(f"the sweep “{plan.title}” in {name}", runs, MAX_RUNS, "runs")
    return talk, needs
