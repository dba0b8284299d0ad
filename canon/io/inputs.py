"""Telling a mention table, annotated text and raw documents apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import pandas as pd

from canon.errors import InputError
from canon.io.annotations.conll import looks_like_conll
from canon.io.annotations.conversion import to_mentions
from canon.io.annotations.formats import SPAN_SUFFIXES, annotations_of, paired_format, with_partner
from canon.io.annotations.label_studio import is_task
from canon.io.annotations.span_records import holds_spans
from canon.io.annotations.spans import Annotations
from canon.io.columns import SOURCE_COLUMN, listed, name_readings
from canon.io.documents.reading import as_documents, read_documents
from canon.io.files.archives import Sources, label_of
from canon.io.files.containers import (
    JSON_SUFFIXES,
    TABLE_CONTAINERS,
    TABLE_SUFFIXES,
    container_of,
    is_document_file,
    is_text_file,
)
from canon.io.files.sources import Source, read_text, suffix_of
from canon.io.headers import TEXT_COLUMNS, find_column, header_key
from canon.io.mention_tables import Columns, as_mentions, checked_lengths, column_list
from canon.io.tables.delimited import HEAD_BYTES, find_layout, utf8_head
from canon.io.tables.jsonl import Records, read_records, records_frame
from canon.io.tables.stacking import read_tables

LONGEST_LISTED_NAME = 200
Holds = Literal["names", "documents"]


@dataclass(frozen=True)
class Input:
    """What a source held. A mention table has no `documents`, raw documents have no `mentions`, and spans have both."""

    kind: Literal["mentions", "spans", "documents"]
    mentions: pd.DataFrame | None
    documents: pd.DataFrame | None

    @property
    def _attrs(self) -> dict:
        frame = self.documents if self.mentions is None else self.mentions
        assert frame is not None
        return frame.attrs

    @property
    def source(self) -> str:
        return self._attrs["source"]

    @property
    def encoding(self) -> str | None:
        return self._attrs["encoding"]

    @property
    def notes(self) -> list[str]:
        return self._attrs["notes"]


def read_input(
    sources: Sources,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    column: Columns = None,
    header: bool | None = None,
    read_as: Holds | None = None,
) -> Input:
    """Read whatever the user has: tables of names, annotated spans or raw documents.

    Args:
        column: The column of names, or the columns that make up a name. With `read_as="documents"`, that of texts.
        header: Whether a table's first row is a header, if that is misjudged.
        read_as: What the input holds, if that is misjudged or unclear.
    """
    columns = column_list(column)
    options: dict[str, Any] = {"encoding": encoding, "sheet": sheet, "header": header}
    if read_as not in (None, *get_args(Holds)):
        raise InputError(f"Input cannot be read as {read_as!r}. Choose names or documents.")
    if read_as == "documents":
        if len(columns) > 1:
            raise InputError("Documents are read from one column. Name only one.")
        return Input("documents", None, read_documents(sources, column=next(iter(columns), None), **options))
    found = open_input(sources, columns=columns, as_table=bool(columns or read_as), **options)
    if isinstance(found, Input):
        return found
    if (holds := "names" if columns or read_as else holds_of(found)) is None:
        raise InputError(_names_or_texts(found))
    if holds == "documents":
        # Each of several tables numbers its own documents.
        documents = read_documents(sources, **options) if SOURCE_COLUMN in found else as_documents(found)
        documents.attrs["notes"] += [
            f"{found.attrs['source']} was read as documents. "
            f"To read the names in {listed(names)} instead, choose {_column_options(names)}."
            for names in name_readings(found)[:1]
            if len(found.columns) > 1
        ]
        return Input("documents", None, documents)
    mentions = as_mentions(found, columns)
    if "mention" not in mentions:
        raise InputError(_which_column(found))
    return Input("mentions", mentions, None)


def open_input(
    sources: Sources, *, columns: Sequence[str] = (), as_table: bool = False, **options: Any
) -> Input | pd.DataFrame:
    """Annotated text and document files as an `Input`, and tables as one frame whose columns have no roles yet.

    `columns` are headings to look for, and `options` are those of `read_table`.
    """
    name, files, encoding = label_of(sources), with_partner(sources), options.get("encoding")
    if paired_format(files) or any(suffix_of(file) in SPAN_SUFFIXES for file in files.values()):
        return _from_spans(annotations_of(name, files, None, encoding))
    if len(files) == 1:
        (file,) = files.values()
        container = container_of(file)
        if container == "json":
            records = read_records(file, encoding)
            if not any(records.items.values()):
                raise InputError(f"{name} is empty.")
            if not _has_spans(records):
                return records_frame(records)
            return _from_spans(annotations_of(name, files, None, encoding))
        head = _head(file, encoding) if container == "text" else ""
        named = as_table or _has_mention_header(head)
        if not named and looks_like_conll(head):
            return _from_spans(annotations_of(name, files, "conll", encoding))
        as_table = named or container in TABLE_CONTAINERS or suffix_of(file) in TABLE_SUFFIXES
    elif files and not as_table:
        if _all_annotated(list(files.values()), encoding):
            return _from_spans(annotations_of(name, files, None, encoding))
        has_tables = any(suffix_of(file) in TABLE_SUFFIXES for file in files.values())
        as_table = has_tables and not any(map(is_document_file, files.values()))
    if as_table:
        return read_tables(sources, expected=["mention", *(columns or TEXT_COLUMNS)], **options)
    return Input("documents", None, read_documents(sources, **options))


def _head(file: Source, encoding: str | None) -> str:
    return (encoding is None and utf8_head(file)) or read_text(file, encoding).text[:HEAD_BYTES]


def _has_mention_header(head: str) -> bool:
    layout = find_layout(head, {"mention"})
    # In prose, the word can stand alone between two commas.
    is_brief = len(layout.above) <= 10 and all(len(cell.split()) <= 4 for cell in layout.header)
    return is_brief and find_column(layout.header, "mention") is not None


def _has_spans(records: Records) -> bool:
    items = records.items.values()
    first = next(iter(items), {})
    has_names = isinstance(first.get(find_column(first, "mention") or ""), str)
    return not has_names and any(holds_spans(record) or is_task(record) for record in items)


def _all_annotated(files: list[Source], encoding: str | None) -> bool:
    if all(suffix_of(file) in JSON_SUFFIXES for file in files):
        return any(_has_spans(read_records(file, encoding)) for file in files)
    return all(is_text_file(file) and looks_like_conll(_head(file, encoding)) for file in files)


def _from_spans(annotations: Annotations) -> Input:
    mentions, documents = to_mentions(annotations)
    if mentions.empty:  # texts that nobody has annotated yet
        documents.attrs["notes"] = mentions.attrs["notes"]
        return Input("documents", None, documents)
    return Input("spans", checked_lengths(mentions), documents)


def holds_of(table: pd.DataFrame) -> Holds | None:
    """What each row of a table holds, by its headings, or None if it has both names and texts."""
    if find_column(table.columns, "mention"):
        return "names"
    if (text := find_column(table.columns, *TEXT_COLUMNS)) is None:
        is_long = len(table.columns) == 1 and (table.iloc[:, 0].str.len() > LONGEST_LISTED_NAME).any()
        return "documents" if is_long else "names"
    # An "Author" beside a "Text" describes the document. Beside any other heading of texts, that is less clear.
    return None if name_readings(table, roles=header_key(text) != "text") else "documents"


def _names_or_texts(table: pd.DataFrame) -> str:
    names, text = name_readings(table)[0], find_column(table.columns, *TEXT_COLUMNS)
    return (
        f"{table.attrs['source']} has names in {listed(names)} and texts in {text}. To read the names, choose "
        f"{_column_options(names)}. To find names in the texts, choose --read-as documents."
    )


def _column_options(columns: Sequence[str]) -> str:
    return " ".join(f'--column "{column}"' for column in columns)


def _which_column(table: pd.DataFrame) -> str:
    source = table.attrs["source"]
    if readings := name_readings(table):
        return f"{source} has names in several columns. Choose {' or '.join(map(_column_options, readings))}."
    if table.attrs.get("header_row") == 0:
        return (
            f"{source} seems to have no header. Its first row is: {listed(table.iloc[0])}. Choose the column of names "
            "by its number, as in --column 1. If that row is a header, choose it by its heading."
        )
    return (
        f"{source} has no column that is headed as names or as texts. Its columns are: {listed(table.columns)}. "
        "Choose the column of names with --column, and add --read-as documents if it holds texts."
    )
