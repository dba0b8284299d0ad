"""Doubt that the sampler cannot have: a row with half a name may be another name for somebody named beside it.

No word ties Miss Voss to Mrs. Kell, or the Director to Ada Kell, so no sample joins them. The chances here are too low
to join them either. They lower the row's probabilities and name the rows that it may belong to.
"""

from typing import NamedTuple

import numpy as np

from canon.arrays import Flags, Floats, Ints, Ragged, best_by, lookup, sum_by_pair
from canon.models.base import Aliases
from canon.models.document.readings import ADDRESSES, FEMALE, MALE, Readings
from canon.models.document.schema import Role
from canon.names import lexicon

HALF_NAME_DOUBT, MARRIAGE_DOUBT = 0.25, 0.5
"""For a row that is named once, and whose company leaves only one choice."""
MOST_DOUBT = 0.45
HALVING_MENTIONS = 30
"""The more often somebody is named, the less likely it is that they have a commoner name."""
ALONE = 0.2
"""The weight of being nobody else, against the share of the row's company that fits it."""
POOR_FIT = 0.03
UNSEEN_BRIDE = 0.1
"""A wife is as likely to have no other name as to be a woman whose company is this much her husband."""
HOSTS_IN_A_PASSAGE, HOSTS_OF_A_ROW = 8, 3
LEAST_CHANCE = 0.01


class _Rows(NamedTuple):
    size: Ints
    given: Flags  # whether it shows a given name
    surname: Ints  # its commonest, or -1
    female: Flags
    male: Flags
    married: Flags
    only_title: Flags


def _top(owners: Ints, scores: Floats, most: int) -> Ints:
    """The places of each owner's highest scores, in order of owner."""
    order = np.lexsort([-scores, owners])
    return order[np.arange(len(order)) - np.searchsorted(owners[order], owners[order]) < most]


def _company(row: Ints, passage: Ints, mentions: Ints, asked: Flags) -> tuple[Ints, Ints, Floats]:
    """Each asked row, another, and the other's share of the names around the first one's mentions."""
    near = np.isin(passage, passage[asked[row]])
    passage, row, count = sum_by_pair(passage[near], row[near], mentions[near])
    top, own = _top(passage, count, HOSTS_IN_A_PASSAGE), np.flatnonzero(asked[row])
    beside = Ragged.from_pairs(passage[top], top, int(passage.max(initial=-1)) + 1).take(passage[own])
    own, other = own[beside.owners], beside.values
    own, other = own[own != other], other[own != other]
    share = count[other] / (np.bincount(passage, count)[passage[own]] - count[own])
    return sum_by_pair(row[own], row[other], share * count[own] / np.bincount(row, count)[row[own]])


def _describe(readings: Readings, reading: Ints, row: Ints, mentions: Ints, rows: int) -> _Rows:
    def any_in_row(of_reading: Flags) -> Flags:
        return np.bincount(row[of_reading[reading]], minlength=rows) > 0

    named = np.flatnonzero(readings.surname[reading] >= 0)
    surname = lookup(readings.surname[reading[named]], best_by(row[named], mentions[named], rows))
    given = any_in_row(readings.given >= 0)
    titles = lexicon.titles() - lexicon.titles_mostly_names()
    return _Rows(
        np.bincount(row, mentions, rows).astype(np.int64),
        given,
        surname,
        any_in_row(readings.sex == FEMALE),
        any_in_row(readings.sex == MALE),
        any_in_row(np.isin(readings.address, [ADDRESSES.index("mrs"), ADDRESSES.index("lady")])),
        ~given & np.array([*(word in titles for word in readings.words), False])[surname],
    )


def _by_company(rows: _Rows, one: Ints, other: Ints, share: Floats) -> Aliases:
    """A half name may complete that of a larger row beside it, and a bare title may be anybody's."""
    named = rows.surname >= 0
    completes = ~(rows.given[one] & rows.given[other]) & ~(named[one] & named[other])
    other_sex = (rows.female[one] & rows.male[other]) | (rows.male[one] & rows.female[other])
    possible = ~(rows.given & named)[one] & (rows.size[other] >= rows.size[one]) & ~other_sex
    weight = share * possible * np.where(completes | rows.only_title[one], 1, POOR_FIT)
    return Aliases(one, other, HALF_NAME_DOUBT * weight / (ALONE + np.bincount(one, weight)[one]))


def _by_marriage(rows: _Rows, one: Ints, other: Ints, share: Floats) -> Aliases:
    """Mrs. Kell, with no given name, may be the woman of another name who is most often named beside Mr. Kell."""
    related = rows.surname[one] == rows.surname[other]
    couples = np.flatnonzero(related & rows.married[one] & ~rows.given[one] & rows.male[other])
    wife = lookup(one[couples], best_by(other[couples], share[couples], len(rows.size)))[other]
    near = (wife >= 0) & rows.female[one] & ~rows.married[one] & ~related
    one, wife, share = sum_by_pair(one[near], wife[near], share[near])
    weight = (share * rows.size[one] / (rows.size[one] + 1)) ** 2
    smaller = rows.size[one] < rows.size[wife]
    chance = MARRIAGE_DOUBT * weight / (UNSEEN_BRIDE**2 + np.bincount(wife, weight)[wife])
    return Aliases(np.where(smaller, one, wife), np.where(smaller, wife, one), chance)


def find_aliases(
    readings: Readings, reading: Ints, row: Ints, passage: Ints, mentions: Ints, decided: Flags
) -> Aliases:
    """Every argument but the first and the last is by group. `decided` marks the rows of seeds and decisions."""
    people = np.isin(readings.layout, [s.layout for s in readings.schema.slots if s.role == Role.GIVEN])[reading]
    rows = _describe(readings, reading, row, mentions, len(decided))
    asked = ~rows.given | (rows.surname < 0) | (rows.female & (rows.married & ~rows.given).any())
    company = _company(row[people], passage[people], mentions[people], asked)
    a, b = _by_company(rows, *company), _by_marriage(rows, *company)
    one, host, chance = sum_by_pair(np.append(a.row, b.row), np.append(a.host, b.host), np.append(a.chance, b.chance))
    chance *= ~decided[one] / (1 + rows.size[one] / HALVING_MENTIONS)
    kept = _top(one, chance, HOSTS_OF_A_ROW)
    kept = kept[chance[kept] >= LEAST_CHANCE]
    one, host, chance = one[kept], host[kept], chance[kept]
    return Aliases(one, host, chance * np.minimum(1, MOST_DOUBT / np.bincount(one, chance)[one]))
