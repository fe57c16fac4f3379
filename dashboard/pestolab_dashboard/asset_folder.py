"""Where the styles and scripts are."""

from importlib.resources import files
from pathlib import Path

_PACKAGE = Path(__file__).parent

#: Inside the package once it is installed; at the top of the repository in a checkout.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parents[1] / "assets"
PLOTLY_JS = Path(str(files("plotly") / "package_data" / "plotly.min.js"))
