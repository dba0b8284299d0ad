"""brat's standoff format: a .txt file and an .ann file for each document."""

import json
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote

from canon.errors import InputError
from canon.io.annotations.offsets import Claim, settle
from canon.io.annotations.spans import AnnotatedText, Span, in_order, split_label

TEXT_BOUND = re.compile(r"(T\S*)\s+(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:[\t ](.*))?")
ATTACHED = re.compile(r"[AMN#]\S*\s+(\S+) (T\S*)\s+(.*)")
EQUIVALENCE = re.compile(r"\*\s+(?i:equiv|coref|alias)\S* (.*)")
LINE = re.compile(r"[^\r\n\x0b\x0c\x1c-\x1e\x85\u2028\u2029]+")
LONGEST_FILE_STEM = 200


def read_brat(name: str, annotations: str, text: str, doc_id: str) -> list[Span]:
    """The text-bound annotations of one .ann file. A span in pieces is read from its first piece to its last."""
    claims: dict[str, Claim] = {}
    problems = []
    lines = re.split("\r\n?|\n", annotations)
    for number, line in enumerate(lines, 1):
        place = f"{name}, line {number}"
        if match := TEXT_BOUND.fullmatch(line):
            offsets = [int(offset) for offset in re.split("[ ;]", match[3])]
            pieces = tuple(zip(offsets[::2], offsets[1::2], strict=True))
            start, end = (min(offsets), max(offsets)) if len(pieces) > 1 else offsets
            key = match[1] if match[1] not in claims else place
            claims[key] = Claim(Span(start, end, *split_label(match[2])), match[4] or None, place, pieces)
        elif line.strip() and not re.match(r"[REAMN#*]\S*\s", line):
            problems.append(f"{place}: {line[:60]!r} is not a brat annotation, such as 'T1<tab>PER 0 3<tab>Ada'.")
    if problems:
        raise InputError(problems)
    for line in lines:
        if (match := ATTACHED.fullmatch(line)) and (claim := claims.get(match[2])):
            claims[match[2]] = claim._replace(span=_with_detail(claim.span, match[1], match[3]))
    for keys in _equivalents(lines, claims):
        entity = next(filter(None, (claims[key].span.entity for key in keys)), f"{doc_id}:{keys[0]}")
        for key in keys:
            claims[key] = claims[key]._replace(span=replace(claims[key].span, entity=claims[key].span.entity or entity))
    return settle(text, list(claims.values()))


def _equivalents(lines: Sequence[str], keys: Collection[str]) -> list[list[str]]:
    """The sets of annotations that `Equiv` lines join. Lines that share an annotation make one set."""
    sets: dict[str, list[str]] = {}
    for match in filter(None, map(EQUIVALENCE.fullmatch, lines)):
        members = [sets.setdefault(key, [key]) for key in match[1].split() if key in keys]
        largest = max(members, key=len, default=[])
        for key in [key for others in members if others is not largest for key in others]:
            if sets[key] is not largest:
                largest.append(key)
                sets[key] = largest
    return [members for key, members in sets.items() if key == members[0]]


def _with_detail(span: Span, kind: str, value: str) -> Span:
    if kind == "Kind":
        return replace(span, kind=value.strip())
    if kind == "Reference":
        return replace(span, entity=value.partition("\t")[0])
    if kind == "AnnotatorNotes":
        with suppress(ValueError, TypeError, AttributeError, RecursionError):  # most notes are free text
            note = json.loads(value)
            probability = float(note["probability"]) if "probability" in note else None
            return replace(span, entity=str(note.get("entity", "")) or span.entity, probability=probability)
    return span


def brat_files(documents: Sequence[AnnotatedText]) -> dict[str, bytes]:
    """The files of a brat collection, by name."""
    files, stems = {}, set()
    for position, document in enumerate(documents, 1):
        stem = _file_stem(document.doc_id or str(position))
        while stem.casefold() in stems:
            stem += f"~{position}"
        stems.add(stem.casefold())
        files[f"{stem}.txt"] = document.text.encode()
        files[f"{stem}.ann"] = "".join(f"{line}\n" for line in _annotation_lines(document)).encode()
    spans = [span for document in documents for span in document.spans]
    kinds = "|".join(sorted({span.kind for span in spans if span.kind}))
    labels = sorted({_type(span) for span in spans})
    attributes = [f"Kind\tArg:<ENTITY>, Value:{kinds}"] if kinds else []
    overlaps = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"
    lines = ["[entities]", *labels, "[relations]", overlaps, "[events]", "[attributes]", *attributes, ""]
    return {**files, "annotation.conf": "\n".join(lines).encode()}


def _file_stem(doc_id: str) -> str:
    """A name that is safe on every system, and that percent-decoding turns back into the id."""
    stem = re.sub(r"[^\w .,()+=@-]|^[. ]", lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), doc_id)
    if re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?", stem):  # devices on Windows
        stem = f"%{ord(stem[0]):02X}{quote(stem[1:], safe='%')}"
    return stem.encode()[:LONGEST_FILE_STEM].decode(errors="ignore")


def _type(span: Span) -> str:
    return "_".join(span.label.split())


def _annotation_lines(document: AnnotatedText) -> list[str]:
    lines = []
    for number, span in enumerate(in_order(document.spans), 1):
        pieces = list(LINE.finditer(document.text, span.start, span.end))  # brat allows no line break in a piece
        offsets = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces) or f"{span.start} {span.end}"
        lines.append(f"T{number}\t{_type(span)} {offsets}\t{' '.join(piece[0] for piece in pieces)}")
        if span.kind:
            lines.append(f"A{number}\tKind T{number} {span.kind}")
        details = {"entity": span.entity, "probability": None if span.probability is None else float(span.probability)}
        if note := {key: value for key, value in details.items() if value is not None}:
            lines.append(f"#{number}\tAnnotatorNotes T{number}\t{json.dumps(note, ensure_ascii=False)}")
    return lines
