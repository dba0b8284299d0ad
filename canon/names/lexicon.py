"""What is known about words before any corpus is read. Every word here is folded, and every list is only a prior."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import read_csv

from canon.arrays import Flags, Floats
from canon.names import conventions
from canon.names.words import flags, fold, key_of

RAREST = 1e-7
"""The share of all people who are taken to bear a name that no list holds."""


class WordFacts(NamedTuple):
    """What the word lists say of each word."""

    given: Floats  # the natural log of the share of people with this given name, at least log(RAREST)
    family: Floats  # the same for surnames
    sex: Floats  # of the given name's bearers, from -1 (all men) to 1 (all women); 0 if unknown
    ordinary: Flags  # whether it is a dictionary word; it may be a name too
    iberian: Flags  # whether it is a Spanish surname


@cache
def word_table() -> tuple[pa.Array, WordFacts]:
    """The listed words, in sorted order as the file has them, and their facts, followed by those of any other word."""
    table = read_csv(str(files("canon.names") / "data" / "words.csv.gz"))
    female, male, family, ordinary, iberian = (
        np.append(table[column].to_numpy(), 0).astype(np.float32)
        for column in ("female", "male", "family", "ordinary", "iberian")
    )
    facts = WordFacts(
        given=np.log(RAREST * (1 + (female + male) / 2)),
        family=np.log(RAREST * (1 + family)),
        sex=(female - male) / (female + male + 10),
        ordinary=ordinary > 0,
        iberian=iberian > 0,
    )
    return table["word"].combine_chunks().cast(pa.large_string()), facts


def word_facts(words: Sequence[str] | pa.Array) -> WordFacts:
    """Look up keys, such as `Names.words`."""
    listed, facts = word_table()
    keys = words.cast(pa.large_string()) if isinstance(words, pa.Array) else pa.array(words, pa.large_string())
    place = pc.search_sorted(listed, keys).to_numpy().astype(np.int64).clip(max=len(listed) - 1)
    place[~flags(pc.equal(listed.take(place), keys))] = -1
    return WordFacts._make(column[place] for column in facts)


@cache
def nickname_pairs() -> list[tuple[str, str]]:
    """The keys of each given name and one of its nicknames or contractions, such as ("william", "wm")."""
    from nicknames import name_triplets

    pairs = {(key_of(name), key_of(short)) for name, relation, short in name_triplets() if relation == "has_nickname"}
    for name, *short_forms in conventions.groups("person.nicknames") + conventions.groups("person.contractions"):
        pairs.update((name, short) for short in short_forms)
    return sorted(pairs)


def is_short_for(nickname: str, name: str) -> bool:
    """Whether one key is a part, a nickname or a contraction of another."""
    pairs = nickname_pairs()
    place = bisect_left(pairs, (name, nickname))
    return nickname in name or pairs[place : place + 1] == [(name, nickname)]


_COLUMN_NAMES = {
    "salutation": "title honorific salutation prefix courtesy 称谓 頭銜 头衔 称呼",
    "office": "office role position rank job occupation 职务 职位",
    "given": "first given forename christian personal 名 名字",
    "middle": "middle initial initials patronymic",
    "family": "last family sur surname 姓 姓氏",
    "suffix": "suffix generation",
    "legal": "legal legalform",
    "team": "team club",
    "city": "city",
    "nickname": "nick alias",
    "name": "full display whole 姓名 名称",
    "organisation": "organisation organization company firm institution",
    "place": "place location",
    "region": "region state province country",
    "describing": "party sex gender nationality notes note description category sector industry id url",
}


def column_hint(column: str) -> str:
    """The part of a name that a column's heading suggests, or ""."""
    plain = "".join(filter(str.isalpha, fold(column)))
    plain = plain.removesuffix("names").removesuffix("name") or ("full" if plain else "")
    return next((part for part, headings in _COLUMN_NAMES.items() if plain in headings.split()), "")
