"""A project's Chinese sentences, and the labels that the user has given them.

Each import is one table of sentences. A sentence's labels are one item, so each correction is one step of the history.
"""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from canon.errors import InputError
from canon.io.spans import AnnotatedText, Span
from canon.tagging.nominal.corpus import checked_corpus
from canon.tagging.nominal.tagger import Tagger
from canon.tagging.nominal.text import split_sentences
from canon.workspace.store import Store

PARTS, LABELS = "nominal.texts", "nominal.labels"
MOST_SENTENCES = 500_000


@dataclass(frozen=True)
class Sentence:
    """`spans` are the user's or, while `suggested`, the tagger's. Only `accepted` sentences are trained on."""

    id: str
    text: str
    spans: list[Span]
    accepted: bool
    suggested: bool


class Sentences:
    """The sentences to annotate. A sentence that occurs twice is kept once."""

    def __init__(self, project: Store) -> None:
        self._project = project

    def __len__(self) -> int:
        return len(self._table())

    def add(self, documents: Sequence[AnnotatedText], source: str = "some text") -> int:
        """Add the sentences of some documents, and return how many are new or newly labelled.

        If the documents have labels, and not a tagger's, their sentences count as accepted.
        """
        documents = checked_corpus(documents, None)
        labelled = any(span.probability is None for document in documents for span in document.spans)
        rows = [
            (_identify(part.text), part.text, json.dumps(_plain(part.spans)) if labelled else "")
            for document in documents
            for part in split_sentences(document)
        ]
        if not rows:
            raise InputError(f"There is no text in {source}.")
        frame = pd.DataFrame(rows, columns=["id", "text", "spans"], dtype="str").drop_duplicates("id")
        with self._project.edit("") as edit:
            table = self._table()
            frame = frame[~frame["id"].isin(table.index[table["spans"] != ""] if labelled else table.index)]
            if len(table) + len(frame) > MOST_SENTENCES:
                raise InputError(f"A project holds up to {MOST_SENTENCES:,} sentences to annotate. Add a sample.")
            if len(frame):
                edit.description = f"Added {len(frame):,} Chinese sentence{'s' * (len(frame) > 1)} from {source}"
                edit.add(PARTS, self._project.write_frame(frame))
        return len(frame)

    def clear(self) -> None:
        with self._project.edit("Removed all Chinese sentences") as edit:
            edit.clear(PARTS)
            edit.clear(LABELS)

    def save(self, id_: str, spans: Sequence[Span], *, accept: bool = False) -> None:
        """Save a sentence's spans. One that was accepted stays so."""
        with self._project.edit("") as edit:
            text = self._text(id_)
            spans = checked_corpus([AnnotatedText(text, list(spans))], None)[0].spans
            before = self._labels().get(id_, {})
            labels = {"spans": _plain(spans), "accepted": accept or before.get("accepted", False)}
            if labels != before:
                edit.description = (
                    f"{'Accepted' if accept else 'Corrected'} the labels of {text[:12]}{'…' * (len(text) > 12)}"
                )
                edit.add(LABELS, labels, id_)

    def get(self, id_: str, tagger: Tagger) -> Sentence:
        text, labels = self._text(id_), self._labels().get(id_)
        if labels is None:
            return Sentence(id_, text, tagger.tag(text), accepted=False, suggested=True)
        return Sentence(id_, text, _spans(labels), labels["accepted"], suggested=False)

    def queue(self, tagger: Tagger, skipped: Collection[str] = ()) -> list[tuple[str, float]]:
        """The id of each sentence that is not accepted and the tagger's doubt of it, least sure first, skipped last."""
        table = self._table().assign(doubt=_doubts(self._project.folder, self._parts(), tagger))
        table = table[~table.index.isin(self.accepted_ids())]
        order = np.lexsort((-table["doubt"].to_numpy(), table.index.isin(list(skipped))))
        return list(zip(table.index[order].tolist(), table["doubt"].to_numpy()[order].tolist(), strict=True))

    def accepted_ids(self) -> list[str]:
        """Oldest first."""
        return [id_ for id_, labels in self._labels().items() if labels["accepted"]]

    def accepted(self) -> list[AnnotatedText]:
        """The accepted sentences, oldest first: the project's labelled corpus. Each `doc_id` is a sentence's id."""
        labels = {id_: labels for id_, labels in self._labels().items() if labels["accepted"]}
        texts = self._table()["text"].loc[list(labels)].tolist()
        return [AnnotatedText(text, _spans(labels[id_]), id_) for id_, text in zip(labels, texts, strict=True)]

    def _parts(self) -> tuple[str, ...]:
        return tuple(self._project.items(PARTS).values())

    def _table(self) -> pd.DataFrame:
        return _table(self._project.folder, self._parts())

    def _text(self, id_: str) -> str:
        if id_ not in (table := self._table()).index:
            raise InputError("This sentence is no longer in the project. It may have been removed in another tab.")
        return table.at[id_, "text"]

    def _labels(self) -> dict[str, dict[str, Any]]:
        """Labels that came with an import, overruled by those given here. An import does overrule a draft."""
        imported, given = _imported(self._project.folder, self._parts()), self._project.items(LABELS)
        return imported | {id_: labels for id_, labels in given.items() if labels["accepted"] or id_ not in imported}


def _identify(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=10).hexdigest()


def _plain(spans: Sequence[Span]) -> list[list[Any]]:
    return sorted([span.start, span.end, span.label] for span in spans)


def _spans(labels: dict[str, Any]) -> list[Span]:
    return [Span(start, end, label, "NOM") for start, end, label in labels["spans"]]


# Stored tables never change, so what follows from their names can be kept.
@lru_cache(maxsize=4)
def _table(folder: Path, parts: tuple[str, ...]) -> pd.DataFrame:
    frames = [Store(folder).read_frame(name) for name in parts]
    frame = pd.concat(frames) if frames else pd.DataFrame(columns=["id", "text", "spans"], dtype="str")
    return frame.drop_duplicates("id", keep="last").set_index("id")


@lru_cache(maxsize=4)
def _imported(folder: Path, parts: tuple[str, ...]) -> dict[str, dict[str, Any]]:
    spans = _table(folder, parts)["spans"]
    return {id_: {"spans": json.loads(text), "accepted": True} for id_, text in spans[spans != ""].items()}


@lru_cache(maxsize=4)
def _doubts(folder: Path, parts: tuple[str, ...], tagger: Tagger) -> np.ndarray:
    table = _table(folder, parts)
    return tagger.doubt(table["text"].where(table["spans"] == "", "").tolist())
