"""Opening an address as a desktop window, or in the default browser."""

import os
import shutil
import subprocess
import threading
import webbrowser
from pathlib import Path

_COMMANDS = ("google-chrome", "microsoft-edge", "msedge", "chrome", "chromium", "chromium-browser")
_MAC_APPS = ("Google Chrome", "Microsoft Edge")
_WINDOWS_ROOTS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_WINDOWS_APPS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")


def chrome_or_edge() -> str | None:
    roots = [os.environ[name] for name in _WINDOWS_ROOTS if name in os.environ]
    places = [
        *_COMMANDS,
        *(f"/Applications/{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS),
        *(str(Path(root, app)) for root in roots for app in _WINDOWS_APPS),
    ]
    return next(filter(None, map(shutil.which, places)), None)


def open_in_browser(address: str, as_window: bool) -> None:
    browser = chrome_or_edge() if as_window else None
    if browser:
        quiet = subprocess.DEVNULL
        # Out of reach of Ctrl-C, which would close the user's other tabs with it.
        group = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
        subprocess.Popen(
            [browser, f"--app={address}"],
            stdout=quiet,
            stderr=quiet,
            start_new_session=True,
            creationflags=group,
        )
    else:
        # Some browsers hold the call until the page loads, and the server is not running yet.
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
