"""Telling a mention table, annotated text and raw documents apart."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from canon.errors import InputError
from canon.io.annotations import SPAN_SUFFIXES, annotations_of, from_records, paired_format, with_partner
from canon.io.archives import Sources, label_of
from canon.io.conll import looks_like_conll
from canon.io.conversion import to_mentions
from canon.io.delimited import HEAD_BYTES, find_layout
from canon.io.documents import TEXT_COLUMNS, as_documents, documents_of, is_text_file
from canon.io.headers import LIST_HEADINGS, find_column
from canon.io.jsonl import Records, read_records, records_frame
from canon.io.label_studio import is_task
from canon.io.mention_tables import as_mentions
from canon.io.sources import Source, is_utf8, read_bytes, read_text, suffix_of
from canon.io.span_records import holds_spans
from canon.io.spans import Annotations
from canon.io.tables import JSON_SUFFIXES, TABLE_SUFFIXES, container_of, read_table

LONGEST_LISTED_NAME = 200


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


def read_input(sources: Sources, *, encoding: str | None = None, sheet: str | None = None) -> Input:
    """Read whatever the user has: a mention table, annotated spans or raw documents."""
    name, files = label_of(sources), with_partner(sources)
    if paired_format(files) or any(suffix_of(file) in SPAN_SUFFIXES for file in files.values()):
        return _from_spans(annotations_of(name, files, None, encoding))
    if len(files) == 1:
        (file,) = files.values()
        container = container_of(file)
        if container == "json":
            records = read_records(file, encoding)
            return _from_spans(from_records(records)) if _has_spans(records) else _from_table(records_frame(records))
        head = _head(file, encoding) if container == "text" else ""
        named = _has_mention_header(head)
        if not named and looks_like_conll(head):
            return _from_spans(annotations_of(name, files, "conll", encoding))
        if named or container != "text" or suffix_of(file) in TABLE_SUFFIXES:
            return _from_table(read_table(file, encoding=encoding, sheet=sheet, expected=["mention", *TEXT_COLUMNS]))
    elif files and _all_annotated(list(files.values()), encoding):
        return _from_spans(annotations_of(name, files, None, encoding))
    return Input("documents", None, documents_of(sources, files, encoding, sheet, None))


def _head(file: Source, encoding: str | None) -> str:
    head = read_bytes(file, HEAD_BYTES)
    if encoding is None and is_utf8(head, whole=False):
        return head.decode("utf-8-sig", "ignore")
    return read_text(file, encoding).text[:HEAD_BYTES]


def _has_mention_header(head: str) -> bool:
    layout = find_layout(head, {"mention"})
    # In prose, the word can stand alone between two commas.
    return layout.named and len(layout.above) <= 10 and all(len(cell.split()) <= 4 for cell in layout.header)


def _has_spans(records: Records) -> bool:
    items = records.items.values()
    return not find_column(next(iter(items), ()), "mention") and any(holds_spans(r) or is_task(r) for r in items)


def _all_annotated(files: list[Source], encoding: str | None) -> bool:
    if all(suffix_of(file) in JSON_SUFFIXES for file in files):
        return any(_has_spans(read_records(file, encoding)) for file in files)
    return all(is_text_file(file) and looks_like_conll(_head(file, encoding)) for file in files)


def _from_spans(annotations: Annotations) -> Input:
    mentions, documents = to_mentions(annotations)
    if mentions.empty:  # texts that nobody has annotated yet
        documents.attrs["notes"] = mentions.attrs["notes"]
        return Input("documents", None, documents)
    return Input("spans", as_mentions(mentions), documents)


def _from_table(table: pd.DataFrame) -> Input:
    if table.columns.empty:
        raise InputError(f"{table.attrs['source']} is empty.")
    if find_column(table.columns, "mention"):
        return Input("mentions", as_mentions(table), None)
    if find_column(table.columns, *TEXT_COLUMNS):
        return Input("documents", None, as_documents(table))
    if len(table.columns) > 1 and (names := find_column(table.columns, *LIST_HEADINGS)):
        table.attrs["notes"].append(f"{table.attrs['source']}: the names are read from the column {names}.")
        return Input("mentions", as_mentions(table, names), None)
    if len(table.columns) == 1 and not (table.iloc[:, 0].str.len() > LONGEST_LISTED_NAME).any():
        return Input("mentions", as_mentions(table), None)
    raise InputError(
        f"{table.attrs['source']} has neither a mention column nor a text column. "
        f"Its columns are: {', '.join(column[:40] for column in table.columns[:30])}. "
        "Call the column of names mention, or the column of documents text."
    )
