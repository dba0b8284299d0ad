"""The Profile page."""

from functools import cache
from typing import Any

import pandas as pd
import streamlit as st

from canon.evaluation.vega import ACCENT, without_data
from canon.ui import shell, tables
from canon.ui.inspect.focus import Focus, look_at
from canon.ui.snippets import passage
from canon.ui.text import heading, paragraph, plain, shorten
from canon.workspace.queries.profiles import Profile, quotes
from canon.workspace.wording import count, percent

QUOTES_ON_A_PAGE = 4
LINKS_ON_A_PAGE = 8
MOST_NAMES = 12
MOST_FOUND = 6


def show(focus: Focus) -> None:
    explorer = focus.explorer
    _search(focus)
    entity = focus.entity or explorer.table["entity"].iat[0]
    if (row := explorer.row(entity)) is None:
        st.info(f"The table has no row {plain(entity)} now. It was merged, marked as junk or undone. Find another.")
        return
    profile = explorer.profile(entity)
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap="xxsmall"):
            heading(row["display_name"] or entity)
            counts = {
                "mention": row["mention_count"],
                "description": profile.descriptions,
                "document": len(profile.documents),
            }
            paragraph(" · ".join(count(number, noun) for noun, number in counts.items()), quiet=True)
        shell.link_to("inspect", "Its row", ":material/table_view:", entity=entity)
        shell.link_to("network", "Its network", ":material/hub:", entity=entity)
    names = [f"{name} ({uses:,})" for name, uses, _ in profile.names.head(MOST_NAMES).to_numpy()]
    if names:
        paragraph(f"Named as {', '.join(names)}{'…' * (len(profile.names) > MOST_NAMES)}")
    said, seen = st.columns([3, 2], gap="large")
    with said:
        st.subheader("Roles", anchor=False)
        _quoted(focus, profile.roles, "role", f"roles {entity}")
        st.subheader("Affiliations", anchor=False)
        _quoted(focus, profile.affiliations, "affiliation", f"affiliations {entity}")
    with seen:
        _appearances(profile, entity)


def _search(focus: Focus) -> None:
    text = st.text_input(
        "Find a row", key="profile.search", type="search", placeholder="Type a name", live=True, width=420
    )
    if text.strip():
        rows = focus.explorer.table.iloc[focus.explorer.find(text)[:MOST_FOUND]]
        with st.container(horizontal=True, gap="xsmall"):
            for entity, name in rows[["entity", "display_name"]].to_numpy():
                st.button(plain(shorten(name or entity)), key=f"find {entity}", on_click=look_at, args=(entity,))
            if rows.empty:
                st.caption("No row has that name.")


def _quoted(focus: Focus, lines: pd.DataFrame, noun: str, key: str) -> None:
    if lines.empty:
        if focus.explorer.result.findings:
            st.caption(f"The documents give no {noun}.")
        elif focus.project.data.documents is None:
            st.caption(f"Canon finds {noun}s in documents, and this project has none.")
        else:
            st.caption(f"This table was built without {noun}s. Press “Run again” on the Run page to find them.")
        return
    shown = lines.iloc[tables.page_of(len(lines), QUOTES_ON_A_PAGE, key)]
    for line, quote in zip(shown.to_dict("records"), quotes(shown, focus.project.data), strict=True):
        with st.container(border=True, gap="xxsmall"):
            with st.container(horizontal=True, vertical_alignment="center"):
                if "entity" in line:
                    _row_button(line["entity"], line["name"], key)
                else:
                    st.markdown(f"**{plain(line['role'])}**", width="content")
                paragraph(f"{percent(line['probability'])} likely · said {count(line['uses'], 'time')}", quiet=True)
                place = {"document": quote.doc_id, "offset": line["start"]}
                shell.link_to("reader", shorten(quote.doc_id, 24), ":material/menu_book:", **place)
            passage(quote)
    if len(lines) > QUOTES_ON_A_PAGE:
        tables.pager(len(lines), QUOTES_ON_A_PAGE, key, noun)


def _row_button(entity: str, name: str, key: str) -> None:
    label = f":primary[{plain(name or entity)}]"
    st.button(label, key=f"{key} {entity}", type="tertiary", size="small", on_click=look_at, args=(entity,))


def _appearances(profile: Profile, entity: str) -> None:
    if len(profile.timeline):
        st.subheader("Mentions over time", anchor=False)
        st.vega_lite_chart(profile.timeline, _timeline(), height=150, width="stretch", alt="Mentions over time")
    st.subheader("Appears with", anchor=False)
    key = f"companions {entity}"
    with st.container(gap=None):
        for other, name, documents in _page(profile.companions, key):
            with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
                _row_button(other, name, key)
                shell.link_to("network", count(documents, "document"), entity=entity, one=entity, other=other)
    tables.pager(len(profile.companions), LINKS_ON_A_PAGE, key, "row")
    st.subheader("Documents", anchor=False)
    key = f"documents {entity}"
    with st.container(gap=None):
        for doc_id, mentions in _page(profile.documents, key):
            shell.link_to("reader", f"{shorten(doc_id, 40)} · {count(mentions, 'mention')}", document=doc_id)
    tables.pager(len(profile.documents), LINKS_ON_A_PAGE, key, "document")


def _page(lines: pd.DataFrame, key: str) -> list[list[Any]]:
    return lines.iloc[tables.page_of(len(lines), LINKS_ON_A_PAGE, key)].to_numpy().tolist()


@cache
def _timeline() -> dict[str, Any]:
    import altair as alt

    return without_data(
        alt.Chart()
        .mark_bar(color=ACCENT)
        .encode(
            alt.X("date:O", title=None).axis(labelAngle=0, labelOverlap=True, labelSeparation=12),
            alt.Y("mentions:Q", title=None).axis(tickMinStep=1, tickCount=3, format="d"),
            tooltip=["date:O", "mentions:Q"],
        )
    )
