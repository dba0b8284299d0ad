"""What the Evaluate and Error analysis pages share."""

from typing import Any

import streamlit as st

from canon.evaluation.charts import SELECTION, Chart
from canon.evaluation.scoring import Evaluation
from canon.workspace.background.jobs import Job
from canon.workspace.evaluation import Scoring

SOLVER = "evaluation.solver"


def solver() -> str:
    return st.session_state.get(SOLVER, "scipy")


def evaluation(scoring: Scoring) -> Evaluation:
    with st.spinner("Scoring the table…"):
        return scoring.evaluate(solver())


def draw(chart: Chart, key: str | None = None) -> list[dict[str, Any]]:
    """Draw a chart. With a key, a click in it reruns the page, and what is selected is returned."""
    options: dict[str, Any] = {"height": chart.height, "width": "stretch", "alt": chart.description}
    if key is None:
        st.vega_lite_chart(chart.data, chart.specification, **options)
        return []
    event = st.vega_lite_chart(chart.data, chart.specification, key=key, on_select="rerun", **options)
    return list(event["selection"].get(SELECTION) or ())


def report_button(scoring: Scoring, experiment: Job | None = None) -> None:
    chosen = solver()
    st.download_button(
        "Download report",
        lambda: scoring.report(experiment, chosen),
        "canon-report.html",
        "text/html",
        help="Scores, errors and comparisons, as one file that works offline.",
        on_click="ignore",
        icon=":material/download:",
    )
