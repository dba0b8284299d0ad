"""Reading uploads for the tagger's pages one file at a time, so that each keeps its own name and kind."""

from collections.abc import Sequence

from canon.errors import InputError
from canon.io.annotations.formats import PAIRS, SPAN_SUFFIXES, annotations_of
from canon.io.annotations.spans import Annotations
from canon.io.documents.reading import file_ids
from canon.io.files.archives import check_total_size, label_of, list_files, unread_note
from canon.io.files.containers import is_text_file
from canon.io.files.sources import Source, Upload, suffix_of
from canon.tagging.nominal.files import read_texts


def read_files(uploads: Sequence[Upload]) -> list[Annotations]:
    """The texts of each file, zipped ones included. The pairs of files in brat's or ACE's format make one corpus.

    A zip may hold files that are not text. They are left out, and the first result has a note of them.
    """
    name, files = label_of(uploads), list_files(uploads)
    check_total_size(name, list(files.values()))
    parts, problems, unread = [], [], []
    for format, endings in PAIRS.items():
        if pairs := _pairs(files, *endings):
            parts.append(annotations_of(name, pairs, format, None))
            files = {path: file for path, file in files.items() if path not in pairs and not path.endswith(".conf")}
    uploaded = {upload.name for upload in uploads}
    for path, file_id in file_ids(files).items():
        try:
            if suffix_of(files[path]) == ".zip":
                unread.append(path)
                continue
            part = read_texts([files[path]])
        except InputError as error:
            if path in uploaded or is_text_file(files[path]) or suffix_of(files[path]) in (*SPAN_SUFFIXES, ".jsonl"):
                problems += error.problems
            else:
                unread.append(path)
            continue
        part.source = path
        if parts or len(files) > 1:
            _name_after_file(part, file_id, is_text_file(files[path]))
        parts.append(part)
    if problems or not parts:
        raise InputError(problems or f"There is no text in {name}. Give text files, tables of text or labelled text.")
    parts[0].notes += unread_note(name, unread)
    return parts


def _pairs(files: dict[str, Source], marks_ending: str, text_ending: str) -> dict[str, Source]:
    """The files of annotations, and the texts that have one."""
    stems = {path[: -len(marks_ending)].lower() for path in files if path.lower().endswith(marks_ending)}
    paths = {stem + ending for stem in stems for ending in (marks_ending, text_ending)}
    return {path: file for path, file in files.items() if path.lower() in paths}


def _name_after_file(part: Annotations, file_id: str, is_text: bool) -> None:
    """Give the texts that have no id of their own one that tells their file."""
    for position, document in enumerate(part, 1):
        if is_text and len(part) == 1:
            document.doc_id = file_id
        elif document.doc_id == str(position):
            document.doc_id = f"{file_id}-{position}"
