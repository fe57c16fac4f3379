"""A terminal progress bar for the core's reports."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar() -> Iterator[None]:
    """Show on standard error, if it is a terminal, how far the work in the block has come."""
    from tqdm import tqdm

    from pestolab.runtime.progress import watch

    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(
        total=1.0, bar_format=layout, delay=0.3, miniters=0, leave=False, disable=None
    ) as bar:

        def show(stage: str, fraction: float) -> None:
            bar.set_description_str(stage, refresh=False)
            bar.update(min(fraction, 1.0) - bar.n)

        with watch(show):
            yield
