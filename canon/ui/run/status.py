"""Starting and stopping a run, and watching its table fill."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
import streamlit as st

from canon.ui import charts, downloads, shell, tables
from canon.ui.text import plain
from canon.workspace.jobs import Status
from canon.workspace.project import Project
from canon.workspace.runs import LIVE_ROWS, Run
from canon.workspace.wording import ago, count, duration

ROWS_IN_VIEW = 12


def start_button(project: Project, run: Run | None) -> None:
    if run and run.running:
        return
    project.runs.get_ready()
    unfinished = run is not None and run.status.state != "finished"
    if unfinished:
        st.button("Resume", icon=":material/resume:", on_click=shell.attempt, args=(project.runs.resume,))
    label = "Start again" if unfinished else "Run again" if run else "Run"
    kind: Literal["primary", "secondary"] = "secondary" if project.runs.current() else "primary"
    st.button(label, type=kind, icon=":material/play_arrow:", on_click=shell.attempt, args=(project.runs.start,))


def offer_to_add(project: Project) -> bool:
    """Offer to add new mentions to the table, if they are all that has changed."""
    latest = project.runs.latest()
    if latest is None or latest.running or not (new := project.runs.addable()):
        return False
    project.runs.get_ready()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(f"The table lacks {count(new, 'new mention')}. Adding keeps every earlier mention in its row.")
        pressed = st.button("Add to the table", type="primary", icon=":material/playlist_add:")
    if pressed and shell.attempt(project.runs.extend):
        shell.go_to("run")
    return True


def staleness(project: Project) -> None:
    """Say so if the table is older than the data or the seeds."""
    current, latest = project.runs.current(), project.runs.latest()
    changes = [name for name in project.runs.changes_since(current) if name != "decisions"] if current else []
    with st.container():
        if latest and latest.running:
            with st.container(border=True):
                shell.watch(latest)
        elif changes and not offer_to_add(project):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.info(f"You have changed the {' and the '.join(changes)} since this table was built.")
                if st.button("Run again", icon=":material/play_arrow:") and shell.attempt(project.runs.start):
                    shell.go_to("run")


def show(project: Project, run: Run | None) -> None:
    if run is None:
        seeds = len(project.seeds.grid())
        shell.empty_state(
            "Ready to build the table",
            f"Press Run. Canon reads {count(project.data.size, 'mention')}, learns the columns from "
            f"{count(seeds, 'seed row') if seeds else 'common names'}, and fills the table while you watch.",
        )
    with st.container(border=True, key="run"):
        if run.running:
            _live(run)
        else:
            _outcome(project, run, run.status)
            _picture(run.status.detail, live=False)


@st.fragment(run_every=0.4)
def _live(run: Run) -> None:
    status = run.status
    if status.state != "running":
        st.rerun()
    detail = status.detail
    notes = ["Stopping" if run.stopping else status.message]
    if detail and (status.fraction or 0) < 1:
        notes.append(f"pass {detail['sweep']:,} of {detail['sweeps']:,}")
        if detail["seconds_left"] is not None:
            notes.append(f"up to {duration(detail['seconds_left'])} left")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(min(status.fraction or 0.0, 1.0), plain(" · ".join(notes)))
        st.button("Stop", icon=":material/stop:", disabled=run.stopping, on_click=shell.attempt, args=(run.stop,))
    _picture(detail, live=True)
    st.caption("You can leave this page or close the tab: the run carries on. Stop keeps the table so far.")


def _outcome(project: Project, run: Run, status: Status) -> None:
    detail = status.detail
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap="xxsmall"):
            st.subheader(f"Run {run.number} {status.state}", anchor=False)
            if status.state == "finished":
                st.caption(f"{count(detail['rows'], 'row')} in {duration(detail['seconds'])}, {ago(run.started)}.")
            elif status.state == "stopped":
                st.caption(f"The table so far is kept. Resume carries on from pass {detail['sweep']:,}.")
            else:
                st.caption("Your data, seeds and earlier tables are safe. Resume carries on from the last checkpoint.")
        if current := project.runs.current():
            downloads.menu(project)
            label = "Open the table" if current.number == run.number else f"Open the table of run {current.number}"
            if st.button(label, icon=":material/arrow_forward:", icon_position="right", type="primary"):
                shell.go_to("inspect")
    if status.state == "failed":
        shell.show_error(status.error)


def _picture(detail: Mapping[str, Any], *, live: bool) -> None:
    if not detail:
        if live:
            st.skeleton(height=tables.height_for(ROWS_IN_VIEW, ROWS_IN_VIEW))
        return
    left, right = st.columns([13, 7], gap="medium")
    with left.container(key="live-table"):
        _table(pd.DataFrame(detail["table"]), detail["changed"] if live else [])
        rows = count(detail["rows"], "row")
        tables.legend(
            {"Just changed": tables.LIKELY_SHADE} if live else {},
            f"The largest of {rows}" if detail["rows"] > LIVE_ROWS else rows,
        )
    with right.container(gap="xxsmall"):
        points = pd.DataFrame(**detail["trace"])
        st.markdown(
            "**How well the table fits**",
            help="The log probability. Each line is one independent attempt; they level off as the table settles.",
        )
        charts.trace(points, "log_probability")
        st.markdown("**Rows in the table**")
        charts.trace(points, "rows")


def _table(table: pd.DataFrame, changed: list[tuple[int, str]]) -> None:
    first = ["display_name", "mention_count"]
    table = table[[*first, *table.columns.drop(["entity", *first])]]
    styles = np.full(table.shape, "", object)
    for row, column in changed:
        styles[row, table.columns.get_loc(column)] = f"background-color: {tables.LIKELY_SHADE}"
    st.dataframe(
        table.style.apply(lambda _: styles, axis=None) if changed else table,
        column_config={
            "display_name": "Name",
            "mention_count": st.column_config.NumberColumn("Mentions", format="localized"),
        },
        hide_index=True,
        height=tables.height_for(ROWS_IN_VIEW, ROWS_IN_VIEW),
        row_height=tables.ROW_PIXELS,
    )
