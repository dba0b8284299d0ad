"""The page "Match a list", and Review's questions about the list."""

from typing import TYPE_CHECKING

import streamlit as st

from canon import io
from canon.io.name_lists import guess_id_column, guess_name_columns
from canon.results.result import Result
from canon.ui import shell, tables, uploads
from canon.ui.snippets import snippets
from canon.ui.text import heading, paragraph, shorten
from canon.workspace.explore import Explorer
from canon.workspace.linking import describe
from canon.workspace.project import Project
from canon.workspace.wording import count, percent

if TYPE_CHECKING:
    from canon.review.link.ties import Candidate, Ties

PREVIEW_ROWS, MOST_SHOWN, MOST_EXAMPLES = 5, 1_000, 3
_ROUND = "list.round"


def add(project: Project) -> None:
    round_ = st.session_state.get(_ROUND, 0)  # A new round empties the form.
    if (table := uploads.table("A roster, an authority file or a watch list", f"list {round_}", None)) is None:
        st.caption(
            "Bring an Excel or CSV file with a name in each row. It may also have a column of ids, a column of "
            "aliases, and others, such as a town or a birth date. Canon never merges or changes its entries."
        )
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not (names := uploads.name_columns(table, guess_name_columns(table))):
            return
        others = [column for column in table.columns if column not in names]
        guess = guess_id_column(table[others])
        place = others.index(guess) if guess else None
        id_column = st.selectbox("The id", others, place, placeholder="Number the entries", width=220)
    lines = io.as_list(table, names, id_column or "")
    preview = lines.head(PREVIEW_ROWS).drop(columns=[] if (lines["type"] != "").any() else ["type"])
    st.dataframe(preview, hide_index=True, column_config={"entity": "id", "display_name": "name"})
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"{count(lines['entity'].nunique(), 'entry', 'entries')} with {count(len(lines), 'name')}.")
        if st.button("Use this list", type="primary", icon=":material/check:"):
            project.list.set(lines)
            st.session_state[_ROUND] = round_ + 1
            st.rerun()


def summary(project: Project) -> None:
    with st.spinner("Reading the list…"):
        entries = project.list.linker().catalogue
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap="xxsmall"):
            heading(project.list.source or "")
            columns = f" Other columns: {', '.join(entries.columns)}." if entries.columns else ""
            sizes = count(len(entries.table), "entry", "entries"), count(len(entries.names), "name")
            paragraph(f"{' with '.join(sizes)}.{columns}", quiet=True)
        shell.link_to("lookup", "Look names up in it", ":material/person_search:", among="list")
        st.button("Remove the list", on_click=shell.attempt, args=(project.list.remove,))


def _ties(project: Project, result: Result) -> "Ties | None":
    with st.spinner("Matching the table with the list…"):
        return project.list.ties(result)


def tied_rows(project: Project, result: Result) -> None:
    if (ties := _ties(project, result)) is None:
        return
    frame, doubtful = ties.frame(), ties.doubtful()
    is_tied = frame["list_id"] != ""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(f"{is_tied.sum():,} of {count(len(frame), 'row')} on the list", anchor=False)
        if doubtful:
            shell.link_to("review", f"Review {count(len(doubtful), 'doubtful tie')}", ":material/rule:", about="list")
    only = st.pills("Rows", ["On the list", "Not on it"], default="On the list", required=True)
    shown = frame[is_tied] if only == "On the list" else frame.loc[~is_tied, ["entity", "display_name"]]
    shown = shown.head(MOST_SHOWN)
    if "list_probability" in shown:
        shown = shown.assign(list_probability=shown["list_probability"].map(percent))
    chosen = st.dataframe(
        shown,
        key=f"tied rows {only} {len(result.decisions)}",
        on_select="rerun",
        selection_mode="single-row",
        hide_index=True,
        height=tables.height_for(len(shown), 10),
        row_height=tables.ROW_PIXELS,
        column_order=list(shown.columns[1:]),
        column_config={
            **{f"list_{column}": column for column in ties.entries.columns},
            "display_name": "Name in your data",
            "list_id": "Id on the list",
            "list_name": "Name on the list",
            "list_probability": st.column_config.TextColumn("Sure", alignment="right"),
        },
    ).selection.rows
    more = f"The first {MOST_SHOWN:,} are shown. " * (len(shown) == MOST_SHOWN)
    st.caption(f"{more}Tick a row to see its candidates or change its tie. Downloads carry the list's id and columns.")
    if chosen and chosen[0] < len(shown):
        _choice(project, ties, shown["entity"].iat[chosen[0]], may_skip=False)


def question(project: Project, result: Result) -> bool:
    """With a list, offer its questions beside the table's. Returns whether the user chose them."""
    if (ties := _ties(project, result)) is None:
        return False
    skipped = set(project.decisions.skipped())
    doubtful = [entity for entity in ties.doubtful() if f"tie {entity}" not in skipped]
    labels = {"table": "The table", "list": "Ties to the list"}
    default = "list" if st.query_params.get("about") == "list" else "table"
    with st.container(horizontal=True, vertical_alignment="center"):
        about = st.segmented_control(
            "Questions about",
            labels,
            default=default,
            required=True,
            format_func=labels.__getitem__,
            label_visibility="collapsed",
        )
        st.caption(f"{count(len(doubtful), 'tie')} in doubt")
    if about == "list" and doubtful:
        _choice(project, ties, doubtful[0], may_skip=True)
    elif about == "list":
        with st.container(border=True):
            st.subheader("No doubtful ties are left", anchor=False)
            shell.link_to("list", "See the ties", ":material/checklist:")
    return about == "list"


def _choice(project: Project, ties: "Ties", entity: str, *, may_skip: bool) -> None:
    """A row beside its candidates. The keys name the row, so that a second click never answers for the next one."""
    from canon.review.link.ties import tie_row

    result, candidates, explorer = ties.result, ties.candidates(entity), Explorer.of(ties.result)

    def decide(entry: "Candidate | None") -> None:
        project.decide(tie_row(result, entity, entry, candidates), about=result)

    with st.container(border=True, key="question"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("Which entry of the list is this?", anchor=False)
            st.button(
                "None of them", f"no tie {entity}", icon=":material/close:", on_click=shell.attempt, args=(decide, None)
            )
            if may_skip:
                skip = project.decisions.skip, f"tie {entity}"
                st.button("Skip", f"skip tie {entity}", icon=":material/skip_next:", on_click=shell.attempt, args=skip)
        left, right = st.columns(2, border=True)
        with left:
            row = result.table[result.table["entity"] == entity].to_dict("records")[0]
            heading(row["display_name"] or entity)
            paragraph(shorten(describe(row), 300), quiet=True)
            snippets(explorer.passages(explorer.mentions(entity)[:MOST_EXAMPLES].tolist(), project.data, 100))
            shell.link_to("inspect", "See the row", ":material/table_view:", entity=entity)
        with right:
            if not candidates:
                st.caption("No entry of the list is like it.")
            for own in candidates:
                with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                    with st.container(gap="xxsmall"):
                        heading(f"{own.name} · {percent(own.probability)}")
                        paragraph(shorten(describe(project.list.linker().row(own.entry)), 200), quiet=True)
                        paragraph(f"Evidence, in log odds: {own.evidence}", quiet=True)
                    st.button("This one", f"tie {entity} {own.entry}", on_click=shell.attempt, args=(decide, own))
