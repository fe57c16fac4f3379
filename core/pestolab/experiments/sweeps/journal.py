"""The record of a sweep: a file of JSON lines that only ever grows.

The first line is the plan. Each later line is one finished batch, with its whole setting, so that
it means the same in a release with other defaults. A line cut short by a kill does not parse, one
that was altered fails its check, and the runs of both are done again.
"""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import Any

from pestolab.errors import InputError
from pestolab.experiments.measures import MEASURES
from pestolab.experiments.setting import PARAMETERS, defaults
from pestolab.experiments.sweeps.luggage import plugin_mark
from pestolab.experiments.sweeps.measure import BASELINE_COLUMNS, SCORE_COLUMNS, Record
from pestolab.experiments.sweeps.plan import Plan, Runs
from pestolab.experiments.sweeps.schedule import Batch
from pestolab.io.atomic import atomic_path
from pestolab.runtime.cache import digest

FORMAT = "pestolab-sweep"
VERSION = 1
SUFFIX = ".sweep"
_TYPES = {"draw": "int64", "n_centers": "Int64", "best_step": "Int64", "error": "str"}


@cache
def release() -> str:
    """The version and a digest of the core's code, such as "0.1.0+3fa2c1d0".

    The version alone would not do: it stays the same between two installs from git.
    """
    sources = sorted(Path(__file__).parents[2].rglob("*.py"))
    code = digest(*(path.read_text(encoding="utf-8") for path in sources))
    return f"{version('pestolab')}+{code.hex()[:8]}"


def fingerprint(plan: Plan) -> str:
    """Names a plan together with the release that runs it: only the same pair may resume."""
    return digest(json.dumps(asdict(plan)), release() + plugin_mark(plan)).hex()[:16]


class Journal:
    """The finished runs of one plan. Without a path, they are kept in memory only."""

    def __init__(self, header: dict[str, Any], path: Path | None) -> None:
        values = {key: tuple(values) for key, values in header["plan"]["values"].items()}
        self.plan = Plan(**header["plan"] | {"values": values})
        self.release = str(header.get("release", "unknown"))
        self.total = int(header["total"])
        #: In seconds since the epoch.
        self.created = float(header["created"])
        self.failed = 0
        #: How many lines were left out because they fail their check.
        self.altered = 0
        self.path = path
        self._header = header
        self._settings: dict[int, dict[str, Any]] = {}
        self._records: dict[tuple[int, int], Record] = {}
        self._lock = Lock()

    @classmethod
    def open(cls, plan: Plan, path: Path | None = None) -> "Journal":
        """The journal of `plan` at `path`: a new one, or the successful runs of that there.

        Failed runs are to be done again, since the cause may have passed: a killed worker, say.
        """
        if path is not None and path.exists():
            journal = cls.read(path)
            found = journal._header.get("fingerprint"), journal.plan, journal.total
            if found != (fingerprint(plan), plan, plan.count):
                raise InputError(f"{path} holds the runs of another plan, or of another release")
            journal._records = {k: run for k, run in journal._records.items() if not run["error"]}
            journal.failed = 0
            return journal
        header = {
            "format": FORMAT,
            "version": VERSION,
            "fingerprint": fingerprint(plan),
            "release": release() + plugin_mark(plan),
            "checked": True,
            "created": time.time(),
            "total": plan.count,
            "plan": asdict(plan),
        }
        if path is not None:
            with atomic_path(path) as temporary:
                temporary.write_bytes(json.dumps(header).encode())
        return cls(header, path)

    @classmethod
    def read(cls, path: Path) -> "Journal":
        with path.open("rb") as lines:
            try:
                header = json.loads(lines.readline(2**22))
                ours, newer = header["format"] == FORMAT, header["version"] > VERSION
                journal = cls(header, path) if ours and not newer else None
            except (ValueError, TypeError, KeyError, AttributeError):
                ours, journal = False, None
            if journal is None:
                cause = "needs a newer pestolab" if ours else "is not the journal of a sweep"
                raise InputError(f"{path} {cause}")
            for line in lines:
                with suppress(ValueError, TypeError, KeyError, AttributeError):
                    entry = json.loads(line)
                    # The first release wrote no checks.
                    if header.get("checked") and entry.pop("check", "") != journal._check(entry):
                        journal.altered += 1
                    else:
                        journal._remember(entry)
        return journal

    def _check(self, entry: dict[str, Any]) -> str:
        """A digest of a line and its plan, which notices damage and edits but is no signature."""
        return digest(json.dumps([self._header["plan"], entry], sort_keys=True)).hex()[:16]

    def __len__(self) -> int:
        return len(self._records)

    def __contains__(self, cell_and_draw: object) -> bool:
        return cell_and_draw in self._records

    def append(self, batch: Batch, records: Sequence[Record]) -> None:
        entry = {"cell": batch.cell, "setting": asdict(batch.setting), "runs": records}
        if self.path is not None:
            with self.path.open("ab") as file:
                if not file.tell():  # another process finished the same plan, and tidied up
                    file.write(json.dumps(self._header).encode())
                # The line break comes first, so that a torn line cannot spoil the next.
                checked = {"check": self._check(entry), **entry}
                file.write(b"\n" + json.dumps(checked, separators=(",", ":")).encode())
        self._remember(entry)

    def _remember(self, entry: dict[str, Any]) -> None:
        with self._lock:
            cell = int(entry["cell"])
            # A parameter that is newer than the line has its default.
            self._settings[cell] = defaults() | dict(entry["setting"])
            for run in entry["runs"]:
                key, failed = (cell, int(run["draw"])), bool(run["error"])
                earlier = self._records.get(key)
                if earlier is None or earlier["error"]:
                    self._records[key] = run
                    self.failed += failed - (earlier is not None)

    def runs(self) -> Runs:
        """One row a finished run, in the plan's order. The index is the run's place in the plan."""
        import pandas as pd

        with self._lock:
            settings, records = dict(self._settings), dict(self._records)
        keys = sorted(records)
        extra = BASELINE_COLUMNS if self.plan.baselines else ()
        names = ["draw", *SCORE_COLUMNS, *extra, *MEASURES, "seconds", "error"]
        measured = pd.DataFrame([records[key] for key in keys], columns=names)
        measured = measured.astype({name: _TYPES.get(name, "float64") for name in names})
        given = pd.DataFrame(list(settings.values()), list(settings), list(PARAMETERS))
        runs = given.loc[[cell for cell, _ in keys]].reset_index(drop=True).join(measured)
        runs["seed"] += runs["draw"]
        places = [cell * self.plan.repeats + draw for cell, draw in keys]
        return runs.set_axis(pd.Index(places, name="run", dtype="int64"))
