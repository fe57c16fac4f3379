"""What a sweep will run: every combination of some values, each over several draws of the noise."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, product
from typing import Any

from pestolab.errors import InputError, look_up
from pestolab.experiments.setting import PARAMETERS, Setting, defaults, setting
from pestolab.experiments.sweeps.values import in_order, parse_values, values_text
from pestolab.inputs.parameters import Number, Value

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
        return tuple(dict.fromkeys(setting(**values) for values in given))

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
        return replace(self, values={k: v for k, v in self.values.items() if v != usual.get(k)})

    @cached_property
    def axes(self) -> dict[str, tuple[Value, ...]]:
        """The values that the runs take of each varied parameter. Seeds are only more draws."""
        keys = [key for key in self.varied if key != "seed"]
        found = {key: dict.fromkeys(getattr(s, key) for s in self.settings) for key in keys}
        return {key: in_order(values) for key, values in found.items() if len(values) > 1}

    @property
    def title(self) -> str:
        """Such as "Kernel × Size n, 30 draws"."""
        varied = " × ".join(PARAMETERS[key].label for key in self.varied if key in PARAMETERS)
        return f"{varied or 'One setting'}, {self.repeats:,} draw{'s' * (self.repeats > 1)}"

    @property
    def texts(self) -> dict[str, str]:
        """The plan as typed in a form or a link: `make_plan(**texts)` gives it back."""
        texts = {key: values_text(values) for key, values in self.values.items()}
        return texts | {REPEATS.key: str(self.repeats)}

    @property
    def command(self) -> str:
        """The command line that runs this plan."""
        options = [f"{option_name(key)} {text}" for key, text in self.texts.items()]
        flags = ["--baselines"] * self.baselines
        return " ".join(["pestolab sweep", *options, *flags, "--output runs.csv"])


def option_name(key: str) -> str:
    return "--" + key.replace("_", "-")


def make_plan(*, repeats: Value = REPEATS.default, baselines: bool = False, **given: Any) -> Plan:
    """A checked plan. Each parameter takes a value, a sequence, or text such as "1,5:20:4"."""
    parsed = {
        key: parse_values(look_up("a parameter", key, PARAMETERS), values)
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
    return Plan({key: parsed[key] for key in PARAMETERS if key in parsed}, draws, baselines)


def _check_seeds(seeds: list[int], draws: int) -> None:
    if any(later - earlier < draws for earlier, later in pairwise(seeds)):
        raise InputError(
            f"draw r has the seed + r, so seeds less than {draws} apart would repeat runs; "
            "give one seed, or one draw"
        )
    if seeds:
        PARAMETERS["seed"].parse(seeds[-1] + draws - 1)
