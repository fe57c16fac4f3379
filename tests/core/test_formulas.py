"""Typed formulas, and kernels of the user's own."""

import pickle
from dataclasses import dataclass

import numpy as np
import pytest
from latex2mathml.converter import convert
from numpy.testing import assert_allclose

import pestolab
from pestolab.inputs.formulas import Formula
from surfaces import noisy

x, y = np.random.default_rng(0).random((2, 50))


@pytest.mark.parametrize(
    ("text", "values", "latex"),
    [
        ("sin(6*x)*y", np.sin(6 * x) * y, r"\operatorname{sin}\left(6\,x\right)\,y"),
        ("-x^2^y", -(x ** (2**y)), "-{x}^{{2}^{y}}"),
        ("  X² − π·(y - 1)", x**2 - np.pi * (y - 1), r"{x}^{2}-\pi \,\left(y-1\right)"),
        ("x-(y-1e-7)", x - y + 1e-7, r"x-\left(y-1\cdot 10^{-7}\right)"),
        ("(x>0.5) - (y<=x)", 1.0 * (x > 0.5) - (y <= x), None),
        ("max(x, y)/(1+abs(x))", np.maximum(x, y) / (1 + x), None),
        ("x*2", 2 * x, r"x\cdot 2"),
        ("3", np.full(50, 3.0), "3"),
    ],
)
def test_a_formula_is_its_arithmetic(text, values, latex):
    formula = Formula(text, ("x", "y"))
    assert_allclose(formula(x, y), values)
    assert formula.latex == latex if latex else "<math" in convert(formula.latex)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x^2 + 2x", "character 8: a \\* is missing"),
        ("x y", "character 3: a \\* is missing"),
        ("x(y+1)", "a \\* is missing after x"),
        ("sin(x) + cos(y", "character 13: this bracket is not closed"),
        ("x)", "character 2: this bracket was never opened"),
        ("x +", "ends too soon"),
        ("", "ends too soon"),
        ("x^2 + z", "character 7: z is unknown"),
        ("0,5*x", "decimals take a point"),
        ("open(x)", "open is not one of the functions"),
        ("x.real", "is not arithmetic"),
        ("__import__('os')", "character 1: “_” has no meaning"),
        ("x+" * 100 + "x", "at most 200"),
        ("y + sqrt(x - 2)", "character 5: sqrt\\(x - 2\\) is not finite at x = 0.637, y = "),
        ("9^9^9^9", "9\\^9\\^9 is not finite"),
    ],
)
def test_a_mistake_is_named_with_its_place(text, message):
    with pytest.raises(pestolab.InputError, match=message):
        Formula(text, ("x", "y"))(x, y)


def test_any_text_gives_values_or_a_message():
    rng, answered = np.random.default_rng(0), 0
    words = [*"xy12.()+-*/^,<= e", "sin(", "max(", "if", "not ", "1j", "lambda", "((((", "0x1"]
    for _ in range(4000):
        try:
            formula = Formula("".join(rng.choice(words, rng.integers(1, 7))), ("x", "y"))
            answered += np.isfinite(formula(x, y)).all() and bool(formula.latex)
        except pestolab.InputError as error:
            assert "at character" in str(error)
    assert answered > 50


class Tall(pestolab.Kernel):
    def profile(self, squared, dimension):
        return 2 / np.sqrt(1 + squared)


@dataclass(frozen=True)
class Cauchy(pestolab.Kernel):
    power: float = 3

    def profile(self, squared, dimension):
        return (1 + squared) ** -self.power


@pytest.mark.parametrize("method", pestolab.METHODS)
@pytest.mark.parametrize(
    "kernel", [Tall(4), Cauchy(4, 0.5), pestolab.kernel("7/sqrt(1+d^2)", shape=4)], ids=repr
)
def test_a_users_kernel_is_scaled_and_keeps_its_fields(kernel, method):
    X, values, Z = noisy(80)
    own, same = (
        pestolab.fit(X, values, method, one, None, 0.01, 0.1)
        for one in (kernel, pestolab.kernel("imq", shape=4))
    )
    assert_allclose(own.predict(Z), same.predict(Z), atol=1e-8)


@pytest.mark.parametrize(
    ("text", "fine_on_a_line"),
    [("1-d", False), ("exp(-d^3)", False), ("d<1", False), ("max(1-d,0)", True), ("cos(d)", True)],
)
def test_a_kernel_must_be_positive_definite(text, fine_on_a_line):
    X, values, _ = noisy(40)
    for points in (X,) if fine_on_a_line else (X, X[:, 0]):
        with pytest.raises(pestolab.InputError, match="not positive definite"):
            pestolab.fit(points, values, kernel=text)
    if fine_on_a_line:
        assert pestolab.fit(X[:, 0], values, kernel=text).kernel.name == text


def test_a_fit_with_a_formula_kernel_is_saved(tmp_path):
    X, values, Z = noisy(60)
    fit = pestolab.fit(X, values, kernel="sin(d)/d")
    fit.save(tmp_path / "model")
    for copy in (pestolab.load(tmp_path / "model"), pickle.loads(pickle.dumps(fit))):
        assert np.array_equal(copy.predict_std(Z), fit.predict_std(Z))
