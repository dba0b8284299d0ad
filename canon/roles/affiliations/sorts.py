"""Which organisations can fill a column: a Party column takes parties, and no newspapers."""

import re
from collections.abc import Sequence

import numpy as np

from canon.arrays import Flags, Ints, Ragged
from canon.hanzi import simplified
from canon.roles.lexicon import lexicon

ANY_SORT = frozenset(("organisation", "organization", "org", "employer", "affiliation", "机构", "单位", "组织"))
"""Headings of columns that take an organisation of any sort."""
_SORT_OF_HEADING = {"party": "party", "政党": "party", "党派": "party", "team": "club", "club": "club", "球队": "club"}
_SORT_OF_HEADING |= {"company": "company", "firm": "company", "公司": "company", "label": "label", "newspaper": "press"}
_SORT_OF_HEADING |= {"university": "school", "school": "school", "college": "school", "学校": "school"}
_OFTEN_UNMARKED = ("club", "company", "label", "press")
"""Sorts whose names often hold no word that gives them away, as "Celtics" and "Philips" do not."""


def holds_organisations(heading: str) -> bool:
    return not ANY_SORT.union(_SORT_OF_HEADING).isdisjoint(_words(heading))


def _words(name: str) -> list[str]:
    """A Chinese name says what it is by its ending."""
    if name.isascii():
        return re.findall("[a-z]+", name.lower())
    return [*re.findall(r"\w+", name.lower()), *(simplified(name[-length:]) for length in (1, 2, 3))]


def sorts_of(names: Sequence[str]) -> Ints:
    """Each name's place in the lexicon's `bodies`, or 0."""
    known, words = lexicon(), [_words(name) for name in names]
    found = Ragged.from_lengths([len(own) for own in words], known.find([word for own in words for word in own]))
    sort = np.zeros(len(names), np.int8)
    np.maximum.at(sort, found.owners, known.body[found.values])
    return sort


def column_sorts(headings: Sequence[str], examples: Sequence[str]) -> list[str]:
    """The sorts that linked columns take, by their headings or else by the seeds' values. None means any sort."""
    words = [word for heading in headings for word in _words(heading)]
    if named := [_SORT_OF_HEADING[word] for word in words if word in _SORT_OF_HEADING]:
        return named
    shown = [lexicon().bodies[sort] for sort in sorts_of(examples).tolist()]
    return [] if "none" in shown or not ANY_SORT.isdisjoint(words) else shown


def are_of_sort(names: Sequence[str], sorts: Sequence[str]) -> Flags:
    if not sorts:
        return np.ones(len(names), np.bool_)
    unmarked = ["none"] if set(sorts) & set(_OFTEN_UNMARKED) else []
    return np.isin(lexicon().bodies, [*sorts, *unmarked])[sorts_of(names)]
