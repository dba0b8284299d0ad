"""The log odds of a link between two records, field by field."""

from typing import NamedTuple

import numpy as np

from canon.arrays import Flags, Floats, Ints
from canon.corpus.columns import number_records
from canon.models.document.sheets.chance import Chance
from canon.models.document.sheets.fields import FAMILY, GIVEN, NAME_FIELDS, WHOLE_NAME
from canon.models.document.sheets.levels import Level, Style
from canon.models.document.sheets.priors import Scope
from canon.models.document.sheets.records import Pairs, Records

AGREES, DISAGREES, UNKNOWN = range(STATES := 3)
STATE = np.repeat(np.arange(STATES, dtype=np.int8), [Level.CONFLICT, Level.MISSING - Level.CONFLICT, 1])
"""For each level, what it tells a field that depends on this one."""

LINK_TERMS = ("name", "popularity")
"""The terms of a link's log odds that come before those of the columns."""
SMALL_TABLE = 50
"""At this many records, the odds learned from the table count as much as the odds that names alone give."""
CLASH = -10.0
NAMED_AFTER, TWINS = 0.15, 0.03
"""The shares of relatives in one home who have the same given name, and the same birth date."""
COLLEAGUES = -7.0
"""Added for two who may be colleagues, as far as the table is too small to show how often offices are shared."""
MOSTLY_MEN = 0.8
SHRINKAGE = 0.35
LEAST_LIST_WEIGHT = -1.5
"""A list shows only some of an entity's items, so two that share none say little of people, and nothing of firms."""


class Weights(NamedTuple):
    """All that is learned from a table."""

    chance: Chance
    match: Floats  # (fields, STATES, levels) Fellegi and Sunter's m probabilities, by the state of a predecessor
    concentration: float  # of the Chinese restaurant process: the weight of a new entity, against 1 for each record
    overall: Floats  # (fields, levels) the m probabilities, whatever the state
    trust_in_names: float  # the share that the odds of the names alone have in the name's term
    namesake_rate: float  # the concentration of entities among the records of one common name
    taught: Floats  # (fields, STATES) what the user's decisions add to the log odds


def predecessors(records: Records, chance: Chance) -> list[list[int]]:
    """For each field, those that may go wrong together with it: a move changes the street and the city."""
    earlier: list[list[int]] = [[] for _ in records.fields]
    earlier[GIVEN] = [FAMILY]
    chains: dict[bool, list[int]] = {True: [], False: []}
    for place in chance.order[:-NAME_FIELDS].tolist():
        prior = records.fields[place].prior
        if prior.style != Style.ITEMS:
            chain = chains[prior.scope == Scope.ENTITY]
            earlier[place] = chain.copy()
            chain.append(place)
    return earlier


def outcomes(pairs: Pairs, earlier: list[list[int]]) -> Ints:
    """(fields, pairs) places in each field's flattened m probabilities. Its last filled predecessor gives the state."""
    own, state = STATE[pairs.level], np.full(pairs.level.shape, UNKNOWN, np.int8)
    for place in sorted(range(len(earlier)), key=lambda place: len(earlier[place])):
        for last in earlier[place][-1:]:
            state[place] = np.where(own[last] == UNKNOWN, state[last], own[last])
    return state * np.int8(len(Level)) + pairs.level


def _against_relatives(records: Records, weights: Weights, pairs: Pairs, ratios: Floats, disagrees: Flags) -> Floats:
    """Takes away the part of the log odds that a relative in the same home would earn just as well."""
    shared = [place for place, field in enumerate(records.fields) if field.prior.scope != Scope.ENTITY]
    as_relative = ratios[shared].sum(axis=0) + np.float32(np.log(weights.chance.relatives / weights.concentration))
    # A child who is named after a parent has another birth date.
    may_be_junior = disagrees[records.own_columns].any(axis=0) & ~disagrees[FAMILY] & ~records.vouched(pairs)
    as_relative += ~disagrees[GIVEN] * np.maximum(ratios[GIVEN] + np.float32(np.log(NAMED_AFTER)), 0)
    may_be_twins = (pairs.level[GIVEN] == Level.DIFFERENT) & ~disagrees[FAMILY]
    for place in records.own_columns:
        if records.fields[place].prior.style == Style.DATE:
            as_relative += may_be_twins * np.maximum(ratios[place] + np.float32(np.log(TWINS)), 0)
    return -np.logaddexp(0, as_relative) * (disagrees[GIVEN] | may_be_junior)


def _may_be_colleagues(records: Records, pairs: Pairs, disagrees: Flags) -> Flags:
    """The pairs with unlike names that may only share an office: two firms, or two people with one given name.

    The exception is a woman with a value that nobody else has, who has more likely changed her surname.
    """
    is_private = np.zeros(len(pairs.left), np.bool_)
    for level, private in zip(pairs.level[NAME_FIELDS:], records.is_private, strict=True):
        is_private |= (level <= Level.TYPO) & private[pairs.left]
    may_have_married = is_private & (records.names.sex[records.name[pairs.left]] > -MOSTLY_MEN)
    people = disagrees[FAMILY] & ~disagrees[GIVEN] & ~may_have_married
    return (people | disagrees[WHOLE_NAME]) & ~records.vouched(pairs)


def with_calibration(records: Records, pairs: Pairs, terms: Floats, row: Ints) -> Floats:
    """`terms` and one more, which shrinks a record's log odds for a row towards 0 as far as a column contradicts it.

    With no labels, a changed address cannot be told from a namesake's as surely as the learned rates imply.
    """
    columns = [f for f in range(NAME_FIELDS, len(records.fields)) if records.fields[f].prior.style != Style.ITEMS]
    contradicted = (STATE[pairs.level[columns]] == DISAGREES).any(axis=0)
    option, odds = number_records([pairs.left, row[pairs.right]]), np.exp(terms.sum(axis=0), dtype=np.float64)
    total = np.bincount(option, odds)
    change = -SHRINKAGE * np.bincount(option, odds * contradicted) / total * np.log(total)
    return np.vstack([terms, change[option]], dtype=np.float32)


def taught_terms(taught: Floats, pairs: Pairs) -> Floats:
    """What `Weights.taught` adds to each of the `link_terms`."""
    by_field = np.take_along_axis(taught, STATE[pairs.level].astype(np.intp), axis=1)
    return np.vstack([by_field[:NAME_FIELDS].sum(axis=0), np.zeros_like(by_field[0]), by_field[NAME_FIELDS:]])


def link_terms(records: Records, weights: Weights, pairs: Pairs, log_chance: Floats) -> Floats:
    """(2 + columns, pairs) the log odds of each link against a new entity: name, popularity, and then each column."""
    log_match = np.log(weights.match.reshape(len(records.fields), -1)).astype(np.float32)
    ratios = (
        np.array(
            [own[at] for own, at in zip(log_match, outcomes(pairs, predecessors(records, weights.chance)), strict=True)]
        )
        - log_chance
    )
    np.minimum(ratios, 0, out=ratios, where=pairs.level == Level.CONFLICT)
    for ratio, field in zip(ratios, records.fields, strict=True):
        if field.prior.style == Style.ITEMS:
            np.maximum(ratio, np.float32(LEAST_LIST_WEIGHT) * (pairs.level[WHOLE_NAME] == Level.MISSING), out=ratio)

    disagrees = STATE[pairs.level] == DISAGREES
    name = ratios[:NAME_FIELDS].sum(axis=0) - np.float32(np.log(weights.concentration))
    # Names alone cannot say how often a name is replaced outright, so they are asked only about names that are alike.
    name += pairs.alike * np.float32(weights.trust_in_names) * (pairs.name_odds - name)
    name += _against_relatives(records, weights, pairs, ratios, disagrees)
    name += np.float32(COLLEAGUES * weights.trust_in_names) * _may_be_colleagues(records, pairs, disagrees)
    name += np.float32(CLASH) * pairs.clash
    # A record that is repeated often draws others to it, but it is the less likely to be contradicted.
    popularity = np.log(np.maximum(records.copies, 1), dtype=np.float32)[pairs.right]
    return np.vstack([name, popularity * ~disagrees.any(axis=0), ratios[NAME_FIELDS:]])
