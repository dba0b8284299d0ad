"""Telling a mention table, annotated text and raw documents apart."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from canon.errors import InputError
from canon.io.archives import Sources, list_files
from canon.io.delimited import HEAD_BYTES, find_layout
from canon.io.documents import TEXT_COLUMNS, as_documents, read_documents
from canon.io.headers import find_column
from canon.io.mention_tables import as_mentions
from canon.io.sources import Source, is_utf8, read_bytes, read_text, suffix_of
from canon.io.tables import TABLE_SUFFIXES, container_of, read_table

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
    files = list(list_files(sources).values())
    if len(files) == 1 and _is_table(files[0], encoding):
        return _from_table(files[0], encoding, sheet)
    return Input("documents", None, read_documents(sources, encoding=encoding, sheet=sheet))


def _is_table(file: Source, encoding: str | None) -> bool:
    if container_of(file) != "text" or suffix_of(file) in TABLE_SUFFIXES:
        return True
    head = read_bytes(file, HEAD_BYTES)
    text = head.decode("utf-8-sig", "ignore") if is_utf8(head, whole=False) else read_text(file, encoding).text
    layout = find_layout(text, {"mention"})
    # In prose, the word can stand alone between two commas.
    return layout.named and len(layout.above) <= 10 and all(len(cell.split()) <= 4 for cell in layout.header)


def _from_table(file: Source, encoding: str | None, sheet: str | None) -> Input:
    table = read_table(file, encoding=encoding, sheet=sheet, expected=["mention", *TEXT_COLUMNS])
    if find_column(table.columns, "mention"):
        return Input("mentions", as_mentions(table), None)
    if find_column(table.columns, *TEXT_COLUMNS):
        return Input("documents", None, as_documents(table))
    if len(table.columns) == 1 and not (table.iloc[:, 0].str.len() > LONGEST_LISTED_NAME).any():
        return Input("mentions", as_mentions(table), None)
    raise InputError(
        f"{table.attrs['source']} has neither a mention column nor a text column. "
        f"Its columns are: {', '.join(column[:40] for column in table.columns[:30])}. "
        "Call the column of names mention, or the column of documents text."
    )
