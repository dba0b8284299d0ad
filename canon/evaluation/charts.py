"""The charts of an evaluation, as Vega-Lite specifications with their data, for pages and for the report.

Altair builds each specification once, since building and checking one takes longer than a click may.
"""

from functools import cache
from typing import Any, NamedTuple

import altair as alt
import pandas as pd

from canon.evaluation.clusters import Overlap
from canon.evaluation.experiment import Experiment
from canon.evaluation.scoring import Evaluation
from canon.evaluation.tables import NO_COLUMN, TableComparison
from canon.evaluation.trials import CURVES, SYSTEMS
from canon.evaluation.vega import ACCENT, NEUTRAL, WARNING, without_data

SELECTION = "chosen"
_LOOKS = {
    "document": (ACCENT, "circle"),
    "paper": (WARNING, "square"),
    "no-features": ("#6f7fd1", "triangle-up"),
    "no-context": ("#c4577f", "triangle-down"),
    "no-noise": ("#7da03c", "triangle-left"),
    "no-transitions": ("#4aa3d1", "triangle-right"),
    "eisenstein": ("#c9a227", "diamond"),
    "linkage-edit": (NEUTRAL, "stroke"),
    "linkage-context": ("#9a7b5a", "M-1,0L-0.3,0M0.3,0L1,0"),
    "fingerprint": ("#a56cc1", "cross"),
}


class Chart(NamedTuple):
    """A click in it selects by the parameter `SELECTION`. Its specification is shared, so do not change it."""

    data: pd.DataFrame
    specification: dict[str, Any]
    height: int
    description: str


def prepare() -> None:
    """Build the specifications of the error analysis now."""
    _kinds()
    _reliability()
    _confusion()


def _picked(*fields: str, **options: Any) -> tuple[Any, Any]:
    """A selection by these fields, and an opacity that fades all else."""
    selection = alt.selection_point(name=SELECTION, fields=list(fields), **options)
    return selection, alt.when(selection).then(alt.value(1)).otherwise(alt.value(0.25))


def comparison(experiment: Experiment, what: str) -> Chart:
    """The paper's Figures 2 and 3: response against reference score, for `what` "row" or "column"."""
    scores = experiment.scores
    data = pd.DataFrame(
        {
            "system": scores["system"].map(SYSTEMS),
            "curve": scores["system"].isin(list(CURVES)),
            "step": [
                f"Run {run}" if pd.isna(n) else f"After {n:,.0f} merges" for run, n in scores[["run", "merges"]].values
            ],
            "order": range(len(scores)),
            "rows": scores["rows"],
            "response": scores[f"{what}_res"],
            "reference": scores[f"{what}_ref"],
        }
    )
    description = f"Response against reference score for {what}s"
    return Chart(data, _comparison(tuple(scores["system"].unique())), 470, description)


@cache
def _comparison(systems: tuple[str, ...]) -> dict[str, Any]:
    names = [SYSTEMS[system] for system in systems]
    colours, shapes = zip(*(_LOOKS[system] for system in systems), strict=True)
    selection, opacity = _picked("system", bind="legend")
    legend = alt.Legend(title=None, orient="bottom", columns=2, labelLimit=220, symbolStrokeWidth=2)
    base = alt.Chart().encode(
        alt.X("reference:Q", title="Complete (reference score)").scale(zero=False, padding=12).axis(tickCount=6),
        alt.Y("response:Q", title="Correct (response score)").scale(zero=False, padding=12).axis(tickCount=6),
        alt.Color("system:N", legend=legend).scale(domain=names, range=list(colours)),
        opacity=opacity,
    )
    points = base.mark_point(strokeWidth=2).encode(
        alt.Shape("system:N", legend=legend).scale(domain=names, range=list(shapes)),
        size=alt.when("datum.curve").then(alt.value(6)).otherwise(alt.value(80)),
        tooltip=[
            alt.Tooltip("system:N", title="System"),
            alt.Tooltip("step:N", title="Point"),
            alt.Tooltip("response:Q", title="Correct", format=".3f"),
            alt.Tooltip("reference:Q", title="Complete", format=".3f"),
            alt.Tooltip("rows:Q", title="Rows", format=","),
        ],
    )
    dashes = (
        alt.when(alt.datum.system == SYSTEMS["linkage-context"]).then(alt.value([5, 3])).otherwise(alt.value([1, 0]))
    )
    curves = base.transform_filter("datum.curve").mark_line(strokeWidth=1.5).encode(order="order:Q", strokeDash=dashes)
    zoom = alt.selection_interval(name="zoom", bind="scales", zoom="wheel![event.ctrlKey || event.metaKey]")
    return without_data(curves + points.add_params(selection, zoom))


def kinds(evaluation: Evaluation) -> Chart:
    """What each kind of error costs. A click selects a `kind`."""
    data = evaluation.error_kinds()
    data["text"] = [
        f"{cost:.2f} ({count:,} error{'s' * (count != 1)})"
        for cost, count in zip(data["cost"], data["errors"], strict=True)
    ]
    data["room"] = 1.45 * (data["cost"].max() or 1)
    return Chart(data, _kinds(), 250, "The points lost to each kind of error")


@cache
def _kinds() -> dict[str, Any]:
    selection, opacity = _picked("kind")
    label = "upper(slice(datum.label, 0, 1)) + slice(datum.label, 1)"
    base = alt.Chart().encode(alt.Y("kind:N", sort=None, title=None).axis(labelFontSize=13, labelExpr=label))
    cost = alt.X("cost:Q", title="Points lost, out of 100").axis(tickCount=5, grid=False)
    bars = base.mark_bar(size=22, cornerRadiusEnd=3, color=WARNING).encode(cost, opacity=opacity)
    labels = base.mark_text(align="left", dx=6, color=NEUTRAL, fontSize=12).encode(cost, text="text:N")
    lanes = base.mark_bar(opacity=0, cursor="pointer").encode(x="room:Q", tooltip="meaning:N").add_params(selection)
    return without_data(bars + labels + lanes)


def reliability(found: Overlap) -> Chart:
    """How often mentions are in the right row, against the probability stated for them. A click selects a `bin`."""
    return Chart(found.reliability, _reliability(), 250, "Reliability diagram")


@cache
def _reliability() -> dict[str, Any]:
    selection, opacity = _picked("bin")
    scale = alt.Scale(domain=[0, 1], padding=12, nice=False)
    base = alt.Chart().encode(
        alt.X("stated:Q", title="Stated probability", scale=scale).axis(format="%", tickCount=5),
        alt.Y("observed:Q", title="In the right row", scale=scale).axis(format="%", tickCount=5),
    )
    diagonal = alt.Chart().transform_aggregate(n="count()").mark_rule(color=NEUTRAL, strokeDash=[4, 4])
    points = base.mark_circle(color=ACCENT, cursor="pointer").encode(
        alt.Size("mentions:Q", legend=None).scale(type="sqrt", range=[50, 480]),
        opacity=opacity,
        tooltip=[
            alt.Tooltip("stated:Q", title="Stated", format=".1%"),
            alt.Tooltip("observed:Q", title="Right", format=".1%"),
            alt.Tooltip("mentions:Q", title="Mentions", format=","),
        ],
    )
    return without_data(
        diagonal.encode(x=alt.datum(0), y=alt.datum(0), x2=alt.datum(1), y2=alt.datum(1))
        + base.mark_line(color=ACCENT, strokeWidth=1.2)
        + points.add_params(selection)
    )


def confusion(tables: TableComparison) -> Chart:
    """Where the words of matched rows went. A click selects a `reference_column` and a `column`."""
    data = tables.confusion
    theirs = {name: place for place, name in enumerate([*tables.theirs.cells.columns, NO_COLUMN])}
    ours = dict(zip(tables.ours.cells.columns, tables.counterpart % len(theirs), strict=True)) | {
        NO_COLUMN: len(theirs)
    }
    data = data.assign(down=data["reference_column"].map(theirs), across=data["column"].map(ours))
    return Chart(data, _confusion(), 80 + 36 * data["down"].nunique(), "Column confusion")


@cache
def _confusion() -> dict[str, Any]:
    selection, opacity = _picked("reference_column", "column")
    base = alt.Chart().encode(
        alt.X("column:N", title="Column in the table", sort=alt.EncodingSortField("across", "min")).axis(
            orient="top", labelAngle=0, labelOverlap=False, labelLimit=70
        ),
        alt.Y("reference_column:N", title="In the reference", sort=alt.EncodingSortField("down", "min")),
        opacity=opacity,
    )
    cells = base.mark_rect(cursor="pointer", cornerRadius=3).encode(
        color=alt.when("datum.mark == 'right'").then(alt.value(ACCENT)).otherwise(alt.value(WARNING)),
        fillOpacity=alt.FillOpacity("words:Q", legend=None).scale(type="sqrt", range=[0.12, 0.75]),
        tooltip=[alt.Tooltip("mark:N", title="Mark"), alt.Tooltip("words:Q", title="Words", format=",")],
    )
    counts = base.mark_text(fontSize=12, fill="currentColor").encode(text=alt.Text("words:Q", format=","))
    return without_data((cells.add_params(selection) + counts).encode()) | {
        "config": {"scale": {"bandPaddingInner": 0.08}}
    }
