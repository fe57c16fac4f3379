"""How results show themselves in notebooks."""

import base64
import html
from collections.abc import Callable, Mapping

#: Each gives a result's picture as PNG. Figures are built on results, so results cannot import
#: them; the package lists its painter here.
PAINTERS: list[Callable[[object], bytes]] = []


def picture(result: object) -> str:
    """An HTML image of a run, a fit or a map model."""
    codes = [base64.b64encode(paint(result)).decode() for paint in PAINTERS]
    label = html.escape(repr(result))
    return "".join(f'<img src="data:image/png;base64,{code}" alt="{label}">' for code in codes)


def table(facts: Mapping[str, object]) -> str:
    """An HTML table of one row."""
    texts = (f"{value:.3g}" if isinstance(value, float) else str(value) for value in facts.values())
    head = "".join(f"<th>{html.escape(name)}</th>" for name in facts)
    row = "".join(f"<td>{html.escape(text)}</td>" for text in texts)
    return f"<table><tr>{head}</tr><tr>{row}</tr></table>"
