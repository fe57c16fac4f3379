"""Where a click on a run of a sweep leads."""

from functools import lru_cache
from typing import TYPE_CHECKING

from pestolab.experiments.setting import PARAMETERS, setting
from pestolab.experiments.smoothers import BASELINES
from pestolab.experiments.sweeps.plan import MAX_SETTINGS
from pestolab.inputs.parameters import Value
from pestolab_dashboard.framework.state import ON
from pestolab_dashboard.pages.links import explore_link

if TYPE_CHECKING:
    import pandas as pd


@lru_cache(maxsize=MAX_SETTINGS)
def _link(*values: Value) -> str:
    given = dict(zip(PARAMETERS, values, strict=True))
    if given["method"] in BASELINES:
        return explore_link(setting(**given | {"method": "paper"}), {"baselines": ON})
    return explore_link(setting(**given))


def openings(runs: "pd.DataFrame") -> list[str]:
    """Each run's address in Explore, which shows a baseline beside the paper's method."""
    return list(map(_link, *(runs[key].tolist() for key in PARAMETERS)))
