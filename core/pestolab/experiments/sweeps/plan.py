"""What a sweep will run: every combination of some values, each over several draws of the noise."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from pestolab.errors import InputError, look_up
from pestolab.experiments.parameters import SAME, SWEEP_PARAMETERS, OwnChoice
from pestolab.experiments.setting import Setting, defaults, layout_of, prior_of, setting
from pestolab.fit_options import AUTO
from pestolab.inputs.parameters import Number, Parameter, Value, as_text
from pestolab.problems import FUNCTIONS
from pestolab.problems.own import is_own
from pestolab.runtime.cache import cached_property

if TYPE_CHECKING:
    import pandas as pd

#: A table with one row a run. pandas is slow to import, so it loads only when one is made.
Runs: TypeAlias = "pd.DataFrame"

MAX_RUNS = 100_000
MAX_SETTINGS = 10_000
MAX_VALUES = 1000
REPEATS = Number(
    "repeats",
    "Draws",
    "How many times each setting runs. Draw r has the seed + r.",
    1,
    1,
    MAX_RUNS,
    (1, 3, 5, 10, 20, 30, 50, 100),
    whole=True,
)


@dataclass(frozen=True)
class Plan:
    """`make_plan(...)` makes a checked one."""

    #: By key. A parameter that is left out takes its default, which may depend on the method.
    values: Mapping[str, tuple[Value, ...]]
    repeats: int
    #: Whether to score the best and the last step in full too, as the paper's tables do.
    baselines: bool = False
    #: Whether to measure the centres too: their fill distance, Lebesgue constant and so on.
    measures: bool = True

    @cached_property
    def settings(self) -> tuple[Setting, ...]:
        """The settings of draw 0. Sizes that a grid rounds to the same square count once."""
        combinations = product(*self.values.values())
        given = (dict(zip(self.values, values, strict=True)) for values in combinations)
        return tuple(dict.fromkeys(map(self._setting, given)))

    def _setting(self, given: dict[str, Value]) -> Setting:
        """Where Auto is set against a stated kernel or shape, both get the same prior draw."""
        chosen = setting(**given)
        for key in ("kernel", "shape") if prior_of(chosen) else ():
            stated = [value for value in self.values.get(key, ()) if value != AUTO]
            if stated and (getattr(chosen, key), getattr(chosen, f"prior_{key}")) == (AUTO, SAME):
                given = given | {f"prior_{key}": stated[0]}
                chosen = setting(**given)
        return chosen

    @cached_property
    def rounded_sizes(self) -> dict[tuple[str, int], int]:
        """The n that was asked for, by layout and true n, where other layouts have just that n."""
        taken = {(one.layout, one.dimension, one.n) for one in self.settings}
        asked = [int(n) for n in self.values.get("n", ()) if any(n == one[2] for one in taken)]
        return {
            (layout, count): n
            for layout, dimension in {one[:2] for one in taken if not is_own(one[0])}
            for n in asked
            if (count := layout_of(layout).count(n, dimension)) not in asked
        }

    def aligned(self, runs: Runs) -> Runs:
        """The runs with n as it was asked for, so that layouts compare in one column."""
        sizes = zip(runs["layout"], runs["n"], strict=True)
        return runs.assign(n=[self.rounded_sizes.get(size, size[1]) for size in sizes])

    @property
    def count(self) -> int:
        """The number of runs."""
        return len(self.settings) * self.repeats

    @property
    def varied(self) -> tuple[str, ...]:
        """The keys that have more than one value."""
        return tuple(key for key, values in self.values.items() if len(values) > 1)

    @cached_property
    def essential(self) -> "Plan":
        """The same runs, without the values that only restate a default."""
        others = [defaults(*self.values.get("method", ()))]
        names = [*self.values.get("function", ()), *self.values.get("layout", ())]
        only_1d = [name for name, one in FUNCTIONS.items() if 2 not in one.dimensions]
        if 1 in self.values.get("dimension", ()) or any(is_own(n) or n in only_1d for n in names):
            others.append(defaults(dimension=1) | {"dimension": 1})
        usual = {key: (v,) for key, v in defaults().items() if all(v == one[key] for one in others)}
        return replace(self, values={k: v for k, v in self.values.items() if v != usual.get(k)})

    @cached_property
    def axes(self) -> dict[str, tuple[Value, ...]]:
        """The values that the runs take of each varied parameter. Seeds are only more draws."""
        keys = [key for key in self.varied if key != "seed"]
        found = {key: dict.fromkeys(getattr(s, key) for s in self.settings) for key in keys}
        if "n" in found:
            found["n"] = {self.rounded_sizes.get((s.layout, s.n), s.n): None for s in self.settings}
        return {key: in_order(values) for key, values in found.items() if len(values) > 1}

    @property
    def title(self) -> str:
        """Such as "Kernel × Size n, 30 draws"."""
        labels = [SWEEP_PARAMETERS[key].label for key in self.varied if key in SWEEP_PARAMETERS]
        draws = f"{self.repeats:,} draw{'s' * (self.repeats > 1)}"
        return f"{' × '.join(labels) or 'One setting'}, {draws}"

    @property
    def texts(self) -> dict[str, str]:
        """The plan as typed in a form or a link: `make_plan(**texts)` gives it back."""
        texts = {key: values_text(values) for key, values in self.values.items()}
        return texts | {REPEATS.key: str(self.repeats)}


def make_plan(*, repeats: Value = REPEATS.default, baselines: bool = False, **given: Any) -> Plan:
    """A checked plan. Each parameter takes a value, a sequence, or text such as "1,5:20:4"."""
    parsed = {
        key: parse_values(look_up("a parameter", key, SWEEP_PARAMETERS), values)
        for key, values in given.items()
        if values is not None
    }
    draws = int(REPEATS.parse(repeats))
    settings = math.prod(map(len, parsed.values()))
    if settings * draws > MAX_RUNS:
        raise InputError(f"this sweep has {settings * draws:,} runs; the limit is {MAX_RUNS:,}")
    if settings > MAX_SETTINGS:
        raise InputError(f"this sweep has {settings:,} settings; the limit is {MAX_SETTINGS:,}")
    _check_seeds([int(seed) for seed in parsed.get("seed", ())], draws)
    plan = Plan({key: parsed[key] for key in SWEEP_PARAMETERS if key in parsed}, draws, baselines)
    _ = plan.settings  # Making them checks each combination.
    return plan


def _check_seeds(seeds: list[int], draws: int) -> None:
    if any(later - earlier < draws for earlier, later in pairwise(seeds)):
        raise InputError(
            f"draw r has the seed + r, so seeds less than {draws} apart would repeat runs; "
            "give one seed, or one draw"
        )
    if seeds:
        SWEEP_PARAMETERS["seed"].parse(seeds[-1] + draws - 1)


def parse_values(parameter: Parameter, given: Any) -> tuple[Value, ...]:
    """The distinct values in a value, a text such as "1,5:20:4,auto", or a sequence of those.

    Numbers come in rising order, then words in the order given.
    """
    values: dict[Value, None] = {}
    for item in _items(parameter, given):
        if isinstance(parameter, Number) and ":" in str(item):
            values |= dict.fromkeys(map(parameter.parse, _range(parameter, str(item))))
        else:
            values[parameter.parse(item)] = None
        if len(values) > MAX_VALUES:
            raise InputError(f"{parameter.label} has more than the limit of {MAX_VALUES:,} values")
    if not values:
        raise InputError(f"{parameter.label} needs at least one value")
    return in_order(values)


def in_order(values: Iterable[Value]) -> tuple[Value, ...]:
    """Numbers in rising order, then words as they came."""
    return tuple(sorted(values, key=lambda value: np.inf if isinstance(value, str) else value))


def values_text(values: Iterable[Value]) -> str:
    """Text that `parse_values` reads back."""
    return ",".join(as_text(value) or "none" for value in values)


def split_list(text: str) -> list[str]:
    """The items between commas. A comma inside brackets belongs to its formula."""
    items, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if character == "," and depth <= 0:
            items.append("")
        else:
            items[-1] += character
    return [item.strip() for item in items if item.strip()]


def _items(parameter: Parameter, given: Any) -> Iterator[Any]:
    takes_arrays = isinstance(parameter, OwnChoice)
    is_array = takes_arrays and hasattr(given, "shape") and np.asarray(given).dtype.kind in "biuf"
    several = np.iterable(given) and not isinstance(given, str) and not is_array
    for entry in given if several else (given,):
        if isinstance(entry, str):
            yield from split_list(entry) or [entry] * (parameter.default == entry)
        else:
            yield str(entry) if np.iterable(entry) and not takes_arrays else entry


def _range(parameter: Number, text: str) -> list[float]:
    parts = [part.strip() for part in text.split(":")]
    if len(parts) < 3 or parts[3:] not in ([], ["log"]):
        raise parameter.refuse(text, "a list, or a range FIRST:LAST:COUNT or FIRST:LAST:COUNT:log")
    first, last = map(parameter.parse, parts[:2])
    if isinstance(first, str) or isinstance(last, str):
        raise parameter.refuse(text, "a range between two numbers")
    label = f"{parameter.label}: the COUNT in FIRST:LAST:COUNT"
    count = int(Number("count", label, "", 2, 2, MAX_VALUES, whole=True).parse(parts[2]))
    if parts[3:] and min(first, last) <= 0:
        raise parameter.refuse(text, "above zero at both ends of a log range")
    spaced, digits = (np.geomspace, 6) if parts[3:] else (np.linspace, 12)
    # Rounding gives 0.3 and not 0.30000000000000004, so that values stay readable.
    inner = [
        round(value) if parameter.whole else float(f"{value:.{digits}g}")
        for value in spaced(first, last, count)[1:-1]
    ]
    return [first, *inner, last]
