"""The Reader page."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from canon.io.annotations.spans import Span
from canon.results import decisions
from canon.ui import shell, tables
from canon.ui.inspect import mention
from canon.ui.inspect.focus import Focus
from canon.ui.inspect.picker import pick_row
from canon.ui.span_editor import span_view
from canon.ui.text import heading, paragraph, plain, shorten
from canon.workspace.wording import percent

PAGE_CHARACTERS = 6000
NOBODY = "Nobody who is named"
_DOCUMENT, _OFFSET, _SEARCH = "reader.document", "reader.offset", "reader.search"
"""A decision rewrites the address, so the place that it gives is kept in the session too."""


def show(focus: Focus) -> None:
    if (documents := focus.project.data.documents) is None:
        shell.empty_state(
            "This project has no documents", "Add the texts that the names come from.", "data", "Add data"
        )
    query, state = st.query_params, st.session_state
    if "document" in query:
        offset = query.get("offset", "")
        state[_DOCUMENT], state[_OFFSET] = (
            query["document"],
            int(offset) if offset.isdecimal() and len(offset) < 12 else -1,
        )
    number = _choose(documents["doc_id"])
    doc_id, text = documents["doc_id"].iat[number], documents["text"].iat[number]
    offset = state.get(_OFFSET, -1)
    query.update(document=doc_id, offset=offset)
    marks = focus.explorer.marks(doc_id.strip(), text)
    chosen = next(iter(marks[(marks["start"] <= offset) & (offset < marks["end"])].to_dict("records")), None)
    sides = st.container(horizontal=True, wrap=False)
    with sides.container(border=True):
        _text(doc_id, text, marks, offset, chosen)
    with sides.container(border=True, width=340, key="reader-side"):
        if chosen is None:
            st.caption("Click a name or a description to see its row and the alternatives.")
        else:
            _chosen(focus, doc_id.strip(), text, marks, chosen)


def _go(doc_id: str, offset: int = -1) -> None:
    st.query_params.from_dict(shell.address(document=doc_id, offset=offset))


def _choose(ids: pd.Series) -> int:
    """The number of the document to show."""

    def find() -> None:
        if typed := st.session_state[_SEARCH].strip():
            found = ids[ids == typed].tolist() or ids[ids.str.contains(typed, case=False, regex=False)].tolist()
            if found:
                _go(found[0])
            else:
                shell.complain(f"No document has “{typed}” in its id.")

    number = int(next(iter(np.flatnonzero(ids == st.session_state.get(_DOCUMENT))), 0))
    with st.container(horizontal=True, vertical_alignment="center"):
        for label, step in ("Previous", -1), ("Next", 1):
            exists = 0 <= number + step < len(ids)
            st.button(label, disabled=not exists, on_click=_go, args=(ids.iat[number + step * exists],))
        paragraph(f"{ids.iat[number]} · document {number + 1:,} of {len(ids):,}")
        st.text_input(
            "Go to a document",
            key=_SEARCH,
            placeholder="Go to an id",
            on_change=find,
            label_visibility="collapsed",
            width=240,
        )
    return number


def _text(doc_id: str, text: str, marks: pd.DataFrame, offset: int, chosen: dict[str, Any] | None) -> None:
    key = f"reader.page {doc_id}"
    if key not in st.session_state and 0 <= offset < len(text):
        st.session_state[key] = offset // PAGE_CHARACTERS + 1
    page = tables.page_of(len(text), PAGE_CHARACTERS, key)
    marks = marks[(marks["end"] > page.start) & (marks["start"] < page.stop)]
    first, last = min([page.start, *marks["start"]]), max([page.stop, *marks["end"]])
    named = marks[marks["entity"] != ""].drop_duplicates("entity")
    label = {entity: str(number) for number, entity in enumerate(named["entity"], 1)} | {"": "–"}
    legend = {label[entity]: shorten(name, 30) for entity, name in named[["entity", "name"]].to_numpy()}
    span_view(
        text[first:last],
        [
            Span(start - first, end - first, label[entity])
            for start, end, entity in marks[["start", "end", "entity"]].to_numpy().tolist()
        ],
        legend | {"–": NOBODY},
        key="reader",
        on_click=lambda clicked: _go(doc_id, first + clicked),
        focus=(chosen and (chosen["start"] - first, chosen["end"] - first)) or None,
        colours={"–": tables.GUESS_COLOUR},
    )
    if len(text) > PAGE_CHARACTERS:
        tables.pager(len(text), PAGE_CHARACTERS, key, "character")


def _chosen(focus: Focus, doc_id: str, text: str, marks: pd.DataFrame, chosen: dict[str, Any]) -> None:
    explorer, current, is_name = focus.explorer, chosen["entity"], chosen["mention"] >= 0
    heading(shorten(text[chosen["start"] : chosen["end"]]))
    if current:
        shell.link_to("profile", f"Profile of {explorer.name(current)}", ":material/badge:", entity=current)
    options = explorer.alternatives(chosen["mention"]) if is_name else explorer.meanings(chosen["description"])
    names = dict(zip(options["entity"], options["name"], strict=True)) | ({} if is_name else {"": NOBODY})
    labels = {
        entity: f"{plain(names[entity])} · **{plain(percent(probability))}**"
        for entity, probability in options[["entity", "probability"]].head(mention.MOST_ALTERNATIVES).to_numpy()
    }
    key = f"meaning {doc_id} {chosen['start']} {focus.revision}"
    picked = st.radio("It could be", labels, format_func=labels.__getitem__, key=key)
    others = [entity for entity in marks["entity"].unique() if entity not in labels]
    picked = pick_row(focus, "Or another row", others, key=key) or picked
    if is_name:
        mention.actions(focus, chosen["mention"], current, picked)
    else:
        meaning = explorer.name(picked) if picked else NOBODY.lower()
        label = f"{'Confirm as' if picked == current else 'It means'} {plain(meaning)}"
        arguments = decisions.correct_description, doc_id, chosen["start"], chosen["end"], picked
        st.button(label, type="primary", icon=":material/check:", on_click=focus.decide, args=arguments)
