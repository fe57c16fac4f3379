"""Ordinary Dash callbacks on a page's state, starting from the manual's example."""

import sys
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from live import Tab, examples, running_server
from pestolab.experiments.runs import run
from pestolab.experiments.setting import setting

[EXAMPLE] = examples(Path(__file__).parents[2] / "docs" / "extending.md")
# The example runs as it is written, but on a free port and without opening a browser.
QUIETLY = """
import functools
from pestolab_dashboard import server
server.serve = functools.partial(server.serve, port=0, browser=False)
"""
DEBUGGED = """
from dash import Input, Output, Patch, callback, html

@callback(Output("explore-state", "data"), Input("set", "n_clicks"), prevent_initial_call=True)
def set_values(clicks):
    changes = Patch()
    changes.update({"noise": None, "nodes": False, "seed": 3, "shape": "nonsense"})
    return changes

@callback(Output("result", "children"), Input("fail", "n_clicks"), prevent_initial_call=True)
def fail(clicks):
    raise ValueError("a fault in a callback")

failing = [html.Button("Fail", id="fail"), html.P(id="result")]
server.serve(panels={"kernels": failing, "explore": [html.Button("Set", id="set")]}, debug=True)
"""
GRAPH = "document.querySelector('.panels .js-plotly-plot')"


@pytest.fixture
def serving(browser, tmp_path):
    """Gives a context manager that runs a program which serves the dashboard."""
    return lambda code: running_server(tmp_path, command=[sys.executable, "-c", QUIETLY + code])


def wait_for_residuals(tab, step=None, **given):
    result = run(setting(**given))
    fit = result.fit.at(step) if step else result.fit
    title = f"Residuals with {fit.n_centers} centres"
    expect(tab.page.locator(".panels .gtitle")).to_have_text(title, timeout=30_000)
    drawn = tab.page.evaluate(f"Array.from({GRAPH}._fullData[0].x)")
    np.testing.assert_allclose(drawn, result.problem.y - fit.predict(result.problem.X), atol=1e-8)


def test_the_manuals_panel_follows_the_page_and_sets_its_state(browser, serving):
    with serving(EXAMPLE) as server:
        tab = Tab(browser, server.url).open("/?n=169&noise=0.05")
        wait_for_residuals(tab, n=169, noise=0.05)
        tab.type("n", "400")
        wait_for_residuals(tab, n=400, noise=0.05)

        tab.click("Double the noise")
        wait_for_residuals(tab, n=400, noise=0.1)
        # What the callback only handed back stays out of the address.
        assert tab.settle().query == {"n": "400", "noise": "0.1"}
        expect(tab.page.locator("#control-noise")).to_have_value("0.1")

        tab.page.locator("[data-step]").fill("7")
        wait_for_residuals(tab, 7, n=400, noise=0.1)

        tab.page.get_by_role("link", name="Kernels").click()
        tab.page.wait_for_selector(".kernels[data-painted]")
        assert tab.page.locator(".panels").count() == 0
        tab.page.go_back()
        wait_for_residuals(tab, 7, n=400, noise=0.1)
        tab.close()
        assert (tab.faults, server.log.read_text()) == ([], "")


def test_without_panels_a_control_makes_no_dash_request(tab):
    tab.open("/?n=25")
    requests = []
    tab.page.on("request", lambda request: requests.append(request.url))
    tab.type("noise", "0.2")
    assert requests
    assert [url for url in requests if "_dash" in url] == []


def test_dev_tools_and_patches_work_under_the_security_policy(browser, serving):
    with serving(DEBUGGED) as server:
        tab = Tab(browser, server.url).open("/kernels")
        page = tab.page
        page.get_by_role("button", name="Callbacks").click()
        page.wait_for_selector(".dash-callback-dag--container canvas")
        page.get_by_role("button", name="Callbacks").click()
        assert [f for f in tab.faults if "Content Security" in f or "outside" in f] == []

        # No callback uses the store, so there is none to keep up to date.
        find = "id => { try { return dash_component_api.getLayout(id).type } catch {} }"
        assert page.evaluate(find, "fail") == "Button"
        assert page.evaluate(find, "kernels-state") is None

        tab.click("Fail")
        page.locator(".dash-fe-error__title").first.click()
        traceback = page.frame_locator(".dash-backend-error iframe").locator("body")
        expect(traceback).to_contain_text("a fault in a callback")
        expect(traceback.locator("div.traceback")).to_be_in_viewport(ratio=0.9)

        tab.open("/?n=25&noise=0.3").click("Set")
        expect(page.locator("#error-shape")).to_contain_text("nonsense")
        assert tab.settle().query == {"n": "25", "nodes": "off", "seed": "3", "shape": "nonsense"}
        # The store ends up with the page's checked values.
        store = "dash_component_api.getLayout('explore-state').props.data"
        page.wait_for_function(f"() => {store}.shape === '10' && {store}.noise === '0.1'")

        refused = page.request.get(server.url, headers={"Origin": "null"})
        assert refused.status == 403
        assert "script-src" not in refused.headers["content-security-policy"]
        assert page.request.post(f"{server.url}/api/kernels/view", data={"a": 1}).status == 500
        assert "Traceback" in server.log.read_text()
        tab.close()
