"""The Data page's downloads, and the script that repeats its numbers."""

from pathlib import Path

from pestolab import mapping
from pestolab.errors import InputError
from pestolab.io.write_csv import write_csv
from pestolab.mapping.export import check_grid_file
from pestolab_dashboard.framework.state import State
from pestolab_dashboard.pages.data import choices
from pestolab_dashboard.pages.data import options as o
from pestolab_dashboard.pages.data.work import Work, suggested


def grid(work: Work, state: State, path: Path) -> None:
    _, _, model = work.finished(state)
    slicing = choices.slicing(state, model.coverage)
    layout = mapping.grid_layout(model.coverage, state.whole(o.GRID.key), **slicing)
    epsg = None if state[o.EPSG.key] == o.NONE else state.whole(o.EPSG.key)
    check_grid_file(layout, path, epsg)
    predicted = mapping.predict_grid(model, layout, mask=choices.masking(state))
    mapping.write_grid(predicted, path, epsg=epsg)


def rows(work: Work, state: State, path: Path) -> None:
    table, _, model = work.finished(state)
    write_csv(mapping.predict_table(model, table, model.columns.inputs).frame, path)


def points(work: Work, state: State, path: Path) -> None:
    job = work.points(state, work.finished(state)[2]).wait(10)
    if job.result is None:
        raise InputError(job.problem or "The predictions are not finished yet.")
    write_csv(job.result.frame, path)


def centers(work: Work, state: State, path: Path) -> None:
    _, data, model = work.finished(state)
    write_csv(mapping.center_table(model, data), path)


def sites(work: Work, state: State, path: Path) -> None:
    write_csv(suggested(state, work.finished(state)[2]), path)


def model(work: Work, state: State, path: Path) -> None:
    work.finished(state)[2].save(path)


def _call(function: str, *given: str, **named: object) -> str:
    arguments = [*given, *(f"{key}={value!r}" for key, value in named.items())]
    return f"mapping.{function}({', '.join(arguments)})"


def script(work: Work, state: State) -> str:
    table, data, shown = work.finished(state)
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
