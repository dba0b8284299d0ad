"""Paging, shading and legends for tables."""

from collections.abc import Mapping
from html import escape

import streamlit as st

from canon.workspace.wording import count

ROW_PIXELS = 32
SURE_SHADE = "rgba(42, 145, 135, 0.13)"
LIKELY_SHADE = "rgba(226, 183, 45, 0.26)"
DOUBTFUL_SHADE = "rgba(222, 110, 40, 0.30)"
CHOSEN_SHADE = "rgba(128, 128, 128, 0.16)"
GUESS_COLOUR = "#8b8f96"


def page_number(total: int, size: int, key: str) -> int:
    """The page that the `pager` with this key is on, counted from 1."""
    return min(st.session_state.get(key, 1), max(-(-total // size), 1))


def page_of(total: int, size: int, key: str) -> slice:
    first = (page_number(total, size, key) - 1) * size
    return slice(first, min(first + size, total))


def pager(total: int, size: int, key: str, noun: str) -> None:
    """Where the page stands among `total` things, with buttons for the other pages."""
    shown = page_of(total, size, key)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"{shown.start + 1:,}–{shown.stop:,} of " * (total > size) + count(total, noun))
        if total > size:
            st.pagination(-(-total // size), max_visible_pages=5, key=key)


def legend(shades: Mapping[str, str], *notes: str) -> None:
    items = [f'<span><i style="background:{colour}"></i>{escape(label)}</span>' for label, colour in shades.items()]
    items += [f"<span>{escape(note)}</span>" for note in notes]
    st.html(f'<div class="canon-legend canon-quiet">{"".join(items)}</div>')


def height_for(rows: int, most: int) -> int:
    """The pixels that show the header and up to `most` rows."""
    return (min(max(rows, 1), most) + 1) * ROW_PIXELS + 3
