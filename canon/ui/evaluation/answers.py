"""Choosing what the table is scored against, and the scores."""

from collections.abc import Callable
from importlib.util import find_spec

import pandas as pd
import streamlit as st

from canon import io
from canon.evaluation.assignment import SOLVERS
from canon.evaluation.files import read_gold
from canon.ui import shell, tables
from canon.ui.evaluation import common
from canon.ui.text import plain
from canon.workspace.evaluation import Scoring
from canon.workspace.project import Project

_ROUND = "evaluation.round"


def choose(project: Project, scoring: Scoring) -> None:
    sources = {"Reference": scoring.reference_source, "True ids": scoring.gold_source}
    label = " · ".join(f"{name}: {source or 'none'}" for name, source in sources.items())
    with st.expander(plain(label), expanded=not scoring.ready, icon=":material/fact_check:"):
        left, right = st.columns(2, gap="large")
        with left:
            _upload(
                "Reference table",
                "A header of column names, then a row for each true entity.",
                io.read_seeds,
                scoring.set_reference,
            )
            with st.container(horizontal=True):
                st.button(
                    "Save the table as the reference",
                    help="After you have reviewed it. Later runs are then scored against its rows and its mentions.",
                    on_click=shell.attempt,
                    args=(scoring.save_table_as_reference,),
                    disabled=project.runs.current() is None,
                )
                if sources["Reference"]:
                    st.button("Remove", "remove reference", on_click=shell.attempt, args=(scoring.set_reference, None))
        with right:
            _upload(
                "True ids",
                "The mentions in order, with who each is in a gold_entity column.",
                read_gold,
                scoring.set_gold,
            )
            with st.container(horizontal=True):
                _gold_column(project, scoring)
                if sources["True ids"]:
                    st.button("Remove", "remove gold", on_click=shell.attempt, args=(scoring.set_gold, None))


def _upload(
    label: str, caption: str, read: Callable[[io.Upload], pd.DataFrame], keep: Callable[[pd.DataFrame], None]
) -> None:
    key = f"{label} {st.session_state.get(_ROUND, 0)}"

    def take() -> None:
        if file := st.session_state[key]:
            frame = read(io.Upload(file.name, file.getvalue()))
            keep(frame)
            for note in frame.attrs["notes"]:
                shell.notify(note)

    def uploaded() -> None:
        shell.attempt(take)
        st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1  # A new key empties the uploader.

    with st.container(gap="xxsmall"):
        st.markdown(f"**{label}**")
        st.caption(plain(caption))
    with st.container(key=label.lower().replace(" ", "-")):
        st.file_uploader(label, key=key, on_change=uploaded, label_visibility="collapsed")


def _gold_column(project: Project, scoring: Scoring) -> None:
    key = "evaluation.column"

    def chosen() -> None:
        shell.attempt(scoring.set_gold, st.session_state[key])
        st.session_state[key] = None

    if columns := [name for name in project.data.mentions.columns if name not in io.MENTION_COLUMNS]:
        label = "Or take them from a column"
        st.selectbox(label, columns, None, key=key, on_change=chosen, placeholder=label, label_visibility="collapsed")


def scores(scoring: Scoring) -> None:
    evaluation = common.evaluation(scoring)
    with st.container(border=True, key="scores"):
        headline = evaluation.headline()
        grid = st.grid(len(headline), min_column_width=130)
        for name, words in headline.items():
            with grid.container(gap="xxsmall"):
                st.metric(words.label, f"{evaluation.scores[name]:.3f}")
                interval = evaluation.intervals.get(name)
                st.caption(words.meaning + (" Likely range: {:.3f} to {:.3f}.".format(*interval) if interval else ""))
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(plain(f"1 is perfect. {evaluation.coverage()}"))
            shell.link_to("errors", "See the errors", ":material/troubleshoot:")
        for caveat in scoring.caveats():
            st.caption(plain(caveat))
    with st.expander("All scores, with their technical names"):
        summary = evaluation.summary()
        height = tables.height_for(len(summary), len(summary))
        st.dataframe(summary, hide_index=True, height=height, row_height=tables.ROW_PIXELS)
        if evaluation.tables:
            _solver()


def _solver() -> None:
    def keep() -> None:
        st.session_state[common.SOLVER] = st.session_state["solver"]

    st.segmented_control(
        "Solver for the matching",
        SOLVERS,
        default=common.solver(),
        required=True,
        key="solver",
        on_change=keep,
        disabled=find_spec("lapjv") is None,
        help="Both reach the same optimum. lapjv needs the lapjv extra.",
    )
