"""LaTeX as MathML, which browsers draw by themselves."""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import tostring


@lru_cache(maxsize=4096)
def mathml(latex: str, display: str = "inline") -> str:
    """Markup that is safe to put in a page, whoever wrote the LaTeX."""
    from latex2mathml.converter import convert_to_element

    root = convert_to_element(latex, display=display)
    # The converter's own output leaves the contents of \text{} unescaped.
    for node in root.iter():
        node.text = node.text and html.unescape(node.text)
        node.attrib = {k: v for k, v in node.attrib.items() if k not in ("href", "style")}
    return tostring(root, encoding="unicode")


def typeset(text: str) -> str:
    """Markup for plain text with LaTeX between dollar signs."""
    parts = re.split(r"\$([^$]+)\$", text)
    return "".join(mathml(part) if k % 2 else html.escape(part) for k, part in enumerate(parts))
