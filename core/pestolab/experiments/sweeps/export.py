"""The medians of runs as a table in plain text or LaTeX."""

import math
from collections.abc import Sequence

from pestolab.experiments.setting import label_of
from pestolab.experiments.sweeps.plan import Plan, Runs
from pestolab.experiments.sweeps.summaries import METRICS, summarize
from pestolab.inputs.parameters import Value
from pestolab.io.atomic import AnyPath, atomic_path
from pestolab.problems.own import own_label

_USUAL_METRICS = ("mse", "ssim", "n_centers", "mse_ratio")
_LATEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"±": r"$\pm$", "<": "$<$", ">": "$>$", "²": "$^2$", "³": "$^3$", "π": r"$\pi$"}
    | {"·": r"$\cdot$", "×": r"$\times$", "−": "$-$", "÷": r"$\div$", "–": "--"}
)


def median_table(runs: Runs, plan: Plan, metric: str = "mse") -> list[list[str]]:
    """A header, and "median ± MAD" for each setting. `metric` joins the usual columns."""
    runs, by = plan.aligned(runs), list(plan.axes)
    summaries = {name: summarize(runs, by, name) for name in (*_USUAL_METRICS, metric)}
    first = summaries["mse"]
    columns = [[key.replace("_", " "), *(_name(key, v, plan) for v in first[key])] for key in by]
    for name, summary in summaries.items():
        cells = map(_spread, summary["median"], summary["mad"], first["count"])
        columns.append([METRICS[name], *cells])
    columns.append(["Runs", *map(str, first["count"])])
    return [list(row) for row in zip(*columns, strict=True)]


def _name(key: str, value: Value, plan: Plan) -> str:
    """A name as it is typed, or a number cut short."""
    name = own_label(value) if isinstance(value, str) else label_of(key, value, plan.axes[key])
    return " ".join(name.split()) or "none"


def plain_text(rows: Sequence[Sequence[str]]) -> str:
    """Rows of cells in aligned columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def write_latex(runs: Runs, plan: Plan, path: AnyPath, metric: str = "mse") -> None:
    """The `median_table` as a `tabular`, which needs no LaTeX package."""
    rows = median_table(runs, plan, metric)
    header, *body = (" & ".join(c.translate(_LATEX_ESCAPES) for c in row) + r" \\" for row in rows)
    alignment = ("l" * len(plan.axes)).ljust(len(rows[0]), "r")
    lines = ["% Median and MAD (scaled by 1.4826) over the runs of each row."]
    lines += [rf"\begin{{tabular}}{{{alignment}}}", r"\hline", header, r"\hline", *body, r"\hline"]
    if len(runs) < plan.count:
        note = f"Partial sweep: {len(runs):,} of {plan.count:,} runs."
        lines.append(rf"\multicolumn{{{len(alignment)}}}{{l}}{{{note}}} \\")
    with atomic_path(path) as temporary:
        temporary.write_text("\n".join([*lines, r"\end{tabular}", ""]), encoding="utf-8")


def _spread(median: float, mad: float, successes: int) -> str:
    """Three digits of the median, and the MAD to the same place."""
    if math.isnan(median):
        return "–" if successes else "failed"
    places = max(0, 2 - math.floor(math.log10(abs(median)))) if median else 0
    if places > 7 or abs(median) >= 1e6:
        return f"{median:.2e} ± {mad:.1e}"
    return f"{median:.{places}f} ± {mad:.{places}f}"
