"""The pages. To add one, give its module a `page(workspace)` and list it here."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from pestolab.problems import own
from pestolab_dashboard.exports import figure_exports
from pestolab_dashboard.framework import jobs
from pestolab_dashboard.framework.page import Action, Outcome, Page, Workspace
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages import data, explore, kernels, paper, scenes, sweep
from pestolab_dashboard.pages.scenes.edits import pin
from pestolab_dashboard.talks.talk_file import Need

_MODULES = (explore, sweep, paper, data, kernels)


def _own_files(state: State) -> Iterator[Need]:
    """The dropped pictures and nodes that a state names, in a list or a held setting too."""
    for name in [found[0] for found in own.NAME.finditer(unquote(str([*state.given.values()])))]:
        path = max((own.HOME.file(key, name) for key in own.OWN), key=Path.exists)
        yield Need(path.relative_to(own.HOME.folder).as_posix(), path, own.own_label(name))


def _with_common_tools(page: Page, workspace: Workspace) -> Page:
    """The page with Pin and the figure exports."""
    full = replace(page, needs=lambda state: [*page.needs(state), *_own_files(state)])
    actions: dict[str, Action] = {**page.actions, "pin": partial(pin, workspace, full)}
    if script := page.script:
        actions["script"] = lambda state, gesture: Outcome(copy=script(state))
    return replace(full, actions=actions, downloads={**page.downloads, **figure_exports(page)})


def make_pages(workspace: Workspace) -> dict[str, Page]:
    """Every page by name, in the order of the top bar."""
    workspace.on_exit.callback(jobs.close)
    pages = [_with_common_tools(module.page(workspace), workspace) for module in _MODULES]
    shown = {page.name: page for page in pages}
    return shown | {"scenes": scenes.page(workspace, shown)}
