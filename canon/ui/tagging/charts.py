"""The charts of the Tag and Train pages, as Vega-Lite specifications."""

from collections.abc import Mapping
from itertools import cycle, islice

import pandas as pd
import streamlit as st

from canon.ui.charts import ACCENT, NEUTRAL, WARNING
from canon.ui.span_editor import COLOURS
from canon.workspace.wording import percent


def probabilities(shares: Mapping[str, float], names: Mapping[str, str]) -> None:
    """A bar for each class, in the colour of its spans. The last class is no entity."""
    data = pd.DataFrame(
        [(names[label], share, percent(share)) for label, share in shares.items()], columns=["class", "share", "text"]
    )
    scale = {"domain": list(data["class"]), "range": [*islice(cycle(COLOURS), len(data) - 1), NEUTRAL]}
    chart = {
        "encoding": {
            "y": {"field": "class", "type": "nominal", "sort": None, "title": None, "axis": {"labelLimit": 160}},
            "x": {"field": "share", "type": "quantitative", "axis": None, "scale": {"domain": [0, 1.15]}},
        },
        "layer": [
            {
                "mark": {"type": "bar", "size": 14, "cornerRadiusEnd": 3},
                "encoding": {"color": {"field": "class", "scale": scale, "legend": None}},
            },
            {
                "mark": {"type": "text", "align": "left", "dx": 5, "color": NEUTRAL},
                "encoding": {"text": {"field": "text"}},
            },
        ],
    }
    st.vega_lite_chart(
        data, chart, height=max(160, 26 * len(data)), width="stretch", alt="The probability of each class"
    )


def confusion(counts: pd.DataFrame, key: str) -> tuple[str, str] | None:
    """The confusion matrix. Returns the gold and the found class of the cell that the user has clicked."""
    data = counts.stack().rename("count").reset_index()
    right = data["gold"] == data["found"]
    most = data.groupby(right)["count"].transform("max").clip(lower=1)
    data = data.assign(colour=right.map({True: ACCENT, False: WARNING}), depth=0.04 + 0.46 * data["count"] / most)
    axis = {"type": "nominal", "sort": list(counts.columns)}
    chart = {
        "encoding": {
            "x": {
                "field": "found",
                "title": "Tagged as",
                **axis,
                "axis": {"orient": "top", "labelAngle": 0, "labelFlush": False},
            },
            "y": {"field": "gold", "title": "Your label", **axis, "axis": {"labelFlush": False}},
        },
        "layer": [
            {
                "mark": {"type": "text", "fontSize": 13, "color": "currentColor"},
                "encoding": {"text": {"field": "count"}},
            },
            {
                "params": [{"name": "cell", "select": {"type": "point", "fields": ["gold", "found"], "toggle": False}}],
                "mark": {"type": "rect", "cursor": "pointer", "stroke": NEUTRAL},
                "encoding": {
                    "fill": {"field": "colour", "scale": None},
                    "fillOpacity": {"field": "depth", "type": "quantitative", "scale": None},
                    "strokeWidth": {"condition": {"param": "cell", "empty": False, "value": 3}, "value": 0},
                },
            },
        ],
    }
    event = st.vega_lite_chart(data, chart, height=300, width="stretch", on_select="rerun", key=key, alt="Confusions")
    return next(((cell["gold"], cell["found"]) for cell in event["selection"].get("cell") or ()), None)


def learning_curve(points: pd.DataFrame) -> None:
    """A line for each `model`, of `f1` against `sentences`."""
    chart = {
        "mark": {"type": "line", "point": True, "tooltip": True},
        "encoding": {
            "x": {
                "field": "sentences",
                "type": "quantitative",
                "title": "Your sentences trained on",
                "axis": {"tickMinStep": 1, "format": ",d", "tickCount": 6},
            },
            "y": {
                "field": "f1",
                "type": "quantitative",
                "title": "F",
                "scale": {"domain": [max(0, points["f1"].min() - 0.05), min(1, points["f1"].max() + 0.05)]},
                "axis": {"format": ".2f", "tickCount": 5},
            },
            "color": {"field": "model", "title": None},
        },
    }
    st.vega_lite_chart(points, chart, height=260, width="stretch", alt="F against the number of training sentences")
