"""Whatever a view fills has a slot on its page. The browser would drop it without a word."""

import io
from contextlib import ExitStack
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd
import pytest
from dash.development.base_component import Component

from pestolab.experiments import reproduce
from pestolab.experiments.sweeps import make_plan
from pestolab.inputs.parameters import Choice
from pestolab_dashboard.framework.page import Gesture, Workspace
from pestolab_dashboard.framework.state import read_state
from pestolab_dashboard.pages import make_pages

#: The choices that change which slots a page fills. Each is tried at every one of its options.
VARIED = {
    "explore": ["method", "compare", "first", "third", "curves"],
    "sweep": ["view"],
    "paper": ["table"],
    "data": ["second", "paused"],
    "kernels": ["view"],
    "scenes": [],
}


@pytest.fixture
def pages(tmp_path, monkeypatch):
    monkeypatch.setattr(reproduce, "PAPER_PLAN", make_plan(n=169, repeats=2, baselines=True))
    with ExitStack() as on_exit:
        yield make_pages(Workspace(tmp_path, on_exit))


def slots_in(content):
    """The slots among components, as pairs of a view's field and a key."""
    if isinstance(content, list | tuple):
        return {slot for child in content for slot in slots_in(child)}
    if not isinstance(content, Component):
        return set()
    attributes, id = getattr(content, "attributes", {}), getattr(content, "id", "")
    own = {
        ("figures", attributes.get("data-figure")),
        ("texts", attributes.get("data-text")),
        ("parts", id.startswith("part-") and id.removeprefix("part-")),
    }
    return {slot for slot in own if slot[1]} | slots_in(getattr(content, "children", None))


def filled(view):
    return {(kind, key) for kind in ("figures", "texts", "parts") for key in getattr(view, kind)}


def state_of(page, query):
    state, errors = read_state(page.parameters, query)
    assert errors == {}
    return state


def views(page, query):
    """The page's views until its work is done, and then a frame."""
    state = state_of(page, query)
    yield (view := page.view(state))
    while view.refresh_ms is not None:
        yield (view := page.view(state))
    if page.step_view and view.steps:
        yield page.step_view(state)


def query_of(link):
    return dict(parse_qsl(urlsplit(link).query))


def table(inputs):
    points = np.random.default_rng(0).uniform(size=(40, len(inputs)))
    frame = pd.DataFrame(points, columns=list(inputs)).assign(v=np.sin(3 * points).sum(axis=1))
    return io.BytesIO(frame.to_csv(index=False).encode())


def situations(page, pages):
    """Queries for the page's main variants, with what they need done first."""
    if page.name == "explore":
        yield {"n": "25", "shape": "auto", "regularization": "auto"}
    elif page.name == "sweep":
        yield {}
        yield (query := {"n": "25,36", "shape": "2,5", "repeats": "2"})
        page.actions["run"](state_of(page, query), Gesture())
        yield query
    elif page.name == "data":
        yield {}
        yield {"file": "gone"}
        for inputs in ("x", "xyz", "xy"):
            query = query_of(page.upload(table(inputs), "table.csv").go_to)
            yield query | {"inputs": ",".join(inputs), "value": "v"}
        points = page.attachments["points"](table("xy"), "points.csv").changes["points"]
        yield query | {"points": points, "suggest": "2"}
    elif page.name == "scenes":
        yield {}
        explore = pages["explore"]
        explore.actions["pin"](state_of(explore, {"n": "25", "curves": "terms"}), Gesture())
        yield {"b": page.view(state_of(page, {})).values["a"]}
    else:
        yield {}


def test_every_page_is_covered(pages):
    assert set(pages) == set(VARIED)


@pytest.mark.parametrize("name", VARIED)
def test_every_key_that_a_view_fills_has_a_slot(pages, name):
    page, seen = pages[name], set()
    choices = {p.key: p.options for p in page.parameters if isinstance(p, Choice)}
    variants = [{}, *({key: option} for key in VARIED[name] for option in choices[key])]
    slots = slots_in(page.layout())
    for query in situations(page, pages):
        for variant in variants:
            for view in views(page, query | variant):
                assert filled(view) - slots - slots_in(list(view.parts.values())) == set()
                seen |= filled(view)
    # The variants reach far enough to fill every figure and part.
    assert {slot for slot in slots - seen if slot[0] != "texts"} == set()
