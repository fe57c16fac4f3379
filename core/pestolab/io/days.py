"""From days since 1970-01-01 to dates and their text. Figures need this without pandas."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pestolab.runtime.arrays import Floats


def as_dates(days: ArrayLike) -> NDArray[np.datetime64]:
    """Days as dates, to the millisecond."""
    return np.asarray(np.round(np.multiply(days, 86_400_000.0))).astype("datetime64[ms]")


def date_text(days: float) -> str:
    """A date in ISO form, with its time to the second unless that is midnight."""
    text = str(np.datetime64(round(days * 86_400), "s"))
    return text.replace("T", " ").removesuffix(":00").removesuffix(" 00:00")


def date_cells(days: Floats) -> list[str]:
    """Days as ISO dates, all in one form: with a time only if some need it."""
    moments = as_dates(days)
    if np.all(days % 1 == 0):
        moments = moments.astype("datetime64[D]")
    elif np.ptp(days) > 1 / 24 or np.all(moments == moments.astype("datetime64[s]")):
        moments = (moments + np.timedelta64(500, "ms")).astype("datetime64[s]")
    return [str(moment).replace("T", " ") for moment in moments]


def round_dates(days: Floats) -> Floats:
    """Evenly spaced days, moved inwards to whole days, hours or minutes as their spacing allows."""
    for parts in (1, 24, 24 * 60):
        if (days[1] - days[0]) * parts >= 1:
            first, last = np.ceil(days[0] * parts), np.floor(days[-1] * parts)
            return np.asarray(np.unique(np.round(days * parts).clip(first, last)) / parts)
    return days
