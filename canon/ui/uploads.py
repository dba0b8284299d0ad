"""Reading one uploaded table of names as the Data page does, for pages that do not add it to the project's data."""

from typing import Any

import pandas as pd
import streamlit as st

from canon.io import Upload
from canon.ui.text import plain, without_options
from canon.workspace import intake


def table(label: str, key: str, help: str | None) -> pd.DataFrame | None:
    """An uploader and the table in it, with a switch for a header that is misjudged."""
    if (file := st.file_uploader(label, key=key, help=help)) is None:
        return None
    choice = f"{key} header {file.file_id}"
    header, kept = st.session_state.get(choice), st.session_state.get(f"{key} table")
    if kept is None or kept[0] != (file.file_id, header):
        with st.spinner("Reading…"):
            reading = intake.read([Upload(file.name, file.getvalue())], as_table=True, header=header)
        kept = st.session_state[f"{key} table"] = (file.file_id, header), reading
    if (found := kept[1].table) is None:
        return kept[1].mentions
    if "header_row" in found.attrs:
        has_header = found.attrs["header_row"] > 0
        switch: dict[str, Any] = {"on_change": st.session_state.update, "args": ({choice: not has_header},)}
        st.toggle("The first row is a header", has_header, key=f"{choice} {has_header}", **switch)
    return found


def name_columns(found: pd.DataFrame, guess: list[str]) -> list[str]:
    """The columns that make up the name. None while the user has yet to choose."""
    if len(found.columns) == 1:
        return list(found.columns)
    names = st.multiselect(
        "The name", list(found.columns), guess, help="Several columns make one name, in the order chosen.", width=420
    )
    if not names:
        st.warning("Choose the column of names, or the columns that make up a name.", icon=":material/help:")
    return names


def show_notes(frame: pd.DataFrame) -> None:
    for note in frame.attrs.get("notes", ()):
        st.caption(plain(without_options(note)))
