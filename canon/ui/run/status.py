"""Starting and stopping a run, and watching its table fill."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
import streamlit as st

from canon.io.exports.kinds import kind_tables
from canon.io.runs import kind_columns
from canon.ui import charts, downloads, shell, tables
from canon.ui.text import plain
from canon.workspace.background.jobs import Status
from canon.workspace.live_view import top_rows
from canon.workspace.project import Project
from canon.workspace.queries.records import used_columns
from canon.workspace.runs import Run
from canon.workspace.wording import ago, count, duration

ROWS_IN_VIEW = 12
Cells = list[tuple[int, str]]


def latest_run(project: Project) -> Run | None:
    """The run that is going, or else the newest on the project's present data."""
    latest = project.runs.latest()
    return latest if latest and latest.running else next(iter(project.runs.of_present_data()), None)


def start_button(project: Project, run: Run | None) -> None:
    if run and run.running:
        return
    project.runs.get_ready()
    unfinished = run is not None and _can_resume(project, run)
    if unfinished:
        st.button("Resume", icon=":material/resume:", on_click=shell.attempt, args=(project.runs.resume,))
    label = "Start again" if unfinished else "Run again" if run else "Run"
    kind: Literal["primary", "secondary"] = "secondary" if project.runs.current() else "primary"
    st.button(label, type=kind, icon=":material/play_arrow:", on_click=shell.attempt, args=(project.runs.start,))


def build_button(project: Project) -> None:
    """The button on other pages that starts a run and goes to watch it."""
    if st.button("Build the table", type="primary", icon=":material/play_arrow:"):
        if shell.attempt(project.runs.start):
            shell.go_to("run")
        st.rerun()


def _can_resume(project: Project, run: Run) -> bool:
    latest = project.runs.latest()
    return latest is not None and latest.number == run.number and run.status.state != "finished"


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


def staleness(project: Project, *, offer_additions: bool = True) -> None:
    """Say so if the table is about to be replaced, or is older than the data, the seeds or the settings."""
    latest = project.runs.latest()
    with st.container():
        if latest and latest.running:
            with st.container(border=True):
                shell.watch(latest)
        elif (changes := _changes(project)) and not (offer_additions and offer_to_add(project)):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.info(changes)
                if st.button("Run again", icon=":material/play_arrow:") and shell.attempt(project.runs.start):
                    shell.go_to("run")


def _changes(project: Project) -> str:
    current = project.runs.current()
    return project.runs.describe_changes(current) if current else ""


def show(project: Project, run: Run | None) -> None:
    with st.container():
        if run and not run.running and not offer_to_add(project) and (changes := _changes(project)):
            st.info(changes)
    with st.container(border=True, key="run"):
        if run is None:
            _ready(project)
        elif run.running:
            _live(run)
        else:
            _outcome(project, run, run.status)
            with shell.reporting():
                _table_in_use(project)


def _ready(project: Project) -> None:
    seeds = len(project.seeds.frame())
    st.space("medium")
    st.subheader("Ready to build the table", anchor=False, text_alignment="center")
    st.caption(
        "The earlier runs were made from other data. "
        * bool(project.runs.all())
        + f"Press Run. Canon reads {count(project.data.size, 'mention')}, learns the columns from "
        f"{count(seeds, 'seed row') if seeds else 'common names'}, and fills the table while you watch.",
        text_alignment="center",
    )
    st.space("medium")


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
    if detail:
        _picture(pd.DataFrame(detail["table"]), detail["rows"], detail.get("trace"), changed=detail["changed"])
    else:
        st.skeleton(height=tables.height_for(ROWS_IN_VIEW, ROWS_IN_VIEW))
    st.caption("You can leave this page or close the tab: the run carries on. A stopped run can be resumed.")


def _outcome(project: Project, run: Run, status: Status) -> None:
    detail, current = status.detail, project.runs.current()
    resuming = " Resume carries on from there." * _can_resume(project, run)
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap="xxsmall"):
            st.subheader(f"Run {run.number} {status.state}", anchor=False)
            if status.state == "finished":
                st.caption(f"It took {duration(detail['seconds'])}, {ago(run.started)}.")
            elif status.state == "stopped":
                st.caption(f"It got as far as pass {detail.get('sweep', 0):,}.{resuming}")
            else:
                st.caption(f"Your data, seeds and earlier tables are safe, and so is its last checkpoint.{resuming}")
        if current:
            downloads.menu(project)
            label = "Open the table" if current.number == run.number else f"Open the table of run {current.number}"
            if st.button(label, icon=":material/arrow_forward:", icon_position="right", type="primary"):
                shell.go_to("inspect")
    if status.state == "failed":
        shell.show_error(status.error)
    if current and current.number != run.number and run.has_result:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(f"Run {run.number} is unfinished, so the project keeps the table of run {current.number}.")
            st.button("Use the unfinished table", on_click=shell.attempt, args=(project.runs.prefer, run))


def _table_in_use(project: Project) -> None:
    """The table that Inspect shows and Download saves."""
    current, result = project.runs.current(), project.result()
    if current is None or result is None:
        return
    shell.warn_if_unfinished(project, result)
    source = f"The table of run {current.number}" + ", with your decisions" * bool(project.decisions.all())
    _picture(top_rows(result.table), len(result.table), current.status.detail.get("trace"), source=source)
    if project.data.other_columns:
        used = f"Used as evidence: {', '.join(used_columns(result)) or 'only the names'}"
        shell.link_to("data", used, ":material/view_column:", tab="evidence")


def _picture(
    top: pd.DataFrame, rows: int, trace: Mapping[str, Any] | None, *, changed: Cells | None = None, source: str = ""
) -> None:
    """The top of a table of this many `rows`, beside the run's trace. Only a live table has `changed` cells."""
    left, right = st.columns([13, 7], gap="medium")
    with left.container(key="live-table"):
        by_kind = kind_tables(top.reset_index(drop=True))
        labels = [kind.capitalize() for kind in by_kind]
        for tab, table in zip(st.tabs(labels) if len(labels) > 1 else [st.container()], by_kind.values(), strict=True):
            with tab:
                _table(table, changed or [])
        size = "The largest of " * (rows > len(top)) + count(rows, "row")
        tables.legend({} if changed is None else {"Just changed": tables.LIKELY_SHADE}, *filter(None, [source, size]))
    if not trace:
        return
    with right.container(gap="xxsmall"):
        points = pd.DataFrame(**trace)
        st.markdown(
            "**How well the table fits**",
            help="The log probability. Each line is one independent attempt; they level off as the table settles.",
        )
        charts.trace(points, "log_probability")
        st.markdown("**Rows in the table**")
        charts.trace(points, "rows")


def _table(table: pd.DataFrame, changed: Cells) -> None:
    """The rows of `changed` are labels of the table's index."""
    first = ["display_name", "mention_count"]
    table = table[[*first, *table.columns.drop(["entity", *first, *kind_columns(table.columns)])]]
    styles = np.full(table.shape, "", object)
    for row, column in changed:
        if row in table.index and column in table:
            styles[table.index.get_loc(row), table.columns.get_loc(column)] = f"background-color: {tables.LIKELY_SHADE}"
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
