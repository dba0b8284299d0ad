"""What the charts of the report and of the pages share. It does not import Altair, which is slow to load."""

from typing import Any

ACCENT, WARNING, NEUTRAL = "#2a9187", "#d9822b", "#8b8f96"


def without_data(chart: Any) -> dict[str, Any]:
    """An Altair chart's Vega-Lite specification, without its theme and its stand-in for data."""
    specification = chart.to_dict()
    for part in specification, *specification.get("layer", ()):
        for key in "data", "datasets", "config":
            part.pop(key, None)
    return specification
