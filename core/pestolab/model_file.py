"""The model file: a NumPy .npz archive with a JSON header, and no pickle. See docs/api.md."""

import json
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import asdict, replace
from io import BytesIO
from pathlib import Path as FilePath
from typing import Any

import numpy as np

from pestolab.errors import InputError
from pestolab.inputs.coordinates import Coordinates
from pestolab.inputs.noise import NOISES
from pestolab.inputs.options import PathOptions
from pestolab.inputs.sample import Sample
from pestolab.inputs.user_kernels import FormulaKernel, kernel
from pestolab.io.atomic import AnyPath, atomic_path
from pestolab.kernels import KERNELS
from pestolab.methods import METHODS
from pestolab.prediction.detail import Detail
from pestolab.prediction.surface import Surface
from pestolab.runtime.arrays import Floats, Indices
from pestolab.solvers.expansion import DenseExpansion, Expansion, MatrixExpansion
from pestolab.solvers.path import ENDINGS, Path, Prior

FORMAT = "pestolab model"
VERSION = 2
#: What a map model adds to its fit.
MapRecord = dict[str, Any] | None
_CURVES = ("residual", "dof", "penalty", "sure")


def write(fit: Surface, record: MapRecord, path: AnyPath, inputs: Iterable[AnyPath]) -> None:
    data, prior, functions = fit.data, fit.prior, fit.functions
    listed = KERNELS.get(prior.kernel.name) is type(prior.kernel)
    if not (listed or isinstance(prior.kernel, FormulaKernel)):
        raise InputError(
            f"cannot save {prior.kernel!r}: give it as a formula, or list it in KERNELS"
        )
    header: dict[str, Any] = {
        "format": FORMAT,
        "version": VERSION,
        "kernel": prior.kernel.name,
        "shape": prior.kernel.shape,
        "regularization": prior.regularization,
        "scaling": prior.scaling,
        "trend": prior.trend,
        "amplitude": prior.amplitude,
        "ridge": functions.ridge,
        "noise_model": data.noise.name,
        "names": data.names,
        "method": fit.method,
        "options": asdict(fit.options),
        "ended": fit.ended,
        "n_centers": fit.n_centers,
        "decisions": fit.decisions,
        "warnings": fit.warnings,
        "metadata": fit.metadata,
        "map": record,
    }
    if detail := fit.detail:
        header["detail"] = {
            "kernel": detail.prior.kernel.name,
            "shape": detail.prior.kernel.shape,
            "regularization": detail.prior.regularization,
        }
    try:
        text = json.dumps(header, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"metadata must be something that JSON can hold: {error}") from error
    arrays: dict[str, Any] = {
        "header": np.frombuffer(text.encode(), dtype=np.uint8),
        "X": data.X,
        "y": data.y,
        "variance": data.noise.variance,
        "relative_variance": data.noise.relative,
        "originals": fit.originals,
        "order": fit.order,
        "weights": fit.weights,
        **vars(prior.coordinates),
        **vars(fit.path),
    }
    if isinstance(functions, MatrixExpansion):
        arrays["basis_inverse"] = _packed(functions.basis_inverse)
        if functions.refit_inverse is not None:
            arrays["refit_inverse"] = _packed(functions.refit_inverse)
    if detail:
        arrays["detail_stretch"], arrays["residuals"] = (
            detail.prior.coordinates.stretch,
            detail.residuals.y,
        )
    with atomic_path(path, inputs=inputs) as temporary, temporary.open("wb") as file:
        np.savez(file, **{name: array for name, array in arrays.items() if array is not None})


def read(path: AnyPath) -> tuple[Surface, MapRecord]:
    try:
        file = FilePath(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            header = json.loads(_read(archive, "header.npy").tobytes())
            _require(header["format"] == FORMAT and header["version"] >= 1, "header")
            if header["version"] <= VERSION:
                header = _from_version_1(header) if header["version"] == 1 else header
                arrays = {n.removesuffix(".npy"): _read(archive, n) for n in archive.namelist()}
                return _surface(header, arrays), header["map"]
    except (
        *(zipfile.BadZipFile, zlib.error, OSError, EOFError, MemoryError),
        *(KeyError, TypeError, ValueError, OverflowError, RuntimeError),
    ) as error:
        cause = " ".join(str(error).split())[:120]
        raise InputError(f"{path} is damaged or is not a pestolab model ({cause})") from error
    raise InputError(
        f"{path} was saved by a newer pestolab (format {header['version']}, and this one reads "
        f"up to {VERSION}); upgrade pestolab to open it"
    )


def _from_version_1(header: dict[str, Any]) -> dict[str, Any]:
    """It kept the method among the options, and a map's record in the user's metadata."""
    options, metadata = dict(header["rules"]), dict(header["metadata"])
    is_map = isinstance(metadata.get("map"), dict) and "version" in metadata["map"]
    moved = {"method": options.pop("method"), "map": metadata.pop("map") if is_map else None}
    return header | moved | {"options": options, "metadata": metadata, "decisions": []}


def _read(archive: zipfile.ZipFile, name: str) -> Any:
    # Members are stored as they are, so a small file cannot unpack into a huge one.
    _require(archive.getinfo(name).compress_type == zipfile.ZIP_STORED, "compression")
    # Reading a member whole checks its CRC before anything in it is believed.
    return np.lib.format.read_array(BytesIO(archive.read(name)), allow_pickle=False)


def _require(holds: Any, what: str) -> None:
    if not holds:
        raise ValueError(f"bad {what}")


def _surface(header: dict[str, Any], arrays: dict[str, Any]) -> Surface:
    def floats(name: str, *shape: int) -> Floats:
        array: Floats = arrays[name].astype(float, casting="equiv")
        _require(array.shape == shape and np.isfinite(array).all(), name)
        return array

    def rows(name: str, count: int) -> Indices:
        array: Indices = arrays[name].astype(np.intp, casting="same_kind")
        _require(array.shape == (count,) and array.min() >= 0 and array.max() < n, name)
        return array

    (n, d), steps, leading = arrays["X"].shape, len(arrays["order"]), len(arrays["terms"])
    n_centers, method = int(header["n_centers"]), METHODS[header["method"]]
    _require(1 <= n_centers <= steps, "header")
    _require(header["ended"] in ENDINGS and isinstance(header["metadata"], dict), "header")
    noise = NOISES[header["noise_model"]](
        floats("variance", n) if arrays["variance"].ndim else float(floats("variance")),
        floats("relative_variance", n) if "relative_variance" in arrays else None,
    )
    data = Sample(floats("X", n, d), floats("y", n), noise, tuple(header["names"] or ()) or None)
    prior = Prior(
        kernel(header["kernel"], shape=header["shape"]),
        Coordinates(floats("origin", d), floats("stretch", d), floats("terms", leading, d + 1)),
        float(header["regularization"]),
        header["scaling"],
        header["trend"],
        None if header["amplitude"] is None else float(header["amplitude"]),
    )

    def triangle(name: str, size: int) -> Floats:
        return _unpacked(floats(name, size * (size + 1) // 2), size)

    order, ridge = rows("order", steps), float(header["ridge"])
    common = prior.kernel, prior.coordinates, data.X[order], ridge
    functions: Expansion
    if method.tunes and "basis_inverse" not in arrays:
        functions = DenseExpansion(*common, ridge * data.ridge_factors[order])
    else:
        refit = None if method.interpolates else triangle("refit_inverse", leading + steps)
        functions = MatrixExpansion(*common, triangle("basis_inverse", steps), refit_inverse=refit)
    originals, detail = rows("originals", n), None
    if entry := header.get("detail"):
        sample = data.take(np.unique(originals))
        fine = replace(
            prior,
            kernel=kernel(entry["kernel"], shape=entry["shape"]),
            coordinates=replace(prior.coordinates, stretch=floats("detail_stretch", d)),
            regularization=float(entry["regularization"]),
        )
        detail = Detail(fine, replace(sample, y=floats("residuals", len(sample))))
    return Surface(
        method=method.name,
        data=data,
        originals=originals,
        prior=prior,
        options=PathOptions(**header["options"]),
        functions=functions,
        path=Path(floats("coefficients", leading + steps), *(floats(c, steps) for c in _CURVES)),
        order=order,
        ended=header["ended"],
        n_centers=n_centers,
        weights=floats("weights", leading + n_centers),
        decisions=tuple(header["decisions"]),
        warnings=tuple(header["warnings"]),
        metadata=header["metadata"],
        detail=detail,
    )


def _packed(triangle: Floats) -> Floats:
    entries: Floats = triangle[np.tri(len(triangle), dtype=bool)]
    return entries


def _unpacked(entries: Floats, size: int) -> Floats:
    triangle = np.zeros((size, size))
    triangle[np.tri(size, dtype=bool)] = entries
    return triangle
