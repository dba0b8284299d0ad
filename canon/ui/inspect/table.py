"""The entity table: searched, sorted and paged on the server, and shaded by confidence."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from canon.arrays import Ints
from canon.ui import shell, tables
from canon.ui.inspect.focus import Focus, look_at
from canon.ui.text import letter_widths
from canon.workspace.explore import SURE as BY_SURENESS
from canon.workspace.explore import Page
from canon.workspace.queries.records import used_columns
from canon.workspace.wording import count, percent

PAGE_ROWS, ROWS_IN_VIEW = 50, 18
SURE, LIKELY, WORTH_SHOWING = 0.95, 0.8, 0.25
_KIND, _ORDER, _TICKED = "inspect.kind", "inspect.order", "inspect.ticked"
_OWN_COLUMNS = {"display_name": "Name", "mention_count": "Mentions", BY_SURENESS: "Sure"}


def threshold_control(focus: Focus) -> None:
    saved = round(100 * focus.explorer.result.info["threshold"])
    st.session_state[key := "inspect.threshold"] = saved
    with st.popover(f"Fill cells from {saved}%", icon=":material/tune:", key="threshold"):
        st.slider(
            "Fill a cell when Canon is at least this sure",
            0,
            100,
            format="%d%%",
            key=key,
            width=340,
            on_change=lambda: shell.attempt(focus.project.set_threshold, st.session_state[key] / 100),
        )
        st.caption("Higher leaves more cells blank, with fewer mistakes. Downloads follow it.", width=340)


def show(focus: Focus) -> list[str]:
    """Draw the table. Returns the entities to show beside it: several ticked ones, else the chosen or the first."""
    kind = _kind_tabs(focus)
    with st.container(horizontal=True):  # A new search lets go of the chosen row, which it may not list.
        text = st.text_input(
            "Search",
            type="search",
            placeholder="Search names",
            label_visibility="collapsed",
            live=True,
            key="inspect.search",
            persist_state="session",
            on_change=look_at,
            args=(None,),
        )
        only = st.segmented_control(
            "Show",
            [name for name in focus.explorer.filters if name not in focus.explorer.kinds],
            default="all",
            required=True,
            format_func=lambda name: "Look-alikes" if name == "possible duplicates" else name.capitalize(),
            label_visibility="collapsed",
            size="large",
            key="inspect.only",
            on_change=look_at,
            args=(None,),
        )
    by, descending = st.session_state.get(_ORDER, ("mention_count", True))
    columns = _shown_columns(focus, kind)
    if by not in (*_OWN_COLUMNS, *columns):
        by, descending = "mention_count", True
    found = focus.explorer.find(text, only=only, by=by, descending=descending)
    by_kind = {name: found[rows[found]] for name, rows in focus.explorer.kinds.items()}
    found = by_kind.pop(kind, found)
    if text.strip() or only != "all":
        _found_elsewhere(by_kind)
    if not len(found):
        advice = (
            "under this tab." if any(map(len, by_kind.values())) else "at all. Try fewer letters, or show all rows."
        )
        st.info(f"No row matches {advice}", icon=":material/search_off:")
        return [focus.entity] if focus.entity else []
    view = str(hash((kind, text, only, by, descending)))
    shown = tables.page_of(len(found), PAGE_ROWS, f"rows {view}")
    page = focus.explorer.page(found[shown])
    with st.container(key="entities"):
        ticked = _grid(focus, page, columns, by, descending, f"grid {view} {shown.start} {focus.revision}")
    tables.pager(len(found), PAGE_ROWS, f"rows {view}", "row")
    tables.legend(
        {"95% sure or more": tables.SURE_SHADE, "80% to 95%": tables.LIKELY_SHADE, "under 80%": tables.DOUBTFUL_SHADE},
        "? A guess, left blank in downloads",
        "★ Seed",
    )
    return ticked if len(ticked) > 1 else [focus.entity or page.rows["entity"].iat[0]]


def _shown_columns(focus: Focus, kind: str) -> list[str]:
    """A spreadsheet's evidence columns come first: they tell namesakes apart, and the name is shown already."""
    result = focus.explorer.result
    evidence = result.columns[len(result.columns) - len(used_columns(result)) :]
    return sorted(focus.explorer.columns_of.get(kind, []), key=lambda column: column not in evidence)


def _kind_tabs(focus: Focus) -> str:
    """Returns the open kind. It follows the chosen row, so that a link to a row shows the table that holds it."""
    kinds = list(focus.explorer.kinds)
    if len(kinds) < 2:
        return next(iter(kinds), "")
    kind = focus.explorer.kind(focus.entity) or st.session_state.get(_KIND, "").lower()
    kind = kind if kind in kinds else kinds[0]
    st.session_state[_KIND] = kind.capitalize()
    st.tabs([name.capitalize() for name in kinds], key=_KIND, on_change=look_at, args=(None,))
    return kind


def _found_elsewhere(by_kind: dict[str, Ints]) -> None:
    def open_tab(kind: str) -> None:
        st.session_state[_KIND] = kind.capitalize()
        look_at(None)

    if others := {kind: len(rows) for kind, rows in by_kind.items() if len(rows)}:
        with st.container(horizontal=True):
            for kind, rows in others.items():
                label = f":primary[{count(rows, 'match', 'matches')} under {kind.capitalize()}]"
                st.button(label, type="tertiary", size="small", on_click=open_tab, args=(kind,))


def _grid(focus: Focus, page: Page, columns: list[str], by: str, descending: bool, key: str) -> list[str]:
    """Columns are keyed by number, as the user's may have any name. Returns the entities that are ticked."""
    fields, labels = [*_OWN_COLUMNS, *columns], [*_OWN_COLUMNS.values(), *columns]
    labels[fields.index(by)] += " ↓" if descending else " ↑"
    text, styles = _cells(focus, page, columns)
    entities = page.rows["entity"].tolist()
    selection = st.dataframe(
        text.style.apply(lambda _: styles, axis=None),
        column_config={
            name: st.column_config.TextColumn(
                label, width=_width(label, text[name]), alignment="right" if name in ("1", "2") else "left"
            )
            for name, label in zip(text.columns, labels, strict=True)
        },
        hide_index=True,
        height=tables.height_for(len(text), ROWS_IN_VIEW),
        row_height=tables.ROW_PIXELS,
        key=key,
        on_select=partial(_clicked, key, entities, fields, (by, descending)),
        selection_mode=["single-cell", "multi-row", "single-column"],
        alt="The entities. Click a cell to see why, or a heading to sort.",
    ).selection
    return [entities[row] for row in selection.rows]


def _width(label: str, cells: pd.Series) -> int:
    """Pixels for all but the longest few cells."""
    letters = [letter_widths(cell) for cell in cells]
    return 17 + round(min(max(5.8 * len(label), 6.1 * np.quantile(letters, 0.92)), 165))


def _cells(focus: Focus, page: Page, columns: list[str]) -> tuple[pd.DataFrame, np.ndarray]:
    rows, sure = page.rows, np.array(page.sure)
    text: list[object] = [
        [("★ " if seed else "") + name for seed, name in zip(page.is_seed, rows["display_name"], strict=True)],
        [f"{number:,}" for number in rows["mention_count"]],
        ["" if np.isnan(probability) else percent(probability) for probability in sure],
    ]
    chosen = np.where(rows["entity"] == focus.entity, f"font-weight: 600; background-color: {tables.CHOSEN_SHADE}", "")
    styles = [chosen, chosen, np.where(sure.round(2) < SURE, _shades(sure), chosen)]
    for column in columns:
        cells, (guesses, probability) = (
            rows[column].to_numpy(),
            map(np.array, zip(*page.likeliest[column], strict=True)),
        )
        filled = cells != ""
        guessed = ~filled & (probability >= WORTH_SHOWING)
        text.append(np.where(guessed, guesses + "?", cells))
        styles.append(np.where(filled, _shades(probability), np.where(guessed, f"color: {tables.GUESS_COLOUR}", "")))
    return pd.DataFrame({str(at): column for at, column in enumerate(text)}), np.column_stack(styles)


def _shades(probability: np.ndarray) -> np.ndarray:
    choices = [
        f"background-color: {shade}" for shade in (tables.DOUBTFUL_SHADE, tables.LIKELY_SHADE, tables.SURE_SHADE)
    ]
    return np.array(choices)[np.digitize(probability.round(2), [LIKELY, SURE])]


def _clicked(key: str, entities: list[str], fields: list[str], order: tuple[str, bool]) -> None:
    selection = st.session_state[key]["selection"]
    earlier, st.session_state[_TICKED] = st.session_state.get(_TICKED), (key, list(selection["rows"]))
    if selection["columns"]:
        by = fields[int(selection["columns"][0])]
        st.session_state[_ORDER] = by, not order[1] if by == order[0] else by == "mention_count"
    elif len(selection["rows"]) == 1 and earlier != st.session_state[_TICKED]:
        look_at(entities[selection["rows"][0]])
    elif selection["cells"]:
        row, column = selection["cells"][0]
        look_at(entities[row], fields[int(column)] if int(column) >= len(_OWN_COLUMNS) else None)
