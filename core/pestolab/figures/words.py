"""Numbers as they are written in titles, tables and sentences."""


def number(value: float, digits: int = 3) -> str:
    """A figure for a table or a sentence."""
    if value == 0 or 1000 <= abs(value) < 1e7:
        return f"{value:,.0f}"
    return f"{value:#.{digits}g}".replace("e-0", "e-").replace("-", "−").rstrip(".")


def counted(count: int, noun: str) -> str:
    """Such as "1 centre" or "1,024 centres"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def about_the_kernel(decisions: tuple[str, ...]) -> list[str]:
    """Those of the tuner's sentences that say what it did to the kernel."""
    return [line for line in decisions if "kernel" in line or "shape" in line]
