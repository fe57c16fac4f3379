"""Installed fonts for the letters that Matplotlib's own font lacks, such as Chinese ones."""

from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.cbook import is_math_text
from matplotlib.text import Text

_installed = cache(font_manager.findSystemFonts)


@cache
def _family_with(letter: str) -> str | None:
    """An installed family that has this letter, if the usual font needs one and there is one."""
    usual = font_manager.findfont(font_manager.FontProperties())
    # Matplotlib's list of fonts is as old as its first use, so the system is asked again.
    for path in [usual] if letter.isascii() else [usual, *sorted(_installed())]:
        with suppress(OSError, RuntimeError, NotImplementedError):
            font = font_manager.get_font(path)
            if not font.get_char_index(ord(letter)) or "resort" in font.family_name.lower():
                continue
            if path == usual:
                return None
            font_manager.fontManager.addfont(path)
            return font.family_name
    return None


def supply_glyphs(drawn: Artist) -> None:
    """Give every text in a drawing the fonts that its letters need."""
    for text in drawn.findobj(Text):
        if others := sorted(set(filter(None, map(_family_with, text.get_text())))):
            # A line with a formula is set in its first font alone. Few such fonts have a bold.
            usual, has_formula = list(text.get_fontfamily()), is_math_text(text.get_text())
            text.set(fontfamily=others + usual if has_formula else usual + others, weight="normal")
