"""Choosing what the rows and the columns of an uploaded table hold."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from canon.io.inputs import Holds
from canon.workspace import intake
from canon.workspace.intake import Reading

_ROLE_LABELS = {
    "doc_id": "Document id",
    "type": "Type (PER, ORG)",
    "left": "Words before it",
    "right": "Words after it",
    "start": "Start offset",
    "end": "End offset",
}


def choose(table: pd.DataFrame, choices: DeltaGenerator) -> Reading | None:
    """The table with its columns in their roles, or None while the user has a question to answer."""
    kinds: dict[Holds, str] = {"names": "A name", "documents": "A document"}
    guess = intake.guess_holds(table)
    index = None if guess is None else list(kinds).index(guess)
    holds = choices.radio("Each row holds", kinds, index, format_func=kinds.__getitem__, horizontal=True)
    if holds is None:
        st.warning("This table has both names and texts. Choose what each row holds.", icon=":material/help:")
        return None
    return _choose_texts(table) if holds == "documents" else _choose_names(table)


def _choose_texts(table: pd.DataFrame) -> Reading:
    text, doc_id = intake.guess_text_columns(table)
    if len(table.columns) > 1:
        grid, headings = st.grid(4, min_column_width=160, gap="xsmall"), list(table.columns)
        text = grid.selectbox("The text", headings, headings.index(text))
        doc_id = _optional(grid, "doc_id", table, doc_id)
    return intake.as_texts(table, text, doc_id)


def _choose_names(table: pd.DataFrame) -> Reading | None:
    if len(table.columns) == 1:
        return intake.as_names(table, list(table.columns), {})
    names = st.multiselect(
        "The name",
        list(table.columns),
        intake.guess_name_columns(table),
        help="Several columns make one name, in the order in which you choose them.",
        width=600,
    )
    if not names:
        st.warning("Choose the column of names, or the columns that make up a name.", icon=":material/help:")
        return None
    guesses = intake.guess_roles(table, names)
    with st.expander("If the names come from documents", expanded=any(guesses.values())):
        grid = st.grid(6, min_column_width=125, gap="xsmall")
        roles = {role: _optional(grid, role, table, guess) for role, guess in guesses.items()}
    return intake.as_names(table, names, roles)


def _optional(grid: DeltaGenerator, role: str, table: pd.DataFrame, guess: str | None) -> str | None:
    options = [None, *table.columns]
    return grid.selectbox(_ROLE_LABELS[role], options, options.index(guess), format_func=lambda name: name or "—")
