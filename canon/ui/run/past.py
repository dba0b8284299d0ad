"""Earlier runs, and what differs between two of them."""

import pandas as pd
import streamlit as st

from canon.ui import shell, tables
from canon.ui.run.settings import MODEL_LABELS, summary
from canon.workspace.compare import Comparison, compare
from canon.workspace.project import Project
from canon.workspace.runs import Run
from canon.workspace.wording import ago, count

MOST_LINES = 1_000


def show(project: Project) -> None:
    if not (runs := project.runs.all()):
        return
    current = project.runs.current()
    with shell.reporting():
        if current and (additions := current.additions()):
            st.subheader("What the new mentions changed", anchor=False)
            _changes(additions, only_additions=True)
    uses = {run.number: "" for run in project.runs.of_present_data()} | ({current.number: "in use"} if current else {})
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("All runs", anchor=False)
        ended = {f"Run {run.number}": run for run in runs if not run.running}
        if ended and (label := st.menu_button("Delete", list(ended), icon=":material/delete:", size="medium")):
            _delete(project, ended[label])
    st.dataframe(
        pd.DataFrame(_line(run, uses.get(run.number, "other data")) for run in runs),
        column_config={
            name: st.column_config.NumberColumn(format="localized", width=80)
            for name in ("Run", "Rows", "Passes", "Seeds", "Decisions")
        },
        hide_index=True,
        placeholder="",
        height=tables.height_for(len(runs), 6),
        row_height=tables.ROW_PIXELS,
    )
    with_tables = {_label(run): run for run in runs if run.has_result}
    if len(with_tables) > 1:
        section = st.expander("Compare two runs", icon=":material/compare_arrows:", key="compare", on_change="rerun")
        if section.open:
            with section, shell.reporting():
                _comparison(with_tables)


def damaged(project: Project) -> None:
    for run in project.runs.damaged():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(
                f"The record of run {run.number} is damaged, so it is left out. The rest of the project is safe."
            )
            if st.button("Delete it", key=f"damaged {run.number}"):
                _delete(project, run)


def _label(run: Run) -> str:
    return f"Run {run.number}" + " (unfinished)" * (run.status.state != "finished")


def _line(run: Run, use: str) -> dict[str, object]:
    status, settings = run.status, run.settings
    return {
        "Run": run.number,
        "Started": ago(run.started),
        "State": ", ".join(filter(None, [status.state, use])),
        "Rows": status.detail.get("rows"),
        "Passes": status.detail.get("sweep"),
        "Seeds": len(pd.DataFrame(run.arguments["seeds"])),
        "Decisions": len(run.arguments["decisions"]),
        "Model": MODEL_LABELS[settings.model.name],
        "Settings": f"Added new mentions to run {run.extends}" if run.extends else summary(settings),
    }


@st.dialog("Delete the run?")
def _delete(project: Project, run: Run) -> None:
    st.write(f"Run {run.number} and its table will be removed for good. Your data, seeds and decisions stay.")
    if st.button("Delete for good", type="primary"):
        shell.attempt(project.runs.delete, run, notice=f"Deleted run {run.number}")
        st.rerun()


def _comparison(runs: dict[str, Run]) -> None:
    with st.container(horizontal=True):
        earlier = st.selectbox("From", runs, 1, width=200)
        later = st.selectbox("To", runs, 0, width=200)
    found = compare(runs[earlier].result(), runs[later].result())
    st.caption(f"{count(found.moved, 'mention')} changed rows.")
    _changes(found)


def _changes(found: Comparison, *, only_additions: bool = False) -> None:
    kinds = {
        "Merged": (found.merged, {"was": "This row", "name": "Joined"}),
        "Split": (found.split, {"name": "This row", "was": "Broke away from"}),
        "Changed cells": (found.changed, {"name": "Row", "column": "Column", "was": "Was", "now": "Now"}),
        "New rows": (found.added, {"name": "Row"}),
        "Rows that grew": (found.grown, {"name": "Row"}),
    }
    if only_additions:
        kinds = {kind: kinds[kind] for kind in ("New rows", "Rows that grew", "Changed cells")}
    tabs = st.tabs([f"{kind} ({len(lines):,})" for kind, (lines, _) in kinds.items()])
    for tab, (lines, labels) in zip(tabs, kinds.values(), strict=True):
        if lines.empty:
            tab.caption("None.")
            continue
        labels = labels | ({"mentions": "Mentions"} if "mentions" in lines else {})
        tab.dataframe(lines[list(labels)].head(MOST_LINES).rename(columns=labels), hide_index=True)
        if len(lines) > MOST_LINES:
            tab.caption(f"These are the first {MOST_LINES:,}.")
