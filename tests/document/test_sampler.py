"""The moves against an enumerated posterior, whose density is written here again from docs/document-model.md."""

from collections import Counter, defaultdict
from itertools import combinations, product
from math import exp, log, prod

import numpy as np
import pytest

from canon.arrays import Ragged
from canon.models.document import sampler

SWEEPS = 20_000
TOLERANCE = 0.02
GROUPS = 6


def invent(seed, seeds=(), apart=(), must_link=()):
    """Six groups with random links, and two columns of three values."""
    rng = np.random.default_rng(seed)
    targets = [[dict(must_link)[g]] if g in dict(must_link) else [*range(max(g - 3, 0), g), -1] for g in range(GROUPS)]
    probability = np.concatenate([rng.dirichlet(np.full(len(own), 3)) for own in targets]).astype(np.float32)
    barred = [[b if a == g else a for a, b in apart if g in (a, b)] for g in range(GROUPS)]
    links = sampler.Links(
        *Ragged.from_lists(targets), probability, np.isin(np.arange(GROUPS), seeds), *Ragged.from_lists(barred)
    )
    values = [(v // 3, log(0.2), log(3.5), log(0.3)) for v in range(6)]
    shown = [[3 * column + rng.integers(3) for column in range(2) if rng.random() < 0.8] for _ in range(GROUPS)]
    return links, sampler.Cells(*Ragged.from_lists(shown), np.array(values, sampler.VALUE))


def cell_weight(cells, shown):
    def ratio(true, value):
        return exp(cells.values["log_copy" if value == true else "log_miss"][value])

    if len(shown) < 2:
        return 1
    prior = {true: exp(cells.values["log_prior"][true]) for true in set(shown)}
    other = (1 - sum(prior.values())) * exp(sum(cells.values["log_miss"][value] for value in shown))
    return other + sum(chance * prod(ratio(true, value) for value in shown) for true, chance in prior.items())


def weigh(links, cells, choices):
    """The rows that these links make, and their weight."""
    rows, columns = [], defaultdict(list)
    for g, choice in enumerate(choices):
        rows.append(g if links.target[choice] < 0 else rows[links.target[choice]])
        for value in cells.shown[cells.starts[g] : cells.starts[g + 1]]:
            columns[rows[g], cells.values["column"][value]].append(value)
    apart = Ragged(links.apart_starts, links.apart)
    barred = [*zip(apart.owners, apart.values, strict=True), *combinations(np.flatnonzero(links.is_seed), 2)]
    if any(rows[a] == rows[b] for a, b in barred):
        return rows, 0
    return rows, prod(links.probability[list(choices)].tolist()) * prod(cell_weight(cells, c) for c in columns.values())


def features(rows):
    """Which pairs share a row, and the number of rows."""
    return np.array(
        [a == b for a, b in combinations(rows, 2)] + [len(set(rows)) == k + 1 for k in range(GROUPS)], float
    )


def exact(links, cells):
    states = [weigh(links, cells, choices) for choices in product(*map(range, links.starts[:-1], links.starts[1:]))]
    return sum(weight * features(rows) for rows, weight in states) / sum(weight for _, weight in states)


def sampled(links, cells, gibbs_rate, tries=1):
    forest, seen, density = sampler.Forest.empty(cells, 5), Counter(), -np.inf
    for _ in range(SWEEPS):
        before = density
        for _ in range(tries):
            sampler.sweep(links, cells, forest, gibbs_rate)
            density, rows = sampler.sweep(links, cells, forest, gibbs_rate)
            if density >= before:
                break
        seen[tuple(forest.groups["row"].tolist())] += 1
    owners = Ragged(links.starts, links.target).owners
    last_rows, weight = weigh(links, cells, np.flatnonzero(links.target == forest.groups["antecedent"][owners]))
    assert (density, rows) == (pytest.approx(log(weight), abs=0.01), len(set(last_rows)))
    return sum(count * features(rows) for rows, count in seen.items()) / SWEEPS


def gap(case, **moves):
    truth = exact(*case)
    assert ((truth > 0.15) & (truth < 0.85)).sum() >= 4, "the case leaves too little in doubt"
    return np.abs(sampled(*case, **moves) - truth).max()


@pytest.mark.parametrize("gibbs_rate", [0.0, 0.5, 1.0], ids=["metropolis", "both", "gibbs"])
@pytest.mark.parametrize(
    "constraints",
    [{}, {"seeds": (0, 3)}, {"apart": [(1, 4)], "must_link": [(5, 1)]}],
    ids=["free", "seeds", "decisions"],
)
def test_each_kind_of_move_matches_the_posterior(constraints, gibbs_rate):
    assert gap(invent(len(constraints), **constraints), gibbs_rate=gibbs_rate) < TOLERANCE


def test_a_sampler_that_tries_again_after_a_fall_would_not_match():
    assert gap(invent(0), gibbs_rate=0.0, tries=5) > 3 * TOLERANCE
