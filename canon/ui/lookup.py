"""The parts of the page "Look up names"."""

from collections.abc import Sequence
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import pandas as pd
import streamlit as st

from canon import io
from canon.ui import shell, tables
from canon.ui.text import plain, shorten
from canon.workspace.linking import Endpoint, describe, linker_of
from canon.workspace.project import Project
from canon.workspace.wording import count

if TYPE_CHECKING:
    from canon.review.link.linker import Linker

NONE_OF_THEM = "None of them"
MOST_CANDIDATES = 5
MOST_SHOWN = 1_000
_FORMATS = {"xlsx": "Excel", "csv": "CSV"}
_STEPS = """
1. In OpenRefine, open the menu of your column of names and choose **Reconcile ▸ Start reconciling**.
2. Click **Add standard service**, paste the URL and click **Add service**.
3. Choose a type. To narrow the choice, tick another of your columns and name the Canon column that it matches.
4. Start. Names that are at least 90% sure are matched for you, and the rest list their candidates.
5. To fetch cells, choose **Edit column ▸ Add columns from reconciled values**.
"""


def _linker(project: Project) -> "Linker":
    with st.spinner("Reading the table…"):
        return linker_of(project)


def one_name(project: Project, columns: Sequence[str]) -> None:
    with st.container(horizontal=True):
        name = st.text_input("Name", type="search", placeholder="As it is written, typos and all", live=True)
        column = st.selectbox("Narrow by", columns, None, placeholder="Any column", width=180)
        value = st.text_input("Its value", disabled=column is None, live=True, width=220)
    if not name.strip():
        st.caption("Nicknames, initials, titles and “Last, First” all work.")
        return
    linker = _linker(project)
    answers = linker.link(
        pd.DataFrame([{"mention": name} | ({column: value} if column else {})]), limit=MOST_CANDIDATES
    )
    for entity, display_name, probability in answers[["entity", "display_name", "probability"]].to_numpy():
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.progress(min(probability, 1.0), width=160)
            st.text(f"{probability:.1%}", width=60, text_alignment="right")
            if entity:
                shell.link_to("inspect", shorten(display_name or entity), entity=entity)
                st.caption(plain(shorten(describe(linker, entity), 120)))
            else:
                st.markdown(f"&nbsp;&nbsp;*{NONE_OF_THEM}*")


def many_names(project: Project, *, is_finished: bool) -> None:
    left, right = st.columns(2)
    text = left.text_area("Names, one on each line", height=130, key="lookup.names", persist_state="session")
    file = right.file_uploader("Names in a file", help="Columns that your table has too narrow the choice.")
    st.button("Look up", type="primary", icon=":material/search:")  # Leaving the text box sends its text.
    names = pd.DataFrame({"mention": [line.strip() for line in text.splitlines() if line.strip()]}, dtype="str")
    if file is not None and (filed := _read(io.Upload(file.name, file.getvalue()), _linker(project))) is not None:
        names = pd.concat([names, filed], ignore_index=True)[filed.columns].fillna("") if len(names) else filed
    if names.empty:
        return
    linker, kept = _linker(project), st.session_state.get("lookup.answers")
    if kept is None or kept[0] is not linker or not kept[1].equals(names):
        with st.spinner("Looking up…"):
            kept = st.session_state["lookup.answers"] = linker, names, linker.link(names).round({"probability": 4})
    _show(kept[2], "linked-names" if is_finished else "unfinished-linked-names")


def _read(upload: io.Upload, linker: "Linker") -> pd.DataFrame | None:
    names = io.read_mentions(upload)
    if "mention" not in names:
        if (column := st.selectbox("The column of names", list(names.columns), None, width=320)) is None:
            return None
        names = io.read_mentions(upload, column=column)
    for note in names.attrs["notes"]:
        st.caption(plain(note))
    if narrowing := linker.narrowing(names.columns):
        st.caption(plain(f"Narrowing the choice by: {', '.join(narrowing)}."))
    return names


def _show(answers: pd.DataFrame, file_stem: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = f" The first {MOST_SHOWN:,} are shown." * (len(answers) > MOST_SHOWN)
        st.caption(f"{(answers['entity'] != '').sum():,} of {count(len(answers), 'name')} linked.{shown}")
        for format, label in _FORMATS.items():
            st.download_button(
                label,
                lambda format=format: io.table_bytes(answers, format, for_spreadsheet=True),  # type: ignore[misc]
                f"{file_stem}.{format}",
                on_click="ignore",
                icon=":material/download:",
            )
    first = answers.head(MOST_SHOWN)
    st.dataframe(
        first.assign(display_name=first["display_name"].where(first["entity"] != "", NONE_OF_THEM)),
        hide_index=True,
        height=tables.height_for(len(first), 12),
        row_height=tables.ROW_PIXELS,
        column_order=["mention", "display_name", "entity", "probability"],
        column_config={
            "mention": "Name",
            "display_name": "Row",
            "entity": "Id",
            "probability": st.column_config.ProgressColumn("Probability", format="percent", min_value=0, max_value=1),
        },
    )


def endpoint(project: Project) -> None:
    own = Endpoint(project)
    path = own.path
    st.toggle(
        "Let programs on this computer look up names in this table",
        path is not None,
        key=f"lookup.endpoint {path}",
        on_change=shell.attempt,
        args=(own.disable if path else own.enable,),
    )
    if path is None:
        st.caption("This gives the project a private URL for OpenRefine and other Reconciliation API clients.")
        return
    address = urlsplit(st.context.url or "")
    st.code(f"{address.scheme}://{address.netloc}{path}", None, wrap_lines=True)
    st.caption(
        "Any program on this computer that has the URL can read the table while Canon is running. "
        "Switching off ends the URL for good."
    )
    st.markdown(_STEPS)
