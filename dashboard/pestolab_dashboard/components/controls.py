"""Controls for parameters.

They are native inputs, tagged with their parameter's key. `assets/js/controls.js` reads and sets
them directly, since an update through React costs more than a frame.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from dash import html
from dash.development.base_component import Component

from pestolab.inputs.parameters import Choice, Number, Parameter, Value, as_text

Child = Component | str | None

_PLAIN_TEXT: dict[str, Any] = {"type": "text", "autoComplete": "off", "spellCheck": False}


class Native(Component):
    """Any HTML element, with attributes in React's spelling."""

    # Dash imports a module of this name for every instance, and finds the class in `main.js`.
    _namespace = "pestolab_dashboard"
    _type = "Native"

    def __init__(self, tag: str, attributes: Mapping[str, Any], children: Any = None) -> None:
        self._prop_names = ["children", "id", "tag", "attributes"]
        self._valid_wildcard_attributes = []
        super().__init__(tag=tag, attributes=attributes, children=children)  # type: ignore[no-untyped-call]


def element(tag: str, *children: Child, css: str = "", **attributes: Any) -> Native:
    """An element. In attribute names `_` stands for `-`, as in `data_key`; None is left out."""
    named = {name.replace("_", "-"): v for name, v in attributes.items() if v is not None}
    content = [child for child in children if child is not None]
    return Native(tag, named | ({"className": css} if css else {}), content or None)


def when(flag: str, *children: Child) -> Native:
    """Shows its children only while the view has `flag`; `!flag` is the opposite."""
    return element("div", *children, css="when", data_when=flag, hidden=True)


def resetting(keys: Iterable[str], control: Child) -> Native:
    """A control whose use restores the defaults of `keys`, as when it restates their value."""
    return element("div", control, data_replaces=" ".join(keys))


def row(*children: Child) -> Native:
    return element("div", *children, css="row")


def group(title: str, *children: Child) -> Native:
    """A titled set of controls in the sidebar."""
    return element("section", html.H2(title), *children, css="group")


def fold(title: str, *children: Child) -> Native:
    """A group that starts folded away."""
    return element("details", html.Summary(title), *children, css="group")


def labelled(parameter: Parameter, *inputs: Child, beside: Sequence[Child] = ()) -> Native:
    """Inputs under their label and explanation, with room for a message about a bad value."""
    key = parameter.key
    label = element("label", parameter.label, htmlFor=f"control-{key}")
    tip = element("span", parameter.help, css="tip", id=f"help-{key}", role="tooltip")
    error = element("p", css="error", id=f"error-{key}", data_error=key, role="alert")
    head = element("div", label, element("span", "?", tip, css="help"), *beside, css="head")
    return element("div", head, *inputs, error, css="control")


def _bound(parameter: Parameter) -> dict[str, Any]:
    key = parameter.key
    return {"id": f"control-{key}", "data_key": key, "aria_describedby": f"help-{key} error-{key}"}


def _labels(parameter: Parameter) -> Mapping[str, str]:
    return parameter.options if isinstance(parameter, Choice) else {}


def options(labels: Mapping[str, str]) -> list[Native]:
    return [element("option", label, value=name) for name, label in labels.items()]


def bare_select(parameter: Choice) -> Native:
    """A list to pick from, with no label, for a figure's heading or a toolbar."""
    names = {"aria_label": parameter.label, "title": parameter.help}
    return element("select", *options(parameter.options), data_key=parameter.key, **names)


def select(
    parameter: Parameter, labels: Mapping[str, str] | None = None, beside: Sequence[Child] = ()
) -> Native:
    """A list to pick from: a choice's own options, or `labels` where the data decide them."""
    box = element("select", *options(labels or _labels(parameter)), **_bound(parameter))
    return labelled(parameter, box, beside=beside)


def choice_or_text(
    parameter: Parameter, beside: Sequence[Child] = (), example: str = "", below: Child = None
) -> Native:
    """The menu of an `OpenChoice`. Its last entry opens a box whose text acts as it is typed.

    The box starts with `example`, and has `below` under it, such as the typeset formula.
    """
    last = element("option", "Formula…", value="", data_formula=example)
    menu = element("select", *options(_labels(parameter)), last, **_bound(parameter))
    names = {"id": f"formula-{parameter.key}", "aria_label": f"{parameter.label} as a formula"}
    box = element("input", placeholder=example, **_PLAIN_TEXT, **_bound(parameter) | names)
    formula = element("div", box, below, css="formula", hidden=True)
    return labelled(parameter, menu, formula, beside=beside)


def text_input(parameter: Parameter, placeholder: str = "", css: str = "") -> Native:
    return element("input", css=css, placeholder=placeholder, **_PLAIN_TEXT, **_bound(parameter))


def text_box(parameter: Parameter, placeholder: str = "", beside: Sequence[Child] = ()) -> Native:
    return labelled(parameter, text_input(parameter, placeholder), beside=beside)


def track(parameter: Parameter) -> Native:
    """A bare slider over a number's stops."""
    stops = parameter.stops if isinstance(parameter, Number) else ()
    scale: dict[str, Any] = {"max": len(stops) - 1, "data_stops": " ".join(map(as_text, stops))}
    names = {"data_key": parameter.key, "aria_label": f"{parameter.label} slider"}
    return element("input", type="range", **scale, **names)


def slider(parameter: Parameter, beside: Sequence[Child] = ()) -> Native:
    """A slider over a number's stops, and a box for any other value."""
    box = text_input(parameter, css="number")
    return labelled(parameter, row(track(parameter), box), beside=beside)


def set_button(label: Child, changes: Mapping[str, Value | None], title: str = "") -> Native:
    """Sets values, where None restores a default. It looks pressed while they hold."""
    texts = {key: None if value is None else as_text(value) for key, value in changes.items()}
    return element("button", label, data_set=json.dumps(texts), title=title or None)


def tabs(parameter: Parameter, resets: Sequence[str] = ()) -> Native:
    """A row of buttons, one for each option. Picking one restores the defaults of `resets`."""
    labels, defaults = _labels(parameter), dict.fromkeys(resets)
    buttons = [set_button(labels[name], {parameter.key: name} | defaults) for name in labels]
    return element("div", *buttons, css="tabs", role="group", aria_label=parameter.label)


def switch(parameter: Choice) -> Native:
    """A tick box for a `state.toggle`."""
    box = element("input", type="checkbox", data_key=parameter.key)
    return element("label", box, parameter.label, css="switch", title=parameter.help)


def ticks(key: str, labels: Mapping[str, str]) -> Native:
    """Chips that add their name to a comma-separated value, or take it out."""
    box = partial(element, "input", type="checkbox", data_key=key)
    chips = [element("label", box(data_tick=name), label) for name, label in labels.items()]
    return element("div", *chips, css="ticks")


def action_button(
    label: str,
    action: str,
    argument: str = "",
    css: str = "",
    title: str = "",
    repeats: bool = False,
    copies: bool = False,
) -> Native:
    """Runs one of the page's actions. A label of one symbol is read aloud as `title`.

    A double click counts once, unless the action `repeats`. An action whose outcome is text for the
    clipboard `copies`. A `primary` button does nothing while a control holds a refused value.
    """
    names = {"title": title or None, "aria_label": title if len(label) == 1 else None}
    sent = {"data_action": action, "data_argument": argument}
    kinds = {"data_repeats": repeats or None, "data_copies": copies or None}
    return element("button", label, css=css, **sent, **kinds, **names)


def file_button(
    label: str, accept: str, css: str = "", kind: str = "", most_bytes: int | None = None
) -> Native:
    """Sends a file to the attachment `kind`, or else to `upload`, as a drop on the page does."""
    chooser = element("input", type="file", accept=accept, data_upload=kind, data_limit=most_bytes)
    return element("label", label, chooser, css=f"button {css}")
