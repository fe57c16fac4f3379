"""While a value is refused, the page shows the last good one and says so."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from pestolab.errors import InputError
from pestolab.inputs.parameters import Choice
from pestolab_dashboard.components.slots import STEP
from pestolab_dashboard.framework.page import View
from pestolab_dashboard.framework.state import COMMON, State

# These choose what to see of a result, so they cannot be why there is none.
_BLAMELESS = {STEP.key, *(parameter.key for parameter in COMMON)}


def with_stand_in(message: str, state: State, key: str) -> str:
    """The message about a refused value, followed by the value that is shown instead."""
    parameter, text = state.parameters[key], state.text(key)
    label = parameter.options.get(text, text) if isinstance(parameter, Choice) else text
    return f"{message.rstrip('.')}. Still showing {label}." if label else message


def nearest_view(
    view: Callable[[State], View], state: State, good: State
) -> tuple[View, State, dict[str, str]]:
    """The view, the state that it shows, and a message for each key that had to go back.

    Values that are each allowed may be refused together. Then as few as will do go back to those
    of the `good` state.
    """
    try:
        return view(state), state, {}
    except InputError as error:
        keys = [*{**good.given, **state.given}][::-1]
        changed = [key for key in keys if key not in _BLAMELESS and state[key] != good[key]]
        for back in [*([key] for key in changed), *([changed] if len(changed) > 1 else [])]:
            kept = {key: value for key, value in state.given.items() if key not in back}
            restored = {key: value for key, value in good.given.items() if key in back}
            earlier = replace(state, given=kept | restored)
            with suppress(InputError):
                messages = {key: with_stand_in(str(error), earlier, key) for key in back}
                return view(earlier), earlier, messages
        raise
