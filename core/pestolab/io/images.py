"""Reading a picture as a field of brightness."""

import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from pestolab.errors import InputError
from pestolab.io.atomic import AnyPath
from pestolab.io.limits import MAX_BYTES, MAX_PIXELS, check_limit

_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp")
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")


def is_image(name: AnyPath) -> bool:
    """Whether a file's name is that of a picture."""
    return Path(name).suffix.lower() in _SUFFIXES


def read_image(path: AnyPath, *, name: str | None = None) -> NDArray[np.float32]:
    """Brightness from 0 (darkest pixel) to 1 (brightest), upright, with row 0 at the bottom."""
    name = name or Path(path).name
    try:
        check_limit(name, Path(path).stat().st_size, MAX_BYTES, "bytes")
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=_FORMATS) as opened,
        ):
            check_limit(name, opened.width * opened.height, MAX_PIXELS, "pixels")
            image = ImageOps.exif_transpose(opened)
            if image.has_transparency_data and not image.mode.startswith(("I", "F")):
                paper = Image.new("RGBA", image.size, "white")
                image = Image.alpha_composite(paper, image.convert("RGBA"))
            pixels = np.array(image.convert("F"))[::-1]
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(f"{name} has more pixels than the limit of {MAX_PIXELS:,}") from None
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged or not a picture"
        raise InputError(f"cannot read {name}: {cause}") from None
    if min(pixels.shape) < 2 or not np.isfinite(pixels).all():
        raise InputError(f"{name} must be at least 2 × 2 pixels, all with a value")
    pixels -= pixels.min()
    pixels /= pixels.max() or 1
    return pixels
