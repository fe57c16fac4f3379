"""The Data page's downloads, and the script that repeats its numbers."""

from pathlib import Path

from pestolab import mapping
from pestolab.errors import InputError
from pestolab.io.write_csv import write_csv
from pestolab.mapping.export import check_grid_file
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.data import choices, work
from pestolab_dashboard.pages.data import options as o
from pestolab_dashboard.pages.data.layout import Contents
from pestolab_dashboard.pages.data.uploads import Uploads


def write(contents: Contents, uploads: Uploads, state: State, path: Path) -> None:
    table, data, model = work.finished(uploads, state)
    match contents:
        case Contents.GRID:
            _write_grid(model, state, path)
        case Contents.ROWS:
            write_csv(mapping.predict_table(model, table, model.columns.inputs).frame, path)
        case Contents.POINTS:
            job = work.points_job(uploads, state, model)
            if not job.wait(10) or job.result is None:
                raise InputError(job.problem or "The predictions are not finished yet.")
            write_csv(job.result.frame, path)
        case Contents.SITES:
            write_csv(work.suggested(state, model), path)
        case Contents.CENTERS:
            write_csv(mapping.center_table(model, data), path)
        case Contents.MODEL:
            model.save(path)


def _write_grid(model: mapping.MapModel, state: State, path: Path) -> None:
    slicing = choices.slicing(state, model.coverage)
    layout = mapping.grid_layout(model.coverage, state.whole(o.GRID.key), **slicing)
    epsg = None if state[o.EPSG.key] == o.NONE else state.whole(o.EPSG.key)
    check_grid_file(model.coverage, layout, path, epsg)
    predicted = mapping.predict_grid(model, layout, mask=choices.masking(state))
    mapping.write_grid(predicted, path, epsg=epsg)


def _call(function: str, *given: str, **named: object) -> str:
    arguments = [*given, *(f"{key}={value!r}" for key, value in named.items())]
    return f"mapping.{function}({', '.join(arguments)})"


def script(uploads: Uploads, state: State) -> str:
    table, data, shown = work.finished(uploads, state)
    opened = _call("open_table", repr(table.name), **choices.reading(state))
    strays = {"keep_strays": True} if state.on(o.STRAYS.key) else {}
    lines = [
        "from pestolab import mapping\n",
        f"table = {_call('example_table') if state[o.FILE.key] == o.EXAMPLE else opened}",
        f"columns = mapping.{data.columns!r}",
        f"data = {_call('check_data', 'table', 'columns', **strays)}",
        f"model = {_call('fit_map', 'data', **choices.fitting(state))}",
        "print(model.summary())",
    ]
    if (kind := choices.validation(state, len(data))) != o.NONE:
        scores = _call("cross_validate", "model", blocks=kind == "areas")
        lines.append(f'print("Cross-validated RMSE", {scores}.rmse)')
    if "step" in state.given:
        lines.append(f"model = model.at({shown.n_centers})")
    size, slicing = state.text(o.GRID.key), choices.slicing(state, data.coverage)
    lines += [
        f"layout = {_call('grid_layout', 'model.coverage', size, **slicing)}",
        f"grid = {_call('predict_grid', 'model', 'layout', mask=choices.masking(state))}",
    ]
    if count := state.whole(o.SUGGEST.key):
        lines.append(f"print({_call('suggest_sites', 'model', str(count), 'layout')})")
    return "\n".join(lines) + "\n"
