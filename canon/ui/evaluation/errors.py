"""The parts of the Error analysis page."""

from typing import Any
from urllib.parse import urlencode

import pandas as pd
import streamlit as st

from canon.evaluation import charts
from canon.evaluation.mistakes import COST
from canon.evaluation.report import pairs_html
from canon.evaluation.scoring import Evaluation
from canon.evaluation.tables import TableComparison
from canon.ui import shell, tables
from canon.ui.evaluation.common import draw
from canon.ui.text import paragraph
from canon.workspace.project import Project

ERRORS_ON_A_PAGE, PAIRS_ON_A_PAGE, ROWS_SHOWN = 10, 15, 15
_BADGES: dict[str, Any] = {"split": "blue", "merged": "violet", "wrong link": "red", "wrong cell": "orange"}


def _title(text: str, caption: str) -> None:
    with st.container(gap="xxsmall"):
        st.markdown(f"**{text}**")
        st.caption(caption)


def ranked(evaluation: Evaluation) -> None:
    if evaluation.errors.empty:
        shell.empty_state("No errors were found", "The table agrees with all that it is scored against.")
    found = evaluation.overlap
    columns = st.columns(2 if found else 1, border=True)
    with columns[0]:
        _title("Errors by kind", "Click a bar to list only that kind.")
        kinds = [point["kind"] for point in draw(charts.kinds(evaluation), "kinds")]
    bins = []
    if found:
        with columns[1]:
            _title("Are the probabilities right?", "Points under the line are too sure. Click one to list its errors.")
            bins = [point["bin"] for point in draw(charts.reliability(found), "reliability")]
    errors = evaluation.errors_where(kinds, bins)
    chosen = [*kinds, *(f"{10 * bin_}% to {10 * bin_ + 10}% sure" for bin_ in bins)]
    _title(
        "The costliest first" + (f": {', '.join(chosen)}" if chosen else ""),
        COST,
    )
    key = f"error pages {chosen}"
    with st.container(gap="xsmall", key="errors"):
        for error in errors.iloc[tables.page_of(len(errors), ERRORS_ON_A_PAGE, key)].itertuples():
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.text(f"{error.cost:.2f}" if error.cost >= 0.005 else "<0.01", width=44)
                with st.container(width=96):
                    st.badge(error.kind.capitalize(), color=_BADGES[error.kind])
                with st.container():
                    paragraph(error.description)
                if st.button("Open", f"open {error.Index}", icon=":material/table_view:", size="small"):
                    mention = error.mention if error.mention >= 0 else None
                    shell.go_to("inspect", entity=error.entity or None, column=error.column or None, mention=mention)
    tables.pager(len(errors), ERRORS_ON_A_PAGE, key, "error")


def matched(project: Project, comparison: TableComparison) -> None:
    if comparison.pairs.empty:
        shell.empty_state("No rows match", "The table shares no word with the reference. Is it the right one?")
    with st.container(border=True):
        _title("Where the words went", "Click a square to list only the rows with such a word.")
        cells = [
            (point["reference_column"], point["column"]) for point in draw(charts.confusion(comparison), "confusion")
        ]
    pairs, key = comparison.worst_pairs(cells), f"pair pages {cells}"

    def address(entity: str) -> str:
        return f"inspect?{urlencode({'project': project.id, 'entity': entity})}"

    st.markdown("**The least alike first**")
    st.html(pairs_html(comparison, pairs[tables.page_of(len(pairs), PAIRS_ON_A_PAGE, key)], address))
    tables.pager(len(pairs), PAIRS_ON_A_PAGE, key, "matched row")


def unmatched(comparison: TableComparison) -> None:
    left, right = st.columns(2)
    with left:
        rows = comparison.unmatched
        _title(
            f"Only in the table: {len(rows):,}", "Spare rows, or ones that the reference lacks. Click one to open it."
        )
        if chosen := _rows(rows, "unmatched", on_select="rerun", selection_mode="single-cell"):
            for row, _ in chosen["selection"]["cells"]:
                shell.go_to("inspect", entity=rows["entity"].iat[row])
    with right:
        rows = comparison.unmatched_reference
        _title(f"Only in the reference: {len(rows):,}", "Merged into another row, or never mentioned.")
        _rows(rows, "unmatched reference")


def _rows(rows: pd.DataFrame, key: str, **options: Any) -> Any:
    if rows.empty:
        return None
    height = tables.height_for(len(rows), ROWS_SHOWN)
    return st.dataframe(rows, hide_index=True, height=height, row_height=tables.ROW_PIXELS, key=key, **options)
