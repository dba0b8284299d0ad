"""Annotated text as JSON records: Canon's own JSON Lines, Prodigy's and doccano's."""

from collections.abc import Callable, Iterable
from typing import Any

from canon.errors import InputError
from canon.io.annotations.offsets import ASTRAL, Claim, Counting, misfits, settle, utf16_counting
from canon.io.annotations.spans import AnnotatedText, Annotations, Span, in_order, split_label
from canon.io.headers import ID_COLUMNS, find_column
from canon.io.tables.frames import cell_text
from canon.io.tables.jsonl import Records, json_lines

Record = dict[str, Any]
SPAN_KEYS = ("entities", "spans", "label", "labels", "annotations")


def span_key(record: Record) -> str | None:
    """The key of a record's spans. Under `label`, a list of plain strings classifies the whole text."""
    lists = [key for key in record if key.lower() in SPAN_KEYS and isinstance(record[key], list)]
    filled = [key for key in lists if record[key] and isinstance(record[key][0], dict | list)]
    return next(iter(filled or [key for key in lists if not record[key]]), None)


def holds_spans(record: Record) -> bool:
    key = span_key(record)
    return any(
        isinstance(item, list) or "start" in item or "start_offset" in item for item in record.get(key or "", [])[:1]
    )


def dialect(records: Records) -> str:
    for record in records.items.values():
        if key := span_key(record):
            if key == "spans":
                return "prodigy"
            if record[key]:
                first = record[key][0]
                return "doccano" if "start_offset" in first or (isinstance(first, list) and "id" in record) else "jsonl"
    return "jsonl"


def record_id(record: Record, position: int) -> str:
    key = find_column(record, *ID_COLUMNS)
    return cell_text(record[key] if key else None).strip() or str(position)


def checked_text(value: Any, place: str) -> str:
    if not isinstance(value, str):
        raise InputError(f'{place} has no text. Add it as "text": "...".')
    try:
        value.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{place}: character {error.start} of the text is half of an emoji. Remove it.") from None
    return value


def claim_of(item: Any, place: str) -> Claim:
    """Read `[start, end, label]`, or an object with those fields."""
    fields = dict(zip(("start", "end", "label"), item, strict=False)) if isinstance(item, list) else item

    def pick(*keys: str) -> Any:
        return next((fields[key] for key in keys if fields.get(key) is not None), None)

    try:
        fields = {key.lower(): value for key, value in fields.items()}
        label, kind = split_label(cell_text(pick("label", "type")).strip())
        if not label:
            raise ValueError
        extent, probability, quoted = pick("extent"), pick("probability", "score"), pick("text")
        span = Span(
            int(cell_text(pick("start", "start_offset"))),
            int(cell_text(pick("end", "end_offset"))),
            label,
            cell_text(pick("kind")).upper() or kind,
            None if probability is None else float(probability),
            None if extent is None else (int(extent[0]), int(extent[1])),
            cell_text(pick("entity", "kb_id")) or None,
        )
    except (AttributeError, TypeError, ValueError, LookupError, OverflowError):
        raise InputError(
            f'{place}: {cell_text(item)[:80]} is not a span. Write it as {{"start": 0, "end": 2, "label": "PER"}}.'
        ) from None
    return Claim(span, quoted if isinstance(quoted, str) else None, place)


def read_each(records: Records, format: str, read: Callable[[Record, int, str], AnnotatedText]) -> Annotations:
    """Apply `read(record, position, place)` to every record, and report all their problems together."""
    documents = Annotations(source=records.name, format=format, encoding=records.encoding, notes=records.notes)
    problems = []
    for position, (number, record) in enumerate(records.items.items(), 1):
        try:
            documents.append(read(record, position, records.place(number)))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(problems)
    return documents


def read_span_records(records: Records, format: str) -> Annotations:
    refused, recounted, unmarked = [], [], []

    def read(record: Record, position: int, place: str) -> AnnotatedText:
        text_key, key = find_column(record, "text", "data", "content"), span_key(record)
        text = checked_text(record.get(text_key or ""), place)
        if key is None and record.get("entities"):
            claim_of(None, place)
        if key is None:
            unmarked.append(place)
        claims = [claim_of(item, place) for item in record.get(key or "", [])]
        is_rejected = record.get("answer", "accept") != "accept" and format == "prodigy"
        if claims and is_rejected:
            refused.append(place)
            claims = []
        if format == "doccano" and ASTRAL.search(text):
            # doccano counts UTF-16 units and quotes nothing, while scripts that write its format count code points.
            spans, units = [claim.span for claim in claims], utf16_counting(text)
            if misfits(text, spans, units) <= misfits(text, spans, Counting(text)):
                claims = [claim._replace(span=units.convert(claim.span) or claim.span) for claim in claims]
                recounted.extend([place] * (spans != [claim.span for claim in claims]))
        meta = {name: value for name, value in record.items() if name not in (text_key, key)}
        return AnnotatedText(text, settle(text, claims), record_id(record, position), meta, key is None or is_rejected)

    documents = read_each(records, format, read)
    if format == "jsonl" and 0 < len(unmarked) < len(documents):
        documents.notes.append(
            f'{len(unmarked):,} of {len(documents):,} texts have no "entities" list, and so no spans '
            f"(first: {unmarked[0]})."
        )
    if refused:
        documents.notes.append(
            f"Left out the spans of {len(refused):,} rejected or ignored tasks (first: {refused[0]})."
        )
    if recounted:
        documents.notes.append(f"Read offsets as UTF-16 units in {len(recounted):,} texts (first: {recounted[0]}).")
    return documents


def span_record_bytes(documents: Iterable[AnnotatedText]) -> bytes:
    """Canon's own JSON Lines."""

    def entity(span: Span) -> Record:
        extras = {"kind": span.kind, "probability": span.probability, "extent": span.extent, "entity": span.entity}
        if span.probability is not None:
            extras["probability"] = float(span.probability)
        known = {key: value for key, value in extras.items() if value is not None}
        return {"start": int(span.start), "end": int(span.end), "label": span.label, **known}

    def record(position: int, document: AnnotatedText) -> Record:
        implied = document.doc_id in ("", record_id(document.meta, position))
        named = document.meta if implied else {**document.meta, "doc_id": document.doc_id}
        return {**named, "text": document.text, "entities": [entity(span) for span in in_order(document.spans)]}

    return json_lines(record(position, document) for position, document in enumerate(documents, 1))
