"""The light and dark colours, for the page and for every figure."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Theme:
    #: CSS colours by role. The series are the Okabe-Ito set, told apart with any colour vision.
    colors: dict[str, str]
    #: Multiplies type sizes and line widths.
    scale: float = 1.0
    #: In a talk, no type is smaller than the page's.
    presenting: bool = False

    @property
    def type_size(self) -> float:
        """The size of tick labels, in pixels."""
        return (12.5 if self.presenting else 11.5) * self.scale


#: The roles to use, in this order, for lines that have no fixed meaning.
SERIES = ("blue", "orange", "green", "pink", "sky", "red", "gold", "muted")

#: Matplotlib colour maps by meaning, all safe for colour-blind readers.
COLOR_MAPS = {"values": "viridis", "difference": "RdBu_r", "magnitude": "magma"}

_LIGHT_AND_DARK = {
    "page": ("#f2f4f7", "#0e1219"),
    "surface": ("#ffffff", "#171d27"),
    "ink": ("#18202e", "#e8ecf3"),
    "muted": ("#5b6678", "#9ba7ba"),
    "line": ("#d5dae3", "#343e4e"),
    "grid": ("#eaedf2", "#242c39"),
    "accent": ("#0f766e", "#4fd1bd"),
    "tint": ("#e2f3f0", "#173532"),
    "danger": ("#b42318", "#ff9b8f"),
    "blue": ("#0072b2", "#56a9ee"),
    "orange": ("#d97a00", "#f5ab35"),
    "green": ("#009e73", "#35c79b"),
    "pink": ("#c2639a", "#e594c2"),
    "sky": ("#3fa3dc", "#a5dcf7"),
    "red": ("#c8480b", "#f5784a"),
    "gold": ("#9c8a00", "#e6d84a"),
}
COLORS = {
    name: {role: pair[k] for role, pair in _LIGHT_AND_DARK.items()}
    for k, name in enumerate(("light", "dark"))
}
