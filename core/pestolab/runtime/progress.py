"""Progress reports and cancellation, for any long loop in the core."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

from pestolab.errors import Cancelled

Progress = Callable[[str, float], None]


class Flag(Protocol):
    """Such as a `threading.Event`."""

    def is_set(self) -> bool: ...


_watchers: ContextVar[tuple[tuple[Progress | None, Flag | None], ...]] = ContextVar(
    "watchers", default=()
)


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


def stop_if_cancelled() -> None:
    if any(cancel is not None and cancel.is_set() for _, cancel in _watchers.get()):
        raise Cancelled("cancelled")
