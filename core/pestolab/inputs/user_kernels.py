"""From what a user calls a kernel, a name, a formula or an object, to a checked family."""

from dataclasses import field, fields, make_dataclass
from functools import lru_cache, partial
from typing import Any, ClassVar

import numpy as np
from scipy.linalg import lapack

from pestolab.errors import InputError, look_up
from pestolab.inputs import checks
from pestolab.inputs.formulas import Formula
from pestolab.kernels import BUILT_IN_KERNELS, KERNELS, Kernel
from pestolab.runtime.arrays import Floats

# Lattices of about this many points, at these spacings, on which a user's kernel is tried.
_TRIAL_POINTS = 150
_TRIAL_SPACINGS = np.geomspace(0.02, 8, 14)


class FormulaKernel(Kernel):
    """A formula in d, the distance times the shape. Each formula has a subclass, named by it."""

    formula: ClassVar[Formula]

    def profile(self, squared: Floats, dimension: int) -> Floats:
        # Just off zero, sin(d)/d has its limit.
        values = self.formula(np.sqrt(squared, out=squared) + 1e-150)
        values[np.abs(values) < 1e-90] = 0  # subnormal numbers stall matrix products
        return values

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(kernel, shape=self.shape), (self.name,)


@lru_cache(maxsize=256)
def _formula_family(text: str) -> type[Kernel]:
    formula = Formula(text, ("d",))
    if not formula.uses("d"):
        raise InputError(f"a kernel's formula must depend on the distance d; got “{text}”")
    return type(text, (FormulaKernel,), {"formula": formula, "name": text, "label": text})


@lru_cache(maxsize=256)
def _with_defaults(family: type[Kernel], values: tuple[tuple[str, Any], ...]) -> type[Kernel]:
    """The family whose further fields, beside the shape, are at these values."""
    further = [(name, Any, field(default=value)) for name, value in values]
    return make_dataclass(family.__name__, further, bases=(family,), frozen=True)


def kernel_family(given: str | Kernel) -> type[Kernel]:
    """The class that makes this kernel from a shape alone."""
    if isinstance(given, Kernel):
        values = tuple((one.name, getattr(given, one.name)) for one in fields(given)[1:])
        return _with_defaults(type(given), values) if values else type(given)
    if isinstance(given, str) and not given.strip().isidentifier():
        return _formula_family(given.strip())
    return look_up("kernel", given, KERNELS)


@lru_cache(maxsize=256)
def check_positive_definite(family: type[Kernel], dimension: int) -> None:
    """Refuse a user's kernel that has a negative eigenvalue on a lattice of this dimension."""
    if family in BUILT_IN_KERNELS:
        return
    side = max(2, round(_TRIAL_POINTS ** (1 / dimension)))
    used = min(dimension, 8)
    lattice = np.indices((side,) * used).reshape(used, -1).T
    lattice = np.pad(lattice, ((0, 0), (0, dimension - used)))
    for spacing in _TRIAL_SPACINGS:
        matrix = family(float(spacing))(lattice)
        factor, failed = lapack.dpotrf(matrix + 1e-9 * np.eye(len(matrix)))
        if failed or not np.isfinite(factor).all():
            raise InputError(
                f"the kernel {family.label} is not positive definite in {dimension}-D: on a "
                f"lattice of spacing d = {spacing:.2g} its matrix has a negative eigenvalue"
            )


def kernel(name: str, *, shape: float | None = None, lengthscale: float | None = None) -> Kernel:
    """The kernel with this name or formula, given either its shape r or its lengthscale ℓ."""
    family = kernel_family(name)
    if shape is not None and lengthscale is None:
        return family(checks.positive("shape", shape))
    if lengthscale is not None and shape is None:
        return family(family.unit_shape / checks.positive("lengthscale", lengthscale))
    raise InputError("give a kernel either shape or lengthscale")
