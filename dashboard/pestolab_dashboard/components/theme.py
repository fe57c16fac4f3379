"""The colours of the figures, for the page around them."""

from pestolab.figures.theme import COLORS


def css_variables() -> str:
    """The colours as CSS custom properties, switched by the root's `data-theme`."""
    return "\n".join(
        f':root[data-theme="{name}"] {{ color-scheme: {name}; '
        + " ".join(f"--{role}: {color};" for role, color in colors.items())
        + " }"
        for name, colors in COLORS.items()
    )
