"""Witnesses: full names in the documents that nobody marked, and that tie two lone names together.

An unmarked "Ada Kell" ties the mention Ada to the mention Miss Kell. Witnesses are sampled, but never reported.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from canon.arrays import Flags, Ints, pair_keys
from canon.names.parsed import Kind, Names, Role
from canon.names.words import Tokens, key_of

AVERAGE_WORD = 5.5
"""Characters, from which a witness's position is estimated."""


class Witnesses(NamedTuple):
    texts: list[str]  # the distinct full names
    text: Ints  # one for each document that has it
    document: Ints
    position: Ints


def find_witnesses(names: Names, texts: Tokens, documents: int) -> Witnesses:
    """In the first `documents` texts, find two capitalised words in a row that are both used alone as names."""
    tokens, is_name = names.tokens, np.isin(names.role, [Role.GIVEN, Role.MIDDLE, Role.FAMILY, Role.LONE])
    owner = tokens.owners
    is_alone = is_name & ((np.bincount(owner, is_name, names.size) == 1) & (names.kind == Kind.PER))[owner]
    capitalised = np.array([form.istitle() for form in texts.forms], np.bool_)
    word = np.full(len(texts.forms), -1)
    word[capitalised] = pd.Index(names.words).get_indexer([key_of(texts.forms[i]) for i in np.flatnonzero(capitalised)])

    def used_as(tokens_wanted: Flags) -> Flags:
        return np.append(np.bincount(tokens.values[tokens_wanted], minlength=len(names.words)) > 0, False)[word]

    alone = used_as(is_alone)
    opens = alone & used_as(np.isin(names.role, [Role.GIVEN, Role.LONE]))
    closes = alone & used_as(np.isin(names.role, [Role.FAMILY, Role.LONE]))
    is_wife_title = np.array([form.lower() == "mrs" for form in texts.forms], np.bool_)

    form, document = texts.places.values, texts.places.owners
    at = np.flatnonzero(opens[form[:-1]] & closes[form[1:]] & (form[:-1] != form[1:]) & (document[:-1] == document[1:]))
    at = at[document[at] < documents]
    # Mrs. Owen Kell is not Owen Kell, and a third capital would make another name.
    at = at[
        ~(is_wife_title[form[at - 1]] | is_wife_title[form[at - 2]] | capitalised[form[(at + 2) % max(len(form), 1)]])
    ]
    text, pairs = pd.factorize(pair_keys(form[at], form[at + 1]))
    first = np.unique(pair_keys(document[at], text), return_index=True)[1]
    at, written = at[first], [f"{texts.forms[pair >> 32]} {texts.forms[pair & 0xFFFFFFFF]}" for pair in pairs.tolist()]
    position = (at - texts.places.starts[document[at]]) * AVERAGE_WORD
    return Witnesses(written, text[first], document[at], position.astype(np.int64))
