"""Altair charts. Each is built once, without data, since building and checking one costs more than a click may."""

from functools import cache
from typing import Any

import pandas as pd
import streamlit as st

from canon.evaluation.vega import ACCENT, NEUTRAL, WARNING, without_data
from canon.ui.text import shorten
from canon.workspace.wording import percent

BAR_PIXELS = 28


def probabilities(values: pd.DataFrame) -> None:
    """Bars for `label` and `probability`, grey where `is_value` is false."""
    data = values.assign(
        label=values["label"].map(lambda label: shorten(label, 28)), text=values["probability"].map(percent)
    )
    _draw(_bars("probability", 1.0), data, BAR_PIXELS * len(data) + 12, "The probability of each value")


def counts(values: pd.DataFrame) -> None:
    """Bars for `label` and `count`."""
    data = values.assign(text=values["count"].map("{:,}".format), is_value=True)
    _draw(_bars("count", None), data, BAR_PIXELS * len(data) + 12, "How often each occurs")


def waterfall(steps: pd.DataFrame) -> None:
    """A bar for each `label`, from `before` to `after`. The last is the total."""
    senses = ["for" if weight >= 0 else "against" for weight in steps["weight"]]
    data = steps.assign(
        text=steps["weight"].map(_signed), edge=steps[["before", "after"]].max(axis=1), sense=[*senses[:-1], "total"]
    )
    _draw(_waterfall(), data, BAR_PIXELS * len(data) + 60, "The evidence, step by step")


def column_weights(weights: pd.DataFrame) -> None:
    """Two bars for each `column`: the log odds of the `same` value and of a `different` one."""
    data = weights.melt("column", var_name="values", value_name="weight")
    data = data.assign(text=data["weight"].map(_signed), values=data["values"].str.capitalize() + " value")
    _draw(_column_weights(), data, BAR_PIXELS * len(weights) + 100, "How much each column counts")


def _signed(weight: float) -> str:
    return f"{weight:+.1f}".replace("-", "−") if abs(weight) >= 0.05 else "0"


def trace(points: pd.DataFrame, field: str) -> None:
    """A line for each `chain`, of this field against `sweep`."""
    _draw(_trace(field), points, 185, f"{field} at each pass")


def prepare() -> None:
    """Build every chart now, which takes a second the first time."""
    _bars("count", None)
    _bars("probability", 1.0)
    _waterfall()
    _trace("log_probability")
    _trace("rows")


def _draw(chart: dict[str, Any], data: pd.DataFrame, height: int, description: str) -> None:
    st.vega_lite_chart(data, chart, height=height, width="stretch", alt=description)


@cache
def _bars(field: str, most: float | None) -> dict[str, Any]:
    import altair as alt

    base = alt.Chart().encode(
        alt.Y("label:N", sort=None, title=None).axis(labelLimit=190, labelFontSize=13, labelOverlap=False),
        alt.X(f"{field}:Q", axis=None, scale=alt.Scale(domain=[0, most]) if most else alt.Undefined),
        tooltip=[alt.Tooltip("label:N", title="Value"), alt.Tooltip("text:N", title=field.capitalize())],
    )
    colour = alt.when("datum.is_value").then(alt.value(ACCENT)).otherwise(alt.value(NEUTRAL))
    bars = base.mark_bar(size=16, cornerRadiusEnd=3).encode(color=colour)
    labels = base.mark_text(align="left", dx=5, color=NEUTRAL, fontSize=12).encode(text="text:N")
    return without_data((bars + labels).properties(padding={"right": 16}))


@cache
def _waterfall() -> dict[str, Any]:
    import altair as alt

    base = alt.Chart().encode(
        alt.Y("label:N", sort=None, title=None).axis(labelLimit=220, labelFontSize=13, labelOverlap=False),
        tooltip=[alt.Tooltip("label:N", title="Evidence"), alt.Tooltip("text:N", title="Log odds")],
    )
    bars = base.mark_bar(size=16, cornerRadius=2).encode(
        alt.X("before:Q", title="← against · for →").axis(tickCount=5),
        alt.X2("after:Q"),
        alt.Color("sense:N", legend=None).scale(domain=["for", "against", "total"], range=[ACCENT, WARNING, NEUTRAL]),
    )
    labels = base.mark_text(align="left", dx=5, color=NEUTRAL, fontSize=12).encode(x="edge:Q", text="text:N")
    return without_data((bars + labels).properties(padding={"right": 16}))


@cache
def _column_weights() -> dict[str, Any]:
    import altair as alt

    base = alt.Chart().encode(
        alt.Y("column:N", sort=None, title=None).axis(labelLimit=220, labelFontSize=13, labelOverlap=False),
        alt.X("weight:Q", title="← two entities · one entity →", stack=None).axis(tickCount=7).scale(padding=30),
        tooltip=[alt.Tooltip("column:N", title="Column"), alt.Tooltip("text:N", title="Log odds")],
    )
    colour = alt.Color("values:N", title=None).scale(domain=["Different value", "Same value"], range=[WARNING, ACCENT])
    labels = base.mark_text(
        align=alt.expr("datum.weight < 0 ? 'right' : 'left'"),
        dx=alt.expr("datum.weight < 0 ? -5 : 5"),
        color=NEUTRAL,
        fontSize=12,
    )
    bars = base.mark_bar(size=16, cornerRadius=2).encode(colour.legend(orient="top"))
    return without_data(bars + labels.encode(text="text:N"))


@cache
def _trace(field: str) -> dict[str, Any]:
    import altair as alt

    chart = alt.Chart().mark_line(strokeWidth=1.6)
    return without_data(
        chart.encode(
            alt.X("sweep:Q", title="Pass").axis(tickMinStep=1, format="d", tickCount=5).scale(nice=False),
            alt.Y(f"{field}:Q", title=None).scale(zero=False).axis(format=",.0f", tickMinStep=1, tickCount=4),
            alt.Color("chain:N", legend=None),
        )
    )
