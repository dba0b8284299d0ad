"""The training list: the words that are heads in the training data, and how often they are."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from canon.io.annotations.spans import AnnotatedText
from canon.tagging.engine.hashing import KeyTable, SpanKeys, keys_of
from canon.tagging.nominal.batch import LONGEST_WORD
from canon.tagging.nominal.settings import LABELS
from canon.tagging.nominal.text import fold

SHARES = {"seldom": 0.1, "sometimes": 0.35, "often": 0.7, "nearly always": np.inf}
# What the training data says of a word: the class that it has most often, and how many of its uses are heads.
RECORDS = ["none", *(f"{label}, {share}{times}" for label in LABELS for share in SHARES for times in (", once", ""))]


class HeadList:
    """Words, each with its position in RECORDS."""

    def __init__(self, records: Mapping[str, int]) -> None:
        self.records = dict(records)
        self._table = KeyTable(keys_of(list(records)))
        self._records = np.array([*records.values(), 0])
        self.endings = np.unique([ord(word[-1]) for word in records])

    def holds(self, keys: NDArray) -> NDArray:
        return self._table.find(keys.ravel()).reshape(keys.shape) >= 0

    def record_of(self, keys: NDArray) -> NDArray:
        return self._records[self._table.find(keys)]


def head_lists(parts: Sequence[Sequence[AnnotatedText]]) -> tuple[HeadList, list[HeadList]]:
    """The list of a whole corpus, and for each of its parts one whose records come from the other parts.

    Trained with the latter, a model learns how far a record can be trusted on text that it has not seen.
    """
    found = [
        (number, fold("".join(document.text[span.start : span.end].splitlines())), LABELS.index(span.label))
        for number, part in enumerate(parts)
        for document in part
        for span in document.spans
    ]
    words = sorted({word for _, word, _ in found if word})
    rows, table = {word: row for row, word in enumerate(words)}, KeyTable(keys_of(words))
    heads, uses = np.zeros((len(parts), len(words), len(LABELS)), int), np.zeros((len(parts), len(words)), int)
    for number, word, label in found:
        if word:
            heads[number, rows[word], label] += 1
    for number, part in enumerate(parts):
        key = SpanKeys(fold("\n".join(document.text for document in part)))
        for length in range(1, LONGEST_WORD + 1):
            starts = np.arange(len(key.codes) - length + 1)
            uses[number] += np.bincount(table.find(key(starts, starts + length)) + 1, minlength=len(words) + 1)[1:]

    def listing(heads: NDArray, uses: NDArray) -> HeadList:
        times = heads.sum(axis=1)
        share = np.searchsorted(list(SHARES.values()), times / uses.clip(1))
        records = np.where(times > 0, 1 + 2 * (heads.argmax(axis=1) * len(SHARES) + share) + (times > 1), 0)
        return HeadList(dict(zip(words, records.tolist(), strict=True)))

    all_heads, all_uses = heads.sum(axis=0), uses.sum(axis=0)
    return listing(all_heads, all_uses), [
        listing(all_heads - h, all_uses - u) for h, u in zip(heads, uses, strict=True)
    ]
