"""1,000 seeded random actions in three tabs while a sweep runs."""

import tempfile
from pathlib import Path

import psutil

from live import Tab, running_server
from monkey import Monkey
from page_timing import chromium
from report import at_most, heading, show

ACTIONS = 1000
CHECK_EVERY = 25
ADDRESSES = [
    "/?n=169&noise=0.2&third=power&curves=terms",
    "/?function=terrain&method=auto&step=20",
    "/?dimension=1&n=20&baselines=on",
    "/kernels?view=mercer&kernel=matern32",
    "/sweep?shape=5,10&n=49,169&repeats=3",
    "/data?file=example",
]
LONG_SWEEP = "/sweep?shape=2:30:100&n=289,441&repeats=400"


def main(data: Path | None = None, seed: int = 0) -> None:
    with (
        tempfile.TemporaryDirectory() as home,
        running_server(Path(home)) as server,
        chromium() as browser,
    ):
        sweeping, fresh = Tab(browser, server.url).open(LONG_SWEEP), Tab(browser, server.url)
        sweeping.page.click('[data-action="run"]')
        tabs = [Tab(browser, server.url).open(address) for address in ADDRESSES[:3]]
        for tab in (*tabs, fresh):
            tab.page.set_default_timeout(600_000)
        monkey, process = Monkey(tabs, seed, ADDRESSES), psutil.Process(server.process.pid)
        checks, stale, memory = 0, [], []
        for action in range(1, ACTIONS + 1):
            monkey.act()
            tabs[0].page.wait_for_timeout(monkey.rng.choice([0, 0, 30, 200]))
            if action % CHECK_EVERY == 0:
                for tab in tabs:
                    verdict = monkey.stale_parts(tab, fresh)
                    checks += verdict is not None
                    stale += verdict or []
                memory.append(process.memory_info().rss / 2**20)

        heading(f"{ACTIONS:,} random actions")
        faults = [fault for tab in (*tabs, sweeping, fresh) for fault in tab.faults]
        log = server.log.read_text()
        at_most("Console errors and outside requests", len(faults), 0, "")
        at_most("Lines in the server's error log", len(log.splitlines()), 0, "")
        at_most(f"Parts unlike a fresh tab's, in {checks} comparisons", len(stale), 0, "")
        size = len(memory) // 4
        peaks = [f"{max(memory[k : k + size]):,.0f}" for k in range(0, 4 * size, size)]
        show("Server memory in MiB, the most in each quarter", " / ".join(peaks))
        print(*faults, *stale, log, sep="\n")
