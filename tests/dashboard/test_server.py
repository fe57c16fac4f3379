import http.client
import queue
import signal
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from live import COMMAND, running_server
from pestolab_dashboard import window


def status(server, method="GET", path="/", **headers):
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc)
    connection.request(method, path, headers=headers)
    code = connection.getresponse().status
    connection.close()
    return code


def test_serves_only_its_own_pages_and_stops_on_interrupt(tmp_path):
    with running_server(tmp_path) as server:
        assert server.url.startswith("http://127.0.0.1:")
        assert status(server) == status(server, "POST", "/api/decks/tour", Origin=server.url) == 200
        assert status(server, Host="example.invalid") == 403
        assert status(server, Host="127.0.0.1.example.invalid") == 403
        for origin in ("http://example.invalid", "null", "http://127.0.0.1:1"):
            assert status(server, "POST", "/api/decks/tour", Origin=origin) == 403
        if sys.platform != "win32":
            server.process.send_signal(signal.SIGINT)
            assert server.process.wait(30) == 0
            assert server.log.read_text() == ""


def test_a_busy_port_gets_one_line():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = str(busy.getsockname()[1])
        done = subprocess.run([*COMMAND, "--port", port], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith(f"Error: cannot use port {port}")
    assert done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("statement", "absent"),
    [
        ("import pestolab_dashboard.cli", ["numpy", "dash"]),
        ("import pestolab_dashboard.pages", ["pandas", "shapely"]),
        (
            "import pestolab, pkgutil, importlib; [importlib.import_module(module.name) "
            "for module in pkgutil.walk_packages(pestolab.__path__, 'pestolab.')]",
            ["dash", "plotly", "pestolab_dashboard"],
        ),
    ],
)
def test_what_is_not_imported(statement, absent):
    check = f"{statement}; import sys; print([name for name in {absent} if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "[]"


@pytest.mark.parametrize("installed", [True, False])
def test_a_window_needs_chrome_or_edge(monkeypatch, installed):
    opened = queue.SimpleQueue()
    found = {"msedge": "edge"} if installed else {}
    monkeypatch.setattr(window.shutil, "which", found.get)
    monkeypatch.setattr(window.subprocess, "Popen", lambda command, **_: opened.put(command))
    monkeypatch.setattr(window.webbrowser, "open", opened.put)
    window.open_in_browser("address", as_window=True)
    assert opened.get(timeout=10) == (["edge", "--app=address"] if installed else "address")
