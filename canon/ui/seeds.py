"""The parts of the Seeds page."""

import threading
import uuid
from dataclasses import dataclass, field
from functools import partial

import pandas as pd
import streamlit as st

from canon import io
from canon.corpus.seeds import PRESETS
from canon.io.exports.kinds import OTHERS
from canon.ui import shell, tables
from canon.ui.text import paragraph, plain, without_options
from canon.workspace.project import Project
from canon.workspace.queries import seed_advice
from canon.workspace.seeds import SeedTable
from canon.workspace.wording import count

_EDITOR, _KIND = "seeds.editor", "seeds.kind"
MOST_SUGGESTIONS = 8


@dataclass
class _Editor:
    """One life of the grid widget.

    Streamlit forgets the widget's edits when any of its arguments changes, so none may: not its data, nor its height.
    `shown` is what the edits have made of `start`. Quick edits are saved from overlapping threads, hence the lock.
    """

    start: pd.DataFrame
    shown: pd.DataFrame
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    is_spoilt: bool = False
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def key(self) -> str:
        return f"seeds-{self.token}"

    def agrees_with(self, seeds: SeedTable) -> bool:
        with self.lock:
            return not self.is_spoilt and seeds.is_shown_by(self.shown)

    def with_edits(self, state: dict) -> pd.DataFrame:
        rows = self.start.to_dict("index")
        ids = list(rows)
        for at, cells in state["edited_rows"].items():
            rows[ids[int(at)]] |= cells
        for at in state["deleted_rows"]:
            del rows[ids[at]]
        rows |= {f"{self.token}-{at}": cells for at, cells in enumerate(state["added_rows"])}
        return pd.DataFrame(list(rows.values()), list(rows), self.start.columns, dtype="str").fillna("")


def kind_tabs(project: Project) -> SeedTable:
    """Returns the table of the kind that is open."""
    by_kind = project.seeds.by_kind()
    labels = ["Your columns" if kind == OTHERS else kind.capitalize() for kind in by_kind]
    tabs = st.tabs(labels, key=f"{_KIND} {project.id}", on_change=st.session_state.pop, args=(_EDITOR, None))
    return next((table for tab, table in zip(tabs, by_kind.values(), strict=True) if tab.open), project.seeds)


def grid(project: Project, seeds: SeedTable) -> None:
    editor: _Editor | None = st.session_state.get(_EDITOR)
    if editor is None or editor.key not in st.session_state or not editor.agrees_with(seeds):
        saved = seeds.grid()
        start = saved.reindex([*saved.index, uuid.uuid4().hex], fill_value="")
        editor = st.session_state[_EDITOR] = _Editor(start, start)
    with st.container(horizontal=True, gap="xsmall", wrap=False, key="seed-tables"):
        with st.container(key="seed-grid"):
            st.data_editor(
                editor.start.reset_index(drop=True),
                column_config={column: st.column_config.TextColumn(column) for column in editor.start},
                num_rows="dynamic",
                hide_index=True,
                height="content",
                row_height=tables.ROW_PIXELS,
                placeholder="",
                key=editor.key,
                on_change=_save,
                args=(seeds, editor),
                alt="The seeds",
            )
        beside = st.container(width=150, key="seed-counts")
    st.caption(
        "Double-click a cell to type, or paste cells from a spreadsheet. Click the last line for another row. "
        "To remove a row, tick its left edge and press Delete."
    )
    for problem in (problems := seeds.problems()):
        shell.show_error(problem)
    if project.data.size and not problems:
        _explained(project, editor.shown, beside)


def _save(seeds: SeedTable, editor: _Editor) -> None:
    edited = editor.with_edits(st.session_state[editor.key])

    def save() -> None:
        with editor.lock:
            editor.is_spoilt = True
            seeds.save_grid(editor.shown, edited)
            editor.shown, editor.is_spoilt = edited, False

    shell.attempt(save)


def _explained(project: Project, shown: pd.DataFrame, beside: st.delta_generator.DeltaGenerator) -> None:
    counts = seed_advice.explained(project.data, shown)
    lines = ["" if number is None else count(number, "mention") if number else "no mentions" for number in counts]
    shades = [f"background-color: {tables.DOUBTFUL_SHADE}" if number == 0 else "" for number in counts]
    beside.dataframe(
        pd.DataFrame({"Explains": lines}).style.apply(lambda _: shades),
        hide_index=True,
        height=tables.height_for(len(lines), 300),
        row_height=tables.ROW_PIXELS,
    )
    if idle := [" ".join(filter(None, row)) for row, n in zip(shown.to_numpy(), counts, strict=True) if n == 0]:
        named = ", ".join(f"“{name}”" for name in idle[:5])
        st.warning(plain(f"No mention fits {named}. Check the spelling."), icon=":material/spellcheck:")


def offer_roles(project: Project, seeds: SeedTable) -> None:
    if project.data.documents is not None and (missing := seeds.missing_role_columns):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            paragraph("Canon can also read from the documents what each person does, and for which organisation.")
            label = f"Add {' and '.join(f'“{column}”' for column in missing)}"
            st.button(label, icon=":material/work:", on_click=shell.attempt, args=(seeds.add_role_columns,))


def toolbar(project: Project, seeds: SeedTable) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        with st.popover("Columns", icon=":material/view_column:", size="medium"):
            _columns(project, seeds)
        preset = st.menu_button(
            "Presets",
            list(PRESETS),
            disabled=not seeds.is_main,
            format_func=lambda name: f"{name.capitalize()} :gray[· {', '.join(PRESETS[name])}]",
            icon=":material/bookmarks:",
            size="medium",
        )
        if preset:
            shell.attempt(seeds.use_preset, preset)
            st.rerun()
        if st.button("Paste or upload", icon=":material/content_paste:", size="medium"):
            _bring_in(seeds)
        st.download_button(
            "Download",
            lambda: io.table_bytes(seeds.frame(), "xlsx", for_spreadsheet=True),
            "seeds.xlsx",
            on_click="ignore",
            icon=":material/download:",
            size="medium",
        )


def _columns(project: Project, seeds: SeedTable) -> None:
    round_ = (step := project.next_undo()) and step.id

    def rename(column: str, key: str) -> None:
        if not shell.attempt(seeds.rename_column, column, st.session_state[key]):
            st.session_state[key] = column

    st.caption("Type over a name to rename the column.")
    with st.container(gap="xsmall", width=300):
        for column in seeds.columns:
            key = f"column {column} {round_}"
            with st.container(horizontal=True, gap="xsmall", wrap=False):
                label = plain(column)
                st.text_input(
                    label, column, key=key, label_visibility="collapsed", on_change=rename, args=(column, key)
                )
                st.button("Remove", key=f"remove {key}", on_click=shell.attempt, args=(seeds.remove_column, column))
        with st.form("new column", clear_on_submit=True, border=False), st.container(horizontal=True, gap="xsmall"):
            st.text_input("New column", key="new column name", placeholder="New column", label_visibility="collapsed")
            st.form_submit_button(
                "Add", width=79, on_click=lambda: shell.attempt(seeds.add_column, st.session_state["new column name"])
            )


@st.dialog("Paste or upload seeds", width="medium")
def _bring_in(table: SeedTable) -> None:
    text = st.text_area("Paste cells from a spreadsheet, with the column names in the first row", height=140)
    file = st.file_uploader("Or upload a CSV, Excel, JSON Lines or Parquet file")
    with st.container(horizontal=True, horizontal_alignment="right"):
        if table.are_untouched:  # Adding would keep the preset's columns beside the file's own.
            replace, add = st.button("Use these seeds", type="primary"), False
        else:
            replace, add = st.button("Replace my seeds"), st.button("Add to my seeds", type="primary")
    if not (file or text.strip()):
        if add or replace:
            shell.show_error("Paste some cells or choose a file first.")
        return
    if file and text.strip():
        shell.show_error("There are both pasted cells and a file. Remove one, and bring it in afterwards.")
        return
    with shell.reporting():
        source = io.Upload(file.name, file.getvalue()) if file else io.Upload.pasted(text)
        seeds = io.read_seeds(source)
        if (header_row := seeds.attrs.get("header_row")) is not None:
            header = st.toggle("The first row is a header", header_row > 0)
            seeds = seeds if header == (header_row > 0) else io.read_seeds(source, header=header)
            if not header and len(seeds.columns) == len(table.columns) and not table.are_untouched:
                seeds.columns = table.columns
        for note in seeds.attrs["notes"]:
            paragraph(without_options(note), quiet=True)
        st.dataframe(seeds.head(5), hide_index=True)
        if add or replace:
            (partial(table.replace, keep_other_kinds=True) if replace else table.add_rows)(seeds)
            st.rerun()


def suggestions(project: Project, seeds: SeedTable) -> None:
    if not project.data.size or seeds.problems():
        return
    if not seeds.is_main and "type" not in project.data.mentions:  # Every name would be read as one of this kind.
        return
    st.subheader("Suggested from your names", anchor=False)
    with st.spinner("Looking for common full names…"):
        found = seed_advice.suggested(project.data, seeds.grid()).head(MOST_SUGGESTIONS)
    if found.empty:
        st.caption("There is nothing to suggest for these columns. Type one example, and Canon will look for more.")
        return
    st.caption("Common names that the seeds lack. Add any that look right; you can edit them afterwards.")
    tiles = st.grid(4, min_column_width=200, gap="xsmall")
    for at, row in enumerate(found.to_dict("records")):
        cells = {column: cell for column, cell in row.items() if column in seeds.columns and cell}
        with tiles.container(border=True, horizontal=True, vertical_alignment="center", wrap=False, height="stretch"):
            st.markdown(
                "  \n".join(f":gray[{plain(column)}] {plain(cell)}" for column, cell in cells.items()), width="stretch"
            )
            arguments = seeds.add_rows, pd.DataFrame([cells])
            st.button("Add", key=f"add {at} {cells}", size="medium", on_click=shell.attempt, args=arguments)
