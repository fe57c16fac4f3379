"""The model file: a NumPy .npz archive with a JSON header, and no pickle. See docs/api.md."""

import json
import zipfile
from collections.abc import Iterable
from dataclasses import asdict, replace
from io import BytesIO
from typing import Any

import numpy as np

from pestolab.errors import Cancelled, InputError
from pestolab.inputs import checks
from pestolab.inputs.coordinates import Coordinates
from pestolab.inputs.options import PathOptions
from pestolab.inputs.sample import NOISES, Sample
from pestolab.inputs.user_kernels import FormulaKernel, kernel
from pestolab.io.atomic import AnyPath, atomic_path
from pestolab.kernels import KERNELS
from pestolab.methods import METHODS
from pestolab.prediction.surface import Surface
from pestolab.runtime.arrays import Floats, Indices
from pestolab.solvers.expansion import Expansion, MatrixExpansion
from pestolab.solvers.path import ENDINGS, Path, Prior
from pestolab.solvers.released import DetailedExpansion
from pestolab.solvers.sparse import DenseExpansion, SparseExpansion, solve_sparsely
from pestolab.solvers.widths import VaryingKernel

FORMAT = "pestolab model"
VERSION = 2
#: What a map model adds to its fit.
MapRecord = dict[str, Any] | None
# What is saved under the name of its attribute.
_OF_PRIOR = "regularization", "scaling", "trend", "amplitude", "doubt", "varies"
_OF_FIT = "method", "ended", "n_centers", "decisions", "warnings", "metadata"
_WIDTHS = "to_field", "anchors", "heights"
_DETAIL = "coarse_centers", "coarse_weights", "detail_stretch", "detail_ridges", "detail_residuals"


def _parts(whole: object, *names: str) -> dict[str, Any]:
    return {name: getattr(whole, name) for name in names}


def write(fit: Surface, record: MapRecord, path: AnyPath, inputs: Iterable[AnyPath]) -> None:
    data, prior, functions = fit.data, fit.prior, fit.functions
    base = prior.kernel.stationary
    listed = KERNELS.get(base.name) is type(base)
    if not (listed or isinstance(base, FormulaKernel)):
        raise InputError(f"cannot save {base!r}: give it as a formula, or list it in KERNELS")
    header = {
        "format": FORMAT,
        "version": VERSION,
        "kernel": base.name,
        "shape": base.shape,
        "ridge": functions.ridge,
        "noise_model": data.noise.name,
        "names": data.names,
        "options": asdict(fit.options),
        "map": record,
    }
    header |= _parts(prior, *_OF_PRIOR) | _parts(fit, *_OF_FIT)
    arrays = _parts(fit, "originals", "wild_rows", "order", "weights") | _parts(data, "X", "y")
    arrays |= {"variance": data.noise.variance, "relative_variance": data.noise.relative}
    arrays |= vars(prior.coordinates) | vars(fit.path)
    if isinstance(prior.kernel, VaryingKernel):
        arrays |= _parts(prior.kernel, *_WIDTHS)
    if isinstance(functions, SparseExpansion):
        header |= {"nearest": functions.nearest, "dense": isinstance(functions, DenseExpansion)}
    else:
        for name, lower in _parts(functions, "basis_inverse", "refit_inverse").items():
            arrays[name] = None if lower is None else lower[np.tri(len(lower), dtype=bool)]
    if isinstance(functions, DetailedExpansion):
        fine = functions.detail_kernel
        header["detail"] = {"kernel": fine.name, "shape": fine.shape}
        arrays |= _parts(functions, *_DETAIL)
    try:
        arrays["header"] = np.frombuffer(json.dumps(header, allow_nan=False).encode(), np.uint8)
    except (TypeError, ValueError) as error:
        raise InputError(f"metadata must be something that JSON can hold: {error}") from error
    with atomic_path(path, inputs=inputs) as temporary, temporary.open("wb") as file:
        np.savez(file, **{name: array for name, array in arrays.items() if array is not None})


def read(path: AnyPath) -> tuple[Surface, MapRecord]:
    try:
        with zipfile.ZipFile(path) as archive:
            header = json.loads(_read(archive, "header.npy").tobytes())
            _require(header["format"] == FORMAT and header["version"] >= 1, "header")
            if header["version"] <= VERSION:
                arrays = {n.removesuffix(".npy"): _read(archive, n) for n in archive.namelist()}
                if header["version"] == 1:
                    return _from_version_1(header, arrays)
                return _surface(header, arrays), header["map"]
    except Cancelled:
        raise
    except Exception as error:  # The errors of a damaged archive share no base.
        if isinstance(error, OSError) and error.filename:
            raise InputError(f"cannot read {path}: {error.strerror}") from error
        cause = " ".join(str(error).split())[:120]
        raise InputError(f"{path} is damaged or is not a pestolab model ({cause})") from error
    raise InputError(
        f"{path} was saved by a newer pestolab (format {header['version']}, and this one reads "
        f"up to {VERSION}); upgrade pestolab to open it"
    )


def _from_version_1(header: dict[str, Any], arrays: dict[str, Any]) -> tuple[Surface, MapRecord]:
    """It kept the method among the options, and a map's record in the user's metadata."""
    options, metadata = dict(header["rules"]), dict(header["metadata"])
    is_map = isinstance(metadata.get("map"), dict) and "version" in metadata["map"]
    record = metadata.pop("map") if is_map else None
    header |= {"method": options.pop("method"), "options": options, "metadata": metadata}
    header |= {"decisions": [], "doubt": 0.0, "varies": False}
    if METHODS[header["method"]].tunes and "basis_inverse" not in arrays:
        header |= {"nearest": 48, "dense": True}
    fit = _surface(header, arrays | {"wild_rows": np.arange(0)})
    if header.get("dense"):
        # Its coefficients were those of a Cholesky factor.
        slopes, values = fit.path.coefficients[: -len(fit.order)], fit.data.y[fit.order]
        values = values - slopes @ fit.prior.coordinates.trend(fit.functions.centers)
        fit = replace(fit, path=replace(fit.path, coefficients=np.append(slopes, values)))
    if "detail" in header and fit.n_centers == len(fit.order):
        fit = _with_detail(fit, header["detail"], arrays)
    return fit, record


def _with_detail(fit: Surface, detail: dict[str, Any], arrays: dict[str, Any]) -> Surface:
    """The sparse fit of the same prior, with the old one's answer as its last step."""
    new = solve_sparsely(fit.sample, fit.prior)
    functions = DetailedExpansion(
        **vars(new.functions),
        detail_kernel=kernel(detail["kernel"], shape=detail["shape"]),
        coarse_centers=fit.functions.centers,
        coarse_weights=fit.weights,
        detail_stretch=arrays["detail_stretch"].reshape(fit.data.X.shape[1]),
        detail_ridges=detail["regularization"] * fit.sample.ridge_factors[new.order],
        detail_residuals=arrays["residuals"].reshape(len(new.order))[new.order],
    )
    new = replace(new, functions=functions, order=fit.used_rows[new.order])
    return replace(fit, **vars(new), n_centers=len(new.order), weights=new.path.coefficients)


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

    def several(names: tuple[str, ...], *shapes: tuple[int, ...]) -> list[Floats]:
        return [floats(name, *shape) for name, shape in zip(names, shapes, strict=True)]

    def rows(name: str, count: int) -> Indices:
        array: Indices = arrays[name].astype(np.intp, casting="same_kind")
        _require(array.shape == (count,) and np.all((array >= 0) & (array < n)), name)
        return array

    (n, d), steps, leading = arrays["X"].shape, len(arrays["order"]), len(arrays["terms"])
    n_centers, method = int(header["n_centers"]), METHODS[header["method"]]
    _require(1 <= n_centers <= steps, "header")
    _require(header["ended"] in ENDINGS and isinstance(header["metadata"], dict), "header")
    variance = floats("variance", n) if arrays["variance"].ndim else float(floats("variance"))
    relative = floats("relative_variance", n) if "relative_variance" in arrays else None
    noise = NOISES[header["noise_model"]](variance, relative)
    data = Sample(floats("X", n, d), floats("y", n), noise, tuple(header["names"] or ()) or None)
    covariance = kernel(header["kernel"], shape=header["shape"])
    if "anchors" in arrays:
        count, axes = arrays["anchors"].shape
        field = several(_WIDTHS, (d, axes), (count, axes), (count,))
        covariance = VaryingKernel(covariance.shape, covariance, *field)
    turn = floats("turn", d, d) if "turn" in arrays else None
    terms = floats("terms", leading, d + 1)
    coordinates = Coordinates(floats("origin", d), floats("stretch", d), terms, turn)
    for name in ("regularization", "amplitude", "doubt", "ridge"):
        if name != "amplitude" or header[name] is not None:
            header[name] = float(header[name])
    prior = Prior(covariance, coordinates, **{name: header[name] for name in _OF_PRIOR})

    def triangle(name: str, size: int) -> Floats:
        entries, lower = floats(name, size * (size + 1) // 2), np.zeros((size, size))
        lower[np.tri(size, dtype=bool)] = entries
        return lower

    order, ridge = rows("order", steps), header["ridge"]
    common = prior.kernel, prior.coordinates, data.X[order], ridge
    functions: Expansion
    if "nearest" in header:
        nearest = checks.whole_number("nearest", header["nearest"], 1, 1000)
        sparse = *common, ridge * data.ridge_factors[order], nearest
        functions = DenseExpansion(*sparse) if header["dense"] else SparseExpansion(*sparse)
        if "detail" in header:
            few, fine = len(arrays["coarse_centers"]), header["detail"]
            parts = several(_DETAIL, (few, d), (leading + few,), (d,), (steps,), (steps,))
            detail = kernel(fine["kernel"], shape=fine["shape"])
            functions = DetailedExpansion(*sparse, detail, *parts)
    else:
        refit = None if method.interpolates else triangle("refit_inverse", leading + steps)
        functions = MatrixExpansion(*common, triangle("basis_inverse", steps), refit_inverse=refit)
    curves = (floats(name, steps) for name in ("residual", "dof", "penalty", "sure"))
    return Surface(
        method=method.name,
        data=data,
        originals=rows("originals", n),
        wild_rows=rows("wild_rows", len(arrays["wild_rows"])),
        prior=prior,
        options=PathOptions(**header["options"]),
        functions=functions,
        path=Path(floats("coefficients", leading + steps), *curves),
        order=order,
        ended=header["ended"],
        n_centers=n_centers,
        weights=floats("weights", leading + n_centers),
        decisions=tuple(header["decisions"]),
        warnings=tuple(header["warnings"]),
        metadata=header["metadata"],
    )
