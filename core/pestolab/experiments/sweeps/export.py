"""The medians of runs as a table in plain text or LaTeX."""

import math
from collections.abc import Sequence

import pandas as pd

from pestolab.errors import look_up
from pestolab.experiments.setting import label_of
from pestolab.experiments.sweeps.plan import Plan
from pestolab.experiments.sweeps.summaries import METRICS, summarize
from pestolab.inputs.parameters import Value
from pestolab.io.atomic import AnyPath, atomic_path
from pestolab.problems.own import own_label

TABLE_METRICS = ("mse", "ssim", "n_centers", "mse_ratio")
_LATEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"±": r"$\pm$", "<": "$<$", ">": "$>$", "²": "$^2$", "³": "$^3$", "π": r"$\pi$"}
    | {"·": r"$\cdot$", "×": r"$\times$", "−": "$-$", "÷": r"$\div$", "–": "--"}
)


def median_table(
    runs: pd.DataFrame, by: Sequence[str], metrics: Sequence[str] = TABLE_METRICS
) -> list[list[str]]:
    """A header, and a row of "median ± MAD" for each combination of the parameters `by`."""
    labels = [look_up("the metric", metric, METRICS).label for metric in metrics]
    summaries = [summarize(runs, by, metric) for metric in metrics]
    first = summaries[0]
    columns = [[key.replace("_", " "), *_names(key, first[key].tolist())] for key in by]
    for label, summary in zip(labels, summaries, strict=True):
        cells = map(_spread, summary["median"], summary["mad"])
        failed = first["count"] == 0
        columns.append([label, *("failed" if f else c for c, f in zip(cells, failed, strict=True))])
    columns.append(["Runs", *map(str, first["count"])])
    return [list(row) for row in zip(*columns, strict=True)]


def _names(key: str, values: list[Value]) -> list[str]:
    """Names as they are typed, and numbers cut short."""
    names = {
        value: label_of(key, value, values) if not isinstance(value, str) else own_label(value)
        for value in set(values)
    }
    return [" ".join(names[value].split()) or "none" for value in values]


def plain_text(rows: Sequence[Sequence[str]]) -> str:
    """Rows of cells in aligned columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def latex_text(
    runs: pd.DataFrame, by: Sequence[str], metrics: Sequence[str] = TABLE_METRICS, note: str = ""
) -> str:
    """The `median_table` as a `tabular`, which needs no LaTeX package, with a `note` beneath."""
    header, *body = (
        " & ".join(cell.translate(_LATEX_ESCAPES) for cell in row) + r" \\"
        for row in median_table(runs, by, metrics)
    )
    alignment = "l" * len(by) + "r" * (len(metrics) + 1)
    lines = [
        "% Median and MAD (scaled by 1.4826) over the runs of each row.",
        rf"\begin{{tabular}}{{{alignment}}}",
        *(r"\hline", header, r"\hline", *body, r"\hline"),
        *([rf"\multicolumn{{{len(alignment)}}}{{l}}{{{note}}} \\"] if note else []),
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def write_latex(runs: pd.DataFrame, plan: Plan, path: AnyPath, metric: str = "mse") -> None:
    """A row for each setting, with its seeds pooled. `metric` joins the usual columns."""
    metrics = list(dict.fromkeys([*TABLE_METRICS, metric]))
    partial = f"Partial sweep: {len(runs):,} of {plan.count:,} runs." * (len(runs) < plan.count)
    with atomic_path(path) as temporary:
        text = latex_text(plan.aligned(runs), list(plan.axes), metrics, partial)
        temporary.write_text(text, encoding="utf-8")


def _spread(median: float, mad: float) -> str:
    """Three digits of the median, and the MAD to the same place."""
    if math.isnan(median):
        return "–"
    places = max(0, 2 - math.floor(math.log10(abs(median)))) if median else 0
    if places > 7 or abs(median) >= 1e6:
        return f"{median:.2e} ± {mad:.1e}"
    return f"{median:.{places}f} ± {mad:.{places}f}"
