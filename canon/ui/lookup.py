"""The parts of the page "Look up names"."""

from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import pandas as pd
import streamlit as st

from canon import io
from canon.io.columns import other_columns
from canon.io.exports.own_tables import Layout, as_given
from canon.io.mention_tables import as_mentions
from canon.results.result import Result
from canon.ui import shell, tables, uploads
from canon.ui.text import plain, shorten
from canon.workspace import intake
from canon.workspace.linking import LIST_SERVICE, Endpoint, describe, linker_of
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


def chooses_list(project: Project) -> bool:
    """Whether names are looked up in the project's list, and not in its table."""
    if project.list.source is None:
        return False
    labels = {"table": "In the table", "list": "In your list"}
    default = "list" if st.query_params.get("among") == "list" or project.runs.current() is None else "table"
    chosen = st.segmented_control(
        "Where", labels, default=default, required=True, format_func=labels.__getitem__, label_visibility="collapsed"
    )
    return chosen == "list"


def _linker(project: Project, result: Result | None) -> "Linker":
    """Here and below, a `result` of None stands for the project's list."""
    with st.spinner("Reading the table…" if result else "Reading the list…"):
        return linker_of(project, in_list=result is None)


def one_name(project: Project, result: Result | None) -> None:
    columns = result.columns if result else _linker(project, None).catalogue.columns
    with st.container(horizontal=True):
        name = st.text_input("Name", type="search", placeholder="As it is written, typos and all", live=True)
        column = st.selectbox("Narrow by", columns, None, placeholder="Any column", width=180)
        value = st.text_input("Its value", disabled=column is None, live=True, width=220)
    if not name.strip():
        st.caption("Nicknames, initials, titles and “Last, First” all work.")
        return
    linker, asked = _linker(project, result), pd.DataFrame([({column: value} if column else {}) | {"mention": name}])
    answers = linker.link(asked, limit=MOST_CANDIDATES, details=True)
    for entity, shown, probability, evidence in answers[
        ["entity", "display_name", "probability", "evidence"]
    ].to_numpy():
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.progress(min(probability, 1.0), width=160)
            st.text(f"{probability:.1%}", width=60, text_alignment="right")
            if not entity:
                st.markdown(f"&nbsp;&nbsp;*{NONE_OF_THEM}*")
                continue
            if result:
                shell.link_to("inspect", shorten(shown or entity), entity=entity)
            else:
                st.markdown(f"&nbsp;&nbsp;{plain(shorten(shown))}", width="content")
            st.caption(plain(shorten(describe(linker.row(entity)), 120)))
            st.caption(plain(evidence), help="Log odds against “none of them”.", width="content")


def many_names(project: Project, result: Result | None) -> None:
    left, right = st.columns(2)
    text = left.text_area("Names, one on each line", height=130, key="lookup.names", persist_state="session")
    with right:
        filed = _uploaded()
    st.button("Look up", type="primary", icon=":material/search:")  # Leaving the text box sends its text.
    names = pd.DataFrame({"mention": [line.strip() for line in text.splitlines() if line.strip()]}, dtype="str")
    layout = None
    if filed is not None:
        layout = filed.attrs.get("layout")
        names = pd.concat([names, filed], ignore_index=True)[filed.columns].fillna("") if len(names) else filed
    if names.empty:
        return
    linker, kept = _linker(project, result), st.session_state.get("lookup.answers")
    if narrowing := linker.narrowing(other_columns(names)):
        st.caption(plain(f"Narrowing the choice by: {', '.join(narrowing)}."))
    if kept is None or kept[0] is not linker or not kept[1].equals(names):
        with st.spinner("Looking up…"):
            kept = st.session_state["lookup.answers"] = linker, names, linker.link(names, details=True)
    answers = kept[2].round(4)
    # "None of them, 100%" would read as a sure match.
    answers["probability"] = answers["probability"].where(answers["entity"] != "")
    _show(answers, layout, "unfinished-" * bool(result and not result.info["finished"]) + "linked-names")


def _uploaded() -> pd.DataFrame | None:
    table = uploads.table(
        "Names in a file", "lookup.file", "Columns that your table or list has too narrow the choice."
    )
    if table is None or "layout" in table.attrs:
        return table
    if not (columns := uploads.name_columns(table, intake.guess_name_columns(table))):
        return None
    names = as_mentions(table, columns)
    uploads.show_notes(table)
    return names


def _show(answers: pd.DataFrame, layout: Layout | None, file_stem: str) -> None:
    def file(format: str) -> bytes:
        return io.table_bytes(as_given(answers, layout), format, for_spreadsheet=True)

    with st.container(horizontal=True, vertical_alignment="center"):
        shown = f" The first {MOST_SHOWN:,} are shown." * (len(answers) > MOST_SHOWN)
        st.caption(f"{(answers['entity'] != '').sum():,} of {count(len(answers), 'name')} linked.{shown}")
        for format, label in _FORMATS.items():
            name = f"{file_stem}.{format}"
            st.download_button(label, partial(file, format), name, on_click="ignore", icon=":material/download:")
    first = answers.head(MOST_SHOWN)
    st.dataframe(
        first.assign(display_name=first["display_name"].where(first["entity"] != "", NONE_OF_THEM)),
        hide_index=True,
        height=tables.height_for(len(first), 12),
        row_height=tables.ROW_PIXELS,
        placeholder="",
        column_order=[
            "mention",
            "display_name",
            "entity",
            "probability",
            "nearest_name",
            "nearest_probability",
            "evidence",
        ],
        column_config={
            "mention": "Name",
            "display_name": "Row",
            "entity": "Id",
            "probability": st.column_config.ProgressColumn("Probability", format="percent", min_value=0, max_value=1),
            "nearest_name": "Nearest",
            "nearest_probability": st.column_config.NumberColumn("Its probability", format="percent"),
            "evidence": "Evidence",
        },
    )


def endpoint(project: Project, *, in_list: bool) -> None:
    own = Endpoint(project)
    path = own.path
    st.toggle(
        "Let programs on this computer look up names in this project",
        path is not None,
        key=f"lookup.endpoint {path}",
        on_change=shell.attempt,
        args=(own.disable if path else own.enable,),
    )
    if path is None:
        st.caption("This gives the project a private URL for OpenRefine and other Reconciliation API clients.")
        return
    address = urlsplit(st.context.url or "")
    st.code(f"{address.scheme}://{address.netloc}{path}" + f"/{LIST_SERVICE}" * in_list, None, wrap_lines=True)
    st.caption(
        "Any program on this computer that has the URL can read the table and the list while Canon is running. "
        "Switching off ends the URL for good."
    )
    st.markdown(_STEPS)
