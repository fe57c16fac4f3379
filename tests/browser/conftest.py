import os

import pytest
from playwright.sync_api import sync_playwright

from live import Tab, find_chromium, running_server


@pytest.fixture(scope="session")
def browser():
    executable = find_chromium()
    if executable is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("browser tests need Chromium or Chrome on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("home")) as running:
        yield running


@pytest.fixture
def new_tab(browser, server):
    """Opens tabs, and afterwards checks that their consoles and the server's log are clean."""
    tabs, logged = [], len(server.log.read_text())

    def open_tab(url=server.url, **options):
        tabs.append(Tab(browser, url, **options))
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.close()
    assert [fault for tab in tabs for fault in tab.faults] == []
    assert server.log.read_text()[logged:] == ""


@pytest.fixture
def tab(new_tab):
    return new_tab()
