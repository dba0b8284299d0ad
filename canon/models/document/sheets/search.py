"""The order of a table's records, and each record's possible antecedents."""

from collections.abc import Iterator
from math import log

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from canon.arrays import Floats, Ints, Ragged, first_by, pair_keys
from canon.models.document.sheets.candidates import Effort, candidates
from canon.models.document.sheets.fields import FAMILY, GIVEN, NAME_FIELDS, WHOLE_NAME, Field
from canon.models.document.sheets.priors import Scope
from canon.models.document.sheets.records import Records
from canon.names.index import NameIndex, name_keys

FULL_SEARCH = 100_000
"""Past this many records, the effort for each shrinks, down to the least."""
VISITS, KEPT = (100, 300), (5, 16)
SLACK = 3.0
"""A pair must share terms that single out one record of the table, or nearly: to within this log factor."""
GOES_FIRST = 100
FUZZY_NAMES = 5000
"""Up to this many records, names that only sound or look alike are candidates even if no cell agrees."""


def information(fields: list[Field], copies: Ints) -> Floats:
    """How much each record says. A value that no other record has may be mistyped, and counts for less."""
    total = np.zeros(len(copies))
    for place, field in enumerate(fields):
        uses = np.bincount(field.value + 1, copies) + 1e-9
        if place != WHOLE_NAME and len(uses) > 1:
            worth = -np.log(np.sum((uses[1:] / uses[1:].sum()) ** 2))
            # Records with a birth date or an identifier come first, so that one without cannot join two that differ.
            worth += GOES_FIRST * (place >= NAME_FIELDS and field.prior.scope == Scope.ENTITY)
            total += (field.value >= 0) * worth * (1 - 0.3 / np.maximum(uses[field.value + 1], 1))
    return total


def _by_value(field: Field, term_of_value: Ints) -> tuple[Ints, Ints]:
    filled = np.flatnonzero(field.value >= 0)
    return filled, term_of_value[field.value[filled]]


def _exact_terms(records: Records) -> Iterator[tuple[Ints, Ints]]:
    """Records and their terms: each value, the words of those that have several, and the surname with the initial."""
    for place, field in enumerate(records.fields[WHOLE_NAME:], WHOLE_NAME):
        filled, value = _by_value(field, np.arange(len(field.keys)))
        yield filled, value
        if field.prior.style.has_words:
            words = field.values.words.take(value)
            words = words.keep((words.lengths > 1)[words.owners] | (place < NAME_FIELDS))
            yield filled[words.owners], words.values
    given, family = records.fields[GIVEN], records.fields[FAMILY]
    both = np.flatnonzero((given.value >= 0) & (family.value >= 0))
    initial = given.values.letters.values[given.values.letters.starts[given.value[both]]]
    yield both, pd.factorize(pair_keys(family.value[both], initial))[0]


def _partial_terms(records: Records) -> Iterator[tuple[Ints, Ints]]:
    """The two ends of each surname and code. One of them survives a typing error."""
    for field in records.fields[FAMILY:]:
        if not field.prior.style.has_words and len(field.keys):
            width = max(3, int(pc.mean(pc.utf8_length(field.keys)).as_py() * 0.6))
            for end in pc.utf8_slice_codeunits(field.keys, 0, width), pc.utf8_slice_codeunits(field.keys, -width):
                yield _by_value(field, end.dictionary_encode().indices.to_numpy())


def _terms(records: Records, partial: bool) -> Ragged:
    owners, terms = zip(*_exact_terms(records), *(_partial_terms(records) if partial else ()), strict=True)
    firsts = np.cumsum([0, *(int(own.max(initial=-1)) + 1 for own in terms)])
    numbered = np.concatenate([own + first for own, first in zip(terms, firsts, strict=False)], dtype=np.int32)
    return Ragged.from_pairs(np.concatenate(owners, dtype=np.int32), numbered, records.size)


def _by_name(records: Records, before: Ints) -> Iterator[Ints]:
    """Keys of pairs: each record with the first one of its name, and in a small table with those of similar names."""
    whole, every = records.fields[WHOLE_NAME].value + 1, np.arange(records.size)
    first = first_by(whole, int(whole.max()) + 1)[whole]
    yield pair_keys(every, first)[first < before]
    if np.count_nonzero(before) <= FUZZY_NAMES and records.size <= FULL_SEARCH:
        heads = np.flatnonzero(first == every)
        spelt = name_keys(records.names.take(records.name[heads]), grams=True)
        index = NameIndex.build(spelt, np.ones(len(heads)))
        near = index.search(spelt, 4, 100, before=np.searchsorted(heads, before[heads])).take(
            np.searchsorted(heads, first)
        )
        yield pair_keys(near.owners, heads[near.values])[before[near.owners] > 0]


def find_links(records: Records, known: int | None = None) -> Ragged:
    """For each record, the earlier ones that it is compared with, in order.

    If the first `known` records are a table that was learned from, only the others are compared, and only with those.
    """
    size, ease = records.size, min(1, FULL_SEARCH / records.size)
    before = np.arange(size) if known is None else np.where(np.arange(size) < known, 0, known)
    visits, kept = (max(least, round(most * ease)) for least, most in (VISITS, KEPT))
    effort = Effort(visits, kept, least=max(log(size) - SLACK, 0.01), margin=30 * ease + 10)
    found = candidates(_terms(records, partial=ease == 1), before, effort)
    pairs = np.sort(np.concatenate([pair_keys(found.owners, found.values), *_by_name(records, before)]))
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    return Ragged.from_lengths(np.bincount(pairs >> 32, minlength=size), pairs & 0xFFFFFFFF)
