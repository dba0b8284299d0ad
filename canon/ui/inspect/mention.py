"""One mention: its passage, the rows that it may belong to, and the evidence for each."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from canon.results import decisions
from canon.ui import charts, shell
from canon.ui.inspect.focus import Focus
from canon.ui.inspect.picker import pick_row
from canon.ui.records import side_by_side
from canon.ui.snippets import passage
from canon.ui.text import paragraph, plain
from canon.workspace.queries import evidence
from canon.workspace.queries.records import compare_records, used_columns
from canon.workspace.wording import count, percent

MOST_ALTERNATIVES = 5
_STEP_NOTES = {
    evidence.OTHERS: "what changes when it is weighed against every other row, with all the mentions at once",
    evidence.LIMIT: "the most that the factors alone may claim",
    evidence.CALIBRATION: "the calibration, from how often Canon was right in like cases whose answers were known",
}


def _close() -> None:
    st.query_params.pop("mention", None)


@st.dialog("Who is this?", width="large", on_dismiss=_close)
def show(focus: Focus, mention: int) -> None:
    explorer = focus.explorer
    (shown,) = explorer.passages([mention], focus.project.data, 320)
    with st.container(border=True, gap="xsmall"):
        passage(shown)
        with st.container(horizontal=True, vertical_alignment="center"):
            paragraph(shown.place, quiet=True)
            if focus.project.data.texts([shown.doc_id]):
                shell.link_to("data", "Open the document", ":material/article:", document=shown.doc_id, at=mention)
    current = explorer.result.mentions["entity"].iat[mention]
    left, right = st.columns([2, 3], gap="large")
    with left:
        options = explorer.alternatives(mention)
        option = _choose(options.head(MOST_ALTERNATIVES), current)
        if len(options) and (rest := 1 - options["probability"].head(MOST_ALTERNATIVES).sum()) >= 0.005:
            st.caption(f"The other {plain(percent(rest))} is the chance that it belongs elsewhere.")
        other = pick_row(focus, "Or another row")
    with right:
        _evidence(focus, mention, option)
    chosen = other or ("" if option is None else option["entity"])
    actions(focus, mention, current, chosen)
    if used_columns(explorer.result):
        _records(focus, mention, chosen)


def _choose(options: pd.DataFrame, current: str) -> pd.Series | None:
    if options.empty:
        st.caption("This mention has no row: it is marked as junk, is too rare, or holds no word.")
        return None
    rows = options.to_dict("records")
    captions = [
        count(row["mentions"], "mention") + " · its row now" * (row["entity"] == current)
        if row["entity"]
        else "a row of its own"
        for row in rows
    ]
    labels = [f"{plain(row['name'])} · **{plain(percent(row['probability']))}**" for row in rows]
    return options.iloc[st.radio("It could be", range(len(rows)), format_func=labels.__getitem__, captions=captions)]


def _evidence(focus: Focus, mention: int, option: pd.Series | None) -> None:
    if option is None:
        return
    if not option["entity"]:
        st.caption("Each row is weighed against the chance that this is someone else. Choose one to see its evidence.")
    elif (steps := evidence.evidence_steps(focus.explorer.result, mention, int(str(option.name)))) is None:
        st.caption("You decided this, so the evidence was not weighed. It will be after the next run.")
    else:
        st.markdown(f"**The evidence for {plain(option['name'])}**")
        charts.waterfall(steps)
        notes = [f"*{label}* is {_STEP_NOTES[label]}." for label in steps["label"] if label in _STEP_NOTES]
        st.caption(" ".join(["Compared with someone not yet in the table. Each +2.3 is ten times the odds.", *notes]))


def _records(focus: Focus, mention: int, entity: str) -> None:
    others = focus.explorer.mentions(entity) if entity else np.empty(0, np.int64)
    others = others[others != mention]
    lines = compare_records(focus.explorer.result, [mention], others)
    heading = f"{count(len(others), 'other record')} of {focus.explorer.name(entity)}" if len(others) else ""
    side_by_side([line for line in lines if line.is_evidence], "This record", heading)


def _choose_scope(focus: Focus, mention: int, current: str) -> list[int]:
    result = focus.explorer.result
    spelling = result.mentions["mention"].iat[mention]
    group = list(decisions.group_of(result, mention))
    alike = list(decisions.mentions_of(result, current, [spelling])) if current else []
    scopes = {"Only this mention": [mention]}
    if len(group) > 1:
        scopes[f"The {len(group):,} like it in this document"] = group
    usual = len(scopes) - 1
    if len(alike) > len(group):
        scopes[f"All {len(alike):,} of “{plain(spelling)}” in its row"] = alike
    return scopes[st.radio("Apply to", scopes, usual, horizontal=True)] if len(scopes) > 1 else [mention]


def actions(focus: Focus, mention: int, current: str, chosen: str) -> None:
    mentions = _choose_scope(focus, mention, current)

    def button(label: str, make: Callable[..., decisions.Decision], *arguments: str, **options: Any) -> None:
        if st.button(label, **options):
            focus.decide(make, mentions, *arguments)
            st.rerun()

    with st.container(horizontal=True):
        if chosen:
            label = f"{'Confirm as' if chosen == current else 'Move to'} {plain(focus.explorer.name(chosen))}"
            button(label, decisions.move_mentions, chosen, type="primary", icon=":material/check:")
        button("Give it its own row", decisions.split_row, icon=":material/call_split:")
        if current:
            button("Not a name", decisions.mark_junk, icon=":material/block:")
