"""Parsed names as the comparison and index kernels read them: hashes, letters and what is known of each word."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from anyascii import anyascii
from numpy.typing import NDArray

from canon.arrays import Floats, Ints, Ragged
from canon.names import conventions, lexicon
from canon.names.frequencies import zipf_frequencies
from canon.names.parsed import Names, Role
from canon.names.places import find_places
from canon.names.words import ANY_HAN, strings

WORD = np.dtype(
    [
        ("hash", "i8"),
        ("sound", "i8"),  # the hash of its phonetic key
        ("first", "i4"),  # its part of `Profiles.letters`
        ("end", "i4"),
        ("formal_first", "i4"),  # its part of `Profiles.formal`
        ("formal_end", "i4"),
        ("given", "f4"),  # how common it is as a given name, from 0 (unknown) to about 1
        ("surname", "f4"),
        ("ordinary", "f4"),  # 1 for a word of the common vocabulary
        ("frequency", "f4"),  # how often it is written at all, from 0 (too seldom to be listed) to about 1.5
        ("spread", "f4"),  # the log of the number of names in the corpus that hold it
        ("accented", "?"),
        ("is_syllabic", "?"),  # one or two syllables of Chinese, Korean or Vietnamese, where every letter counts
        ("place", "i4"),  # the country or region that it names, or -1
    ],
    align=True,
)
IS_CORE = ~np.isin(list(Role), [Role.SALUTATION, Role.OFFICE, Role.PARTICLE, Role.ASIDE])
"""For each role, whether its words are part of the name proper."""

IS_KEYED = IS_CORE & (np.array(list(Role)) != Role.LEGAL)
"""The same, without legal forms, which seldom tell two names apart."""
ADDRESSES = ("mr", "mrs", "miss", "ms", "dr", "sir", "lord", "lady")
"""The keys of the salutations that go with names differently: Sir takes a given name, and Mrs. a husband's surname."""

_SOUNDS = [
    (re.compile(pattern), sound)
    for pattern, sound in {
        r"t?sch|t?ch|sh|d?zh|dj|[cs]z|j": "X",
        r"ph|[fvw]": "F",
        r"c(?=[eiy])|t[sz]|[sz]": "S",
        r"x": "KS",
        r"[cgkq]": "K",
        r"[dt]": "T",
        r"[bp]": "P",
        r"(?m)^[hy]*[aeiou]": "A",
        r"[aeiouhy'\-]": "",
        r"(\D)\1+": r"\1",
    }.items()
]


class Profiles(NamedTuple):
    """Name `i` has the tokens from `starts[i]` up to `starts[i + 1]`. Hashes let two sets of profiles be compared."""

    starts: Ints
    word: Ints  # (tokens,) places in `words`
    role: Ints  # (tokens,)
    kind: Ints  # (names,)
    sex: Floats
    place: Ints
    address: Ints  # 1 plus its salutation's place in `ADDRESSES`, or 0
    words: NDArray[Any]  # `WORD`
    letters: Ints  # code points: ASCII, but for Chinese characters
    formal: Ints  # hashes of the given names that nicknames stand for

    @property
    def size(self) -> int:
        return len(self.kind)

    @property
    def identity(self) -> Ints:
        """For each name, a hash that those share which have the same words in the same roles and order."""
        owner, identity = Ragged(self.starts, self.word).owners, self.kind.astype(np.int64)
        place = np.arange(len(owner)) - self.starts[owner]
        np.add.at(identity, owner, self.words["hash"][self.word] * (2 * (place * len(Role) + self.role) + 1))
        return identity

    @property
    def core(self) -> Ints:
        """For each name, a hash that those share which differ only in titles, asides, legal forms and word order."""
        core = self.kind.astype(np.int64)
        np.add.at(core, Ragged(self.starts, self.word).owners, self.words["hash"][self.word] * IS_KEYED[self.role])
        return core

    def take(self, names: Ints) -> "Profiles":
        tokens = Ragged(self.starts, self.word)
        own = {field: getattr(self, field)[names] for field in ("kind", "sex", "place", "address")}
        starts, word = tokens.take(names)
        return self._replace(starts=starts, word=word, role=self.role[tokens.places(names)], **own)

    def with_spread(self, corpus: "Profiles | None" = None) -> "Profiles":
        """Count the names that hold each word: among these, or else in `corpus` with one more for the name itself."""
        words = self.words.copy()
        if corpus is None:
            words["spread"] = np.log(np.maximum(np.bincount(self.word, minlength=len(words)), 1))
        else:
            counts = np.append(np.bincount(corpus.word, minlength=len(corpus.words)), 0)
            words["spread"] = np.log1p(counts[pd.Index(corpus.words["hash"]).get_indexer(words["hash"])])
        return self._replace(words=words)


def hash_texts(texts: Sequence[str]) -> Ints:
    """A 64-bit hash of each text, the same in every process."""
    return pd.util.hash_array(np.array(texts, object), categorize=False).view(np.int64)


def phonetic_keys(words: Sequence[str]) -> list[str]:
    """Consonant skeletons in which the usual romanisations of a name agree, as Qadhafi and Gaddafi do."""
    text = "".join(f"{word} \n" for word in words)
    for pattern, sound in _SOUNDS:
        text = pattern.sub(sound, text)
    return text.split("\n")[:-1]


@cache
def _formal_names() -> dict[str, list[str]]:
    formal: dict[str, list[str]] = {}
    for name, nickname in lexicon.nickname_pairs():
        formal.setdefault(nickname, []).append(name)
    return formal


def profile(names: Names) -> Profiles:
    plain = [w if w.isascii() or ANY_HAN.search(w) else anyascii(w).lower() or w for w in names.words]
    letters = Ragged.from_lengths(list(map(len, plain)), np.frombuffer("".join(plain).encode("utf-32-le"), np.int32))
    formal_names = _formal_names()
    formal = [formal_names.get(word, ()) for word in names.words]
    formal_starts = np.cumsum([0, *map(len, formal)])

    words = np.zeros(len(plain), WORD)
    words["hash"], words["sound"] = hash_texts(names.words), hash_texts(phonetic_keys(plain))
    words["first"], words["end"] = letters.starts[:-1], letters.starts[1:]
    words["formal_first"], words["formal_end"] = formal_starts[:-1], formal_starts[1:]
    words["frequency"] = np.maximum(zipf_frequencies(words["hash"]) - 1, 0) / 3
    facts = lexicon.word_facts(names.words)
    words["given"], words["surname"] = ((own - np.log(lexicon.RAREST)) / 8 for own in (facts.given, facts.family))
    words["ordinary"], words["place"] = facts.ordinary, find_places(strings(names.words))
    syllables = conventions.syllabic_pattern()
    words["is_syllabic"] = pc.match_substring_regex(strings(plain), syllables).to_numpy(zero_copy_only=False)
    words["accented"] = [a != b for a, b in zip(plain, names.words, strict=True)]
    formal_hashes = hash_texts([name for own in formal for name in own])
    address = np.zeros(names.size, np.int8)
    saluting = np.flatnonzero(names.role == Role.SALUTATION)
    number = 1 + pd.Index(hash_texts(ADDRESSES)).get_indexer(words["hash"][names.tokens.values[saluting]])
    np.maximum.at(address, names.tokens.owners[saluting], number.astype(np.int8))
    starts, word = names.tokens
    return Profiles(
        starts, word, names.role, names.kind, names.sex, names.place, address, words, letters.values, formal_hashes
    ).with_spread()
