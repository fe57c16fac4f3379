"""Tables 1-3 of the paper (arXiv:2611.08555), computed again and set beside the published ones."""

from dataclasses import dataclass
from importlib.resources import files

import pandas as pd

from pestolab.experiments.runs import PAPER_DRAWS
from pestolab.experiments.setting import PAPER_SIZES
from pestolab.experiments.sweeps import make_plan, run_plan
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


@dataclass(frozen=True)
class Column:
    """A column of the paper's tables."""

    name: str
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
    column.name: column
    for column in (
        Column("mse_pesto", "MSE pESTO", "mse", 1, 1000),
        Column("mse_all", "MSE all", "last_mse", 1, 1000),
        Column("mse_opt", "MSE best", "best_mse", 1, 1000),
        Column("ssim_pesto", "SSIM pESTO", "ssim", 2),
        Column("ssim_all", "SSIM all", "last_ssim", 2),
        Column("ssim_opt", "SSIM best", "best_ssim", 2),
        Column("j_pesto", "Step pESTO", "n_centers", 1),
        Column("j_opt", "Step best", "best_step", 1),
    )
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


def reproduce(*, workers: int | None = None, scheduler: str | None = None) -> pd.DataFrame:
    """Our figures, laid out like `published()`."""
    return tables(run_plan(PAPER_PLAN, workers=workers, scheduler=scheduler))


def tables(runs: pd.DataFrame) -> pd.DataFrame:
    """Runs of `PAPER_PLAN`, laid out like `published()`. A setting is NaN until it is complete."""
    ours = published()[KEYS]
    for column in COLUMNS.values():
        cells = _cells(runs, column)
        ours[column.name], ours[f"{column.name}_mad"] = cells["median"], cells["mad"]
    return ours


def compare(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each setting and `column` of the tables, from the runs of `PAPER_PLAN` so far.

    It has `ours`, `published`, the MAD of each, the label of a representative `run`, and whether
    ours `agrees`: lies within the published MAD, plus rounding, of the published median. For a
    setting that is not complete, all that is ours is missing.
    """
    paper, parts = published(), []
    for column in COLUMNS.values():
        cells, median, mad = _cells(runs, column), paper[column.name], paper[f"{column.name}_mad"]
        part = paper[KEYS].assign(
            column=column.name,
            ours=cells["median"],
            ours_mad=cells["mad"],
            published=median,
            published_mad=mad,
            agrees=column.agrees(cells["median"], median, mad),
            run=cells["run"].astype("Int64"),
        )
        parts.append(part)
    return pd.concat(parts, ignore_index=True)


def agreement(comparison: pd.DataFrame) -> dict[str, int]:
    """For each column, the number of settings that agree."""
    counts = comparison.groupby("column")["agrees"].sum()
    return {name: int(counts[name]) for name in COLUMNS}


def _cells(runs: pd.DataFrame, column: Column) -> pd.DataFrame:
    """The summaries of the complete settings, in the rows of the published tables."""
    summary = summarize(runs, KEYS, column.metric)
    complete = summary[summary["count"] == PAPER_DRAWS].set_index(KEYS)
    return complete.reindex(pd.MultiIndex.from_frame(published()[KEYS])).reset_index(drop=True)
