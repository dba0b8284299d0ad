"""Raw documents: text files, folders, zip files, and tables with a text column."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

import pandas as pd

from canon.errors import InputError
from canon.io import frames
from canon.io.archives import Sources, check_total_size, is_collection, label_of, list_files
from canon.io.headers import find_column
from canon.io.mention_tables import require_column
from canon.io.sources import Source, read_text, suffix_of
from canon.io.tables import TABLE_SUFFIXES, container_of, read_table

TEXT_COLUMNS = ("text", "content", "body", "full_text", "document", "article", "正文", "文本", "内容")
ID_COLUMNS = ("doc_id", "document_id", "id", "filename", "file")
TEXT_SUFFIXES = ("", ".txt", ".text", ".md")


def read_documents(
    sources: Sources, *, encoding: str | None = None, sheet: str | None = None, column: str | None = None
) -> pd.DataFrame:
    """Read documents as a frame of `doc_id` and `text`. `column` names a table's text column.

    A text file's id is its path within its folder or zip, without the ending.
    """
    return documents_of(sources, list_files(sources), encoding, sheet, column)


def documents_of(
    sources: Sources, files: Mapping[str, Source], encoding: str | None, sheet: str | None, column: str | None
) -> pd.DataFrame:
    name = label_of(sources)
    notes: list[str] = []
    if is_collection(sources):
        # Tables beside text files are most often their metadata.
        texts = {path: file for path, file in files.items() if is_text_file(file)}
        chosen = texts or {path: file for path, file in files.items() if suffix_of(file) in TABLE_SUFFIXES}
        notes = unread_note(name, [path for path in files if path not in chosen])
        files = chosen
        if not files:
            raise InputError(f"There are no documents in {name}. Canon reads .txt and .md files, and tables of text.")
        check_total_size(name, list(files.values()))
    ids = file_ids(files)
    documents: list[tuple[str, str]] = []
    encodings, problems = [], []
    for path, file in files.items():
        try:
            if column or suffix_of(file) in TABLE_SUFFIXES or container_of(file) != "text":
                table = read_table(file, encoding=encoding, sheet=sheet, expected=[column] if column else TEXT_COLUMNS)
                part = as_documents(table, column, prefix=f"{ids[path]}-" if len(files) > 1 else "")
                if len(files) == 1:
                    part.attrs["notes"] += notes
                    return part
                documents += zip(part["doc_id"], part["text"], strict=True)
                encodings.append(part.attrs["encoding"])
                notes += part.attrs["notes"]
            else:
                text, read_as = read_text(file, encoding)
                documents.append((ids[path], text))
                encodings.append(read_as)
        except InputError as error:
            problems += error.problems
    repeated = [doc_id for doc_id, count in Counter(doc_id for doc_id, _ in documents).items() if count > 1]
    problems += [f"{name}: more than one document has the id {doc_id!r}. Give each its own." for doc_id in repeated]
    if problems:
        raise InputError(problems)
    frame = pd.DataFrame(documents, columns=["doc_id", "text"], index=range(1, len(documents) + 1), dtype="str")
    return frames.describe(frame, name, joined_encodings(encodings), notes)


def is_text_file(file: Source) -> bool:
    suffix = suffix_of(file)
    return suffix in TEXT_SUFFIXES or suffix[1:].isdigit()


def file_ids(files: Mapping[str, object]) -> dict[str, str]:
    """Each path without its ending, unless that would make two alike or the ending is a number."""
    stems = {path: path.removesuffix(PurePosixPath(path).suffix) for path in files}
    counts = Counter(stems.values())
    return {path: stem if counts[stem] == 1 and not path[-1].isdigit() else path for path, stem in stems.items()}


def joined_encodings(encodings: Iterable[str | None]) -> str | None:
    return ", ".join(sorted(set(filter(None, encodings)))) or None


def unread_note(name: str, paths: list[str]) -> list[str]:
    more = f" and {len(paths) - 5:,} more" if len(paths) > 5 else ""
    return [f"{name}: left out files of other kinds: {', '.join(paths[:5])}{more}."] if paths else []


def as_documents(table: pd.DataFrame, column: str | None = None, *, prefix: str = "") -> pd.DataFrame:
    """Take the ids and the text from a table. Without an id column, documents are numbered from 1."""
    name = table.attrs["source"]
    text = table[require_column(table, *([column] if column else TEXT_COLUMNS))]
    if (id_column := find_column(table.columns, *ID_COLUMNS)) is None:
        ids = pd.Series([f"{prefix}{number}" for number in range(1, len(table) + 1)], table.index, dtype="str")
    else:
        ids = table[id_column].str.strip()
        if problems := [
            f"{name}, row {row}: the {id_column} {f'{doc_id!r} is used by an earlier row' if doc_id else 'is blank'}. "
            "Give each document its own, or remove the column to have them numbered."
            for row, doc_id in ids[ids.duplicated() | (ids == "")].items()
        ]:
            raise InputError(problems)
    frame = pd.DataFrame({"doc_id": ids, "text": text})
    return frames.describe(frame, name, table.attrs["encoding"], table.attrs["notes"])
