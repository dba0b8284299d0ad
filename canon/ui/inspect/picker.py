"""Choosing another row, however many there are."""

from collections.abc import Sequence

import streamlit as st

from canon.ui.inspect.focus import Focus
from canon.ui.text import plain
from canon.workspace.wording import count

MOST_OFFERED = 6


def pick_row(focus: Focus, label: str, suggested: Sequence[str] = (), key: str | None = None) -> str | None:
    """A search box and the best matches. Before a search, it offers the `suggested` rows."""
    text = st.text_input(label, type="search", placeholder="Type a name", live=True, key=key and f"{key} search")
    table = focus.explorer.table
    if text.strip():
        rows = table.iloc[focus.explorer.find(text)[: MOST_OFFERED + 1]]
    else:
        offered = [entity for entity in dict.fromkeys(suggested) if entity and entity != focus.entity][:MOST_OFFERED]
        rows = table[table["entity"].isin(offered)].sort_values("entity", key=lambda ids: ids.map(offered.index))
    labels = {
        row["entity"]: f"{plain(row['display_name'])} :gray[· {count(row['mention_count'], 'mention')}]"
        for row in rows[rows["entity"] != focus.entity].to_dict("records")
    }
    if not labels:
        if text.strip():
            st.caption("No other row has that name.")
        return None
    first = 0 if text.strip() else None
    return st.radio(
        "Matching rows", labels, first, labels.__getitem__, key and f"{key} {text}", label_visibility="collapsed"
    )
