"""Names in an unusual order, which only the corpus's other names give away."""

import numpy as np
import pandas as pd

from canon.arrays import Ints, pair_keys, sum_by_pair
from canon.corpus.encoding import Corpus
from canon.models.document.parse_kernel import MAY_STRAY
from canon.models.document.parses import Names, Parses
from canon.models.document.schema import Role, Schema
from canon.models.document.word_kinds import NO_ROLE, kind_of
from canon.names import lexicon


def _roles(schema: Schema, best: Parses) -> Ints:
    return np.array([*(slot.role for slot in schema.slots), NO_ROLE])[best.slot]


def put_surnames_first(corpus: Corpus, schema: Schema, names: Names, best: Parses) -> bool:
    """Mark the names whose surname comes first, and say whether there are any.

    Xu Weilan is one beside President Xu, unless Xu ends another name or is a common given name; then only a form such
    as Xu Wei-lan is. Oakes Agnes is one beside Agnes Oakes, if only Oakes is known or used as a surname. Soler Vidal
    is none beside Elena Soler Vidal.
    """
    roles = _roles(schema, best)
    word, owner, size = best.words.values, best.words.owners, len(corpus.words)
    family = roles == Role.FAMILY
    alone = family & (np.bincount(owner, roles == Role.GIVEN, best.words.size) == 0)[owner]
    titled = alone & (names.allowed >> np.maximum(best.slot - (Role.FAMILY - Role.GIVEN), 0) & 1 == 0)
    after_title, by_itself, ending = (
        np.bincount(word[at], minlength=size) > 0 for at in (titled, alone, family & ~alone)
    )
    pairs = np.flatnonzero((roles[:-1] == Role.GIVEN) & family[1:])
    both_ways = np.isin(pair_keys(word[pairs], word[pairs + 1]), pair_keys(word[pairs + 1], word[pairs]))
    doubtful = (both_ways | after_title[word[pairs]]) & ~by_itself[word[pairs + 1]]
    endings = np.flatnonzero((roles[:-1] == Role.MIDDLE) & family[1:])
    doubtful &= ~np.isin(pair_keys(word[pairs], word[pairs + 1]), pair_keys(word[endings], word[endings + 1]))
    found = False
    for at, turned in zip(pairs[doubtful].tolist(), both_ways[doubtful].tolist(), strict=True):
        one, other = word[at : at + 2]
        kinds = [kind_of(corpus.shown[w], corpus.words[w], False) for w in (one, other)]
        foreign = corpus.words[other] not in lexicon.name_frequencies()
        if turned:
            first = kinds == ["surname", "given name"] or (foreign and by_itself[one] and kinds[0] != "given name")
        else:
            hyphenated = corpus.shown[other].partition("-")[2].islower()
            first = foreign and (hyphenated or not (ending[one] or kinds[0] == "given name"))
        unseeded = names.allowed[at] >> best.slot[at + 1] & names.allowed[at + 1] >> best.slot[at] & 1
        if first and unseeded:
            names.allowed[[at, at + 1]], found = 1 << best.slot[[at + 1, at]].astype(np.int64), True
    return found


def pass_over_first_words(corpus: Corpus, schema: Schema, names: Names, best: Parses) -> bool:
    """Mark the names of three parts whose last two are a full name elsewhere, and say whether there are any.

    W. Ada Kell is then read as Ada W. Kell. All-Star is no part of a name once it stands before two such people.
    """
    roles = _roles(schema, best)
    word, owner = best.words.values, best.words.owners
    pairs = np.flatnonzero((roles[:-1] == Role.GIVEN) & (roles[1:] == Role.FAMILY))
    at = np.flatnonzero((roles[:-2] == Role.GIVEN) & (roles[1:-1] == Role.MIDDLE) & (roles[2:] == Role.FAMILY))
    at = at[np.isin(pair_keys(word[at + 1], word[at + 2]), pair_keys(word[pairs], word[pairs + 1]))]
    at = at[owner[at] < len(corpus.spellings)]
    kinds = np.array([[kind_of(corpus.shown[w], corpus.words[w], False) for w in word[i : i + 2]] for i in at.tolist()])
    first, second = kinds.reshape(-1, 2).T
    at, first = at[second != "initials"], first[second != "initials"]
    ending = pd.factorize(pair_keys(word[at + 1], word[at + 2]))[0]
    has_given_name = np.bincount(ending, first == "given name")[ending] > 0
    turned = at[(first == "initials") & ~has_given_name]
    names.allowed[turned], names.allowed[turned + 1] = (1 << best.slot[turned + i].astype(np.int64) for i in (1, 0))
    people = np.bincount(sum_by_pair(word[at], ending)[0], minlength=len(corpus.words))
    opens_a_name = np.bincount(word[pairs], minlength=len(corpus.words)) > 0
    described = at[(first == "unknown") & (people[word[at]] > 1) & ~opens_a_name[word[at]]]
    names.allowed[described] = MAY_STRAY
    return len(turned) + len(described) > 0
