"""LaTeX as MathML, which browsers draw by themselves."""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import tostring

#: As in Pandoc, a formula touches its dollar signs and no digit follows it, so prices stay prices.
FORMULA = re.compile(r"(?<!\\)\$(?!\s)([^$]{1,1000})(?<![\\\s])\$(?!\d)")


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


def _formula(latex: str) -> str:
    try:
        return mathml(latex)
    except Exception:  # The converter's errors share no base.
        return html.escape(f"${latex}$")


def typeset(text: str) -> str:
    """Markup for plain text with LaTeX between dollar signs. A backslash keeps one as it is."""
    parts = FORMULA.split(text)
    parts[1::2] = map(_formula, parts[1::2])
    parts[::2] = [html.escape(part.replace(r"\$", "$")) for part in parts[::2]]
    return "".join(parts)


def slide(title: str, text: str) -> str:
    """Markup for a heading and a text, which has a paragraph a line, or a bullet after "- "."""
    blocks = [("h1", title)]
    blocks += [("li", s[2:]) if s.startswith("- ") else ("p", s) for s in text.splitlines()]
    return "".join(f"<{tag}>{typeset(line)}</{tag}>" for tag, line in blocks if line.strip())
