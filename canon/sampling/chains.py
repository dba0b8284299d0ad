"""One Markov chain, and the rule that says when a set of chains has run long enough."""

import time
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from canon.arrays import Ints, Ragged
from canon.models.base import Model, Sample, Schedule, State
from canon.sampling.tally import match_rows

CHECK_EVERY = 4
FEWEST_SAMPLES = (8, 32)
FEWEST_GROUP_SAMPLES = 250_000
"""A chain keeps this many samples times groups, within the bounds above, before it may stop."""
SMALL_CORPUS_ERROR = 0.005
SMALL_CORPUS_GROUPS = 400
MOST_GROUP_SAMPLES = 16_000_000
"""The chains stop at this many samples times groups, which bounds the time and memory that doubtful names take."""


class Step(NamedTuple):
    log_probability: float
    rows: int
    seconds: float


@dataclass
class Chain:
    rng: np.random.Generator
    state: State
    steps: list[Step] = field(default_factory=list)
    kept: list[Sample] = field(default_factory=list)


def start_chain(model: Model, seed: int, number: int) -> Chain:
    rng = np.random.default_rng([seed, number])
    return Chain(rng, model.start(rng))


class Stretch(NamedTuple):
    """Some sweeps of a chain, each with its sample if that is kept, and where they left the chain."""

    rng: np.random.Generator
    state: State
    sweeps: list[tuple[Step, Sample | None]]


def advance(model: Model, schedule: Schedule, rng: np.random.Generator, state: State, numbers: range) -> Stretch:
    """Run the sweeps with these numbers. It needs none of the chain's past, so it can run anywhere."""
    sweeps = []
    for number in numbers:
        began = time.perf_counter()
        log_probability, rows = model.sweep(state, rng, number, schedule)
        step = Step(float(log_probability), int(rows), time.perf_counter() - began)
        sweeps.append((step, model.sample(state) if schedule.keeps(number) else None))
    return Stretch(rng, state, sweeps)


def extend(chains: list[Chain], stretches: list[Stretch], schedule: Schedule, weight: Ints) -> bool:
    """Add the stretches, and say whether the run is over. It ends at the same sweep however long they are."""
    for chain, stretch in zip(chains, stretches, strict=True):
        chain.rng, chain.state = stretch.rng, stretch.state
    for sweeps in zip(*(stretch.sweeps for stretch in stretches), strict=True):
        for chain, (step, sample) in zip(chains, sweeps, strict=True):
            chain.steps.append(step)
            if sample is not None:
                chain.kept.append(sample)
        if len(chains[0].steps) == schedule.sweeps or (schedule.stops_when_settled and settled(chains, weight)):
            return True
    return False


def disagreement(one: Sample, other: Sample, weight: Ints) -> float:
    """The share of the mentions that the two samples place differently."""
    members = Ragged.from_pairs(one.row, np.arange(len(one.row)), len(one.cells))
    label, _ = match_rows(other.row, len(other.cells), *members, weight[members.values], 0)
    return float(np.average(label[other.row] != one.row, weights=weight))


def settled(chains: list[Chain], weight: Ints) -> bool:
    """Whether more samples would change the mentions' probabilities little.

    Two far-apart samples disagree on about 2 p (1 - p) of the mentions, which gives the root mean square Monte Carlo
    error. A large corpus, whose sweeps are dear, is allowed a larger error.
    """
    each = len(chains[0].kept)
    if each < np.clip(FEWEST_GROUP_SAMPLES / len(weight), *FEWEST_SAMPLES) or each % CHECK_EVERY:
        return False
    samples = each * len(chains)
    error = np.sqrt(disagreement(chains[0].kept[0], chains[-1].kept[-1], weight) / 2 / samples)
    allowed = SMALL_CORPUS_ERROR * max(1, len(weight) / SMALL_CORPUS_GROUPS) ** (1 / 3)
    return bool(error <= allowed) or samples * len(weight) >= MOST_GROUP_SAMPLES
