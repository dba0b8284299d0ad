"""From annotated text to a mention table, and back."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from canon.errors import InputError
from canon.io.annotations.offsets import Claim, settle
from canon.io.annotations.spans import PAGE_BREAK, AnnotatedText, Annotations, Span, in_order, split_label
from canon.io.headers import MENTION_COLUMNS
from canon.io.tables.frames import cell_text, describe

CONTEXT_WORDS = 12
CONTEXT_CHARACTERS = 120  # the bound for text without spaces
_SPELLINGS = {
    "PER": "PER PERSON PERSONS PERS PEOPLE NAME INDIVIDUAL NR 人名 人物 姓名",
    "ORG": "ORG ORGANIZATION ORGANISATION COMPANY CORPORATION NT 机构 组织",
    "LOC": "LOC LOCATION PLACE NS 地名",
}
TYPES = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings.split()}
# The other labels that taggers and annotated corpora commonly give to names.
OTHER_TYPES = {"GPE", "FAC", "MISC", "NORP", "OTH", "PROD", "PRODUCT", "WORK_OF_ART", "LAW", "VEH", "WEA", "TEAM"}


def mention_type(label: str) -> str:
    """PER, ORG or LOC for any usual spelling of them, and any other label as it is."""
    return TYPES.get(unicodedata.normalize("NFKC", label).upper().strip(" ."), label)


def type_name(label: str) -> str:
    """How a mention's type is compared: as `mention_type` gives it, in capitals."""
    return mention_type(label).strip().upper()


def is_entity_type(label: str) -> bool:
    name = type_name(split_label(label.strip())[0])
    return name in TYPES or name in OTHER_TYPES


def mention_frame(documents: Iterable[AnnotatedText]) -> pd.DataFrame:
    """The seven mention columns: a row for each span, with the words around it.

    If a text has pages, an eighth column gives each mention's `page`.
    """
    rows, pages = [], []
    for document in documents:
        text = document.text
        breaks = [match.start() for match in re.finditer(PAGE_BREAK, text)]
        for span in in_order(document.spans):
            start, end = span.start, span.end
            left = text[max(0, start - CONTEXT_CHARACTERS) : start].split()
            right = text[end : end + CONTEXT_CHARACTERS].split()
            context = " ".join(left[-CONTEXT_WORDS:]), " ".join(right[:CONTEXT_WORDS])
            rows.append((document.doc_id, start, end, text[start:end], mention_type(span.label), *context))
            pages.append(str(bisect_left(breaks, start) + 1) if breaks else "")
    types = {column: "int64" if column in ("start", "end") else "str" for column in MENTION_COLUMNS}
    frame = pd.DataFrame(rows, columns=list(MENTION_COLUMNS), dtype=object).astype(types)
    return frame.assign(page=pd.array(pages, dtype="str")) if any(pages) else frame


def to_mentions(documents: Sequence[AnnotatedText]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A mention table of the spans that are names, and the documents as `doc_id` and `text`.

    What the spans say they refer to becomes `gold_entity`, which never reaches a model.
    """
    origin = documents if isinstance(documents, Annotations) else Annotations(source="the annotations")
    notes, ids = list(origin.notes), [document.doc_id for document in documents]
    if not all(ids) or len(set(ids)) < len(ids):
        # Tools give one id to all the sentences of a text.
        notes += ["Some texts share an id, so each id has its text's position added."] * any(ids)
        ids = [f"{doc_id}#{at}" if doc_id else str(at) for at, doc_id in enumerate(ids, 1)]
    named = [
        AnnotatedText(document.text, in_order(s for s in document.spans if s.kind not in ("NOM", "PRO")), doc_id)
        for document, doc_id in zip(documents, ids, strict=True)
    ]
    kinds = Counter(span.kind for document in documents for span in document.spans)
    if unnamed := kinds["NOM"] + kinds["PRO"]:
        notes.append(f"{origin.source}: left out {unnamed:,} spans that are nominals or pronouns, not names.")
    mentions = mention_frame(named)
    if any(entities := [span.entity or "" for document in named for span in document.spans]):
        mentions["gold_entity"] = pd.array(entities, dtype="str")
    texts = pd.DataFrame({"doc_id": ids, "text": [document.text for document in documents]}, dtype="str")
    return describe(mentions, origin.source, origin.encoding, notes), describe(texts, origin.source, origin.encoding)


def from_mentions(mentions: pd.DataFrame, documents: pd.DataFrame) -> list[AnnotatedText]:
    """Put each mention back in its document, with its `entity` and `probability` where the table has them."""
    name = mentions.attrs.get("source") or "The mention table"
    if missing := [column for column in ("doc_id", "start", "end", "mention") if column not in mentions]:
        raise InputError(f"{name} needs {', '.join(missing)} to place its mentions in the documents.")
    texts = dict(zip(map(cell_text, documents["doc_id"]), map(cell_text, documents["text"]), strict=True))
    claims: dict[str, list[Claim]] = {doc_id: [] for doc_id in texts}
    wanted = mentions.reindex(columns=["doc_id", "start", "end", "mention", "type", "entity", "probability"])
    problems = []
    for row, *cells in zip(wanted.index, *(wanted[column].tolist() for column in wanted), strict=True):
        doc_id, start, end, mention, label, entity, probability = map(cell_text, cells)
        place = f"{name}, row {row}"
        try:
            span = Span(int(start.removesuffix(".0")), int(end.removesuffix(".0")), label.strip() or "PER")
            span = replace(span, probability=float(probability) if probability else None, entity=entity or None)
            claims[doc_id.strip()].append(Claim(span, mention, place))
        except ValueError:
            problems.append(
                f"{place}: start, end and probability must be numbers, but are {start!r}, {end!r}, {probability!r}."
            )
        except KeyError:
            problems.append(
                f"{place}: no document has the id {doc_id!r}. Give the documents that the mentions came from."
            )
    annotated = []
    for doc_id, text in texts.items():
        try:
            annotated.append(AnnotatedText(text, settle(text, claims[doc_id]), doc_id))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(problems)
    return annotated
