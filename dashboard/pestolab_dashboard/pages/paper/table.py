"""One of the paper's tables, with our medians beside the published ones."""

from itertools import product
from typing import Any

import pandas as pd

from pestolab.experiments.reproduce import COLUMNS, KEYS, PAPER_TABLES, compare, published_text
from pestolab.experiments.setting import label_of
from pestolab.experiments.sweeps.summaries import setting_of
from pestolab_dashboard.components import slots
from pestolab_dashboard.components.controls import Child, Native, element
from pestolab_dashboard.framework.page import View
from pestolab_dashboard.pages.links import explore_link

_ROW_KEYS = [key for key in KEYS if key != "function"]
#: Explore's step, by the ending of a column's name.
_STEPS = {"pesto": "stop", "all": "last", "opt": "best"}


def _name(key: str, value: Any) -> str:
    return "IMQ" if value == "imq" else label_of(key, value)


def _cell(cell: Any, width: int, runs: pd.DataFrame) -> Native:
    """The published figure takes `width` characters, so that our medians line up."""
    column = COLUMNS[cell.column]
    theirs = element("small", published_text(cell), style={"minWidth": f"{width - 1}ch"})
    if pd.isna(cell.ours):
        return element("span", "…", theirs)
    nearest, ours = setting_of(runs, cell.run), column.text(cell.ours)
    verdict = "agrees" if cell.agrees else "differs"
    link = element(
        "a",
        ours,
        css=verdict,
        href=explore_link(nearest, {slots.STEP.key: _STEPS[cell.column.split("_")[1]]}),
        title=f"Ours, {ours} ± {column.text(cell.ours_mad)}, {verdict}. "
        f"Click for the run nearest this median: seed {nearest.seed}",
    )
    return element("span", link, theirs)


def table_view(number: int, runs: pd.DataFrame) -> View:
    table, comparison = PAPER_TABLES[number - 1], compare(runs)
    rows: dict[tuple[Any, ...], list[Child]] = {}
    header = ["Kernel", "Layout", "n", "σ"]
    for function, name in product(table.functions, table.columns):
        named = f"{label_of('function', function)}: " if len(table.functions) > 1 else ""
        header.append(named + COLUMNS[name].label)
        part = comparison[(comparison["function"] == function) & (comparison["column"] == name)]
        width = max(map(len, map(published_text, part.itertuples())))
        for key, cell in zip(part[_ROW_KEYS].itertuples(False), part.itertuples(), strict=True):
            rows.setdefault(key, list(map(_name, _ROW_KEYS, key))).append(_cell(cell, width, runs))
    texts = {"headline": _headline(comparison), "title": table.title}
    return View({}, texts, {"table": slots.table(header, rows.values())})


def _headline(comparison: pd.DataFrame) -> str:
    known = comparison[comparison["ours"].notna()]
    if known.empty:
        return "Tables 1-3 are computed here, and set beside the published figures."
    agreeing = known["agrees"].sum()
    so_far = " so far" if len(known) < len(comparison) else ""
    text = f"{agreeing} of {len(known)} medians{so_far} agree with the paper's Tables 1-3"
    if set(known.loc[~known["agrees"], "layout"]) == {"grid"}:
        return f"{text}. The others are on grids, where rounding breaks ties between nodes."
    return f"{text}."
