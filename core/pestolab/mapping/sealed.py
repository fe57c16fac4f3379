"""Model files for fits of a transformed value.

Opened as a bare fit, such a model would answer in logarithms and look right. So its file is sealed
inside a zip archive, which only the reader that undoes the transform opens.
"""

import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pestolab
from pestolab.errors import InputError
from pestolab.io.atomic import AnyPath, atomic_path
from pestolab.io.model_file import load

_MEMBER = "transformed-model"


def save_sealed(fit: pestolab.Fit, path: AnyPath) -> None:
    """Write the fit's file as the one member of an archive."""
    with atomic_path(path) as temporary, TemporaryDirectory() as folder:
        fit.save(Path(folder, _MEMBER))
        with zipfile.ZipFile(temporary, "w") as archive:
            archive.write(Path(folder, _MEMBER), _MEMBER)


def is_sealed(path: AnyPath) -> bool:
    """Whether `save_sealed` wrote this file."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.getinfo(_MEMBER).compress_type == zipfile.ZIP_STORED
    except (zipfile.BadZipFile, OSError, KeyError, NotImplementedError, ValueError):
        return False


def load_fit(path: AnyPath) -> pestolab.Fit:
    """The bare fit in a model file, sealed or not."""
    if not is_sealed(path):
        return load(path)
    with zipfile.ZipFile(path) as archive, TemporaryDirectory() as folder:
        try:
            return load(archive.extract(_MEMBER, folder))
        except (zipfile.BadZipFile, EOFError, RuntimeError, UnicodeError) as error:
            raise InputError(f"{path} is damaged ({error})") from None
        except InputError as error:
            raise InputError(str(error).replace(str(Path(folder, _MEMBER)), str(path))) from None
