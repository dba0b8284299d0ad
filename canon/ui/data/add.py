"""Uploading or pasting data, with a preview of what will be added."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from canon.corpus.seeds import are_organisations
from canon.io import Upload
from canon.io.files.containers import WORKBOOK_SUFFIXES, is_text_file
from canon.io.inputs import Holds
from canon.ui import shell, tables
from canon.ui.data import columns, finding
from canon.ui.text import heading, paragraph, plain, shorten, without_options
from canon.workspace import intake
from canon.workspace.intake import Reading
from canon.workspace.project import Project
from canon.workspace.wording import count

PREVIEW_ROWS = 5
_ROUND, _READING, _HEADER = "data.round", "data.reading", "data.header"
_WITHOUT_ENCODING = (*WORKBOOK_SUFFIXES, ".pdf", ".docx", ".parquet")
_ENCODINGS = {
    "utf-8": "Unicode",
    "utf-16": "Unicode",
    "cp1252": "Western European",
    "mac_roman": "Western, from a Mac",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1254": "Turkish",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "shift_jis": "Japanese",
    "euc_kr": "Korean",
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
            notes, choices = st.empty(), st.container(horizontal=True, gap="large", vertical_alignment="bottom")
            _show_notes(notes, reading)
            if (table := reading.table) is not None:
                _choose_header(table, choices)
                reading = columns.choose(table, choices)
                if reading is None:
                    _preview(table)
                    return
                _show_notes(notes, reading)
            if reading.mentions is not None and "type" not in reading.mentions:
                with choices:
                    reading = _choose_type(reading, reading.mentions["mention"])
            _preview(next(frame for frame in (reading.mentions, reading.documents) if frame is not None))
            with top:
                _confirm(project, reading, round_)


def _show_notes(place: DeltaGenerator, reading: Reading) -> None:
    if reading.notes:
        place.info(plain(without_options("\n".join(reading.notes))), icon=":material/info:")


def _uploaded(round_: int, *, folder: bool) -> Reading | None:
    files = st.file_uploader(
        "Choose a folder of documents" if folder else "Drop documents or a table of names here",
        accept_multiple_files="directory" if folder else True,
        key=f"files {round_} {folder}",
    )
    if not files:
        grid = st.grid(3)
        for title, formats in (
            (
                "Documents",
                "PDF, Word, HTML, e-mail or text files, a zip of them, or a table of texts. Canon finds the names.",
            ),
            (
                "A table of names",
                "Excel, CSV, JSON Lines or Parquet: one file, or several of one shape. Its documents may come along.",
            ),
            ("Annotated text", "CoNLL, brat, Label Studio, doccano, Prodigy or spaCy DocBin."),
        ):
            grid.caption(f"**{title}**  \n{formats}")
        return None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        workbooks = [file.name.lower().endswith(WORKBOOK_SUFFIXES) for file in files]
        need_none = all(file.name.lower().endswith(_WITHOUT_ENCODING) for file in files)
        encoding = None if need_none else _choose_encoding(round_)
        sheet = st.text_input("Sheet", placeholder="Automatic", width=200).strip() if any(workbooks) else ""

        def read(header: bool | None, as_table: bool = False) -> Reading:
            uploads = [Upload(file.name, file.getvalue()) for file in files]
            reader = intake.read_folder if folder else intake.read
            return reader(uploads, as_table=as_table, encoding=encoding, sheet=sheet or None, header=header)

        key = [file.file_id for file in files], encoding, sheet
        reading = _remembered(key, read)
        if reading.encoding:
            st.caption(f"Read as {plain(reading.encoding)}. If letters look wrong below, choose another encoding.")
    is_one_text = len(files) == 1 and not folder and is_text_file(files[0].name) and reading.mentions is None
    if (
        is_one_text
        and reading.table is None
        and _choose_kind("names" if intake.is_a_list(reading) else "documents") == "names"
    ):
        return read(_chosen_header(), as_table=True)
    return reading


def _choose_encoding(round_: int) -> str | None:
    return st.selectbox(
        "Encoding",
        list(_ENCODINGS),
        None,
        format_func=lambda name: f"{_ENCODINGS[name]} ({name})" if name in _ENCODINGS else name,
        placeholder="Automatic",
        accept_new_options=True,
        width=280,
        key=f"as {round_}",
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
    return _remembered((text, holds), lambda header: intake.read_pasted(text, holds, header=header))


def _choose_kind(guess: Holds) -> Holds:
    kinds: dict[Holds, str] = {"documents": "Running text", "names": "A list of names, or cells from a spreadsheet"}
    return st.radio("This is", kinds, list(kinds).index(guess), format_func=kinds.__getitem__, horizontal=True)


def _remembered(key: Any, read: Callable[[bool | None], Reading]) -> Reading:
    """Read again only if the input or the choice of a header has changed. New input forgets that choice."""
    earlier, header, reading = st.session_state.get(_READING, (None, None, None))
    if earlier != key:
        st.session_state.pop(_HEADER, None)
    if (earlier, header) != (key, _chosen_header()):
        with st.spinner("Reading…"):
            reading = read(_chosen_header())
        st.session_state[_READING] = key, _chosen_header(), reading
    return reading


def _chosen_header() -> bool | None:
    return st.session_state.get(_HEADER)


def _choose_header(table: pd.DataFrame, place: DeltaGenerator) -> None:
    if "header_row" in table.attrs:  # JSON and Parquet always name their columns
        has_header = table.attrs["header_row"] > 0
        place.toggle(
            "The first row is a header",
            has_header,
            on_change=st.session_state.update,
            args=({_HEADER: not has_header},),
        )


def _choose_type(reading: Reading, names: pd.Series) -> Reading:
    kinds = ["People", "Organisations"]
    kind = st.radio("The names are of", kinds, int(are_organisations(names)), horizontal=True)
    return reading if kind == "People" else intake.as_organisations(reading)


def _preview(frame: pd.DataFrame) -> None:
    first = frame.head(PREVIEW_ROWS)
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
