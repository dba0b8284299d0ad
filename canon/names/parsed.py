"""Parsed names as flat arrays: what the parser gives, and what comparisons and cells are made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from canon.arrays import Floats, Ints, Ragged
from canon.io.exports.kinds import KIND_TYPES
from canon.names.words import number


class Kind(IntEnum):
    """What a name stands for."""

    PER = 0
    ORG = 1
    LOC = 2
    OTHER = 3


_KINDS = {"": -1, "PER": Kind.PER, "ORG": Kind.ORG}
_KINDS |= dict.fromkeys(KIND_TYPES["places"], Kind.LOC)


def kind_of(type_name: str) -> int:
    """The `Kind` of a mention's type, such as PER or GPE, or -1 for none."""
    return _KINDS.get(type_name, Kind.OTHER)


class Role(IntEnum):
    """What a word does in a name."""

    # In a person's name
    GIVEN = 0  # the first given name or its initial; each part of Jean-Luc, Abdul Aziz or Kyong Nam
    MIDDLE = 1  # a further given name, initial or patronymic
    FAMILY = 2  # each word of the surname, in the order written
    LONE = 3  # the only name word, when nothing says whether it is a given name or a surname
    NICKNAME = 4  # in quotes or brackets
    SUFFIX = 5  # Jr., Sr., III; ordinals share one key, so that 3rd equals III
    SALUTATION = 6  # Mr., Frau, Sir, 先生
    OFFICE = 7  # Senator, Conseiller fédéral, 总统
    # In the name of an organisation or a place
    WORD = 8  # any word that has none of the roles below
    GENERIC = 9  # says what sort of thing it is: Bank, University, River, 大学
    QUALIFIER = 10  # marks off a part or a relative: West, New, Upper
    LEGAL = 11  # a legal form; the spellings of one form share a key, so that N.V. equals Naamloze Vennootschap
    # In any name
    NUMBER = 12  # a number or a year, keyed by its value
    PARTICLE = 13  # van, al, bin, of, the, and, No.
    ASIDE = 14  # no part of the name: an epithet, an age, a description or a place after a comma


NAME_ROLES = (Role.GIVEN, Role.MIDDLE, Role.FAMILY, Role.LONE)
"""The words of a person's own name."""
TITLE_ROLES = (Role.SALUTATION, Role.OFFICE)


@dataclass(frozen=True)
class Names:
    """Parsed names. A person's words come in one order however they were written: titles, given names, surname."""

    kind: Ints  # (names,) a `Kind`, int8
    sex: Floats  # (names,) float32, from -1 (surely a man) through 0 (unknown) to 1 (surely a woman)
    place: Ints  # (names,) the ISO 3166 entry that the whole name or abbreviation stands for, or -1; int32
    tokens: Ragged  # for each name, places in `words`
    role: Ints  # (tokens,) a `Role`, int8
    form: Ints  # (tokens,) places in `forms`, int32
    words: list[str]  # keys: folded, with no full stops; an initial is one letter
    forms: list[str]  # words as written; one that is joined to the next keeps its hyphen or apostrophe

    @property
    def size(self) -> int:
        return self.tokens.size

    def take(self, chosen: Ints) -> "Names":
        """The chosen names, with the same `words` and `forms`."""
        places = self.tokens.places(chosen)
        tokens = Ragged.from_lengths(self.tokens.lengths[chosen], self.tokens.values[places])
        kind, sex, place = self.kind[chosen], self.sex[chosen], self.place[chosen]
        return Names(kind, sex, place, tokens, self.role[places], self.form[places], self.words, self.forms)

    def followed_by(self, other: "Names") -> "Names":
        """These names and then the others. The places of these names' words and forms do not change."""
        if not other.size:
            return self
        word, words = number(self.words + other.words)
        tokens = Ragged.from_lengths(
            np.append(self.tokens.lengths, other.tokens.lengths),
            np.append(self.tokens.values, word[len(self.words) + other.tokens.values]),
        )
        return Names(
            np.append(self.kind, other.kind),
            np.append(self.sex, other.sex),
            np.append(self.place, other.place),
            tokens,
            np.append(self.role, other.role),
            np.append(self.form, len(self.forms) + other.form),
            words,
            self.forms + other.forms,
        )


class Word(NamedTuple):
    """One token of a parsed name."""

    form: str
    key: str
    role: Role


def from_words(names: Sequence[Sequence[Word]], kind: Ints, sex: Floats, place: Ints) -> Names:
    """Gather names that were parsed one at a time."""
    flat = [word for name in names for word in name]
    word, words = number([word.key for word in flat])
    form, forms = number([word.form for word in flat])
    role = np.array([word.role for word in flat], np.int8)
    tokens = Ragged.from_lengths([len(name) for name in names], word)
    return Names(kind.astype(np.int8), sex.astype(np.float32), place.astype(np.int32), tokens, role, form, words, forms)
