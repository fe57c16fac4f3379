"""Named values that users type: in a control, a link or a command line."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from pestolab.errors import InputError

Value = str | int | float


@dataclass(frozen=True)
class Parameter:
    """Free text, and the base of the other kinds."""

    key: str
    label: str
    help: str
    default: Value

    def parse(self, given: Value) -> Value:
        """The value that `given` stands for, or an InputError that says what is allowed."""
        return str(given)

    def refuse(self, given: Value, allowed: str) -> InputError:
        return InputError(f"{self.label} must be {allowed}; got {str(given)[:40]!r}")


@dataclass(frozen=True)
class Choice(Parameter):
    #: Labels by name.
    options: Mapping[str, str]

    def parse(self, given: Value) -> str:
        for name in self.options:
            if name.lower() == str(given).strip().lower():
                return name
        raise self.refuse(given, "one of " + ", ".join(self.options))


@dataclass(frozen=True)
class Number(Parameter):
    low: float
    high: float
    #: The positions of a slider.
    stops: tuple[float, ...] = ()
    whole: bool = False
    #: Words that may stand in place of a number.
    words: tuple[str, ...] = ()

    def parse(self, given: Value) -> Value:
        if isinstance(given, str):
            if (word := given.strip().lower()) in self.words:
                return word
            # In a whole number, 10,000 has a thousands mark; elsewhere a comma is a decimal one.
            thousands = self.whole and re.fullmatch(r"\d{1,3}(,\d{3})+", word)
            given = word.replace(",", "" if thousands else ".").replace("−", "-")
        try:
            number = float(given)
        except (TypeError, ValueError):
            number = math.nan
        if not self.low <= number <= self.high or (self.whole and not number.is_integer()):
            kind = "a whole number" if self.whole else "a number"
            span = f"{kind} from {as_text(self.low)} to {as_text(self.high)}"
            raise self.refuse(given, ", or ".join((span, *self.words)))
        return int(number) if self.whole else number + 0.0


@dataclass(frozen=True)
class OpenChoice(Choice):
    """One of the options, or any text that `check` does not refuse, such as a formula."""

    check: Callable[[str], object] = str

    def parse(self, given: Value) -> str:
        text = str(given).strip()
        if text.lower() in self.options or re.fullmatch(r"[a-zA-Z_]\w\w+", text):
            return super().parse(text)
        self.check(text)
        return text


def as_text(value: Value) -> str:
    """The shortest text that parses back to `value`."""
    text = str(value)
    return text.removesuffix(".0").replace("e-0", "e-") if type(value) is float else text


def log_stops(low: float, high: float, per_decade: int) -> tuple[float, ...]:
    """Slider positions, evenly spaced in the logarithm and rounded to two digits."""
    first, last = (round(per_decade * math.log10(end)) for end in (low, high))
    return tuple(float(f"{10 ** (k / per_decade):.2g}") for k in range(first, last + 1))
