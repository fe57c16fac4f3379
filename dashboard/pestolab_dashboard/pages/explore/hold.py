"""Hold: a second setting, kept in the address, to compare the current one with."""

from dataclasses import asdict
from urllib.parse import parse_qsl

from pestolab.experiments.setting import Setting, essentials, setting
from pestolab.inputs.parameters import Parameter, Value
from pestolab_dashboard.framework.state import State, address


def _setting(query: str) -> Setting:
    return setting(**dict(parse_qsl(query)))


class _Held(Parameter):
    def parse(self, given: Value) -> str:
        if _setting(str(given)).is_baseline:
            raise self.refuse(given, "that of a method with steps")
        return str(given)


HELD = _Held("held", "Held setting", "The query of another address of this page.", "")


def as_held(chosen: Setting) -> str:
    """The method is always there, so that the text of the opening setting is not empty."""
    return address("", {"method": chosen.method} | essentials(chosen)).removeprefix("?")


def held_setting(state: State) -> Setting | None:
    return _setting(state.text(HELD.key)) if state[HELD.key] else None


def differences(now: Setting, held: Setting) -> dict[str, tuple[Value, Value]]:
    """The values that differ, now and as held, by key."""
    before = asdict(held)
    return {key: (value, before[key]) for key, value in asdict(now).items() if value != before[key]}
