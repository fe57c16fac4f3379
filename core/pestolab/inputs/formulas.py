"""Formulas that users type. One may come from a link, so it is never run as code.

Python's parser gives the tree; only arithmetic and the listed functions in it are given a meaning.
"""

import ast
import math
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pestolab.errors import InputError
from pestolab.runtime.arrays import Floats

#: With arrays of floats alone, the length also bounds the time.
LONGEST_FORMULA = 200

CONSTANTS = {"pi": math.pi, "e": math.e}
_IN_NUMPY = "sin cos tan sinh cosh tanh asin acos atan exp log log10 sqrt abs sign floor ceil"
FORMULA_FUNCTIONS: dict[str, np.ufunc] = {
    name: getattr(np, name) for name in (*_IN_NUMPY.split(), "atan2", "hypot", "mod")
} | {"ln": np.log, "min": np.minimum, "max": np.maximum}
# Each operator's function, its LaTeX and how tightly it binds.
_OPERATORS: dict[type[ast.AST], tuple[Callable[..., Any], str, int]] = {
    ast.Lt: (np.less, "<", 4),
    ast.LtE: (np.less_equal, r"\le ", 4),
    ast.Gt: (np.greater, ">", 4),
    ast.GtE: (np.greater_equal, r"\ge ", 4),
    ast.Add: (np.add, "+", 1),
    ast.Sub: (np.subtract, "-", 1),
    ast.UAdd: (np.positive, "+", 1),
    ast.USub: (np.negative, "-", 1),
    ast.Mult: (np.multiply, r"\,", 2),
    ast.Div: (np.divide, "/", 2),
    ast.Pow: (np.power, "^", 3),
}
_SPELLINGS = {"^": "**", "²": "**2", "³": "**3", "·": "*", "×": "*", "−": "-", "π": "pi", "÷": "/"}


@dataclass(frozen=True)
class Formula:
    """A function of arrays, made from text. Bad text raises an error that names its place."""

    text: str
    variables: tuple[str, ...]
    _tree: ast.expr = field(init=False, compare=False, repr=False)
    #: For each character that the parser saw, its place in the text.
    _places: list[int] = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        if len(self.text) > LONGEST_FORMULA:
            raise InputError(f"a formula can have at most {LONGEST_FORMULA} characters")
        pieces = [" " if c.isspace() else _SPELLINGS.get(c, c.lower()) for c in self.text]
        for place, piece in enumerate(pieces):
            if not re.fullmatch(r"[a-z0-9 .,()+\-*/<>=]+", piece):
                raise self._mistake(f"“{self.text[place]}” has no meaning here", place)
        source = "".join(pieces).lstrip()
        places = [place for place, piece in enumerate(pieces) for _ in piece]
        object.__setattr__(self, "_places", [*places[len(places) - len(source) :], len(self.text)])
        object.__setattr__(self, "_tree", self._parse(source))
        self._check(self._tree)

    def __call__(self, *values: Floats) -> Floats:
        """The formula at the variables' values, which must all come out finite."""
        given = dict(zip(self.variables, values, strict=True))
        with np.errstate(all="ignore"):
            result = np.empty(np.shape(values[0]))
            result[...] = _value(self._tree, given)
            if np.abs(result).max(initial=0) < 1e100:
                return result
            index = np.flatnonzero(~(np.abs(result) < 1e100))[0]
            point = {name: np.ravel(value)[index] for name, value in given.items()}
            node = next(n for n in _inside_out(self._tree) if not abs(_value(n, point)) < 1e100)
            size = "too large" if np.isfinite(_value(node, point)) else "not finite"
        where = ", ".join(f"{name} = {round(value, 100):.3g}" for name, value in point.items())
        cause = f"{self._part(node)} is {size} at {where}"
        raise self._mistake(cause, self._places[node.col_offset])

    @property
    def latex(self) -> str:
        return _latex(self._tree)

    def uses(self, variable: str) -> bool:
        return any(isinstance(n, ast.Name) and n.id == variable for n in _inside_out(self._tree))

    def _parse(self, source: str) -> ast.expr:
        if source.count("(") != source.count(")"):
            depths = np.cumsum([(c == "(") - (c == ")") for c in self.text])
            if depths.min() < 0:
                raise self._mistake("this bracket was never opened", int(np.argmax(depths < 0)))
            closed = np.flatnonzero(depths < depths[-1])
            raise self._mistake("this bracket is not closed", closed[-1] + 1 if len(closed) else 0)
        # A number or a bracket, and then at once a name or a bracket.
        number = r"(?<![a-z0-9.])(?>(\d+\.?\d*|\.\d+)(e[+-]?\d+)?)"
        if gap := re.search(rf"({number}|\)) *(?=[a-z(])|[a-z)] +(?=[a-z0-9])", source):
            raise self._mistake("a * is missing", self._places[gap.end()])
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(source, mode="eval").body
        except (SyntaxError, MemoryError, RecursionError) as error:
            offset = (getattr(error, "offset", 0) or len(source) + 1) - 1
            place = self._places[min(offset, len(source))]
            cause = f"“{self.text[place : place + 1]}” is out of place"
            raise self._mistake(cause if self.text[place:] else "it ends too soon", place) from None

    def _check(self, node: ast.expr) -> None:
        cause, names = "", (*self.variables, *CONSTANTS)
        match node:
            case ast.Constant(int() | float()):
                pass
            case ast.Name(name) if name in FORMULA_FUNCTIONS:
                cause = f"{name} needs brackets, as in {name}({self.variables[0]})"
            case ast.Name(name):
                cause = "" if name in names else f"{name} is unknown: use {', '.join(names)}"
            case ast.Call(ast.Name(name), _, []) if name in names:
                cause = f"a * is missing after {name}"
            case ast.Call(ast.Name(name), _, []) if name not in FORMULA_FUNCTIONS:
                cause = f"{name} is not one of the functions {', '.join(FORMULA_FUNCTIONS)}"
            case ast.Call(ast.Name(name), arguments, []):
                count = FORMULA_FUNCTIONS[name].nin
                if len(arguments) != count:
                    cause = f"{name} takes {count} value{'s' * (count > 1)}; decimals take a point"
            case ast.BinOp(op=o) | ast.UnaryOp(o) | ast.Compare(ops=[o]) if type(o) in _OPERATORS:
                pass
            case ast.Tuple():
                cause = "a comma only separates a function's values; decimals take a point"
            case _:
                cause = f"{self._part(node)} is not arithmetic"
        if cause:
            raise self._mistake(cause, self._places[node.col_offset])
        for operand in _operands(node):
            self._check(operand)

    def _part(self, node: ast.expr) -> str:
        last = self._places[(node.end_col_offset or 1) - 1]
        return self.text[self._places[node.col_offset] : last + 1]

    def _mistake(self, cause: str, place: int) -> InputError:
        return InputError(f"In “{' '.join(self.text.split())}”, at character {place + 1}: {cause}")


def _operands(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.Call):
        return node.args
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]


def _inside_out(node: ast.expr) -> Iterator[ast.expr]:
    for operand in _operands(node):
        yield from _inside_out(operand)
    yield node


def _operator(node: Any) -> tuple[Callable[..., Any], str, int]:
    return _OPERATORS[type(node.ops[0] if isinstance(node, ast.Compare) else node.op)]


def _value(node: ast.expr, given: dict[str, Any]) -> Any:
    operands = [_value(operand, given) for operand in _operands(node)]
    match node:
        case ast.Constant(int(number) | float(number)):
            return float(number)
        case ast.Name(name):
            return given[name] if name in given else CONSTANTS[name]
        case ast.Call(ast.Name(name)):
            return FORMULA_FUNCTIONS[name](*operands)
    return np.asarray(_operator(node)[0](*operands), dtype=float)


def _latex(node: ast.expr, binding: int = 0) -> str:
    """In brackets, if it binds less tightly than `binding`."""
    operands = _operands(node)
    match node:
        case ast.Constant(int(number) | float(number)):
            digits, _, power = f"{number:.12g}".partition("e")
            text, own = (rf"{digits}\cdot 10^{{{int(power)}}}", 2) if power else (digits, 4)
        case ast.Name(name):
            text, own = r"\pi " if name == "pi" else name, 4
        case ast.Call(ast.Name(name)):
            forms = {"sqrt": r"\sqrt{%s}", "abs": r"\left|%s\right|"}
            form = forms.get(name, rf"\operatorname{{{name}}}\left(%s\right)")
            text, own = form % ",".join(map(_latex, operands)), 4
        case ast.Compare():
            text, own = rf"\left[{_operator(node)[1].join(map(_latex, operands))}\right]", 4
        case ast.UnaryOp(operand=operand):
            text, own = _operator(node)[1] + _latex(operand, 2), 1
        case ast.BinOp(top, ast.Div(), bottom):
            text, own = rf"\frac{{{_latex(top)}}}{{{_latex(bottom)}}}", 2
        case ast.BinOp(base, ast.Pow(), exponent):
            text, own = f"{{{_latex(base, 4)}}}^{{{_latex(exponent)}}}", 3
        case _:
            _, sign, own = _operator(node)
            left, right = _latex(operands[0], own), _latex(operands[1], 2)
            needs_dot = own == 2 and right.lstrip("{")[0].isdigit()
            text = left + (r"\cdot " if needs_dot else sign) + right
    return text if own >= binding else rf"\left({text}\right)"
