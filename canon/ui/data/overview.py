"""The corpus in figures."""

import pandas as pd
import streamlit as st

from canon.ui import charts, tables
from canon.ui.text import letter_widths, paragraph, shorten
from canon.workspace.data import Data
from canon.workspace.queries.passages import words_before
from canon.workspace.wording import count

CHARTED_SPELLINGS, MENTIONS_ON_A_PAGE = 12, 100
BEFORE_PIXELS, BEFORE_LETTERS = 180, 24
_FIGURES = {
    "documents": ("Documents", None),
    "mentions": ("Mentions", "Each time that a name occurs."),
    "spellings": ("Different spellings", None),
    "name words": ("Words in names", "How many different words the names use."),
    "context words": ("Words around names", "How many different words stand near the names."),
}


def show(data: Data) -> None:
    grid = st.grid(5, min_column_width=130)
    for name, number in data.figures.items():
        if number or name == "mentions":  # A spreadsheet has no documents, and no words around its names.
            grid.metric(_FIGURES[name][0], f"{number:,}", help=_FIGURES[name][1], border=True)
    if not data.size:
        st.info("No names were found. Mark some under Documents, or press Undo and add the text with another finder.")
        return
    left, right = st.columns([1, 2], gap="medium")
    with left:
        st.subheader("Commonest spellings", anchor=False)
        top = data.spellings.head(CHARTED_SPELLINGS)
        charts.counts(pd.DataFrame({"label": top["spelling"].map(shorten), "count": top["mentions"]}))
        st.subheader("Sources", anchor=False)
        lines = [
            f"{part.source}: {count(part.mentions, 'mention')}"
            + f", {count(part.documents, 'document')}" * bool(part.documents)
            for part in data.parts
        ]
        paragraph("\n".join(lines), quiet=True)
    with right:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.subheader("Mentions", anchor=False)
            query = st.text_input(
                "Search", type="search", placeholder="Search", label_visibility="collapsed", live=True
            )
        found, key = data.find(query), f"mentions {hash(query)}"
        rows = data.mentions.iloc[found[tables.page_of(len(found), MENTIONS_ON_A_PAGE, key)]]
        first = [column for column in ("left", "mention", "right", "type", "doc_id") if column in rows]
        if "left" in rows:
            rows = rows.assign(left=rows["left"].map(_nearest_words))
        st.dataframe(
            rows[[*first, *rows.columns.drop(first)]],
            column_config={
                "left": st.column_config.TextColumn("Before", width=BEFORE_PIXELS, alignment="right"),
                "mention": st.column_config.TextColumn("Name", width=160),
                "right": st.column_config.TextColumn("After", width=150),
                "type": "Type",
                "doc_id": "Document",
            },
            hide_index=True,
            height=tables.height_for(len(rows), 12),
            row_height=tables.ROW_PIXELS,
        )
        tables.pager(len(found), MENTIONS_ON_A_PAGE, key, "mention")


def _nearest_words(before: str) -> str:
    """As much of the end of the text as fits. The grid would cut off the end, which stands next to the name."""
    nearest = before[-BEFORE_LETTERS:]
    letters_that_fit = BEFORE_LETTERS * len(nearest) // max(letter_widths(nearest), 1)
    return words_before(before, letters_that_fit)
