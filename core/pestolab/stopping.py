"""Where a path ends, and which of its steps is the answer."""

import numpy as np

from pestolab.arrays import Floats


def out_of_patience(risk: Floats, patience: int) -> int | None:
    """The step at which the risk has not improved for `patience` steps (Remark 3.4), if any."""
    steps = np.arange(len(risk))
    last_record = np.maximum.accumulate(np.where(risk <= np.minimum.accumulate(risk), steps, 0))
    stale = np.flatnonzero(steps - last_record >= patience)
    return int(stale[0]) + 1 if len(stale) else None
