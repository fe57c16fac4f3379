from dataclasses import replace
from functools import cache

import pytest

import pestolab
from pestolab import analysis


@pytest.fixture(scope="session")
def fine_spectrum():
    """Eigenvalues from 3,000 midpoints at lengthscale 0.1, without the bulky eigenfunctions."""

    @cache
    def spectrum(name):
        full = analysis.mercer(pestolab.kernel(name, lengthscale=0.1), n=3000)
        return replace(full, eigenfunctions=None)

    return spectrum
