"""What the browser's scripts may know of Plotly."""

import re

from pestolab_dashboard.asset_folder import ASSETS

# Calls and events, any private field, and the converters on Plotly's private axis objects.
PLOTLY = re.compile(r"""\bPlotly\.\w|plotly_|(?<![\w$])_[a-zA-Z]\w*|\.[cdlpr]2[cdlpr]\b""")


def test_only_the_adapter_touches_plotly():
    scripts = [*ASSETS.rglob("*.js"), *ASSETS.rglob("*.html")]
    found = {path.name: PLOTLY.findall(path.read_text("utf-8")) for path in scripts}
    assert "_fullLayout" in found.pop("plotly.js")
    assert {name: uses for name, uses in found.items() if uses} == {}
