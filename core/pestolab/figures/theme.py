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

COLORS = {
    "light": {
        "page": "#f2f4f7",
        "surface": "#ffffff",
        "ink": "#18202e",
        "muted": "#5b6678",
        "line": "#d5dae3",
        "grid": "#eaedf2",
        "accent": "#0f766e",
        "tint": "#e2f3f0",
        "danger": "#b42318",
        "blue": "#0072b2",
        "orange": "#d97a00",
        "green": "#009e73",
        "pink": "#c2639a",
        "sky": "#3fa3dc",
        "red": "#c8480b",
        "gold": "#9c8a00",
    },
    "dark": {
        "page": "#0e1219",
        "surface": "#171d27",
        "ink": "#e8ecf3",
        "muted": "#9ba7ba",
        "line": "#343e4e",
        "grid": "#242c39",
        "accent": "#4fd1bd",
        "tint": "#173532",
        "danger": "#ff9b8f",
        "blue": "#56a9ee",
        "orange": "#f5ab35",
        "green": "#35c79b",
        "pink": "#e594c2",
        "sky": "#a5dcf7",
        "red": "#f5784a",
        "gold": "#e6d84a",
    },
}
