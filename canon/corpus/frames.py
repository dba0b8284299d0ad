"""Checks on the frames of mentions and documents that callers pass in."""

import pandas as pd
import pyarrow as pa

from canon.errors import InputError
from canon.io.files.limits import MOST_MENTION_CHARACTERS
from canon.io.tables.frames import half_character


def as_text(column: pd.Series) -> pd.Series:
    """The column as text, with "" for a missing value."""
    try:
        return column.astype("str").fillna("")
    except UnicodeEncodeError as error:
        raise half_character(f"The column {column.name}", error) from None


def as_arrow(column: pd.Series) -> pa.LargeStringArray:
    array = pa.array(as_text(column), pa.large_string())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def place(frame: pd.DataFrame, otherwise: str) -> str:
    """How a message names the frame: by its file, if it came from one."""
    return str(frame.attrs.get("source") or otherwise.capitalize())


def _missing(frame: pd.DataFrame, where: str, needed: list[str]) -> list[str]:
    found = ", ".join(f"“{name}”" for name in frame.columns[:12]) or "none"
    return [
        f"{where} has no “{name}” column (its columns: {found}). Add one, or rename the column that holds it."
        for name in needed
        if name not in frame.columns
    ] + [f"{where} has two columns called “{name}”. Rename one." for name in frame.columns[frame.columns.duplicated()]]


def mention_problems(mentions: pd.DataFrame) -> list[str]:
    if not isinstance(mentions, pd.DataFrame):
        raise InputError('Give the mentions as a DataFrame, such as pd.DataFrame({"mention": names}).')
    where = place(mentions, "the mention table")
    if problems := _missing(mentions, where, ["mention"]):
        return problems
    lengths = as_text(mentions["mention"]).str.len()
    if not lengths.any():
        return [f"{where} holds no mentions. Add a row for each name."]
    return [
        f"{where}, row {label}: the mention has {length:,} characters, and the limit is {MOST_MENTION_CHARACTERS:,}. "
        "If this is running text, extract the mentions from it first."
        for label, length in lengths[lengths > MOST_MENTION_CHARACTERS].items()
    ]


def document_problems(documents: pd.DataFrame, mentions: pd.DataFrame) -> list[str]:
    where = place(documents, "the document table")
    if problems := _missing(documents, where, ["doc_id", "text"]):
        return problems
    ids = as_text(documents["doc_id"]).str.strip()
    problems = [f"{where} has two documents with the id “{id_}”. Change one." for id_ in ids[ids.duplicated()].unique()]
    if list(mentions.columns).count("doc_id") != 1:
        problems.append("The mentions need one “doc_id” column to tie them to the documents. Add it.")
    elif len(ids) and not as_text(mentions["doc_id"]).str.strip().isin(ids).any():
        problems.append(
            f"{where} has none of the mentions' document ids; its first is “{ids.iloc[0]}”. Use the same ids."
        )
    return problems
