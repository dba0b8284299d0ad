"""Uploading or pasting data, with a preview of what will be added."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from canon.corpus.seeds import are_organisations
from canon.io import Upload
from canon.io.tables import WORKBOOK_SUFFIXES
from canon.ui import shell, tables
from canon.ui.data import finding
from canon.ui.text import heading, paragraph, plain, shorten
from canon.workspace import intake
from canon.workspace.intake import Holds, Reading
from canon.workspace.project import Project
from canon.workspace.wording import count

PREVIEW_ROWS = 5
_ROUND, _READING = "data.round", "data.reading"
_ENCODINGS = ["utf-8", "utf-16", "cp1252", "gb18030", "big5", "cp1250", "cp1251", "shift_jis", "euc_kr", "mac_roman"]
_ROLE_LABELS = {
    "mention": "The name",
    "text": "The text",
    "doc_id": "Document id",
    "type": "Type (PER, ORG)",
    "left": "Words before it",
    "right": "Words after it",
    "start": "Start offset",
    "end": "End offset",
}


def show(project: Project) -> None:
    round_ = st.session_state.get(_ROUND, 0)  # A new round empties the form.
    way = st.segmented_control(
        "Source", ["Files", "A folder", "Paste"], default="Files", required=True, label_visibility="collapsed"
    )
    with shell.reporting():
        reading = _pasted(round_) if way == "Paste" else _uploaded(round_, folder=way == "A folder")
        if reading is None:
            return
        with st.container(border=True):
            top = st.container()
            if reading.notes:
                st.info(plain("\n".join(reading.notes)), icon=":material/info:")
            choices = st.container(horizontal=True, gap="large")
            if reading.table is not None:
                with choices:
                    holds = _choose_holds(reading.table)
                reading = _map_columns(reading.table, holds)
            if reading.mentions is not None and "type" not in reading.mentions:
                with choices:
                    reading = _choose_type(reading, reading.mentions["mention"])
            _preview(reading)
            with top:
                _confirm(project, reading, round_)


def _uploaded(round_: int, *, folder: bool) -> Reading | None:
    files = st.file_uploader(
        "Choose a folder of documents" if folder else "Drop documents or a table of names here",
        accept_multiple_files="directory" if folder else True,
        key=f"files {round_} {folder}",
    )
    if not files:
        grid = st.grid(3)
        for title, formats in (
            ("Documents", "Text files, a zip of them, or a table with a column of text. Canon finds the names."),
            (
                "A table of names",
                "CSV, TSV, Excel, JSON Lines or Parquet. Upload its documents with it if you have them.",
            ),
            ("Annotated text", "CoNLL, brat, Label Studio, doccano, Prodigy or spaCy DocBin."),
        ):
            grid.caption(f"**{title}**  \n{formats}")
        return None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        workbooks = [file.name.lower().endswith(WORKBOOK_SUFFIXES) for file in files]
        encoding = None if all(workbooks) else _choose_encoding(round_)
        sheet = st.text_input("Sheet", placeholder="Automatic", width=200).strip() if any(workbooks) else ""

        def read() -> Reading:
            uploads = [Upload(file.name, file.getvalue()) for file in files]
            return intake.read(
                [intake.as_folder(uploads)] if folder else uploads, encoding=encoding, sheet=sheet or None
            )

        reading = _remembered(([file.file_id for file in files], encoding, sheet), read)
        if reading.encoding:
            st.caption(f"Read as {plain(reading.encoding)}. If letters look wrong below, choose another encoding.")
    if (text := intake.listed_text(reading)) and _choose_kind("names") == "names":
        return intake.read_pasted(text, "names", reading.source)
    return reading


def _choose_encoding(round_: int) -> str | None:
    return st.selectbox(
        "Encoding", _ENCODINGS, None, placeholder="Automatic", accept_new_options=True, width=200, key=f"as {round_}"
    )


def _pasted(round_: int) -> Reading | None:
    text = st.text_area(
        "Paste running text, a list of names, or cells from a spreadsheet",
        key=f"pasted {round_}",
        height=150,
        persist_state="session",
    )
    if not text.strip():
        st.button("Preview")
        return None
    holds = _choose_kind(intake.guess_pasted(text))
    return _remembered((text, holds), lambda: intake.read_pasted(text, holds))


def _choose_kind(guess: Holds) -> Holds:
    kinds: dict[Holds, str] = {"documents": "Running text", "names": "A list of names, or cells from a spreadsheet"}
    return st.radio("This is", kinds, list(kinds).index(guess), format_func=kinds.__getitem__, horizontal=True)


def _remembered(key: Any, read: Callable[[], Reading]) -> Reading:
    if st.session_state.get(_READING, (None,))[0] != key:
        with st.spinner("Reading…"):
            st.session_state[_READING] = key, read()
    return st.session_state[_READING][1]


def _choose_holds(table: pd.DataFrame) -> Holds:
    kinds: dict[Holds, str] = {"names": "A name", "documents": "A document"}
    guess = list(kinds).index(intake.guess_holds(table))
    return st.radio("Each row holds", kinds, guess, format_func=kinds.__getitem__, horizontal=True)


def _map_columns(table: pd.DataFrame, holds: Holds) -> Reading:
    if len(table.columns) == 1:
        return intake.mapped(table, holds, {intake.ROLES[holds][0]: table.columns[0]})
    grid, names, chosen = st.grid(7, min_column_width=125, gap="xsmall"), list(table.columns), {}
    for at, (role, guessed) in enumerate(intake.guess_columns(table, holds).items()):
        index = None if guessed is None else names.index(guessed)
        if at == 0:
            chosen[role] = grid.selectbox(_ROLE_LABELS[role], names, index)
        else:
            options = [None, *names]
            chosen[role] = grid.selectbox(
                _ROLE_LABELS[role], options, options.index(guessed), format_func=lambda name: name or "—"
            )
    return intake.mapped(table, holds, chosen)


def _choose_type(reading: Reading, names: pd.Series) -> Reading:
    kinds = ["People", "Organisations"]
    kind = st.radio("The names are of", kinds, int(are_organisations(names)), horizontal=True)
    return reading if kind == "People" else intake.as_organisations(reading)


def _preview(reading: Reading) -> None:
    first = next(frame for frame in (reading.mentions, reading.documents) if frame is not None).head(PREVIEW_ROWS)
    st.dataframe(
        first.map(lambda cell: shorten(" ".join(str(cell)[:400].split()), 160)),
        column_order=sorted(first.columns, key=lambda column: column != "mention"),
        hide_index=True,
        row_height=tables.ROW_PIXELS,
    )


def _confirm(project: Project, reading: Reading, round_: int) -> None:
    frames = {"mention": reading.mentions, "document": reading.documents}
    line = st.container(horizontal=True, vertical_alignment="center")
    with line.container(gap="xxsmall"):
        heading(" in ".join(count(len(frame), noun) for noun, frame in frames.items() if frame is not None))
        paragraph(f"From {reading.source}. Check the first rows below.", quiet=True)
    choice = finding.choose("new", may_skip=bool(project.data.size)) if reading.mentions is None else finding.Choice()
    finder, model = choice
    replace = bool(project.data.log) and line.checkbox(
        "Replace the project's data", help="Decisions about the old data go with it. Undo brings both back."
    )
    label = "Find the names" if finder else "Add to the project"
    if not line.button(label, type="primary", icon=":material/add:", disabled=choice.is_missing):
        return
    if finder and reading.documents is not None:
        intake.add_documents(
            project, reading.documents, finder=finder, model=model, source=reading.source, replace=replace
        )
    else:
        with st.spinner("Saving…"):
            intake.add_names(project, reading, replace=replace)
        shell.notify(project.history(1)[0].description)
    st.session_state[_ROUND] = round_ + 1
    del st.session_state[_READING]
    st.rerun()
