"""One mention: its passage, the rows that it may belong to, and the evidence for each."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from canon.results import decisions
from canon.ui import charts, shell
from canon.ui.inspect.focus import Focus
from canon.ui.inspect.picker import pick_row
from canon.ui.snippets import passage
from canon.ui.text import paragraph, plain
from canon.workspace.explore import waterfall
from canon.workspace.wording import count, percent

MOST_ALTERNATIVES = 5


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
        option = _choose(explorer.alternatives(mention).head(MOST_ALTERNATIVES), current)
        other = pick_row(focus, "Or another row")
    with right:
        _evidence(option)
    _actions(focus, mention, current, other or ("" if option is None else option["entity"]))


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


def _evidence(option: pd.Series | None) -> None:
    if option is None:
        return
    if not option["entity"]:
        st.caption("Each row is weighed against the chance that this is someone else. Choose one to see its evidence.")
    elif option.filter(like="evidence:").isna().all():
        st.caption("You decided this, so the evidence was not weighed. It will be after the next run.")
    else:
        st.markdown(f"**The evidence for {plain(option['name'])}**")
        charts.waterfall(waterfall(option))
        st.caption("Compared with someone not yet in the table. Each +2.3 makes it ten times as likely.")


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


def _actions(focus: Focus, mention: int, current: str, chosen: str) -> None:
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
