"""The moves against an enumerated posterior, whose density is written here again from docs/document-model.md."""

from collections import Counter, defaultdict
from itertools import combinations, product
from math import exp, inf, lgamma, log

import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp

import canon
from canon.models.document import kernels
from canon.models.document.records import CONNECTS, DESCRIBES, IDENTIFIES, RECURS
from canon.sampling.problem import Problem

SWEEPS = 25_000
TOLERANCE = 0.02
FARM, SHIP = "barley plough orchard", "harbour anchor keel"


def pose(documents, seeds=None, constraints=(), namesakes=1.0):
    rows = [(f"d{d}", name, context) for d, (context, names) in enumerate(documents) for name in names.split(" / ")]
    mentions = pd.DataFrame(rows, columns=["doc_id", "mention", "left"])
    settings = canon.Settings(canon.DocumentSettings(namesakes=namesakes))
    return Problem.pose(mentions, seeds, None, settings, constraints).model


def relatives():
    documents = [
        (FARM, "Ada Kell / Kell"),
        (FARM, "Dr. Kell / Kell"),
        (SHIP, "Sen. Aron Kell / A. Kell"),
        (SHIP, "Kell"),
    ]
    return pose(documents, namesakes=30)


def two_readings():
    return pose([(FARM, "Ryan Ault / Ryan"), (FARM, "Paul Ryan / Ryan"), (SHIP, "Ryan / Ault")], namesakes=20)


def namesakes():
    """Seven groups in one list, so that candidates are drawn at random."""
    return pose([(context, "Ivo Brandt") for context in (FARM, FARM, FARM, SHIP, SHIP, "", "")], namesakes=1000)


def constrained():
    documents = [(FARM, "Ada Kell / Kell"), (FARM, "Kell"), (SHIP, "Ada Kell / Kell"), (SHIP, "Kell")]
    seeds = pd.DataFrame({"first": ["Ada"], "last": ["Kell"]})
    return pose(documents, seeds, [canon.Same((2, 5)), canon.Different(0, 4)], namesakes=60)


def log_cell(terms, counts):
    values, uses = terms.values, sum(counts.values())
    does = values["does"][next(iter(counts))]
    priors = sum(float(values["log_prior"][v]) for v in counts)
    spelt = [n for v, n in counts.items() if not values["letters"][v]]
    minority = (sum(spelt) - max(spelt, default=0)) * kernels.LOG_MINORITY_USE
    if does == RECURS:
        urn = lgamma(kernels.HABIT) - lgamma(kernels.HABIT + uses)
        for v, n in counts.items():
            share = float(values["share"][v])
            urn += lgamma(n + kernels.HABIT * share) - lgamma(kernels.HABIT * share)
            urn += n * (float(values["log_prior"][v]) - log(share))
        return urn
    if len(counts) == 1:
        return priors
    if does == DESCRIBES:
        return priors + (len(counts) - 1) * kernels.LOG_NEW_DESCRIPTION + minority / 2
    if does == CONNECTS:
        return 0.0 if any(values["mask"][v].bit_count() == 2 for v in counts) else kernels.LOG_DISCONNECTED
    assert does == IDENTIFIES

    def log_shown(true, shown):
        v, w = values[true], values[shown]
        if w["letters"] and w["initial"] == v["initial"]:
            return 0.0
        for variant in terms.variants[v["variant_first"] : v["variant_end"]]:
            if variant["value"] == shown:
                return float(variant["log_once"] + counts[shown] * variant["log_each"])
        return float(w["log_prior"] + counts[shown] * w["log_conflict"])

    options = [float(values["log_prior"][v]) + sum(log_shown(v, w) for w in counts if w != v) for v in counts]
    return logsumexp(options) + minority


def log_row(terms, members):
    """`members` maps each group of the row to its reading."""
    groups, total = terms.groups, 0.0
    cells, tables = defaultdict(Counter), defaultdict(list)
    for g, r in sorted(members.items()):
        tables[groups["passage_first"][g]].append((groups[g], terms.readings[r]))
        for v in terms.reading_values[terms.readings["first"][r] : terms.readings["end"][r]]:
            cells[terms.values["cell"][v]][v] += 1
    total += sum(log_cell(terms, counts) for counts in cells.values())
    for (_, opening), *later in tables.values():
        total += float(opening["log_first"]) + sum(float(r["log_later"] - g["log_tables"]) for g, r in later)
    for table in tables.values():
        for (g, r), (h, s) in combinations(table, 2):
            total += float(r["bare"] * h["log_pull"] + s["bare"] * g["log_pull"])
            total += float(r["log_beside"] * (h["fullness"] > 1) + s["log_beside"] * (g["fullness"] > 1))
    total += sum(lgamma(1 + n) for kin, n in Counter(groups["kin"][g] for g in members).items() if kin >= 0)

    entering, fame = [table[0][0]["topic"] for table in tables.values()], 0
    while entering:
        counts = Counter(entering)
        fame += counts.pop(-1, 0)
        for topic, n in counts.items():
            total += float(terms.topics["log_new"][topic] - n * terms.topics["log_total"][topic]) + lgamma(n)
        entering = [terms.topics["parent"][topic] for topic in counts]
    seeded = sum(groups["seed"][g] for g in members)
    total += terms.log_new + kernels.FAME_POWER * lgamma(fame) - fame * terms.log_total
    return -inf if seeded > 1 else total + kernels.LOG_SEED_IS_NAMED * (seeded and fame > 1)


def log_density(model, rows, readings):
    index = model.index
    for unit in range(len(index.unit_starts) - 1):
        own = {rows[g] for g in index.unit_groups[index.unit_starts[unit] : index.unit_starts[unit + 1]]}
        if len(own) > 1 or any(
            rows[g] in own for g in index.apart[index.apart_starts[unit] : index.apart_starts[unit + 1]]
        ):
            return -inf
    return sum(log_row(model.density, {g: readings[g] for g, r in enumerate(rows) if r == row}) for row in set(rows))


def partitions(size):
    if size == 0:
        yield ()
        return
    for rest in partitions(size - 1):
        yield from ((*rest, row) for row in range(max(rest, default=-1) + 2))


def features(rows, readings, model):
    """Which pairs share a row, the number of rows, and who is read in the first way."""
    together = [a == b for a, b in combinations(rows, 2)]
    counts = [len(set(rows)) == k for k in range(1, len(rows) + 1)]
    return np.array([*together, *counts, *np.equal(readings, model.density.groups["reading_first"])], float)


def exact(model):
    groups = model.density.groups
    choices = list(product(*map(range, groups["reading_first"], groups["reading_end"])))
    states = [(rows, readings) for rows in partitions(len(groups)) for readings in choices]
    weights = np.array([log_density(model, *state) for state in states])
    chances = np.exp(weights - logsumexp(weights))
    return sum(chance * features(*state, model) for chance, state in zip(chances, states, strict=True) if chance > 1e-9)


def sampled(model, visit_rate=1.0, anchor_rate=0.5, kin_rate=0.5, tries=1):
    seating = model._seating(model.start(np.random.default_rng(5)))
    groups = model.density.groups
    seating.seats["visit_rate"], groups["anchor_rate"] = visit_rate, anchor_rate
    groups["kin_rate"] = kin_rate * ((groups["kin"] >= 0) & (groups["unit"] < 0))
    order, seen = np.tile(np.arange(len(groups), dtype=np.int32), 5), Counter()
    for _ in range(SWEEPS):
        before = seating.totals["log"][0]
        for _ in range(tries):
            kernels.sweep(model.density, model.index, seating, order, 1.0, kernels.SAMPLING)
            if seating.totals["log"][0] > before - 1e-3:
                break
        seen[tuple(seating.seats["row"].tolist()), tuple(seating.seats["reading"].tolist())] += 1
    state = seating.seats["row"].tolist(), seating.seats["reading"].tolist()
    assert exp(seating.totals["log"][0] - log_density(model, *state)) == pytest.approx(1, abs=0.05)
    return sum(count * features(*state, model) for state, count in seen.items()) / SWEEPS


@pytest.fixture(scope="module")
def truths():
    return {}


def gap(truths, build, **moves):
    model = build()
    if build not in truths:
        truths[build] = exact(model)
    assert ((truths[build] > 0.15) & (truths[build] < 0.85)).sum() >= 4, "the case leaves too little in doubt"
    return np.abs(sampled(model, **moves) - truths[build]).max()


@pytest.mark.parametrize("build", [relatives, two_readings, namesakes, constrained])
def test_all_moves_together_match_the_posterior(truths, build):
    assert gap(truths, build) < TOLERANCE


@pytest.mark.parametrize(
    "moves",
    [
        pytest.param({"anchor_rate": 0, "kin_rate": 0}, id="groups and tables"),
        pytest.param({"visit_rate": 0, "kin_rate": 0, "anchor_rate": 1}, id="split and merge"),
        pytest.param({"visit_rate": 0.1, "anchor_rate": 0.05, "kin_rate": 1}, id="mostly spellings and subjects"),
    ],
)
@pytest.mark.parametrize("build", [relatives, namesakes])
def test_each_kind_of_move_matches_the_posterior(truths, build, moves):
    assert gap(truths, build, **moves) < 1.5 * TOLERANCE


def test_a_sampler_that_tries_again_after_a_fall_would_not_match(truths):
    assert gap(truths, namesakes, tries=5) > 3 * TOLERANCE
