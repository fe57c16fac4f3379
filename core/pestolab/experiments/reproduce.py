"""Tables 1-3 of the paper (arXiv:2611.08555), computed again and set beside the published ones."""

from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any

import pandas as pd

from pestolab.experiments.runs import PAPER_DRAWS
from pestolab.experiments.setting import PAPER_SIZES
from pestolab.experiments.sweeps import make_plan, run_plan
from pestolab.experiments.sweeps.export import plain_text
from pestolab.experiments.sweeps.summaries import summarize

KEYS = ["function", "kernel", "layout", "n", "noise"]
PAPER_PLAN = make_plan(
    function="franke,product",
    kernel="gaussian,imq",
    shape=10,
    regularization=1e-6,
    layout="halton,grid",
    n=PAPER_SIZES,
    noise="0.05,0.1",
    seed=0,
    method="paper",
    repeats=PAPER_DRAWS,
    baselines=True,
)
_LEGEND = (
    "Each cell: our median over 30 draws (the published median ± MAD).\n"
    "* marks ours where it is further from the published one than that MAD, plus rounding."
)


@dataclass(frozen=True)
class Column:
    """A column of the paper's tables."""

    label: str
    #: The column of the sweep's runs that it summarises.
    metric: str
    #: The paper prints the value times `scale`, with this many decimals.
    decimals: int
    scale: float = 1.0

    def agrees(self, ours: pd.Series, median: pd.Series, mad: pd.Series) -> pd.Series:
        """Whether ours is within the published MAD, plus half a unit of the last printed digit."""
        within = (ours - median).abs() <= mad + 0.5 * 10.0**-self.decimals / self.scale
        return within.astype("boolean").mask(ours.isna())

    def text(self, value: float) -> str:
        """A value as the paper prints it."""
        return f"{value * self.scale:.{self.decimals}f}"


COLUMNS = {
    "mse_pesto": Column("MSE pESTO", "mse", 1, 1000),
    "mse_all": Column("MSE all", "last_mse", 1, 1000),
    "mse_opt": Column("MSE best", "best_mse", 1, 1000),
    "ssim_pesto": Column("SSIM pESTO", "ssim", 2),
    "ssim_all": Column("SSIM all", "last_ssim", 2),
    "ssim_opt": Column("SSIM best", "best_ssim", 2),
    "j_pesto": Column("Step pESTO", "n_centers", 1),
    "j_opt": Column("Step best", "best_step", 1),
}


@dataclass(frozen=True)
class PaperTable:
    title: str
    functions: tuple[str, ...]
    columns: tuple[str, ...]


_ERRORS, _STEPS = tuple(COLUMNS)[:6], tuple(COLUMNS)[6:]
PAPER_TABLES = (
    PaperTable("Table 1. Franke's function: MSE × 1000 and SSIM", ("franke",), _ERRORS),
    PaperTable("Table 2. The product function: MSE × 1000 and SSIM", ("product",), _ERRORS),
    PaperTable("Table 3. The chosen and the best step", ("franke", "product"), _STEPS),
)


def published() -> pd.DataFrame:
    """The paper's figures: a row a setting, with a median and a MAD for each of `COLUMNS`."""
    with (files("pestolab.experiments") / "published_tables.csv").open("rb") as file:
        return pd.read_csv(file, comment="#")


def paper_runs(workers: int | None, scheduler: str | None) -> pd.DataFrame:
    """The runs behind the tables, which print none of the centres' measures."""
    return run_plan(replace(PAPER_PLAN, measures=False), workers=workers, scheduler=scheduler)


def reproduce(*, workers: int | None = None, scheduler: str | None = None) -> pd.DataFrame:
    """Our figures, laid out like `published()`."""
    return tables(paper_runs(workers, scheduler))


def tables(runs: pd.DataFrame) -> pd.DataFrame:
    """Runs of `PAPER_PLAN`, laid out like `published()`. A setting is NaN until it is complete."""
    ours = published()
    for name, cells in compare(runs).groupby("column"):
        ours[[name, f"{name}_mad"]] = cells[["ours", "ours_mad"]].to_numpy()
    return ours


def compare(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each setting and `column` of the tables, from the runs of `PAPER_PLAN` so far.

    It has `ours`, `published`, the MAD of each, the label of a representative `run`, and whether
    ours `agrees`: lies within the published MAD, plus rounding, of the published median. For a
    setting that is not complete, all that is ours is missing.
    """
    paper, parts = published(), []
    for name, column in COLUMNS.items():
        summary = summarize(runs, KEYS, column.metric)
        cells = paper[KEYS].merge(summary[summary["count"] == PAPER_DRAWS], "left", KEYS)
        cells = cells.rename(columns={"median": "ours", "mad": "ours_mad"}).astype({"run": "Int64"})
        median, mad = paper[name], paper[f"{name}_mad"]
        agrees = column.agrees(cells["ours"], median, mad)
        parts.append(cells.assign(column=name, published=median, published_mad=mad, agrees=agrees))
    return pd.concat(parts, ignore_index=True)


def agreement(comparison: pd.DataFrame) -> dict[str, int]:
    """For each column, the number of settings that agree."""
    counts = comparison.groupby("column")["agrees"].sum()
    return {name: int(counts[name]) for name in COLUMNS}


def published_text(cell: Any) -> str:
    """The published median and MAD in a row of `compare`."""
    return "±".join(map(COLUMNS[cell.column].text, (cell.published, cell.published_mad)))


def _cell_text(cell: Any) -> str:
    text = COLUMNS[cell.column].text
    ours = "failed" if pd.isna(cell.agrees) else text(cell.ours) + ("" if cell.agrees else "*")
    return f"{ours} ({published_text(cell)})"


def report(comparison: pd.DataFrame) -> str:
    """The three tables in plain text, and how many settings agree in each column."""
    blocks = []
    for table in PAPER_TABLES:
        keys = KEYS if len(table.functions) > 1 else KEYS[1:]
        shown = comparison.query("function in @table.functions and column in @table.columns")
        rows = [[*keys, *(COLUMNS[name].label for name in table.columns)]]
        for values, cells in shown.groupby(keys, sort=False):
            rows.append([*map(str, values), *map(_cell_text, cells.itertuples())])
        blocks.append(f"{table.title}\n{plain_text(rows)}")
    total = len(PAPER_PLAN.settings)
    counts = [[COLUMNS[name].label, f"{n} of {total}"] for name, n in agreement(comparison).items()]
    agreeing = f"Settings that agree with the paper\n{plain_text(counts)}"
    return "\n\n".join([*blocks, _LEGEND, agreeing])
