"""Progress reports and cancellation, for any long loop in the core, and jobs that follow them."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from threading import Event, Thread, get_ident
from typing import Generic, Protocol, TypeVar

from pestolab.errors import Cancelled, InputError

T = TypeVar("T")
Progress = Callable[[str, float], None]


class Flag(Protocol):
    """Such as a `threading.Event`."""

    def is_set(self) -> bool: ...


_watchers: ContextVar[tuple[tuple[Progress | None, Flag | None], ...]] = ContextVar(
    "watchers", default=()
)
#: The threads that have the right of way, and until when.
_hurried: dict[int, float] = {}
_HURRY_SECONDS = 0.5


@contextmanager
def watch(progress: Progress | None = None, cancel: Flag | None = None) -> Iterator[None]:
    """Call `progress(stage, fraction)` during the block; raise Cancelled once `cancel` is set."""
    token = _watchers.set((*_watchers.get(), (progress, cancel)))
    try:
        yield
    finally:
        _watchers.reset(token)


def report(stage: str, fraction: float) -> None:
    """Tell the watchers how far `stage` has come. This is also where cancelled work stops."""
    stop_if_cancelled()
    for progress, _ in _watchers.get():
        if progress is not None:
            progress(stage, fraction)


@contextmanager
def right_of_way() -> Iterator[None]:
    """For the block's first half second, other watched work pauses where it could be cancelled."""
    _hurried[get_ident()] = time.monotonic() + _HURRY_SECONDS
    try:
        yield
    finally:
        _hurried.pop(get_ident(), None)


def stop_if_cancelled(waiting: bool = False) -> None:
    """A thread that is `waiting` for other work gives up its right of way, and never pauses."""
    if waiting:
        _hurried.pop(get_ident(), None)
    elif _hurried and _watchers.get():
        while _hurried.get(get_ident(), 0) < time.monotonic() < max([0, *_hurried.values()]):
            time.sleep(0.005)
    if any(cancel is not None and cancel.is_set() for _, cancel in _watchers.get()):
        raise Cancelled("cancelled")


class Job(Generic[T]):
    """Slow work that other threads can follow. It stops once `cancelled` or `abandoned()`."""

    def __init__(self, abandoned: Callable[[], bool] = lambda: False) -> None:
        #: The work may put a first answer here, ahead of the one that it returns.
        self.result: T | None = None
        self.problem = ""
        self.stage, self.fraction = "", 0.0
        self.cancelled = False
        self._abandoned, self._ended = abandoned, Event()

    def is_set(self) -> bool:
        """Whether to stop, as `watch` asks it."""
        if self._abandoned():
            self.cancelled = True
        return self.cancelled

    def note(self, stage: str, fraction: float) -> None:
        self.stage, self.fraction = stage, fraction

    def start(self, work: Callable[["Job[T]"], T]) -> None:
        Thread(target=self._run, args=[work], name="pestolab-job", daemon=True).start()

    def wait(self, seconds: float = math.inf) -> bool:
        """Whether it ends within that time. The waiting can itself be cancelled."""
        deadline = time.monotonic() + seconds
        while not self._ended.is_set() and (left := deadline - time.monotonic()) > 0:
            stop_if_cancelled(waiting=True)
            self._ended.wait(min(0.05, left))
        return self._ended.is_set()

    def _run(self, work: Callable[["Job[T]"], T]) -> None:
        try:
            with suppress(Cancelled), watch(self.note, self):
                self.result = work(self)
                self.cancelled = False  # It got to the end all the same.
        except InputError as error:
            self.problem = str(error)
        except MemoryError:
            self.problem = "There is not enough memory for this."
        except Exception:
            logging.exception("background work failed")
            self.problem = "The work failed. The server's terminal has the details."
        finally:
            self._ended.set()
