"""Reading new names with the document model's parser, each as if it were the only one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from canon.arrays import Ragged
from canon.corpus.encoding import Corpus
from canon.corpus.seeds import Seeds
from canon.corpus.slot_tokens import Tokenised
from canon.models.document.readings import Readings, read_names
from canon.models.document.schema import Role, Schema
from canon.names import lexicon
from canon.names.tokens import NameSplitter, is_han, is_initials
from canon.names.words import fold

MOST_TOKENS = 24
"""A longer text is no name, and is not parsed."""
_REMARK = re.compile(r"[(（\[][^()（）\[\]]*[)）\]]\s*$")
_UNJOINED = str.maketrans("", "", " -'")


class Value(NamedTuple):
    """The words that a name puts in one slot."""

    slot: int
    words: str
    key: str
    initials: bool


class Reading(NamedTuple):
    layout: int
    values: tuple[Value, ...]
    strays: int
    sex: int


def key_of(words: str) -> str:
    """What two ways to write one value share."""
    return lexicon.SAME_SUFFIX.get(words) or words.translate(_UNJOINED)


def read_corpus(corpus: Corpus, schema: Schema) -> Readings:
    """Read names that have no running text around them."""
    return read_names(corpus, schema, np.empty((0, 2), np.int32), np.zeros(len(corpus.words), np.bool_))


class _Closed(set[str]):
    """What a splitter knows, closed to further learning."""

    def add(self, element: str) -> None:
        return


class Reader:
    """The parser learns from the names that it is given together.

    Here every token is a word of its own, so that no name learns from another, and a seed row for each name says in
    which slots the table has its words.
    """

    def __init__(self, corpus: Corpus, readings: Readings, used: Sequence[int]) -> None:
        """`used` lists the values that the table's rows have."""
        self._corpus = corpus
        slots = readings.schema.slots
        self._slots_of: dict[str, set[int]] = {}
        self._splitter = splitter = NameSplitter(cell for row in corpus.seeds.rows for cell in row)
        value_slot = readings.slot.tolist()
        for value in used:
            slot, words = value_slot[value], readings.words[value]
            for word in {words, *words.split()}:
                self._slots_of.setdefault(word, set()).add(slot)
            if slots[slot].role == Role.FAMILY and " " in words:
                splitter.surnames.add(words)
            elif slots[slot].role in (Role.GIVEN, Role.FAMILY) and len(words) > 1 and is_han(words):
                splitter.chinese_whole.add(words)
        splitter.surnames, splitter.chinese_whole = _Closed(splitter.surnames), _Closed(splitter.chinese_whole)
        own_columns = tuple(slot._replace(column=s) for s, slot in enumerate(slots))
        self._schema = replace(readings.schema, slots=own_columns, type_layout=np.arange(slots[-1].layout + 1))
        self._personal = {slot.layout for slot in slots if slot.role == Role.GIVEN}

    def split(self, name: str, layout: int) -> list[list[str]]:
        """The name's tokens, and for a person also those before a closing remark, as in Ada Kell (retired)."""
        personal = layout in self._personal
        texts = [name, _REMARK.sub("", name)] if personal else [name]
        return [self._splitter.split(text, personal) for text in dict.fromkeys(texts)]

    def read(self, names: Sequence[tuple[list[str], int]]) -> list[list[Reading]]:
        """The readings of each name, which is given as its tokens and a layout."""
        usable = [i for i, (forms, _) in enumerate(names) if 0 < len(forms) <= MOST_TOKENS]
        found: list[list[Reading]] = [[] for _ in names]
        if not usable:
            return found
        readings = read_corpus(self._as_corpus([names[i] for i in usable]), self._schema)
        starts, table = readings.starts.tolist(), readings.value.tolist()
        strays, sex = readings.strays.tolist(), readings.sex.tolist()
        for place, i in enumerate(usable):
            forms, layout = names[i]
            runs = _runs(forms)
            for r in range(starts[place], starts[place + 1]):
                keys = [(slot, key_of(readings.words[value])) for slot, value in enumerate(table[r]) if value >= 0]
                values = tuple(Value(slot, runs.get(key, key), key, _are_initials(forms, key)) for slot, key in keys)
                found[i].append(Reading(layout, values, strays[r], sex[r]))
        return found

    def _as_corpus(self, names: Sequence[tuple[list[str], int]]) -> Corpus:
        slots = self._schema.slots
        forms = [form for tokens, _ in names for form in tokens]
        words = [fold(form) for form in forms]
        tokens = Ragged.from_lengths([len(tokens) for tokens, _ in names], np.arange(len(forms)))
        cells: list[list[int]] = []
        for i, (_, layout) in enumerate(names):
            row: list[list[int]] = [[] for _ in slots]
            for token in tokens.at(i).tolist():
                for slot in self._slots_of.get(words[token], ()):
                    if slots[slot].layout == layout:
                        row[slot].append(token)
            if any(row):
                cells += row
        blank, seeds = ("",) * len(slots), len(cells) // len(slots)
        corpus = replace(
            self._corpus,
            spelling=np.arange(len(names), dtype=np.int32),
            spellings=[" ".join(tokens) for tokens, _ in names],
            spelling_type=np.array([layout for _, layout in names], np.int32),
            seeds=Seeds(blank, (blank,) * seeds, ("",) * seeds),
        )
        shown, each = [form.strip('"') for form in forms], np.arange(len(forms), dtype=np.int32)
        vars(corpus)["_tokenised"] = Tokenised(tokens, forms, each, words, shown, Ragged.from_lists(cells))
        return corpus


def _runs(forms: list[str]) -> dict[str, str]:
    """Each run of a name's words, by its key. The parser's own text for a value may come from another name."""
    words = [fold(form) for form in forms]
    runs = (" ".join(words[first:end]) for first in range(len(words)) for end in range(first + 1, len(words) + 1))
    return {key_of(run): run for run in runs}


def _are_initials(forms: list[str], key: str) -> bool:
    return len(key) <= 4 and any(is_initials(form.upper()) and fold(form) == key for form in forms) and not is_han(key)
