"""The panel for one row: a cell's probabilities, the spellings, the mentions and the related rows."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from canon.arrays import Ints
from canon.results import decisions
from canon.ui import charts, shell, tables
from canon.ui.inspect.focus import Focus, look_at
from canon.ui.inspect.picker import pick_row
from canon.ui.snippets import pickable_snippets
from canon.ui.text import heading, paragraph, plain
from canon.workspace.wording import count, percent

MENTIONS_ON_A_PAGE = 6
MOST_SPELLINGS = 500
RELATED_ON_A_PAGE = 6


def show(focus: Focus, entity: str) -> None:
    if (row := focus.explorer.row(entity)) is None:
        st.info(f"The table has no row {plain(entity)} now. It was merged, marked as junk or undone. Click another.")
        return
    is_seed = entity in set(focus.explorer.result.seeds["entity"])
    with st.container(gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            heading(row["display_name"] or entity)
            if row["mention_count"] and st.button("Rename", icon=":material/edit:", type="tertiary", size="small"):
                _rename(focus, entity, row["display_name"])
        paragraph(" · ".join([count(row["mention_count"], "mention"), f"id {entity}", *["seed"] * is_seed]), quiet=True)
    _actions(focus, entity, is_seed)
    if focus.column:
        with st.container(border=True, key="cell"):
            _cell(focus, entity, focus.column, row[focus.column])
    sections = {"Spellings": _spellings, "Mentions": _mentions, "Related rows": _related}
    for tab, section in zip(st.tabs(list(sections), key="row tabs", on_change="rerun"), sections.values(), strict=True):
        if tab.open:
            with tab:
                section(focus, entity)


def show_several(focus: Focus, ticked: list[str]) -> None:
    heading(count(len(ticked), "ticked row"))
    with st.container(horizontal=True, gap="xsmall"):
        button = partial(st.button, size="medium")
        arguments = decisions.merge_rows, ticked
        button("Merge them", type="primary", icon=":material/merge:", on_click=focus.decide, args=arguments)
        button(
            "Mark them as junk",
            icon=":material/block:",
            on_click=lambda: focus.decide(
                decisions.mark_junk, np.concatenate([focus.explorer.mentions(entity) for entity in ticked])
            ),
        )
    table = focus.explorer.table
    rows = table.loc[table["entity"].isin(ticked), ["display_name", "mention_count"]].to_numpy()
    paragraph("\n".join(f"{name} · {count(mentions, 'mention')}" for name, mentions in rows))
    st.caption("Untick them to look at one row.")


def _actions(focus: Focus, entity: str, is_seed: bool) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        if st.button("Merge…", icon=":material/merge:", size="medium"):
            _merge(focus, entity)
        st.button(
            "Update seed" if is_seed else "Make a seed",
            icon=":material/star:",
            size="medium",
            on_click=partial(
                shell.attempt, focus.project.promote, entity, notice="Saved in the seeds for the next run"
            ),
        )
        st.button(
            "Junk",
            key=f"junk {entity}",
            icon=":material/block:",
            size="medium",
            help="This row is not an entity. Its mentions get no row.",
            on_click=lambda: focus.decide(decisions.mark_junk, focus.explorer.mentions(entity)),
        )
        shell.link_to("profile", "Profile", ":material/badge:", entity=entity)


@st.dialog("Rename the row")
def _rename(focus: Focus, entity: str, name: str) -> None:
    with st.form("rename row", border=False):
        typed = st.text_input("Its name in the table and the downloads", name)
        if st.form_submit_button("Save the name", type="primary"):
            focus.decide(decisions.rename_row, entity, typed)
            st.rerun()


@st.dialog("Merge rows")
def _merge(focus: Focus, entity: str) -> None:
    label = f"{plain(focus.explorer.name(entity))} is the same as"
    other = pick_row(focus, label, focus.explorer.merge_candidates(entity))
    if st.button("Merge", type="primary", disabled=other is None):
        focus.decide(decisions.merge_rows, [entity, other])
        st.rerun()


def _cell(focus: Focus, entity: str, column: str, value: str) -> None:
    st.markdown(f"**What goes in “{plain(column)}”?**")
    values = focus.explorer.cell(entity, column)
    charts.probabilities(values)
    if len(variants := focus.explorer.variants(entity, column).head(8)):
        seen = ", ".join(f"{word} ({times:,})" for word, times in variants.itertuples(index=False))
        paragraph(f"Seen in its mentions: {seen}", quiet=True)
    key = f"fix {entity} {column} {focus.revision}"
    with st.form(f"form {key}", border=False), st.container(horizontal=True, gap="xsmall"):
        st.text_input("The right value", value, key=key, placeholder="Empty", label_visibility="collapsed")
        st.form_submit_button(
            "Fix the cell",
            help="Keep this value here in every later run.",
            on_click=lambda: focus.decide(decisions.fix_cell, entity, column, st.session_state[key]),
        )


def _spellings(focus: Focus, entity: str) -> None:
    spellings = focus.explorer.spellings(entity)
    if spellings.empty:
        st.caption("No mention matched this seed. Check its spelling on the Seeds page.")
        return
    shown = spellings.head(MOST_SPELLINGS)
    with st.container(key="spellings"):
        ticked = st.dataframe(
            shown.assign(sure=shown["sure"].map(percent)),
            column_config={
                "spelling": st.column_config.TextColumn("Spelling", width=156),
                "mentions": st.column_config.NumberColumn("Mentions", format="localized", width=68),
                "sure": st.column_config.TextColumn("Sure", width=50, alignment="right"),
            },
            hide_index=True,
            height=tables.height_for(len(shown), 6 if focus.column else 12),
            row_height=tables.ROW_PIXELS,
            key=f"spellings {entity} {focus.revision}",
            on_select="rerun",
        ).selection.rows
    if not ticked:
        more = f"These are the commonest {len(shown):,} of {len(spellings):,}. " * (len(shown) < len(spellings))
        st.caption(f"{more}Tick any spelling that belongs elsewhere.")
        return
    chosen = decisions.mentions_of(focus.explorer.result, entity, shown["spelling"].iloc[ticked])
    with st.container(horizontal=True, gap="xsmall"):
        button = partial(st.button, size="medium", on_click=focus.decide)
        button("Split off", icon=":material/call_split:", type="primary", args=(decisions.split_row, chosen))
        if st.button("Move to…", icon=":material/move_down:", size="medium"):
            _move(focus, entity, chosen)
        button("Not a name", icon=":material/block:", args=(decisions.mark_junk, chosen))


@st.dialog("Move mentions")
def _move(focus: Focus, entity: str, mentions: Ints) -> None:
    suggested = [*focus.explorer.alternatives(int(mentions[0]))["entity"], *focus.explorer.merge_candidates(entity)]
    other = pick_row(focus, f"Move {count(len(mentions), 'mention')} to", suggested)
    if st.button("Move", type="primary", disabled=other is None):
        focus.decide(decisions.move_mentions, mentions, other)
        st.rerun()


def _mentions(focus: Focus, entity: str) -> None:
    doubtful_first = st.toggle("Least sure first", key="inspect.doubtful", persist_state="session")
    held, key = focus.explorer.mentions(entity, doubtful_first=doubtful_first), f"mentions {entity} {doubtful_first}"
    shown = focus.explorer.passages(held[tables.page_of(len(held), MENTIONS_ON_A_PAGE, key)], focus.project.data, 50)
    pickable_snippets(shown, "snippets", partial(look_at, entity, focus.column))
    tables.pager(len(held), MENTIONS_ON_A_PAGE, key, "mention")
    if shown:
        st.caption("Click a mention to see why it is here, or to move it.")


def _related(focus: Focus, entity: str) -> None:
    def verdicts(other: str) -> None:
        button = partial(st.button, size="medium", on_click=focus.decide)
        button("Same", key=f"same {other}", args=(decisions.merge_rows, [entity, other]))
        button("Different", key=f"different {other}", args=(decisions.keep_apart, entity, other))

    st.markdown("**May be the same**")
    if len(duplicates := focus.explorer.near_duplicates(entity)):
        _rows(duplicates, f"duplicates {entity}", verdicts)
    else:
        st.caption("No other row looks like this one.")
    if len(links := focus.explorer.links(entity)):
        st.markdown("**Linked to**")
        _rows(links, f"links {entity}")


def _rows(rows: pd.DataFrame, key: str, buttons: Callable[[str], None] | None = None) -> None:
    for row in rows.iloc[tables.page_of(len(rows), RELATED_ON_A_PAGE, key)].to_dict("records"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            with st.container(gap=None):
                label, other = f":primary[{plain(row['name'])}]", row["entity"]
                st.button(label, key=f"{key} {other}", type="tertiary", size="small", on_click=look_at, args=(other,))
                paragraph(f"{percent(row['probability'])} likely · {count(row['mentions'], 'mention')}", quiet=True)
            if buttons:
                buttons(other)
    if len(rows) > RELATED_ON_A_PAGE:
        tables.pager(len(rows), RELATED_ON_A_PAGE, key, "row")
