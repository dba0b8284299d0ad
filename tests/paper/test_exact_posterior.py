"""The sampler against a posterior enumerated from the joint density in docs/model.md, written out here afresh."""

import math
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest

from canon.models.base import Schedule
from canon.models.constraints import Different, Same
from canon.models.paper import features, kernels, priors

SWEEPS = 30_000
TOLERANCE = 0.015
TAU, LAM, EPSILON, SMOOTHING = 0.8, 1.4, 0.2, 0.7
ALPHA = (1.5, 0.6, 2.0)
FIRST_WORD, LAST_WORD = (0.9, -0.4, 0.0), (-0.3, 0.8, 0.2)
PRIOR_STEP = (0, 1, 1.5)
OFF = {"features": False, "context": False, "noise": False, "transitions": False}


@dataclass
class Case:
    mentions: list[str]
    contexts: list[str]
    seed: tuple[str, ...] = ("", "Kell")
    switches: dict = field(default_factory=dict)
    constraints: tuple = ()
    pruning: dict = field(default_factory=dict)

    def on(self, name):
        return self.switches.get(name, True) and not self.switches.get("infer_columns")

    @property
    def columns(self):
        return len(self.seed) + bool(self.switches.get("infer_columns"))


def polya(sequence, prior, total):
    """The probability of a sequence with its Dirichlet summed out, one item at a time."""
    seen, probability = Counter(), 1.0
    for i, item in enumerate(sequence):
        probability *= (seen[item] + prior(item)) / (i + total)
        seen[item] += 1
    return probability


def choice(case, column, place, length):
    def score(c):
        return math.exp(case.on("features") * (FIRST_WORD[c] * (place == 0) + LAST_WORD[c] * (place == length - 1)))

    return score(column) / sum(map(score, range(case.columns)))


def row_density(case, rows):
    """The prior of a partition, in which row 0 is the seed's, and the probability of the contexts."""
    density, sizes = 1.0, Counter([0])
    for row in rows:
        density *= (sizes[row] or TAU) / (sizes.total() + TAU)
        sizes[row] += 1
    vocabulary = len(set(" ".join(case.contexts).split()))
    for row in set(rows) if case.on("context") else ():
        words = [word for r, text in zip(rows, case.contexts, strict=True) if r == row for word in text.split()]
        density *= polya(words, lambda _: LAM - 1, (LAM - 1) * vocabulary)
    return density


def path_density(case, paths):
    """The columns of all words, and which of them are noise."""
    density, words = 1.0, " ".join(case.mentions).split()
    for text, path in zip(case.mentions, paths, strict=True):
        for place, (word, (column, noisy)) in enumerate(zip(text.split(), path, strict=True)):
            if not case.switches.get("infer_columns"):
                density *= choice(case, column, place, len(path))
            if case.on("noise"):
                density *= EPSILON * words.count(word) / len(words) if noisy else 1 - EPSILON
    steps = [(a, b) for path in paths for (a, _), (b, _) in pairwise(path)]
    for column in range(case.columns) if case.on("transitions") else ():
        counts = [SMOOTHING + PRIOR_STEP[2] * ((column, b) == PRIOR_STEP[:2]) for b in range(case.columns)]
        density *= polya([b for a, b in steps if a == column], counts.__getitem__, sum(counts))
    for column in range(case.columns - 1) if case.switches.get("infer_columns") else ():
        density *= polya([c == column for path in paths for c, _ in path if c >= column], lambda _: 1, 2)
    return density


def cell_density(case, rows, paths):
    """The cells that the seed and the words imply, or 0 if two words disagree on one."""
    cells = {(0, column): word for column, word in enumerate(case.seed) if word}
    for text, row, path in zip(case.mentions, rows, paths, strict=True):
        for word, (column, noisy) in zip(text.split(), path, strict=True):
            if not noisy and cells.setdefault((row, column), word) != word:
                return 0.0
    vocabulary = len(set(" ".join([*case.mentions, *case.seed]).split()))
    density = 1.0
    for column in range(case.columns):
        alpha = ALPHA[column] if column < len(case.seed) else priors.CLOSED_ALPHA
        words = [word for (_, c), word in cells.items() if c == column]
        density *= polya(words, lambda _, share=alpha / vocabulary: share, alpha)
    return density


def relabel(rows):
    labels = {0: 0}
    return tuple(labels.setdefault(row, len(labels)) for row in rows)


def obeys(rows, constraint):
    if isinstance(constraint, Same):
        return len({rows[m] for m in constraint.mentions}) == 1
    return rows[constraint.mention] != rows[constraint.other]


def enumerate_joint(case):
    size = len(case.mentions)
    partitions = {relabel(rows) for rows in product(range(size + 1), repeat=size)}
    partitions = {rows: row_density(case, rows) for rows in partitions if all(obeys(rows, c) for c in case.constraints)}
    steps = list(product(range(case.columns), (False, True) if case.on("noise") else (False,)))
    joint = {}
    for paths in product(*(product(steps, repeat=len(text.split())) for text in case.mentions)):
        density = path_density(case, paths)
        for rows, prior in partitions.items():
            if cells := cell_density(case, rows, paths):
                joint[rows, paths] = prior * density * cells
    return joint


def marginals(weights):
    """The probabilities of each partition, of each two mentions sharing a row, and of each mention's columns."""
    shares, total = Counter(), sum(weights.values())
    for (rows, paths), weight in weights.items():
        together = [("together", a, b) for a, row in enumerate((0, *rows)) for b in range(a) if (0, *rows)[b] == row]
        for event in [rows, *together, *enumerate(paths)]:
            shares[event] += weight / total
    return shares


def run_chain(build, case, sweeps):
    """How often each state came up, and the log density that the sampler reported for it."""
    columns = len(case.seed)
    beta = np.zeros((columns, len(features.FEATURES)))
    beta[:, features.FEATURES.index("first word")] = FIRST_WORD[:columns]
    beta[:, features.FEATURES.index("last word")] = LAST_WORD[:columns]
    model = build(
        pd.DataFrame({"mention": case.mentions, "left": case.contexts}),
        pd.DataFrame([case.seed], columns=list("abc"[:columns])),
        case.constraints,
        **{"alpha": ALPHA[:columns], "beta": beta.tolist(), "tau": TAU, "lam": LAM, "epsilon": EPSILON},
        **{"transition_counts": [PRIOR_STEP], "transition_smoothing": SMOOTHING},
        **{"common_context": 0, "m_step_every": 0, **case.switches},
    )
    model.names = model.names._replace(**case.pruning)
    rng, schedule = np.random.default_rng(0), Schedule(sweeps, 0, 1)
    state, visits, logs = model.start(rng), Counter(), {}
    spans = list(pairwise(model.names.starts.tolist()))
    for number in range(1, sweeps + 1):
        log, _ = model.sweep(state, rng, number, schedule)
        steps = tuple(zip(state["column"].tolist(), state["noisy"].tolist(), strict=True))
        key = relabel(state["row"].tolist()), tuple(steps[low:high] for low, high in spans)
        visits[key] += 1
        logs[key] = log
    return visits, logs


def largest_gap(visits, joint):
    found, wanted = marginals(visits), marginals(joint)
    return max(abs(found[event] - wanted[event]) for event in found | wanted)


SHORT = ["Ada Kell", "Kell", "Ada", "Voss"], ["won won vote", "vote", "won lost", "lost lost"]
LONG = ["Ada Voss Kell", "Ada Ada"], ["won", "won vote"]
CASES = {
    "all extensions": Case(*SHORT),
    "double claims": Case(*LONG, seed=("", "", "Kell")),
    "hard pruning": Case(*SHORT, pruning={"long_list": 1, "negligible": 0.6}),
    "no extensions": Case(*SHORT, seed=("", "Kell", ""), switches=OFF),
    "inferred columns": Case(*SHORT, switches={"infer_columns": True}),
    "constraints": Case(*SHORT, constraints=(Same((0, 2)), Different(2, 3))),
}


@pytest.fixture(autouse=True)
def one_spare_column(monkeypatch):
    monkeypatch.setattr(priors, "SPARE_COLUMNS", 1)
    monkeypatch.setattr(priors, "CLOSED_ALPHA", 0.9)


@pytest.mark.parametrize("name", CASES)
def test_frequencies_match_the_enumerated_posterior(build, name):
    joint = enumerate_joint(CASES[name])
    visits, logs = run_chain(build, CASES[name], SWEEPS)
    assert visits.keys() <= joint.keys()
    assert list(logs.values()) == pytest.approx([math.log(joint[state]) for state in logs])
    assert largest_gap(visits, joint) < TOLERANCE


def always_accept(names, contexts, table, weights, work, order, u, draws):
    u[:, 2] = 0


def always_the_seed_as_outsider(names, contexts, table, weights, work, order, u, draws):
    u[:, 0] = 0


@pytest.mark.parametrize(
    ("name", "fault"), [("double claims", always_accept), ("all extensions", always_the_seed_as_outsider)]
)
def test_a_wrong_sampler_fails(build, monkeypatch, name, fault):
    move = kernels.move_mentions

    def wrong_move(*arguments):
        fault(*arguments)
        move(*arguments)

    monkeypatch.setattr(kernels, "move_mentions", wrong_move)
    visits, _ = run_chain(build, CASES[name], SWEEPS)
    assert largest_gap(visits, enumerate_joint(CASES[name])) > 1.5 * TOLERANCE
