"""A project's sentences to annotate, and the labels that the user has given them.

Each import is one table of sentences. A sentence's labels are one item, so each correction is one step of the history.
The tables never change: a later row replaces an earlier one, and removed sentences are listed by id.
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
from canon.io.annotations.spans import AnnotatedText, Span
from canon.tagging.finders.layout import UNSPACED
from canon.workspace.storage.store import Store
from canon.workspace.tagging.sentence_imports import Added, sentences_of
from canon.workspace.tagging.tasks import NAMES, NOMINALS, AnyTagger, Task
from canon.workspace.wording import count

COLUMNS = ["id", "text", "spans"]
MOST_SENTENCES = 500_000


class SentenceChangedError(InputError):
    """A sentence is no longer as the user saw it."""


@dataclass(frozen=True)
class Sentence:
    """`spans` are the user's or, while `suggested`, the tagger's. Only `accepted` sentences are trained on."""

    id: str
    text: str
    spans: list[Span]
    accepted: bool
    suggested: bool


class Sentences:
    """The sentences to annotate with Chinese descriptions or, apart from those, with `names`.

    A sentence that occurs twice is kept once.
    """

    def __init__(self, project: Store, *, names: bool = False) -> None:
        self._project = project
        self.task: Task = NAMES if names else NOMINALS
        self._parts_key, self._labels_key, self._removed_key = (
            f"{self.task.key}.{part}" for part in ("texts", "labels", "removed")
        )

    def __len__(self) -> int:
        return len(self._table())

    def add(self, documents: Sequence[AnnotatedText], source: str = "some text") -> int:
        """Add the sentences of some documents, and return how many are new or newly labelled.

        Labels that are not a tagger's are accepted, and replace those that a sentence had.
        """
        return self.add_files([documents], source).changed

    def add_files(self, files: Sequence[Sequence[AnnotatedText]], source: str) -> Added:
        """`add` for the documents of several files, as one step. Some of the files may have labels and others none."""
        found, notes = sentences_of(files, self.task)
        if not found:
            raise InputError(f"There is no text in {source}.")
        added, rows = Added(self.task, notes=notes), []
        with self._project.edit("") as edit:
            present, before = set(self._table().index.tolist()), self._labels()
            given, removed = self._project.item_texts(self._labels_key), self._project.item_texts(self._removed_key)
            for sentence, labelled in found:
                id_ = _identify(sentence.text)
                labels = _stored(sentence.spans, accepted=not self.task.too_long(sentence.spans)) if labelled else None
                if id_ in present and (labels is None or labels == before.get(id_)):
                    added.unchanged += 1
                    continue
                if labels is None:
                    added.waiting += 1
                elif not labels["accepted"]:
                    added.too_long += 1
                elif before.get(id_, {}).get("accepted"):
                    added.relabelled += 1
                else:
                    added.accepted += 1
                rows.append((id_, sentence.text, json.dumps(labels["spans"]) if labels and labels["accepted"] else ""))
                if labels and not labels["accepted"]:
                    edit.add(self._labels_key, labels, id_)
                elif id_ in given:
                    edit.remove(self._labels_key, id_)
                if id_ in removed:
                    edit.remove(self._removed_key, id_)
            if len(present.union(id_ for id_, _, _ in rows)) > MOST_SENTENCES:
                raise InputError(f"A project holds up to {MOST_SENTENCES:,} sentences to annotate. Add a sample.")
            if rows:
                verb = "Added" if not added.relabelled else "Added or relabelled"
                edit.description = f"{verb} {count(len(rows), self.task.sentence_noun)} from {source}"
                edit.add(self._parts_key, self._project.write_frame(pd.DataFrame(rows, columns=COLUMNS, dtype="str")))
        return added

    def clear(self) -> None:
        with self._project.edit(f"Removed all {self.task.sentence_noun}s") as edit:
            for key in (self._parts_key, self._labels_key, self._removed_key):
                edit.clear(key)

    def save(self, id_: str, spans: Sequence[Span], *, accept: bool = False, seen: Sentence | None = None) -> Sentence:
        """Save a sentence's spans. One that was accepted stays so.

        `seen` is the sentence as the user saw it. If it has changed since, nothing is saved.
        """
        with self._project.edit("") as edit:
            text, before = self._text(id_), self._labels().get(id_)
            spans = self.task.checked([AnnotatedText(text, list(spans))])[0].spans
            labels = _stored(spans, accepted=accept or bool(before and before["accepted"]))
            if labels != before:
                _check_unchanged(seen, before)
                # Earlier releases accepted long heads, so a sentence may have several to shorten one by one.
                allowed = len(self.task.too_long(self._spans(before))) if before and not accept else 0
                if labels["accepted"] and len(long := self.task.too_long(spans)) > allowed:
                    raise InputError(f"That was not saved. {self.too_long_message(text, long[0])}")
                edit.description = f"{'Accepted' if accept else 'Corrected'} the labels of {_opening(text)}"
                edit.add(self._labels_key, {**labels, "overrules_import": True}, id_)
        return self._sentence(id_, text, labels)

    def unaccept(self, id_: str) -> None:
        """Put an accepted sentence back in the queue, with its labels."""
        with self._project.edit("") as edit:
            text, before = self._text(id_), self._labels().get(id_)
            if before and before["accepted"]:
                edit.description = f"Put {_opening(text)} back in the queue"
                edit.add(self._labels_key, {**before, "accepted": False, "overrules_import": True}, id_)

    def remove(self, id_: str, *, seen: Sentence | None = None) -> None:
        """Remove one sentence with its labels. `seen` is as for `save`."""
        with self._project.edit("") as edit:
            edit.description = f"Removed the sentence {_opening(self._text(id_))}"
            _check_unchanged(seen, self._labels().get(id_))
            edit.add(self._removed_key, True, id_)
            edit.remove(self._labels_key, id_)

    def get(self, id_: str, tagger: AnyTagger) -> Sentence:
        text, labels = self._text(id_), self._labels().get(id_)
        if labels is None:
            return Sentence(id_, text, self.task.suggest(tagger, [text])[0], accepted=False, suggested=True)
        return self._sentence(id_, text, labels)

    def queue(self, tagger: AnyTagger, skipped: Collection[str] = ()) -> list[tuple[str, float]]:
        """The id of each sentence that is not accepted, and the tagger's doubt of it.

        Those with unfinished corrections come first, then the least sure, and the skipped last.
        """
        folder, parts, labels = self._project.folder, self._parts(), self._labels()
        table = _table(folder, parts).assign(doubt=_doubts(folder, parts, tagger))
        accepted = [id_ for id_ in labels if labels[id_]["accepted"]]
        table = table[~table.index.isin([*accepted, *self._project.item_texts(self._removed_key)])]
        is_untouched, is_skipped = ~table.index.isin(list(labels)), table.index.isin(list(skipped))
        order = np.lexsort((-table["doubt"].to_numpy(), is_untouched, is_skipped))
        return list(zip(table.index[order].tolist(), table["doubt"].to_numpy()[order].tolist(), strict=True))

    def accepted_ids(self) -> list[str]:
        """Oldest first."""
        return [id_ for id_, labels in self._labels().items() if labels["accepted"]]

    def accepted(self) -> list[AnnotatedText]:
        """The accepted sentences, oldest first: the project's labelled corpus. Each `doc_id` is a sentence's id."""
        labels = {id_: labels for id_, labels in self._labels().items() if labels["accepted"]}
        texts = self._table()["text"].loc[list(labels)].tolist()
        return [AnnotatedText(text, self._spans(labels[id_]), id_) for id_, text in zip(labels, texts, strict=True)]

    def too_long_message(self, text: str, span: Span) -> str:
        task = self.task
        return (
            f"{_opening(text[span.start : span.end])} has {span.end - span.start} characters, and the tagger learns "
            f"{task.span_noun}s of up to {task.longest}. {task.if_too_long}"
        )

    def _sentence(self, id_: str, text: str, labels: dict[str, Any]) -> Sentence:
        return Sentence(id_, text, self._spans(labels), labels["accepted"], suggested=False)

    def _spans(self, labels: dict[str, Any]) -> list[Span]:
        return [Span(start, end, label, self.task.kind) for start, end, label in labels["spans"]]

    def _parts(self) -> tuple[str, ...]:
        return tuple(self._project.items(self._parts_key).values())

    def _table(self) -> pd.DataFrame:
        table = _table(self._project.folder, self._parts())
        return (
            table[~table.index.isin(list(removed))]
            if (removed := self._project.item_texts(self._removed_key))
            else table
        )

    def _text(self, id_: str) -> str:
        if id_ not in (table := self._table()).index:
            raise InputError("This sentence is no longer in the project. It may have been removed in another tab.")
        return table.at[id_, "text"]

    def _labels(self) -> dict[str, dict[str, Any]]:
        """Labels that came with an import, overruled by those given here."""
        labels = dict(_imported(self._project.folder, self._parts()))
        for id_, given in self._project.items(self._labels_key).items():
            # Projects from release 1.0.0 keep the drafts that a later import replaced.
            if given["accepted"] or given.get("overrules_import") or id_ not in labels:
                labels[id_] = {"spans": given["spans"], "accepted": given["accepted"]}
        for id_ in self._project.item_texts(self._removed_key):
            labels.pop(id_, None)
        return labels


def _check_unchanged(seen: Sentence | None, labels: dict[str, Any] | None) -> None:
    if seen and labels != (None if seen.suggested else _stored(seen.spans, accepted=seen.accepted)):
        raise SentenceChangedError(
            "This sentence has been changed in another tab, so your change was not saved. Check it as it is now."
        )


def _identify(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=10).hexdigest()


def _opening(text: str) -> str:
    most = 12 if UNSPACED.search(text[:12]) else 30
    return text[:most] + "…" * (len(text) > most)


def _stored(spans: Sequence[Span], *, accepted: bool) -> dict[str, Any]:
    return {"spans": sorted([span.start, span.end, span.label] for span in spans), "accepted": accepted}


# Stored tables never change, so what follows from their names can be kept.
@lru_cache(maxsize=4)
def _table(folder: Path, parts: tuple[str, ...]) -> pd.DataFrame:
    frames = [Store(folder).read_frame(name) for name in parts]
    frame = pd.concat(frames) if frames else pd.DataFrame(columns=COLUMNS, dtype="str")
    return frame.drop_duplicates("id", keep="last").set_index("id")


@lru_cache(maxsize=4)
def _imported(folder: Path, parts: tuple[str, ...]) -> dict[str, dict[str, Any]]:
    spans = _table(folder, parts)["spans"]
    return {id_: {"spans": json.loads(text), "accepted": True} for id_, text in spans[spans != ""].items()}


@lru_cache(maxsize=4)
def _doubts(folder: Path, parts: tuple[str, ...], tagger: AnyTagger) -> np.ndarray:
    table = _table(folder, parts)
    return tagger.doubt(table["text"].where(table["spans"] == "", "").tolist())
