"""Which of a spreadsheet's other columns are evidence, and what the run learned about each."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from canon.models.document.settings import DocumentSettings
from canon.results.result import Result
from canon.ui import charts, shell, tables
from canon.ui.run.status import staleness
from canon.ui.text import plain
from canon.workspace.project import Project
from canon.workspace.queries.records import column_report, learned_weights, used_columns
from canon.workspace.wording import percent

_CHOICES = {False: "Let Canon choose", True: "Choose myself"}


def show(project: Project) -> None:
    settings, result = project.runs.settings, None
    if not isinstance(model := settings.model, DocumentSettings):
        st.info("The paper's model reads only the names. Choose the document model under Advanced, on the Run page.")
        return
    with shell.reporting():
        result = project.result()

    def choose(headings: list[str] | None) -> None:
        chosen = replace(model, evidence=None if headings is None else tuple(headings))
        shell.attempt(project.runs.configure, replace(settings, model=chosen))

    st.caption(
        "A column such as an e-mail address or a birth date tells namesakes apart, and joins different spellings. "
        "Canon tries every column when it runs, and leaves out those that vary within an entity, such as an amount."
    )
    offered, state = project.data.other_columns, st.session_state
    state["evidence.own"], state["evidence.columns"] = model.evidence is not None, list(model.evidence or ())
    st.segmented_control(
        "Columns to use as evidence",
        list(_CHOICES),
        format_func=_CHOICES.__getitem__,
        required=True,
        key="evidence.own",
        on_change=lambda: choose((used_columns(result) if result else []) if state["evidence.own"] else None),
    )
    if model.evidence is not None:
        st.pills(
            "With none chosen, only the names count",
            offered,
            selection_mode="multi",
            format_func=plain,
            key="evidence.columns",
            on_change=lambda: choose([heading for heading in offered if heading in state["evidence.columns"]]),
        )
    if result is None:
        st.caption("After a run, this tab shows which columns were used and what was learned about each.")
        return
    staleness(project, offer_additions=False)
    _learned(result)


def _learned(result: Result) -> None:
    if not (report := column_report(result)):
        st.caption("The table was built from the names alone.")
        return
    st.subheader("What the run made of each column", anchor=False)
    st.dataframe(
        pd.DataFrame(map(_line, sorted(report, key=lambda line: not line["used"]))),
        hide_index=True,
        height=tables.height_for(len(report), 12),
        row_height=tables.ROW_PIXELS,
    )
    if len(weights := learned_weights(result)):
        st.subheader("How much each column counts", anchor=False)
        charts.column_weights(weights)
        st.caption(
            "For two records with a typical value; a rare value counts for more. "
            "Each 2.3 makes it ten times as likely, or as unlikely, that they are of one entity."
        )


def _line(line: Mapping[str, Any]) -> dict[str, str]:
    note = line.get("reason", "")
    if "same" in line:
        note = (
            f"Two records of one entity agree {percent(line['same'])} of the time; others, {percent(line['chance'])}."
        )
        note += f" It largely follows “{line['follows']}”." if line["follows"] else ""
    return {
        "Column": line["column"],
        "Read as": line["kind"],
        "Filled": percent(line["filled"]),
        "Evidence": "Used" if line["used"] else "Not used",
        "Why": note,
    }
