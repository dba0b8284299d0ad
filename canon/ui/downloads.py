"""The Download menu."""

import streamlit as st

from canon import io
from canon.errors import UNFINISHED
from canon.io.files.containers import WORKBOOK_SUFFIXES
from canon.ui import shell
from canon.workspace.data import Data
from canon.workspace.explore import Explorer
from canon.workspace.project import Project

QUICK_ROWS = 100_000
"""A larger file is made only when asked for, so that choosing among the formats stays quick."""

_CONTENTS = {
    "table": ("The table", "One row for each entity."),
    "mentions": ("Linked mentions", "Your own rows and columns, with each row's entity, name and probability."),
    "merged": ("Merged records", "Your own columns, with one record for each entity."),
    "aliases": ("Alias list", "Each spelling with its entity, for lookups."),
    "workbook": ("Everything, as one workbook", "The table, the mentions and the aliases."),
    "annotations": ("Annotated documents", "Each mention marked in its text, with its entity."),
}
_SHEET_CONTENTS = {
    "mentions": ("Your sheet, with ids", "Every row as it came, with the id and the name of its entity."),
    "merged": ("Your sheet, merged", "Your own columns, with one row for each entity."),
}
"""Whoever brought a spreadsheet wants it back, so these come first."""
_FORMATS = {
    "xlsx": "Excel",
    "csv": "CSV",
    "tsv": "TSV",
    "jsonl": "JSON Lines",
    "parquet": "Parquet",
    "label-studio": "Label Studio",
    "brat": "brat",
    "conll": "CoNLL",
}


def menu(project: Project) -> None:
    if st.button("Download", icon=":material/download:", key="download"):
        _dialog(project)


def _offered(data: Data) -> dict[str, tuple[str, str]]:
    first = _SHEET_CONTENTS if data.other_columns else {}
    unfit = "annotations" if data.documents is None else "merged"
    return first | {what: texts for what, texts in _CONTENTS.items() if what not in (*first, unfit)}


@st.dialog("Download")
def _dialog(project: Project) -> None:
    offered = _offered(project.data)
    what = st.radio(
        "What", offered, format_func=lambda what: offered[what][0], captions=[about for _, about in offered.values()]
    )
    result, only = project.result(), "all"
    if result and len(kinds := Explorer.of(result).kinds) > 1:
        only = st.pills("Rows", ["all", *kinds], default="all", required=True, format_func=str.capitalize)
    formats = list(io.EXPORT_FORMATS[what])
    came_as_workbook = any(part.source.lower().endswith(WORKBOOK_SUFFIXES) for part in project.data.parts)
    usual = "xlsx" if came_as_workbook and "xlsx" in formats else formats[0]
    chosen = st.pills("Format", formats, default=usual, required=True, format_func=lambda key: _FORMATS.get(key, key))
    rows = 0 if result is None else len(result.table if what == "table" else result.mentions)
    is_quick = rows <= (QUICK_ROWS // 30 if chosen == "xlsx" or what == "annotations" else QUICK_ROWS)
    place, name = st.empty(), f"{only}-".removeprefix("all-") + io.export_name(what, chosen)
    if result and not result.info["finished"]:
        name = f"unfinished-{name}"
        st.warning(UNFINISHED, icon=":material/warning:")
    st.caption("Your decisions are included.")
    if is_quick or place.button("Prepare the file", type="primary", icon=":material/hourglass:"):
        with place, shell.reporting():
            with st.spinner("Preparing the file…", show_time=True):
                data = project.export_bytes(what, chosen, only=only)
            st.download_button(
                f"Save {name}", data, name, on_click="ignore", type="primary", icon=":material/save_alt:"
            )
