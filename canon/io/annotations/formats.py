"""Reading and writing annotated text in whichever format its files have."""

from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

from canon.errors import InputError
from canon.io.annotations import brat, conll, label_studio, span_records
from canon.io.annotations.conll_output import conll_bytes
from canon.io.annotations.spans import AnnotatedText, Annotations
from canon.io.documents.reading import file_ids
from canon.io.files.archives import (
    Sources,
    check_total_size,
    is_collection,
    label_of,
    list_files,
    unread_note,
    zip_bytes,
)
from canon.io.files.atomic import atomic_folder, write_bytes
from canon.io.files.containers import JSON_SUFFIXES, container_of
from canon.io.files.sources import Source, Upload, encoding_notes, joined_encodings, name_of, read_text, suffix_of
from canon.io.tables.jsonl import Records, read_records

# The formats that can be written, each with the ending of its download.
SPAN_FORMATS = {"jsonl": ".jsonl", "conll": ".conll", "bmes": ".bmes", "brat": ".zip", "label-studio": ".json"}
READ_FORMATS = (*SPAN_FORMATS, "ace", "doccano", "prodigy", "docbin")
CONLL_SUFFIXES = (".conll", ".conllu", ".conll03", ".conll2003", ".bio", ".bmes", ".bioes", ".iob", ".iob2")
SPAN_SUFFIXES = (*CONLL_SUFFIXES, ".spacy")
# For each format of two files: the annotations' ending, and the text's.
PAIRS = {"brat": (".ann", ".txt"), "ace": (".apf.xml", ".sgm")}


def read_annotations(sources: Sources, *, format: str | None = None, encoding: str | None = None) -> Annotations:
    """Read annotated text from a file, a folder, a zip file or a list of those. The format is detected."""
    if format is not None and format not in READ_FORMATS:
        raise InputError(f"{format!r} is not a format of annotations. Choose from: {', '.join(READ_FORMATS)}.")
    return annotations_of(label_of(sources), with_partner(sources), format, encoding)


def with_partner(sources: Sources) -> dict[str, Source]:
    """The files of a source. The path of a lone .ann or .apf.xml file brings the text beside it."""
    files = list_files(sources)
    if isinstance(sources, str | Path) and not is_collection(sources):
        for ending, text_ending in PAIRS.values():
            if str(sources).lower().endswith(ending):
                partner = Path(str(sources)[: -len(ending)] + text_ending).expanduser()
                files |= {partner.name: partner} if partner.exists() else {}
    return files


def paired_format(files: Mapping[str, Source]) -> str | None:
    return next((name for name, (ending, _) in PAIRS.items() if any(p.lower().endswith(ending) for p in files)), None)


def annotations_of(name: str, files: Mapping[str, Source], format: str | None, encoding: str | None) -> Annotations:
    format = format or paired_format(files)
    if format in PAIRS:
        chosen = {path: file for path, file in files.items() if path.lower().endswith(PAIRS[format])}
    else:
        known = {path: file for path, file in files.items() if suffix_of(file) in (*SPAN_SUFFIXES, *JSON_SUFFIXES)}
        chosen = known or dict(files)
    if not chosen:
        raise InputError(f"There are no annotation files in {name}.")
    check_total_size(name, list(chosen.values()))
    documents = _read_pairs(chosen, format, encoding) if format in PAIRS else _read_files(chosen, format, encoding)
    documents.source = name
    documents.notes += unread_note(name, [path for path in files if path not in chosen and not path.endswith(".conf")])
    return documents


def _read_files(files: Mapping[str, Source], format: str | None, encoding: str | None) -> Annotations:
    parts, problems, copies = [], [], []
    for path, stem in file_ids(files).items():
        try:
            parts.append(_read_file(files[path], format, encoding))
        except InputError as error:
            problems += error.problems
            continue
        for position, document in enumerate(parts[-1], 1):
            copies.append(
                (
                    _identity(document, parts[-1].format),
                    _annotator(document, parts[-1].format, path, position),
                    document,
                )
            )
            if len(files) > 1 and document.doc_id == str(position):  # it has no id of its own
                document.doc_id = f"{stem}-{position}"
    if problems:
        raise InputError(problems)
    documents, notes = _one_copy_each(copies)
    return Annotations(
        documents,
        format=parts[0].format,
        encoding=joined_encodings(part.encoding for part in parts),
        notes=[*(note for part in parts for note in part.notes), *notes],
    )


def _identity(document: AnnotatedText, format: str) -> str:
    """What the annotators' copies of one text share."""
    return str(document.meta.get("_input_hash", document.doc_id) if format == "prodigy" else document.doc_id)


def _annotator(document: AnnotatedText, format: str, path: str, position: int) -> Hashable:
    """What tells the copies apart. Label Studio lists a task once for each annotation, and others use several files."""
    if format == "label-studio":
        return path, position
    return path, str(document.meta.get("_annotator_id") or document.meta.get("_session_id"))


def _one_copy_each(copies: Sequence[tuple[str, Hashable, AnnotatedText]]) -> tuple[list[AnnotatedText], list[str]]:
    """Keep one annotator's copy of each text: the last that has spans. Each item is an id, an annotator and a text."""
    chosen: dict[tuple[str, str], Hashable] = {}
    for id_, annotator, document in copies:
        if document.spans or (id_, document.text) not in chosen:
            chosen[id_, document.text] = annotator
    kept = [document for id_, annotator, document in copies if chosen[id_, document.text] == annotator]
    note = f"Left out {len(copies) - len(kept):,} repeated copies of texts. Of each, the last with spans was read."
    return kept, [note] * (len(kept) < len(copies))


def _read_file(file: Source, format: str | None, encoding: str | None) -> Annotations:
    if format == "docbin" or suffix_of(file) == ".spacy":
        from canon.io.annotations.docbin import read_docbin

        return read_docbin(file)
    container = container_of(file)
    if format not in ("conll", "bmes") and (format or container == "json"):
        return _from_records(read_records(file, encoding), format)
    if container == "text":
        text, encoding = decoded = read_text(file, encoding)
        if format or suffix_of(file) in CONLL_SUFFIXES or conll.looks_like_conll(text):
            documents = conll.read_conll(name_of(file), text)
            documents.encoding = encoding
            documents.notes += encoding_notes({name_of(file): decoded})
            return documents
    raise InputError(
        f"{name_of(file)} holds no annotations that Canon knows. It reads JSON Lines with entities, CoNLL, "
        "brat (.ann with .txt), ACE (.apf.xml with .sgm), Label Studio, doccano, Prodigy and DocBin (.spacy)."
    )


def _from_records(records: Records, format: str | None = None) -> Annotations:
    if format == "label-studio" or (format is None and any(map(label_studio.is_task, records.items.values()))):
        return label_studio.read_label_studio(records)
    return span_records.read_span_records(records, format or span_records.dialect(records))


def _read_pairs(files: Mapping[str, Source], format: str, encoding: str | None) -> Annotations:
    from canon.io.annotations.ace import read_ace

    ending, text_ending = PAIRS[format]
    marks, texts = (
        {path[: -len(end)]: file for path, file in files.items() if path.lower().endswith(end)} for end in PAIRS[format]
    )
    problems = [
        f"{name_of(file)} needs the text that it annotates. Add {stem}{text_ending} beside it."
        for stem, file in marks.items()
        if stem not in texts
    ]
    copies, decoded = [], {}
    for stem, file in texts.items():
        mark = marks.get(stem, Upload(stem + ending, b"<source_file/>" if format == "ace" else b""))
        try:
            text, marked = read_text(file, encoding), read_text(mark, encoding).text
            if format == "ace":
                document = read_ace(name_of(mark), marked, text.text)
            else:
                document = AnnotatedText(text.text, brat.read_brat(name_of(mark), marked, text.text, unquote(stem)))
        except InputError as error:
            problems += error.problems
        else:
            document.doc_id, document.unlabelled = unquote(stem), stem not in marks
            folder, _, file_name = stem.rpartition("/")
            copies.append((file_name, folder, document))
            decoded[name_of(file)] = text
    if problems:
        raise InputError(problems)
    kept, notes = _one_copy_each(copies)
    documents = Annotations(kept, format=format, notes=encoding_notes(decoded) + notes)
    if bare := [stem for stem in texts if stem not in marks]:
        documents.notes.append(f"{len(bare):,} texts have no {ending} file, and so no spans (first: {bare[0]}).")
    documents.encoding = joined_encodings(text.encoding for text in decoded.values())
    return documents


def annotation_bytes(documents: Sequence[AnnotatedText], format: str = "jsonl") -> bytes:
    """Annotated text in one of `SPAN_FORMATS`, for a download. brat comes as a zip file."""
    match _writable(format):
        case "jsonl":
            return span_records.span_record_bytes(documents)
        case "conll" | "bmes":
            return conll_bytes(documents, bmes=format == "bmes")
        case "label-studio":
            return label_studio.label_studio_bytes(documents)
        case _:
            return zip_bytes(brat.brat_files(documents))


def _writable(format: str) -> str:
    if format not in SPAN_FORMATS:
        raise InputError(f"Annotations cannot be written as {format!r}. Choose from: {', '.join(SPAN_FORMATS)}.")
    return format


def span_format_of(path: str | Path, format: str | None = None) -> str:
    """The format that is asked for, or else the one that the path's ending asks for."""
    if format:
        return _writable(format)
    suffix = suffix_of(path)
    by_suffix = {ending: name for name, ending in SPAN_FORMATS.items()} | {"": "brat", ".bio": "conll", ".iob": "conll"}
    if suffix not in by_suffix:
        raise InputError(f"{path}: annotations cannot be written as {suffix}. Use {', '.join(SPAN_FORMATS.values())}.")
    return by_suffix[suffix]


def is_written_as_folder(path: str | Path, format: str) -> bool:
    return format == "brat" and suffix_of(path) != ".zip"


def write_annotations(
    documents: Sequence[AnnotatedText], path: str | Path, *, format: str | None = None, overwrite: bool = False
) -> None:
    """Write annotated text atomically, by default in the format of the path's ending. brat is a folder or a .zip."""
    format = span_format_of(path, format)
    if is_written_as_folder(path, format):
        with atomic_folder(path, overwrite=overwrite) as folder:
            for name, data in brat.brat_files(documents).items():
                (folder / name).write_bytes(data)
    else:
        write_bytes(path, annotation_bytes(documents, format), overwrite=overwrite)
