"""All that the grammars of names know about a token. In arrays, a token's traits are the bits of one integer."""

from functools import cache
from typing import NamedTuple

import numpy as np

from canon.arrays import Flags, Ints
from canon.names.parsed import Role


class Token(NamedTuple):
    # How it is written
    comma: bool
    opening: bool  # a bracket
    closing: bool
    quote: bool
    slash: bool
    lower: bool
    upper: bool
    dotted: bool  # ends in a full stop
    hyphen: bool  # is joined to the next token
    letter: bool
    letters: bool  # surely initials: J.R., KB
    capitals: bool  # two or three capitals that may be a word: AB, LEE
    number: bool
    year: bool
    ordinal: bool
    roman: bool
    # What the language files list it as
    salutation: bool
    office: bool
    modifier: bool  # part of an office only beside another title: Vice, Finance
    with_given_name: bool  # a title such as Sir
    with_either_name: bool  # a title such as Miss
    after_name: bool  # a title such as Pasha
    generation: bool
    credential: bool
    aside_marker: bool
    particle: bool
    bound: bool  # makes one given name with the next word: Abdul
    link: bool  # the, of, and
    conjunction: bool
    qualifier: bool
    legal: bool
    organisation_head: bool
    place_head: bool
    leading_surname: bool  # of a language that writes the surname first
    commonest_surname: bool
    syllabic: bool  # could be a given name in such a language
    patronymic: bool
    # What the word lists and the corpus say
    known: bool  # as somebody's name
    ordinary: bool  # a dictionary word that is seldom a name
    given: bool  # more likely a given name than a surname
    family: bool  # the reverse
    surely: bool  # by a wide margin
    common_given: bool
    iberian: bool  # a surname of a language in which people have two
    epithet: bool  # the corpus shows it beside names that are whole without it
    attached: bool  # a particle that the corpus shows in a surname with the next word
    place: bool  # a country or a state

    @property
    def punctuation(self) -> bool:
        return self.comma or self.opening or self.closing or self.quote or self.slash

    @property
    def title(self) -> bool:
        return self.salutation or self.office

    @property
    def leaning(self) -> int:
        """From -2 (surely a given name) to 2 (surely a surname)."""
        return (self.family - self.given) * (1 + self.surely)


class Part(NamedTuple):
    """What a grammar makes of one token."""

    place: int  # among the name's tokens
    role: Role
    initials: bool = False  # each of its letters is a word


@cache
def bits(names: str) -> int:
    """The mask of the traits whose names are given, with spaces between them."""
    return sum(1 << Token._fields.index(name) for name in names.split())


def trait_names(traits: int) -> str:
    """The reverse of `bits`."""
    return " ".join(name for name, held in unpack(traits)._asdict().items() if held)


def has(traits: Ints, names: str) -> Flags:
    """Which of `traits` hold any of the named ones."""
    return traits & bits(names) != 0


def pack(**flags: Flags) -> Ints:
    return np.bitwise_or.reduce([np.asarray(flag) * np.int64(bits(name)) for name, flag in flags.items()])


@cache
def unpack(traits: int) -> Token:
    return Token(*(bool(traits >> bit & 1) for bit in range(len(Token._fields))))
