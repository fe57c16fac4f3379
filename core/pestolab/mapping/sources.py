"""Where a table comes from: a file of measurements, a picture, or the built-in terrain."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pestolab.errors import InputError
from pestolab.io.atomic import AnyPath
from pestolab.io.images import is_image, read_image
from pestolab.io.limits import MAX_ROWS, check_limit
from pestolab.io.rasters import is_photograph
from pestolab.io.read import read_table
from pestolab.io.table import Table
from pestolab.mapping.check import MIN_ROWS

IMAGE_SAMPLES = 4_000
IMAGE_NOISE = 0.05


def open_table(
    path: AnyPath,
    *,
    name: str | None = None,
    samples: int | None = None,
    image_noise: float = IMAGE_NOISE,
    seed: int = 0,
    **reading: Any,
) -> Table:
    """Any file as a table: a picture is sampled, and `reading` goes to `read_table`."""
    name, path = name or Path(path).name, Path(path)
    is_tiff = Path(name).suffix.lower() in (".tif", ".tiff")
    count = IMAGE_SAMPLES if samples is None else samples
    random = _generator(count, image_noise, seed)
    if not is_image(name) or (is_tiff and not is_photograph(path)):
        return read_table(path, name=name, samples=samples, seed=seed, **reading)
    pixels = read_image(path, name=name)
    picked = random.choice(pixels.size, min(count, pixels.size), replace=False)
    y, x = np.unravel_index(picked, pixels.shape)
    brightness = pixels[y, x] + random.normal(0, image_noise, len(picked))
    table = Table.from_frame(pd.DataFrame({"x": x, "y": y, "brightness": brightness}), name)
    added = f", and noise of sd {image_noise:g} was added" if image_noise else ""
    note = f"A picture: {len(table):,} pixels were drawn, with brightness from 0 to 1{added}."
    return replace(table, notes=(note,), drawn="pixels")


def example_table(count: int = 1_500, noise: float = 0.03, seed: int = 0) -> Table:
    """Scattered, noisy samples of the terrain on the unit square."""
    from pestolab.problems import FUNCTIONS

    random = _generator(count, noise, seed)
    points = random.random((count, 2))
    height = FUNCTIONS["terrain"](points) + random.normal(0, noise, count)
    frame = pd.DataFrame({"x": points[:, 0], "y": points[:, 1], "height": height})
    return Table.from_frame(frame.round(4), "terrain example")


def _generator(count: int, noise: float, seed: int) -> np.random.Generator:
    check_limit("the sample", count, MAX_ROWS, "rows")
    if count < MIN_ROWS or not 0 <= noise < np.inf or seed < 0:
        raise InputError(f"sampling needs {MIN_ROWS} or more points, and no negative noise or seed")
    return np.random.default_rng(seed)
