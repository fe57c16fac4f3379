"""The Data page's downloads, and the script that repeats its numbers."""

from pathlib import Path
from typing import TypeVar

from pestolab import mapping
from pestolab.errors import InputError
from pestolab.io.write_csv import write_csv
from pestolab.mapping.export import check_grid_file
from pestolab.runtime.progress import Job
from pestolab_dashboard.pages.data import choices
from pestolab_dashboard.pages.data import options as o
from pestolab_dashboard.pages.data.work import Work

T = TypeVar("T")


def write(kind: str, work: Work, path: Path) -> None:
    """Write the entry `kind` of the Export menu."""
    table, data, model, look = work.finished()
    match kind:
        case "csv" | "nc" | "tif":
            size = work.state.whole(o.GRID.key)
            layout = mapping.grid_layout(model.coverage, size, **look.slicing)
            check_grid_file(model, layout, path, work.epsg)
            grid = mapping.predict_grid(model, layout, mask=look.mask)
            mapping.write_grid(grid, path, epsg=work.epsg)
        case "rows":
            write_csv(mapping.predict_table(model, table, model.columns.inputs).as_written(), path)
        case "points":
            write_csv(_result(work.predictions(_result(work.points()), model)).as_written(), path)
        case "sites":
            write_csv(work.suggested(model, look), path)
        case "centers":
            write_csv(mapping.center_table(model, data), path)
        case "model":
            model.save(path)


def _result(job: Job[T]) -> T:
    if not job.wait(10) or job.result is None:
        raise InputError(job.problem or "The predictions are not finished yet.")
    return job.result


def _call(function: str, *given: str, **named: object) -> str:
    arguments = [*given, *(f"{key}={value!r}" for key, value in named.items())]
    return f"mapping.{function}({', '.join(arguments)})"


def script(work: Work) -> str:
    state, (table, data, shown, look) = work.state, work.finished()
    opened = _call("open_table", repr(table.name), **work.reading)
    strays = {"keep_strays": True} if state.on(o.STRAYS.key) else {}
    lines = [
        "from pestolab import mapping\n",
        f"table = {_call('example_table') if state[o.FILE.key] == o.EXAMPLE else opened}",
        f"columns = mapping.{data.columns!r}",
        f"data = {_call('check_data', 'table', 'columns', **strays)}",
        f"model = {_call('fit_map', 'data', **work.fitting)}",
        "print(model.summary())",
    ]
    if work.validates(data):
        scores = _call("cross_validate", "model", blocks=work.blocks)
        lines.append(f'print("Cross-validated RMSE", {scores}.rmse)')
    if "step" in state.given:
        lines.append(f"model = model.at({shown.n_centers})")
    spanned, mask = ["model.coverage", state.text(o.GRID.key)], look.mask
    if area := work.boundary(data):
        read = _call("read_boundary", repr(area.name), "model", epsg=work.epsg)
        lines.append(f"boundary = {read}")
        spanned.append("boundary=boundary")
    lines += [
        f"layout = {_call('grid_layout', *spanned, **choices.slicing(state, data.coverage))}",
        f"grid = {_call('predict_grid', 'model', 'layout', mask=mask)}",
    ]
    if count := state.whole(o.SUGGEST.key):
        lines.append(f"print({_call('suggest_sites', 'model', str(count), 'layout', mask=mask)})")
    return "\n".join(lines) + "\n"
