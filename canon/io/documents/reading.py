"""Raw documents: document files, folders and zip files of them, and tables with a text column."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from canon.errors import InputError
from canon.io.columns import check_usable, require_column
from canon.io.documents.texts import Texts, UnreadableError, read_texts
from canon.io.files.archives import (
    Sources,
    check_expansion,
    check_total_size,
    is_collection,
    label_of,
    list_files,
    unread_note,
)
from canon.io.files.containers import TABLE_CONTAINERS, TABLE_SUFFIXES, container_of, is_document_file
from canon.io.files.sources import Decoded, Source, encoding_notes, joined_encodings, name_of, suffix_of
from canon.io.headers import ID_COLUMNS, TEXT_COLUMNS, find_column
from canon.io.tables import frames
from canon.io.tables.formats import read_sheets

MOST_NOTES = 20


def read_documents(
    sources: Sources,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    column: str | None = None,
    header: bool | None = None,
    copies: bool = False,
) -> pd.DataFrame:
    """Read documents as a frame of `doc_id` and `text`. `column` names a table's text column.

    A file's id is its path within its folder or zip, without the ending. A file with the same text as an earlier one
    is left out, unless `copies` is true.
    """
    name = label_of(sources)
    files, notes = _document_files(name, sources)
    options = {"encoding": encoding, "sheet": sheet, "header": header}
    documents: list[tuple[str, str]] = []
    originals: dict[tuple[str, ...], str] = {}  # the first file with these texts
    decoded: dict[str, Decoded] = {}
    problems, unread, size = [], [], 0
    for path, id_ in file_ids(files).items():
        try:
            read = _read_file(files[path], id_, column, options, alone=len(files) == 1)
        except UnreadableError as error:
            unread += error.problems
            continue
        except InputError as error:
            problems += error.problems
            continue
        texts = tuple(read.texts.values())
        check_expansion(name, size := size + sum(map(len, texts)))
        if not copies and any(texts) and (original := originals.setdefault(texts, path)) != path:
            notes.append(f"{path} is a copy of {original}, and was left out.")
            continue
        documents += read.texts.items()
        decoded |= {name_of(files[path]): read.decoded} if read.decoded else {}
        notes += read.notes
    repeated = [doc_id for doc_id, count in Counter(doc_id for doc_id, _ in documents).items() if count > 1]
    problems += [f"{name}: more than one document has the id {doc_id!r}. Give each its own." for doc_id in repeated]
    if problems or len(unread) == len(files):
        raise InputError(problems + unread)
    notes = [*(f"Left out: {problem}" for problem in unread), *encoding_notes(decoded), *_shortened(notes)]
    frame = pd.DataFrame(documents, columns=["doc_id", "text"], index=range(1, len(documents) + 1), dtype="str")
    return frames.describe(frame, name, joined_encodings(one.encoding for one in decoded.values()), notes)


def _document_files(name: str, sources: Sources) -> tuple[dict[str, Source], list[str]]:
    """The files to read, and a note about the rest. Tables beside documents are most often their metadata."""
    files = list_files(sources)
    if not is_collection(sources):
        return files, []
    chosen = {path: file for path, file in files.items() if is_document_file(file)}
    chosen = chosen or {path: file for path, file in files.items() if suffix_of(file) in TABLE_SUFFIXES}
    if not chosen:
        for file in list(files.values())[:1]:
            container_of(file)  # names the remedy for a kind of file that Canon knows but does not read
        raise InputError(
            f"There are no documents in {name}. Canon reads plain text, PDF, Word (.docx), HTML, "
            "e-mail (.eml, .mbox) and tables of text."
        )
    check_total_size(name, list(chosen.values()))
    return chosen, unread_note(name, [path for path in files if path not in chosen])


def _read_file(file: Source, id_: str, column: str | None, options: dict[str, Any], *, alone: bool) -> Texts:
    """The texts of one file, by their document ids."""
    if not (column or suffix_of(file) in TABLE_SUFFIXES or container_of(file) in TABLE_CONTAINERS):
        read = read_texts(file, options["encoding"])
        return replace(read, texts={id_ + key: text for key, text in read.texts.items()})
    sheets = read_sheets(file, expected=[column] if column else TEXT_COLUMNS, together=True, **options)
    read = Texts({})
    for title, table in sheets.items():
        part = as_documents(table, column, prefix=f"{id_}-" * (not alone) + f"{title}-" * (len(sheets) > 1))
        if len(taken := part["doc_id"][part["doc_id"].isin(list(read.texts))]):
            raise InputError(f"{name_of(file)}: two sheets have the id {taken.iloc[0]!r}. Choose one (--sheet).")
        read.texts.update(zip(part["doc_id"].tolist(), part["text"].tolist(), strict=True))
        read.notes += part.attrs["notes"]
        # The table's own notes show how its letters were read, so no text is kept for that.
        read.decoded = Decoded("", part.attrs["encoding"]) if part.attrs["encoding"] else None
    return read


def _shortened(notes: list[str]) -> list[str]:
    return notes[:MOST_NOTES] + [f"There are {len(notes) - MOST_NOTES:,} more such remarks."] * (
        len(notes) > MOST_NOTES
    )


def file_ids(files: Mapping[str, object]) -> dict[str, str]:
    """Each path without its ending, unless that would make two alike or the ending is a number."""
    stems = {path: path.removesuffix(PurePosixPath(path).suffix) for path in files}
    counts = Counter(stems.values())
    return {path: stem if counts[stem] == 1 and not path[-1].isdigit() else path for path, stem in stems.items()}


def as_documents(table: pd.DataFrame, column: str | None = None, *, prefix: str = "") -> pd.DataFrame:
    """Take the ids and the text from a table. Without an id column, documents are numbered from 1."""
    name = table.attrs["source"]
    wanted = [column] if column else list(table.columns) if len(table.columns) == 1 else TEXT_COLUMNS
    text_column, id_column = require_column(table, *wanted), find_column(table.columns, *ID_COLUMNS)
    check_usable(table, filter(None, (text_column, id_column)))
    if id_column is None:
        ids = pd.Series([f"{prefix}{number}" for number in range(1, len(table) + 1)], table.index, dtype="str")
    else:
        ids = table[id_column].str.strip()
        if problems := [
            f"{name}, row {row}: the {id_column} {f'{doc_id!r} is used by an earlier row' if doc_id else 'is blank'}. "
            "Give each document its own, or remove the column to have them numbered."
            for row, doc_id in ids[ids.duplicated() | (ids == "")].items()
        ]:
            raise InputError(problems)
    frame = pd.DataFrame({"doc_id": ids, "text": table[text_column]})
    return frames.describe(frame, name, table.attrs["encoding"], table.attrs["notes"])
