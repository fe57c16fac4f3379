"""Where everything sits on the Data page."""

from dash import html

from pestolab.inputs.parameters import Choice, OpenChoice, Parameter
from pestolab.io.limits import MAX_BYTES
from pestolab_dashboard.components import controls as ui
from pestolab_dashboard.components import slots
from pestolab_dashboard.components.controls import Child, Native, resetting
from pestolab_dashboard.framework.state import address
from pestolab_dashboard.pages.data import options as o

_EXAMPLE = address("/data", {o.FILE.key: o.EXAMPLE})

#: The Export menu: the label, the file, and the flag that it needs.
DOWNLOADS = {
    "csv": ("Grid as CSV", "grid.csv", "fitted"),
    "nc": ("Grid as NetCDF", "grid.nc", "fitted"),
    "tif": ("Grid as GeoTIFF", "grid.tif", "surface"),
    "rows": ("The table with predictions", "table.csv", "fitted"),
    "points": ("Predictions at your points", "predictions.csv", "points"),
    "sites": ("Places to measure next", "measure-next.csv", "sites"),
    "centers": ("Centres as CSV", "centres.csv", "fitted"),
    "model": ("Model", "model.pesto", "fitted"),
}


def _chooser(label: str, css: str = "", kind: str = "") -> Native:
    # Tables go by every suffix there is, so the chooser hides none.
    return ui.file_button(label, "", css, kind, MAX_BYTES)


def _open(parameter: Parameter, *below: Child) -> Native:
    """A choice that is made from the data unless it is given, with what it came to."""
    chosen = slots.text_slot(f"chosen-{parameter.key}", css="note")
    if isinstance(parameter, OpenChoice):
        return ui.choice_or_text(parameter, [chosen], example="1/(1+d^2)")
    if isinstance(parameter, Choice):
        return ui.select(parameter, beside=[chosen])
    return ui.labelled(parameter, *below, beside=[chosen, ui.text_input(parameter, css="number")])


def _welcome() -> Native:
    zone = ui.element(
        "div",
        html.Img(src="/assets/icon.svg", alt=""),
        html.H2("Drop your measurements here"),
        html.P(
            "A table with a row for each measurement: where it was taken, and its value. "
            "You get a map, its uncertainty and exports, with nothing to tune."
        ),
        slots.text_slot("gone", "p", "fault"),
        ui.row(
            _chooser("Choose a file", "primary"),
            ui.element("a", "Try the example", href=_EXAMPLE, css="button"),
        ),
        html.P(
            f"CSV or other text, a workbook or a raster, up to {MAX_BYTES // 10**6} MB; or a "
            "picture, to sample and reconstruct. Your file stays on this computer.",
            className="note",
        ),
        css="empty drop-zone",
    )
    return slots.screen([], zone)


def _sidebar() -> list[Child]:
    name = ui.element(
        "div", slots.text_slot("name", "strong"), slots.text_slot("size", css="note"), css="file"
    )
    close = ui.element("a", "×", href="/data", css="button", title="Close", aria_label="Close")
    remove = ui.set_button("×", o.as_boundary(None), "Remove the boundary")
    return [
        ui.group(
            "Data",
            ui.element("div", _chooser("Open…", kind="data"), close, css="file-tools"),
            name,
            ui.when("sampled", ui.slider(o.SAMPLES)),
            ui.when("image", ui.slider(o.IMAGE_NOISE)),
            slots.part_slot("columns", "stack"),
        ),
        ui.when("slices", ui.group("Slice", slots.part_slot("slices", "stack"))),
        ui.group(
            "Fit",
            ui.labelled(o.METHOD, ui.tabs(o.METHOD, resets=[o.TREND.key, slots.STEP.key])),
            _open(o.KERNEL),
            _open(o.SHAPE, slots.text_slot("chosen-shapes", css="note")),
            *map(_open, (o.RIDGE, o.NOISE, o.SCALE)),
        ),
        ui.fold(
            "Suggest and predict",
            ui.slider(o.SUGGEST),
            ui.labelled(o.POINTS, beside=[_chooser("Choose…", kind="points")]),
        ),
        ui.fold(
            "Mask and grid",
            ui.switch(o.MASK),
            _open(o.RADIUS),
            ui.labelled(
                o.BOUNDARY,
                slots.text_slot("boundary", css="note"),
                beside=[_chooser("Choose…", kind="boundary"), ui.when("boundary", remove)],
            ),
            _open(o.GRID),
            _open(o.EPSG, slots.text_slot("projection", css="note")),
        ),
        ui.fold(
            "Advanced",
            resetting(o.OF_THE_PLACES, ui.switch(o.GEOGRAPHIC)),
            ui.switch(o.STRAYS),
            # Each of these moves the stop, so the step goes back to it.
            *(resetting([slots.STEP.key], _open(option)) for option in o.ADVANCED),
            ui.select(o.VALIDATION),
        ),
        ui.when(
            "!image",
            ui.fold(
                "Reading the file",
                ui.text_box(o.NO_DATA, "Found from the data"),
                ui.row(resetting(o.OF_THE_TABLE, ui.select(o.SEPARATOR)), ui.select(o.DECIMAL)),
                ui.row(ui.select(o.DATES), ui.select(o.ENCODING)),
                resetting(o.OF_THE_TABLE, ui.text_box(o.SHEET, "The first with a table")),
            ),
        ),
    ]


def _loaded() -> Native:
    status = ui.element(
        "div",
        slots.headline(),
        slots.part_slot("progress"),
        ui.when("busy", ui.when("!paused", ui.set_button("Cancel", {o.PAUSED.key: "on"}))),
        ui.when("paused", ui.set_button("Resume", {o.PAUSED.key: None})),
        css="status",
    )
    check = slots.card(
        slots.part_slot("sites", "stack"),
        html.H3("Data check"),
        slots.part_slot("findings", "stack"),
        css="findings",
    )
    remark = slots.text_slot("remark", css="note remark")
    another = ui.when("alone", ui.set_button("Show uncertainty", {o.SECOND.key: None}))
    return slots.screen(
        _sidebar(),
        status,
        slots.text_slot("fault", "p", "fault"),
        slots.part_slot("notices", "stack"),
        slots.strip(
            ui.when("blank", slots.card(slots.part_slot("blank", "empty"), css="blank")),
            slots.figure_slot("fit", another, ui.switch(o.NODES), ui.switch(o.CENTERS)),
            slots.figure_slot("second", remark, heading=ui.bare_select(o.SECOND)),
            grow=15,
        ),
        ui.when(
            "fitted", slots.step_bar({name: slots.text_slot(name) for name in ("stop", "last")})
        ),
        slots.strip(
            slots.figure_slot("risk"),
            slots.figure_slot("validation"),
            ui.when("checked", check),
            ui.when("table", slots.card(slots.part_slot("preview"), css="preview")),
            grow=8,
        ),
    )


def layout() -> Native:
    return ui.element("div", ui.when("welcome", _welcome()), ui.when("file", _loaded()), css="when")
