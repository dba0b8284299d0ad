"""Label Studio: its JSON and JSON-MIN exports in, tasks with predictions out."""

import json
from collections.abc import Iterable
from statistics import fmean
from typing import Any

from canon.errors import InputError
from canon.io.jsonl import Records
from canon.io.offsets import Claim, settle
from canon.io.span_records import Record, checked_text, claim_of, read_each, record_id
from canon.io.spans import AnnotatedText, Annotations, Span, in_order, joined_label

ENTITY_PREFIX = "entity: "


def is_task(record: Record) -> bool:
    return (isinstance(record.get("data"), dict) and "text" not in record) or bool(_bare_regions(record))


def _bare_regions(record: Record) -> list[Record]:
    """JSON-MIN lists the regions under the name of the labelling control."""
    lists = [value for value in record.values() if isinstance(value, list)]
    return [
        item for items in lists for item in items if isinstance(item, dict) and "labels" in item and "start" in item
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
            regions = made[-1].get("result") or [] if made else [{"value": value} for value in _bare_regions(task)]
            claims = [claim for region in regions for claim in _claims(region, place)]
        except (AttributeError, TypeError, LookupError):
            raise InputError(f"{place} is not a Label Studio task. Export the project as JSON.") from None
        # The text's key is whatever the labelling configuration calls it.
        strings = [value for value in data.values() if isinstance(value, str)]
        quotes = [claim.quoted for claim in claims[:5] if claim.quoted]
        likeliest = max(strings, key=lambda text: (sum(quote in text for quote in quotes), len(text)), default=None)
        text = checked_text(data.get("text", likeliest), place)
        doc_id = record_id({"id": task.get("id"), **data}, position)
        return AnnotatedText(text, settle(text, claims), doc_id, unlabelled=unlabelled)

    documents = read_each(records, "label-studio", read)
    if several:
        documents.notes.append(
            f"{len(several):,} tasks have several annotations (first: {several[0]}). "
            "The one marked as ground truth was read, or else the last."
        )
    return documents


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
