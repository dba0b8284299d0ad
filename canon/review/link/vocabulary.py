"""The values that the table has in one slot: how common each is, and which of them a new value may stand for."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from canon.arrays import Ints, Ragged
from canon.models.document.readings import Readings
from canon.models.document.schema import Role
from canon.models.document.variants import LONGEST_MISTYPED, SHORTEST_MISTYPED, Kind, find_variants
from canon.names import lexicon
from canon.review.link.reader import Value, key_of

VARIANT_CHANCE = {Kind.NICKNAME: 0.1, Kind.PART: 0.03, Kind.SHORT: 0.1, Kind.TYPO: 0.002}
"""The chance that a value is written as one particular variant."""
RARE = {Role.GIVEN: 2e-4, Role.MIDDLE: 2e-3, Role.FAMILY: 2e-5, Role.SUFFIX: 0.3, Role.NAME: 1e-4}
"""The least chance that a stranger has a given value."""
ANY_TITLE = 0.05
ONE_INITIAL = 1 / 16
UNLIKELY_TYPO = 0.1
"""Few typos change a first letter, and few make another real name."""
CHINESE_SURNAME = 0.02
IMAGINED_ROWS = 200
MOST_REMEMBERED = 100_000


class Vocabulary:
    def __init__(self, readings: Readings, slot: int, bearers: Ints) -> None:
        """`bearers` is the number of rows that have each value."""
        self._readings, self._slot, self._bearers = readings, slot, bearers
        self.role = readings.schema.slots[slot].role
        self._values = np.flatnonzero((readings.slot == slot) & (bearers > 0)).tolist()
        self._rows = int(bearers[self._values].sum())
        self.numbers = {key_of(readings.words[value]): value for value in self._values}
        self.alike = lru_cache(MOST_REMEMBERED)(self._alike)

    def prior(self, value: Value) -> float:
        """The chance that an entity outside the table has this value."""
        if value.initials and self.role in (Role.GIVEN, Role.MIDDLE, Role.FAMILY):
            return ONE_INITIAL ** len(value.key)
        female, male, surname = lexicon.name_frequencies().get(value.words, (0, 0, 0))
        census = {Role.GIVEN: (female + male) / 2e5, Role.FAMILY: surname / 1e5}.get(self.role, 0)
        if self.role == Role.FAMILY and value.words in lexicon.chinese_surnames():
            census = CHINESE_SURNAME
        others = int(self._bearers[self.numbers[value.key]]) - 1 if value.key in self.numbers else 0
        rare = RARE.get(self.role, ANY_TITLE) ** (len(value.words.split()) if self.role == Role.NAME else 1)
        return max(census + rare, others / (self._rows + IMAGINED_ROWS))

    def _alike(self, value: Value) -> dict[int, float]:
        """The table's values that may be written as this one, each with the chance of that."""
        near = {self.numbers[key] for key in self._shorter(value.words) if key in self.numbers}
        near.update(self._longer.get(value.key, ()))
        for key in _one_letter_less(value.words):
            near.update(self._mistyped.get(key, ()))
        same = self.numbers.get(value.key, -1)
        found = self._judge(value, sorted(near - {same})) if near - {same} and not value.initials else {}
        return found if same < 0 else found | {same: 1.0}

    def _judge(self, value: Value, near: list[int]) -> dict[int, float]:
        """Ask the model which of some values are variants of this one."""
        readings, size = self._readings, len(near) + 1
        table = np.full((size, readings.value.shape[1]), -1, np.int32)
        table[:, self._slot] = np.arange(size)
        words = [value.words, *(readings.words[other] for other in near)]
        few = replace(
            readings,
            starts=np.arange(size + 1),
            value=table,
            strays=np.zeros(size, np.int64),
            slot=np.full(size, self._slot, np.int32),
            words=words,
            shown=words,
            initials=np.append(False, readings.initials[near]),
            ordinary=np.zeros(size, np.bool_),
        )
        is_a_name = value.key in self.numbers or value.words in lexicon.name_frequencies()
        # A run accepts one end of a double surname, lest it join two people through it. A lookup joins nobody.
        heads = [re.split("[ -]", text)[0] for text in words] if self.role == Role.FAMILY else []
        found = {
            near[i - 1]: VARIANT_CHANCE[Kind.PART]
            for i in range(1, len(heads))
            if (heads[i] == words[0] or heads[0] == words[i]) and heads[0] not in lexicon.particles()
        }
        for one, other, kind in find_variants(few, Ragged.from_lists([range(size)])).tolist():
            if 0 in (one, other):
                number = near[one + other - 1]
                chance = VARIANT_CHANCE.get(kind, VARIANT_CHANCE[Kind.TYPO])
                if kind == Kind.TYPO:
                    chance *= UNLIKELY_TYPO ** ((words[one][0] != words[other][0]) + is_a_name)
                found[number] = max(found.get(number, 0), chance)
        return found

    def _shorter(self, words: str) -> Iterator[str]:
        """The keys under which to look for a value's short forms. Most of them are none."""
        if self.role == Role.GIVEN:
            yield from lexicon.nicknames().get(words, ())
            yield from (words[:size] for size in range(3, len(words) - 1))
        pieces = [words] if words.isalnum() else re.split("[ -]", words)
        for cut in range(1, len(pieces)):
            yield from (key_of("".join(pieces[:cut])), key_of("".join(pieces[cut:])))
        if self.role == Role.NAME and len(pieces) > 1:
            yield from ("".join(piece[:1] for piece in pieces if len(piece) > small) for small in (0, 2, 3))
        elif self.role == Role.NAME:
            for size in range(3, len(words) - 1):
                yield from (words[:size], f"{words[:size]}s", words[-size:])

    @cached_property
    def _longer(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for value in self._values:
            for key in self._shorter(self._readings.words[value]):
                index[key].append(value)
        return index

    @cached_property
    def _mistyped(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for value in self._values:
            for key in _one_letter_less(self._readings.words[value]):
                index[key].append(value)
        return index


def _one_letter_less(words: str) -> list[str]:
    if not SHORTEST_MISTYPED <= len(words) <= LONGEST_MISTYPED:
        return []
    return [words, *(words[:i] + words[i + 1 :] for i in range(len(words)))]
