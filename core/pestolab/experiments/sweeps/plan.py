"""What a sweep will run: every combination of some values, each over several draws of the noise."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, product
from typing import TYPE_CHECKING, Any

from pestolab.errors import InputError, look_up
from pestolab.experiments.parameters import SAME, SWEEP_PARAMETERS
from pestolab.experiments.setting import (
    LINE_DEFAULTS,
    Setting,
    defaults,
    functions_in,
    layout_of,
    prior_of,
    setting,
)
from pestolab.experiments.sweeps.values import in_order, parse_values, values_text
from pestolab.fit_options import AUTO
from pestolab.inputs.parameters import Number, Value
from pestolab.problems.own import is_own

if TYPE_CHECKING:
    import pandas as pd

MAX_RUNS = 100_000
MAX_SETTINGS = 10_000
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

    def aligned(self, runs: "pd.DataFrame") -> "pd.DataFrame":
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
        plain, theirs = defaults(), defaults(*self.values.get("method", ()))
        usual = {key: (value,) for key, value in plain.items() if value == theirs[key]}
        if self._may_be_on_the_line:
            usual = {
                key: one for key, one in usual.items() if key not in ("dimension", *LINE_DEFAULTS)
            }
        return replace(self, values={k: v for k, v in self.values.items() if v != usual.get(k)})

    @property
    def _may_be_on_the_line(self) -> bool:
        names = [*self.values.get("function", ()), *self.values.get("layout", ())]
        only_there = functions_in(1).keys() - functions_in(2).keys()
        return 1 in self.values.get("dimension", ()) or any(
            is_own(n) or n in only_there for n in names
        )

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
        varied = " × ".join(
            SWEEP_PARAMETERS[key].label for key in self.varied if key in SWEEP_PARAMETERS
        )
        return f"{varied or 'One setting'}, {self.repeats:,} draw{'s' * (self.repeats > 1)}"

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
    for count, limit, what in (
        (settings * draws, MAX_RUNS, "runs"),
        (settings, MAX_SETTINGS, "settings"),
    ):
        if count > limit:
            raise InputError(f"this sweep has {count:,} {what}; the limit is {limit:,}")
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
