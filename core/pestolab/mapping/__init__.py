"""From a table of measurements to a map: columns, data check, model, grids and exports."""

from pestolab.mapping.check import DataCheck, Measurements, check_data
from pestolab.mapping.columns import Columns, choose_columns
from pestolab.mapping.coverage import Coverage
from pestolab.mapping.export import write_grid
from pestolab.mapping.fitting import fit_map, rough_map
from pestolab.mapping.gis import Boundary, read_boundary
from pestolab.mapping.grid import Grid, GridLayout, grid_layout, predict_grid
from pestolab.mapping.model import MapModel, load_map
from pestolab.mapping.results import PointPredictions, center_table, predict_table, suggest_sites
from pestolab.mapping.sources import example_table, open_table

cross_validate = MapModel.cross_validate

__all__ = [
    "Boundary",
    "Columns",
    "Coverage",
    "DataCheck",
    "Grid",
    "GridLayout",
    "MapModel",
    "Measurements",
    "PointPredictions",
    "center_table",
    "check_data",
    "choose_columns",
    "cross_validate",
    "example_table",
    "fit_map",
    "grid_layout",
    "load_map",
    "open_table",
    "predict_grid",
    "predict_table",
    "read_boundary",
    "rough_map",
    "suggest_sites",
    "write_grid",
]
