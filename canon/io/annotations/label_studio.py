"""Label Studio: its JSON and JSON-MIN exports in, tasks with predictions out."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from statistics import fmean
from typing import Any

from canon.errors import InputError
from canon.io.annotations.offsets import Claim, settle
from canon.io.annotations.span_records import Record, checked_text, claim_of, read_each, record_id
from canon.io.annotations.spans import AnnotatedText, Annotations, Span, in_order, joined_label
from canon.io.tables.jsonl import Records

ENTITY_PREFIX = "entity: "
FIELD_BREAK = "\n\n"
LINK = re.compile(r"/data/[^\n]+\.\w+|(https?|s3|gs|azure-blob)://\S+")


def is_task(record: Record) -> bool:
    return (isinstance(record.get("data"), dict) and "text" not in record) or bool(_bare_regions(record))


def _bare_regions(record: Record) -> list[Record]:
    """JSON-MIN lists the regions under the name of the labelling control."""
    return [
        {"to_name": control, "value": item}
        for control, items in record.items()
        if isinstance(items, list)
        for item in items
        if isinstance(item, dict) and "labels" in item and "start" in item
    ]


def read_label_studio(records: Records) -> Annotations:
    several = []

    def read(task: Record, position: int, place: str) -> AnnotatedText:
        try:
            data = task["data"] if isinstance(task.get("data"), dict) else task
            made = [
                one for one in task.get("annotations") or task.get("completions") or [] if not one.get("was_cancelled")
            ]
            several.extend([place] * (len(made) > 1))
            unlabelled = not (made or _bare_regions(task))
            made = [one for one in made if one.get("ground_truth")] or made
            made = made or [one for one in task.get("predictions") or [] if isinstance(one, dict)]
            regions = made[-1].get("result") or [] if made else _bare_regions(task)
            by_field: dict[str, list[Claim]] = {}
            for region in regions:
                by_field.setdefault(str(region.get("to_name")), []).extend(_claims(region, place))
        except (AttributeError, TypeError, LookupError):
            raise InputError(f"{place} is not a Label Studio task. Export the project as JSON.") from None
        text, spans = _joined_fields(data, by_field, place)
        doc_id = record_id({"id": task.get("id"), **data}, position)
        return AnnotatedText(text, spans, doc_id, unlabelled=unlabelled)

    documents = read_each(records, "label-studio", read)
    if several:
        documents.notes.append(
            f"{len(several):,} tasks have several annotations (first: {several[0]}). "
            "The one marked as ground truth was read, or else the last."
        )
    return documents


def _joined_fields(data: Record, by_field: dict[str, list[Claim]], place: str) -> tuple[str, list[Span]]:
    """The labelled fields of a task, such as a title and a body, as one text with its spans."""
    claims_of: dict[str, list[Claim]] = {}
    for field, claims in [item for item in by_field.items() if item[1]] or [("text", [])]:
        claims_of.setdefault(_text_key(data, field, claims), []).extend(claims)
    texts, spans, shift = [], [], 0
    for key in [key for key in data if key in claims_of] or ["text"]:
        text = checked_text(data.get(key), place)
        if LINK.fullmatch(text) and not any(claim.quoted and claim.quoted in text for claim in claims_of[key]):
            raise InputError(
                f"{place}: the text is only a link, {text[:80]}, and the export does not hold that file. "
                "Put the file's text in place of the link."
            )
        spans += [
            replace(span, start=span.start + shift, end=span.end + shift) for span in settle(text, claims_of[key])
        ]
        texts.append(text)
        shift += len(text) + len(FIELD_BREAK)
    return FIELD_BREAK.join(texts), spans


def _text_key(data: Record, field: str, claims: list[Claim]) -> str:
    """A region names the element that shows its text, and the key of that text need not be the same."""
    quotes = [claim.quoted for claim in claims[:5] if claim.quoted]

    def fit(key: str) -> tuple[int, bool, bool, int]:
        return sum(quote in data[key] for quote in quotes), key == field, key == "text", len(data[key])

    return max((key for key, value in data.items() if isinstance(value, str)), key=fit, default="text")


def _claims(region: Record, place: str) -> list[Claim]:
    value = region.get("value") or {}  # a relation has none
    notes = (region.get("meta") or {}).get("text") or []
    entity = next((note.removeprefix(ENTITY_PREFIX) for note in notes if note.startswith(ENTITY_PREFIX)), None)
    return [
        claim_of({**value, "label": label, "score": region.get("score", value.get("score")), "entity": entity}, place)
        for label in value.get("labels") or []
    ]


def label_studio_bytes(documents: Iterable[AnnotatedText]) -> bytes:
    """Tasks for the Named Entity Recognition template, whose controls are called `label` and `text`."""

    def region(number: int, span: Span, text: str) -> Record:
        start, end = int(span.start), int(span.end)
        value = {"start": start, "end": end, "text": text[start:end], "labels": [joined_label(span)]}
        made: Record = {"id": f"r{number}", "from_name": "label", "to_name": "text", "type": "labels", "value": value}
        if span.probability is not None:
            made["score"] = float(span.probability)
        if span.entity:
            made["meta"] = {"text": [ENTITY_PREFIX + span.entity]}
        return made

    tasks = []
    for document in documents:
        regions = [region(number, span, document.text) for number, span in enumerate(in_order(document.spans), 1)]
        prediction: dict[str, Any] = {"model_version": "canon", "result": regions}
        if scores := [made["score"] for made in regions if "score" in made]:
            prediction["score"] = fmean(scores)
        task = {"data": {"text": document.text, "doc_id": document.doc_id}, "predictions": [prediction]}
        tasks.append(json.dumps(task, ensure_ascii=False))
    return ("[\n" + ",\n".join(tasks) + "\n]\n").encode()
