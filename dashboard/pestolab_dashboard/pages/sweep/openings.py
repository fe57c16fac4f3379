"""Where a click on a run of a sweep leads."""

from typing import TYPE_CHECKING

from pestolab.experiments.smoothers import BASELINES
from pestolab_dashboard.pages.links import run_links

if TYPE_CHECKING:
    import pandas as pd


def openings(runs: "pd.DataFrame") -> list[str]:
    """Each run's address in Explore, which shows a baseline beside the paper's method."""
    is_baseline = runs["method"].isin(BASELINES)
    links = run_links(runs.assign(method=runs["method"].mask(is_baseline, "paper")))
    return [
        link + f"{'&' if '?' in link else '?'}baselines=on" * shows
        for link, shows in zip(links, is_baseline, strict=True)
    ]
