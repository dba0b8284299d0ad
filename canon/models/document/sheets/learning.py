"""Learning a table's weights with no labels.

Each record copies an earlier one, with errors, or starts an entity. Expectation-maximisation fits how often each field
is copied how closely. Between its rounds the entities are guessed afresh, and values are counted by entity again.
"""

from typing import NamedTuple

import numpy as np

from canon.arrays import Floats, Ints, Ragged
from canon.jit import njit
from canon.models.document.sheets.chance import Chance, estimate_chance, log_chance
from canon.models.document.sheets.fields import FAMILY, GIVEN, NAME_FIELDS, WHOLE_NAME
from canon.models.document.sheets.levels import Level
from canon.models.document.sheets.namesakes import ASSUMED_RATE, Namesakes, best_name_odds, fit_rate
from canon.models.document.sheets.priors import LEVELS, Scope
from canon.models.document.sheets.records import Pairs, Records
from canon.models.document.sheets.weights import (
    AGREES,
    DISAGREES,
    SMALL_TABLE,
    STATES,
    UNKNOWN,
    Weights,
    link_terms,
    outcomes,
    predecessors,
)

ROUNDS, STEPS = 3, 4
MOST_FITTED_PAIRS = 150_000
MOST_RANDOM_PAIRS = 40_000
MATCH_PSEUDO_COUNT, REPLACEMENT_PSEUDO_COUNT = 25, 100
REPLACED = [Level.CONFLICT, Level.DIFFERENT]
MOVED, MOVED_PSEUDO_COUNT = 0.75, 5
"""The prior chance that a value of the home differs, in two records of one entity in which another one does."""
FARTHER = 3
"""How many times likelier a move is to change a stable value, such as the state, than the columns' priors imply."""


class Learned(NamedTuple):
    weights: Weights
    row: Ints  # (records,) the guess at the entities under which values were counted
    log_odds: Floats  # (pairs,)
    discount: Floats  # (records,) the part of these that allows for namesakes
    likeliest: Ints  # (records,) the entities that these log odds give


@njit(cache=True, nogil=True)
def _likeliest_rows(links: Ragged, odds: Floats) -> Ints:
    """Put each record in turn in the row to which its links weigh the most, or in a new one."""
    row, total = np.arange(len(links.starts) - 1), np.zeros(len(links.starts) - 1)
    for record in range(len(row)):
        best = 1.0
        for link in range(links.starts[record], links.starts[record + 1]):
            other = row[links.values[link]]
            total[other] += odds[link]
            if total[other] > best:
                best, row[record] = total[other], other
        for link in range(links.starts[record], links.starts[record + 1]):
            total[row[links.values[link]]] = 0
    return row


def _odds(log_odds: Floats) -> Floats:
    return np.exp(log_odds.astype(np.float64))


def _posterior(pairs: Pairs, log_odds: Floats) -> Floats:
    """The E step: the chance that each link is the one that its record takes."""
    odds = _odds(log_odds)
    return odds / (1 + np.bincount(pairs.left, odds))[pairs.left]


def _concentration(entities: float, rows: int) -> float:
    """The concentration at which a Chinese restaurant process expects so many entities, with two rows imagined."""
    entities, rows, alpha = entities + 1, rows + 2, entities
    for _ in range(50):
        alpha *= entities / (alpha * np.log1p(rows / alpha))
    return alpha


def _replacement_rates(records: Records, place: int, pairs: Pairs, posterior: Floats) -> Floats:
    """How often this part of the name is replaced outright, in links that a birth date or an identifier vouches for.

    Other links cannot tell a replaced name from a spouse or a firm at the same address.
    """
    vouched = records.vouched(pairs)
    counts = np.bincount(pairs.level[place, vouched], posterior[vouched], len(Level))[:LEVELS]
    smoothed = counts + REPLACEMENT_PSEUDO_COUNT * records.fields[place].prior.match
    return smoothed[REPLACED] / smoothed.sum()


def _match(
    records: Records, pairs: Pairs, earlier: list[list[int]], posterior: Floats, sampled: Ints
) -> tuple[Floats, Floats]:
    """The M step. A record's identical copies count as links on which every field agrees."""
    match = np.ones((len(records.fields), STATES + 1, len(Level)))
    outcome = outcomes(pairs, earlier)
    repeats, is_person = np.maximum(records.copies[sampled] - 1, 0), records.fields[FAMILY].value[sampled] >= 0
    for place, field in enumerate(records.fields):
        counts = np.bincount(outcome[place], posterior, STATES * len(Level)).astype(np.float64)
        counts = counts.reshape(STATES, -1)[:, :LEVELS]
        compared = ~is_person if place == WHOLE_NAME else field.value[sampled] >= 0
        if place in (GIVEN, WHOLE_NAME):
            counts[:, REPLACED] = np.outer(counts.sum(axis=1), _replacement_rates(records, place, pairs, posterior))
        if place in records.own_columns:
            counts[:, Level.CONFLICT] = 0  # or a table of parents and children would learn to merge them
        first = ~np.any([records.fields[f].value[sampled] >= 0 for f in earlier[place]], axis=0)
        counts[[AGREES, UNKNOWN], Level.SAME] += repeats[compared & ~first].sum(), repeats[compared & first].sum()
        strength = max(MATCH_PSEUDO_COUNT, 1 / field.prior.different)  # so that one pair cannot vouch for itself
        overall = counts.sum(axis=0) + strength * field.prior.match
        assumed = np.tile(overall / overall.sum(), (STATES, 1))
        if place >= NAME_FIELDS and field.prior.scope != Scope.ENTITY and earlier[place]:
            # A value that seldom changes, such as the country, cannot change with most moves.
            moved = MOVED * min(1, FARTHER * field.prior.different / records.fields[earlier[place][0]].prior.different)
            assumed[DISAGREES] = (1 - moved) * assumed[DISAGREES] + moved * (np.arange(LEVELS) == Level.DIFFERENT)
        counts += np.array([[strength], [MOVED_PSEUDO_COUNT], [strength]]) * assumed
        match[place, :, :LEVELS] = np.vstack([counts / counts.sum(axis=1, keepdims=True), overall / overall.sum()])
    return match[:, :STATES], match[:, STATES]


def _log_chance(records: Records, chance: Chance, pairs: Pairs, row: Ints) -> Floats:
    return log_chance(records, chance, pairs, row[pairs.left] != row[pairs.right])


def terms_under(records: Records, weights: Weights, pairs: Pairs, row: Ints) -> Floats:
    """`link_terms`, for weights whose values were counted by the entities `row`."""
    return link_terms(records, weights, pairs, _log_chance(records, weights.chance, pairs, row))


def _log_odds(records: Records, weights: Weights, pairs: Pairs, row: Ints, known: Namesakes) -> tuple[Floats, Floats]:
    """The log odds of each link, and the part of them that allows for namesakes, by record."""
    log_odds, best = [], np.zeros(records.size)
    for batch in pairs.batches():
        terms = terms_under(records, weights, batch, row)
        log_odds.append(terms.sum(axis=0))
        np.maximum(best, best_name_odds(batch, terms[0], records.size), out=best)
    discount = known.discount(weights.namesake_rate, best)
    return np.concatenate(log_odds) + discount[pairs.left], discount


def learn(records: Records, links: Ragged, pairs: Pairs) -> Learned:
    """`links` lists each record's possible antecedents, and `pairs` compares them, in the same order."""
    size, rows = records.size, int(records.copies.sum())
    rng = np.random.default_rng(0)
    random = records.compare(*rng.integers(size, size=(2, min(MOST_RANDOM_PAIRS, size * size // 2))))
    sampled = np.flatnonzero(rng.random(size) * len(links.values) <= MOST_FITTED_PAIRS)
    fitted = pairs.take(links.places(sampled))

    # Firms and places with one name are taken to be one until the columns say otherwise. People are not.
    row = _likeliest_rows(links, _odds(pairs.name_odds) * (pairs.level[WHOLE_NAME] != Level.MISSING))
    assumed = np.array([np.append(field.prior.match, 1) for field in records.fields])
    weights = Weights(
        estimate_chance(records, row, random, settled=False),
        match=np.repeat(assumed[:, None], STATES, axis=1),
        overall=assumed,
        concentration=_concentration(min(size, rows) / 2, rows),
        trust_in_names=SMALL_TABLE / (SMALL_TABLE + size),
        namesake_rate=ASSUMED_RATE,
        taught=np.zeros((len(records.fields), STATES), np.float32),
    )
    no_links = np.zeros(len(fitted.left)), sampled[:0]
    weights = weights._replace(match=_match(records, fitted, predecessors(records, weights.chance), *no_links)[0])
    for number in range(ROUNDS):
        chance = estimate_chance(records, row, random, settled=True) if number else weights.chance
        weights = weights._replace(chance=chance)
        fitted_chance = _log_chance(records, chance, fitted, row)
        known = Namesakes.of(records, chance, row == np.arange(size))
        if not number:  # no namesakes have been seen yet
            known = known._replace(others=np.zeros(size))
        for step in range(STEPS):
            terms = link_terms(records, weights, fitted, fitted_chance)
            rate = weights.namesake_rate
            if not step or not number:
                rate, log_odds = fit_rate(records, fitted, terms, known, sampled, rate)
            else:
                log_odds = terms.sum(axis=0) + known.discount(rate, best_name_odds(fitted, terms[0], size))[fitted.left]
            posterior = _posterior(fitted, log_odds) * (fitted.alike if number + step == 0 else 1)
            match, overall = _match(records, fitted, predecessors(records, chance), posterior, sampled)
            entities = size * (1 - posterior.sum() / len(sampled))
            concentration = _concentration(min(entities, rows), rows)
            weights = weights._replace(match=match, overall=overall, concentration=concentration, namesake_rate=rate)
        log_odds, discount = _log_odds(records, weights, pairs, row, known)
        counted, row = row, _likeliest_rows(links, _odds(log_odds))
    return Learned(weights, counted, log_odds, discount, row)
