"""The pages. To add one, give its module a `page(workspace)` and list it here."""

from dataclasses import replace
from functools import partial

from pestolab_dashboard.exports import figure_exports
from pestolab_dashboard.framework import jobs
from pestolab_dashboard.framework.page import Action, Outcome, Page, Workspace
from pestolab_dashboard.pages import data, explore, kernels, paper, scenes, sweep

_MODULES = (explore, sweep, paper, data, kernels)


def _with_common_tools(page: Page, workspace: Workspace) -> Page:
    """Every page can be pinned and exported as a figure."""
    actions: dict[str, Action] = {
        **page.actions,
        "pin": partial(scenes.pin, workspace.talks, page),
    }
    if script := page.script:
        actions["script"] = lambda state, gesture: Outcome(copy=script(state))
    return replace(page, actions=actions, downloads={**page.downloads, **figure_exports(page)})


def make_pages(workspace: Workspace) -> dict[str, Page]:
    """Every page by name, in the order of the top bar."""
    workspace.on_exit.callback(jobs.close)
    pages = [module.page(workspace) for module in _MODULES]
    pages.append(scenes.page(workspace, {page.name: page for page in pages}))
    return {page.name: _with_common_tools(page, workspace) for page in pages}
