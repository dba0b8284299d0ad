"""A result in the user's own tools: its table, linked mentions, merged records, alias list and annotations."""

import io
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from canon.errors import UNFINISHED, InputError
from canon.io.annotations.conversion import from_mentions
from canon.io.annotations.formats import SPAN_FORMATS, annotation_bytes, write_annotations
from canon.io.annotations.spans import AnnotatedText
from canon.io.columns import ADDED_COLUMNS
from canon.io.exports.kinds import kind_tables
from canon.io.exports.own_tables import Layout, linked_rows, merged_records, own_headings
from canon.io.files.atomic import write_bytes
from canon.io.headers import unused_name
from canon.io.mention_tables import PROBABILITY_SUFFIX, RESULT_COLUMNS
from canon.io.runs import kind_columns
from canon.io.tables.cell_types import TEXT_FORMAT
from canon.io.tables.delimited import write_delimited
from canon.io.tables.excel_output import write_excel
from canon.io.tables.formats import TABLE_FORMATS, arrow_table, table_bytes

EXPORT_FORMATS = {
    "table": TABLE_FORMATS,
    "mentions": TABLE_FORMATS,
    "merged": TABLE_FORMATS,
    "aliases": TABLE_FORMATS,
    "workbook": ("xlsx",),
    "annotations": ("label-studio", "brat", "jsonl", "conll"),
}
OWN_TABLES = ("mentions", "merged")  # the exports that are in the user's own columns
SHEETS = ("table", "mentions", "aliases")


def alias_list(table: pd.DataFrame, mentions: pd.DataFrame) -> pd.DataFrame:
    """Every spelling of every entity: `entity`, `display_name`, `alias`, `mention_count` and mean `probability`."""
    linked = mentions.loc[mentions["entity"].isin(table["entity"]), ["entity", "mention", "probability"]]
    linked = linked.assign(probability=_probabilities(linked), alias=linked["mention"].astype("str").str.strip())
    counts = linked.groupby(["entity", "alias"])["probability"].agg(mention_count="size", probability="mean")
    counts = counts.round(4).reset_index().sort_values("mention_count", ascending=False, kind="stable")
    return table[["entity", "display_name"]].merge(counts, on="entity")


def export_name(what: str, format: str) -> str:
    """A file name for a download."""
    _check(what, format)
    if what == "annotations":
        return f"annotations{'' if format in ('jsonl', 'conll') else f'-{format}'}{SPAN_FORMATS[format]}"
    return f"{'canon' if what == 'workbook' else what}.{format}"


def export_bytes(
    what: str,
    format: str,
    *,
    table: pd.DataFrame,
    mentions: pd.DataFrame,
    cells: pd.DataFrame,
    documents: pd.DataFrame | None = None,
    layout: Layout | None = None,
    finished: bool = True,
    ties: pd.DataFrame | None = None,
) -> bytes:
    """One of `EXPORT_FORMATS`, from the frames of a result. Annotations need the `documents`.

    `layout` is the result's `info["layout"]`, with which the user's columns get back their headings and formats.
    CSV, TSV and Excel are meant for spreadsheets, so no text in them can run as a formula. A workbook has a
    sheet for each kind of entity. If the run is not `finished`, it opens on a sheet that says so. `ties` is what
    `Linker.tie` gives. Each line of a table then ends with its entity's entry of the list.
    """
    _check(what, format)
    if what == "annotations":
        return annotation_bytes(_annotated(mentions, documents), format)
    builders = {
        "table": lambda: table,
        "mentions": lambda: linked_rows(table, mentions, layout),
        "merged": lambda: merged_records(table, mentions, layout),
        "aliases": lambda: alias_list(table, mentions),
    }
    if format == "xlsx":
        parts = {part: builders[part]() for part in (SHEETS if what == "workbook" else [what])}
        return _workbook(parts, cells, layout, finished, ties)
    frame, separator = builders[what](), ","
    chances = [frame.columns.get_loc("probability")] if what == "mentions" else []
    chances += [] if ties is None else [len(frame.columns) + ties.columns.get_loc("list_probability") - 2]
    frame = _with_ties(frame, ties)
    if what in OWN_TABLES:
        frame = frame.set_axis(own_headings(frame, layout, repeats=format in ("csv", "tsv")), axis="columns")
        separator = layout["separator"] if layout else separator
    if format == "csv" and separator == ";":  # where columns are parted by semicolons, decimals follow a comma
        for place in chances:
            frame.isetitem(place, frame.iloc[:, place].astype("str").fillna("").str.replace(".", ","))
        write_delimited(arrow_table(frame), file := io.BytesIO(), separator, for_spreadsheet=True)
        return file.getvalue()
    return table_bytes(frame, format, for_spreadsheet=True)


def write_export(
    path: str | Path,
    what: str,
    format: str,
    *,
    table: pd.DataFrame,
    mentions: pd.DataFrame,
    cells: pd.DataFrame,
    documents: pd.DataFrame | None = None,
    layout: Layout | None = None,
    finished: bool = True,
    ties: pd.DataFrame | None = None,
    overwrite: bool = False,
) -> None:
    """Write what `export_bytes` returns, atomically. brat is written as a folder unless the path ends in .zip."""
    _check(what, format)
    if what == "annotations":
        write_annotations(_annotated(mentions, documents), path, format=format, overwrite=overwrite)
    else:
        data = export_bytes(
            what, format, table=table, mentions=mentions, cells=cells, layout=layout, finished=finished, ties=ties
        )
        write_bytes(path, data, overwrite=overwrite)


def _check(what: str, format: str) -> None:
    if what not in EXPORT_FORMATS:
        raise InputError(f"There is no export called {what!r}. Choose from: {', '.join(EXPORT_FORMATS)}.")
    if format not in EXPORT_FORMATS[what]:
        raise InputError(
            f"The {what} cannot be exported as {format!r}. Choose from: {', '.join(EXPORT_FORMATS[what])}."
        )


def _with_ties(frame: pd.DataFrame, ties: pd.DataFrame | None) -> pd.DataFrame:
    if ties is None:
        return frame
    added = ties.set_index("entity").drop(columns="display_name").reindex(frame["entity"])
    added = added.fillna(dict.fromkeys(added.columns.drop("list_probability"), ""))
    return frame.assign(**{unused_name(name, frame.columns, "tied_"): cells.array for name, cells in added.items()})


def _probabilities(frame: pd.DataFrame) -> pd.Series:
    return pd.to_numeric(frame["probability"], errors="coerce").astype("float64")


def _annotated(mentions: pd.DataFrame, documents: pd.DataFrame | None) -> list[AnnotatedText]:
    if documents is None:
        raise InputError("Annotations need the documents that the mentions came from. Give them (--documents).")
    return from_mentions(mentions, documents)


def _workbook(
    parts: dict[str, pd.DataFrame],
    cells: pd.DataFrame,
    layout: Layout | None,
    finished: bool,
    ties: pd.DataFrame | None,
) -> bytes:
    """A sheet for each part. The table gains each cell's probability, and doubtful cells are shaded."""
    sheets, shading, formats = {}, {}, {}
    for part, title, frame in _sheets(parts):
        chances = pd.DataFrame()
        if part == "table":
            chances = _cell_probabilities(frame, cells)
            beside = chances.add_suffix(PROBABILITY_SUFFIX)
            frame = pd.concat([frame, beside.drop(columns=frame.columns, errors="ignore")], axis="columns")
        elif part != "merged":
            chances = frame[["probability"]].assign(entity=frame["probability"])
        if part in OWN_TABLES:
            formats[title] = _number_formats(frame, layout)
        frame = _with_ties(frame, ties)
        if part in OWN_TABLES:
            frame = frame.set_axis(own_headings(frame, layout, repeats=True), axis="columns")
        sheets[title] = arrow_table(frame)
        shading[title] = {column: values.tolist() for column, values in chances.items()}
    file = io.BytesIO()
    write_excel(sheets, file, shading, formats, warning=None if finished else ("Unfinished", UNFINISHED))
    return file.getvalue()


def _sheets(parts: dict[str, pd.DataFrame]) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """The part, title and rows of each sheet. A table of several kinds has a sheet for each."""
    for part, frame in parts.items():
        by_kind = kind_tables(frame) if part == "table" else {}
        for title, rows in by_kind.items() if len(by_kind) > 1 else [(part, frame)]:
            yield part, title.title(), rows


def _number_formats(frame: pd.DataFrame, layout: Layout | None) -> dict[int, str | None]:
    """By position, the user's columns whose text may stand for numbers and dates, with the format that each had."""
    known = {"mention": TEXT_FORMAT} | (layout["formats"] if layout else {})
    return {
        at: known.get(column)
        for at, column in enumerate(frame.columns)
        if column not in ADDED_COLUMNS and frame[column].dtype == "str"
    }


def _cell_probabilities(table: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    """The probability of each value that the table shows, and NaN for a blank cell."""
    known = cells.assign(probability=_probabilities(cells)).drop_duplicates(["entity", "column", "value"])
    chances = pd.DataFrame(index=table.index)
    for column in table.columns.difference([*RESULT_COLUMNS, *kind_columns(table.columns)], sort=False):
        shown = pd.DataFrame({"entity": table["entity"], "value": table[column]})
        found = shown.merge(known[known["column"] == column], how="left", on=["entity", "value"])
        chances[column] = found["probability"].to_numpy()
    return chances
