"""Progress reports and cancellation, for any long loop in the core."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

from pestolab.errors import Cancelled

Progress = Callable[[str, float], None]

_watchers: ContextVar[tuple[tuple[Progress | None, Event | None], ...]] = ContextVar(
    "watchers", default=()
)


@contextmanager
def watch(progress: Progress | None = None, cancel: Event | None = None) -> Iterator[None]:
    """Call `progress(stage, fraction)` during the block; raise Cancelled once `cancel` is set."""
    token = _watchers.set((*_watchers.get(), (progress, cancel)))
    try:
        yield
    finally:
        _watchers.reset(token)


def report(stage: str, fraction: float) -> None:
    """Tell the watchers how far `stage` has come. This is also where cancelled work stops."""
    for progress, cancel in _watchers.get():
        if cancel is not None and cancel.is_set():
            raise Cancelled(f"cancelled while {stage}")
        if progress is not None:
            progress(stage, fraction)
