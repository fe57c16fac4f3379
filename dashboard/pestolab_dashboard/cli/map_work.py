"""What `pestolab fit` and `predict` do. `asked` holds the options that `maps.py` declares."""

import json
from argparse import Namespace
from collections.abc import Iterable, Iterator
from typing import Any

import click
import numpy as np

from pestolab import mapping
from pestolab.errors import InputError
from pestolab.fit_options import AUTO, FIT_OPTIONS
from pestolab.io.dates import is_date
from pestolab.io.read import read_table
from pestolab.io.table import name_key
from pestolab.io.write_csv import print_csv, write_csv
from pestolab.mapping.export import check_grid_file
from pestolab.mapping.model import IN_BLOCKS, Placed
from pestolab.mapping.results import check_suggestions, table_points
from pestolab_dashboard.cli.options import check_outputs
from pestolab_dashboard.cli.progress import progress_bar

_NOTATION = ("decimal", "dates", "no_data")
_READING = ("sheet", "separator", "encoding", *_NOTATION)
_SAMPLING = ("samples", "image_noise", "seed")
_ONLY_IN_JSON = ("rows", "points", "copies", "dimension", "wild")  # other lines say as much
_SCORES = ("folds", "rmse", "r2", "in_blocks")
_LABELS = {"n_centers": "centres", "dof": "degrees of freedom", "sure": "SURE"}


def fit(asked: Namespace) -> None:
    """Check all that is asked, then fit, write the files and print the summary."""
    typed = {key: FIT_OPTIONS[key].parse(text) for key, text in _given(asked, FIT_OPTIONS).items()}
    options: dict[str, Any] = {key: value for key, value in typed.items() if value != AUTO}
    if asked.at and not asked.output:
        raise InputError("--at needs --output, the file for the predictions")
    if asked.suggest:
        check_suggestions(asked.suggest)
    outputs = [asked.output, asked.save_model, asked.centers, *asked.grid]
    sources = [asked.file, asked.at, asked.boundary]
    written = check_outputs(outputs, sources, tables=[asked.output, asked.centers])

    with progress_bar():
        table = mapping.open_table(asked.file, **_given(asked, _READING + _SAMPLING))
        error = False if asked.no_error else asked.error
        columns = mapping.choose_columns(table, asked.inputs, asked.value, error, asked.geographic)
        data = mapping.check_data(table, columns, keep_strays=asked.keep_strays)
        layout = _layout(asked, data)
        if asked.at:
            table_points(table := read_table(asked.at, **_given(asked, _NOTATION)), data)

        model = mapping.fit_map(data, log=asked.log, floor=asked.floor, **options)
        model = model if asked.step is None else model.at(asked.step)
        check = data.check.without(model.wild_rows)
        notes = check.lines()
        if model.wild_rows:
            notes.append("Wild values are left out; --wild keep uses them.")
        if model.log_advised:
            notes.append("The values are positive and skewed: --log may predict them better.")
        if asked.save_model:
            model.save(asked.save_model)
        if asked.output:
            inputs = None if asked.at else columns.inputs
            result = mapping.predict_table(model, table, inputs, std=asked.std)
            write_csv(result.as_written(), asked.output)
            notes += [f"{table.name}: {note}" for note in table.notes if asked.at] + result.lines()
        if asked.centers:
            write_csv(mapping.center_table(model, data), asked.centers)

        report = {"file": str(asked.file), **model.summary(), "rows": check.counts()}
        if asked.grid:
            _write_grids(asked, model, layout)
            report |= {"slice": layout.held(columns.dates)} if layout.fixed else {}
        if asked.cross_validate or asked.blocks:
            scores = model.cross_validate(asked.folds, asked.blocks or None)
            report["cross_validation"] = {key: getattr(scores, key) for key in _SCORES}
            notes += [IN_BLOCKS] if scores.in_blocks else []
        if asked.suggest:
            sites = mapping.suggest_sites(model, asked.suggest, layout, mask=_mask(asked))
            report["measure_next"] = sites.to_dict("records")

    report |= {"notes": notes, "written": list(map(str, written))}
    click.echo(json.dumps(report, indent=2) if asked.json else "\n".join(_lines(report)))


def predict(asked: Namespace) -> None:
    """Write a saved model's grids, and its predictions to a file or to standard output."""
    if asked.points is None and (asked.output or not asked.grid):
        raise InputError("give a table of POINTS, or --grid FILE for a map")
    sources = [asked.model, asked.points, asked.boundary]
    written = check_outputs([asked.output, *asked.grid], sources, tables=[asked.output])
    with progress_bar():
        model, notes, result = mapping.load_map(asked.model), [], None
        layout = _layout(asked, model) if asked.grid else None
        if asked.points:
            table = read_table(asked.points, **_given(asked, _READING))
            result = mapping.predict_table(model, table, asked.inputs, std=asked.std)
            notes = [*table.notes, *result.lines()]
            if asked.output:
                write_csv(result.as_written(), asked.output)
        if layout:
            _write_grids(asked, model, layout)

    if asked.json:
        report = model.summary() | {"notes": notes, "written": list(map(str, written))}
        if result and not asked.output:
            report["predictions"] = result.frame.replace({np.nan: None}).to_dict("records")
        click.echo(json.dumps(report, indent=2))
        return
    if result and not asked.output:
        with click.open_file("-", "w", encoding="utf-8") as stdout:
            print_csv(result.as_written(), stdout)
    for line in (*notes, *(f"Wrote {path}" for path in written)):
        click.echo(line, err=True)


def _given(asked: Namespace, keys: Iterable[str]) -> dict[str, Any]:
    return {key: value for key in keys if (value := getattr(asked, key)) is not None}


def _mask(asked: Namespace) -> bool | float:
    return bool(asked.mask) and (asked.mask_radius or True)


def _layout(asked: Namespace, source: Placed) -> mapping.GridLayout:
    """The grid's nodes. Any fault in the request shows here, which can be before the fit."""
    area = asked.boundary and mapping.read_boundary(asked.boundary, source, epsg=asked.epsg)
    slicing = {"axes": asked.axes, "fixed": dict(asked.fix), "boundary": area}
    layout = mapping.grid_layout(source.coverage, asked.grid_size, extent=asked.extent, **slicing)
    dates = set(map(name_key, source.columns.dates))
    ends = [(layout.names[index // 2], end) for index, end in enumerate(asked.extent or ())]
    for name, text in (*asked.fix, *ends):
        if is_date(text) != (name_key(name) in dates):
            kind = "a number" if is_date(text) else "a date, such as 2024-05-31"
            raise InputError(f"{name} takes {kind}; got {text!r}")
    for path in asked.grid:
        check_grid_file(source, layout, path, asked.epsg)
    return layout


def _write_grids(asked: Namespace, model: mapping.MapModel, layout: mapping.GridLayout) -> None:
    """Predict the grid once, and write it to each file."""
    grid = mapping.predict_grid(model, layout, std=asked.std, mask=_mask(asked))
    if np.isnan(grid.prediction).all():
        click.echo("The grid is empty: no cell is near the data. See --no-mask.", err=True)
    for path in asked.grid:
        mapping.write_grid(grid, path, epsg=asked.epsg)


def _lines(report: dict[str, Any]) -> Iterator[str]:
    """The report in two columns. Sentences and records get a line each."""
    for key, entry in report.items():
        if key in _ONLY_IN_JSON or entry in (None, []):
            continue
        is_long = key in ("decisions", "notes", "warnings", "written", "measure_next")
        for index, item in enumerate(entry if is_long else [entry]):
            label = "" if index else _LABELS.get(key, key.replace("_", " "))
            yield f"{label:<20}{_show(item)}"


def _show(entry: object, digits: int = 4) -> str:
    if isinstance(entry, dict):
        return ", ".join(f"{key} {_show(item, 7)}" for key, item in entry.items())
    if isinstance(entry, list | tuple):
        return ", ".join(map(_show, entry))
    if isinstance(entry, bool):
        return "yes" if entry else "no"
    return f"{entry:.{digits}g}" if isinstance(entry, float) else str(entry)
