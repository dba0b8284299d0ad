"""The paper's model, bound to a corpus."""

import math
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np

from canon.arrays import Floats, Ints, Ragged
from canon.corpus.encoding import Corpus
from canon.models.base import Parts, Sample, Schedule, State, given_kinds, name_letters
from canon.models.constraints import Bundles
from canon.models.paper import explain, features, fitting, kernels, table_kernels
from canon.models.paper.arrays import Names, Table, Weights, new_work, seeded_table
from canon.models.paper.data import read_contexts, read_vocabulary
from canon.models.paper.priors import derive_priors
from canon.models.paper.settings import PaperSettings

DEFAULT_PENALTY = 1.0
DEFAULT_COMMON_CONTEXT = 0.5
FIRST_SHARPNESS = 2
"""The first table is built with p(c | f) raised to this power. The first use of a spelling decides where all its
other uses go, so a column that suits it badly would cost the table many times over."""
SMALLEST = 1e-100
"""A floor under drawn probabilities, which keeps their logarithms finite."""


def table_of(state: State) -> Table:
    return Table(*(state[name] for name in Table._fields))


class PaperModel:
    """Monte Carlo EM: sweeps sample rows and columns, and now and then τ and β are fitted to the samples."""

    terms: Sequence[str] = explain.TERMS
    info: Mapping[str, Any] = MappingProxyType({})

    def __init__(self, corpus: Corpus, bundles: Bundles, settings: PaperSettings) -> None:
        self.settings = settings
        self.seed_columns = len(corpus.seeds.columns)
        vocabulary = read_vocabulary(corpus)
        self.values: Sequence[str] = vocabulary.values
        active = np.flatnonzero(~bundles.excluded & (vocabulary.tokens.lengths[corpus.spelling] > 0))
        active = active[np.argsort(corpus.spelling[active], kind="stable")]  # Alike work in a row runs faster.
        self.spelling = corpus.spelling[active]
        counts = np.bincount(self.spelling, minlength=vocabulary.tokens.size)
        self.priors = derive_priors(settings, vocabulary, corpus.seeds.columns, counts)

        bundle = bundles.bundle[active].astype(np.int32)
        self.members = Ragged.from_pairs(bundle[bundle >= 0], np.flatnonzero(bundle >= 0), bundles.size)
        keys = np.where(bundle >= 0, len(corpus.spelling) + bundle, active)
        _, self.leader, self.mention_group = np.unique(keys, return_index=True, return_inverse=True)
        self.group: Ints = np.full(len(corpus.spelling), -1, np.int32)
        self.group[active] = self.mention_group
        self.kind = given_kinds(corpus, self.group)
        self.anchor = name_letters(corpus.names)[self.spelling[self.leader]]

        tokens = vocabulary.tokens.take(self.spelling)
        distinct, pattern = np.unique(vocabulary.bits, return_inverse=True)
        self.patterns = features.unpack(distinct)
        columns = len(self.priors.alpha)
        inferred = (f"column {number + 1}" for number in range(self.seed_columns, columns))
        self.columns: Sequence[str] = [*corpus.seeds.columns, *inferred]
        noise = np.bincount(tokens.values)[tokens.values] / max(len(tokens.values), 1)
        noise *= settings.epsilon / (1 - settings.epsilon)
        if not settings.noise:  # Noise stays only where there may be no table without it.
            tied = np.append(self.members.lengths, 0)[bundle] > 1
            noise *= (tied | (tokens.lengths > columns))[tokens.owners]
        apart = Ragged.from_pairs(bundles.apart.ravel(), bundles.apart[:, ::-1].ravel(), bundles.size)
        seed_cells = np.full((len(vocabulary.seed_cells), columns), -1, np.int32)
        seed_cells[:, : self.seed_columns] = vocabulary.seed_cells
        self.names = Names(
            starts=tokens.starts,
            word=tokens.values,
            pattern=pattern.astype(np.int32)[vocabulary.tokens.places(self.spelling)],
            noise=noise,
            alpha=self.priors.alpha,
            base=1 / max(len(self.values), 1),
            seeds=len(seed_cells),
            seed_cells=seed_cells,
            bundle=bundle,
            apart_starts=apart.starts,
            apart=apart.values,
        )
        common = DEFAULT_COMMON_CONTEXT if settings.common_context is None else settings.common_context
        self.contexts = read_contexts(corpus.context[active, : None if settings.context else 0], settings.lam, common)
        # With neither features nor transitions, a name fits almost any columns. Chains that tried them all would
        # agree on no cell, so they start from one table and do not swap cells.
        self._alike_columns = not (settings.features or settings.transitions)
        self._in_order = np.arange(len(active))
        self._log_clean = np.count_nonzero(noise) * math.log1p(-settings.epsilon)

    def start(self, rng: np.random.Generator) -> State:
        """Place the mentions one by one: names of several words first, and the commoner spellings first."""
        names, columns = self.names, len(self.priors.alpha)
        prior = self.priors.transitions
        state: State = {
            **seeded_table(names, self.contexts, len(self.values))._asdict(),
            "beta": self.priors.beta.copy(),
            "tau": np.array([self.settings.tau], np.float64),
            "choice": np.exp(fitting.log_choice(self.patterns, self.priors.beta)).clip(SMALLEST),
            "transition": prior / prior.sum(axis=1, keepdims=True),
            "summed_choices": np.zeros((len(self.patterns), columns)),
            "summed_rows": np.zeros(1),
        }
        if not self.settings.transitions:
            state["transition"][:] = 1
        if self.settings.infer_columns:
            state["choice"][:] = _sticks(np.full(columns, 0.5))
        if self._alike_columns:
            rng = np.random.default_rng(0)
        counts = np.bincount(self.spelling)
        rank = (counts * rng.uniform(1, 2, len(counts)))[self.spelling]
        order = np.lexsort((-rank, np.diff(names.starts) == 1))
        sharp = (state["choice"] / state["choice"].max(axis=1, keepdims=True)) ** FIRST_SHARPNESS
        self._move(state | {"choice": sharp.clip(1e-15)}, rng, order)
        return state

    def sweep(self, state: State, rng: np.random.Generator, number: int, schedule: Schedule) -> tuple[float, int]:
        self._move(state, rng, self._in_order)
        table, weights = table_of(state), weights_of(state)
        if not self._alike_columns:
            pairs = rng.integers(len(self.priors.alpha), size=(table.marks[1], 2))
            log_choice, log_transition = np.log(weights.choice), np.log(weights.transition)
            table_kernels.swap_cells(self.names, table, log_choice, log_transition, pairs, rng.random(len(pairs)))

        choices, steps = np.zeros_like(weights.choice), np.zeros_like(weights.transition)
        log = table_kernels.tally(self.names, table, weights, choices, steps) + self._log_clean
        log += self._redraw_column_priors(state, rng, choices, steps)
        rows = len(table.size) - int(table.marks[0])
        if every := self.settings.m_step_every:
            state["summed_choices"] += choices
            state["summed_rows"] += rows - self.names.seeds
            if number % every == 0 and number < schedule.sweeps:
                self._maximise(state, every)
        return float(log), rows

    def _move(self, state: State, rng: np.random.Generator, order: Ints) -> None:
        names, table, weights = self.names, table_of(state), weights_of(state)
        work = new_work(table)
        kernels.index_cells(table, work)
        draws = rng.random((len(order), 3)), rng.random(len(names.word))
        kernels.move_mentions(names, self.contexts, table, weights, work, order, *draws)
        if self.members.size:
            u = rng.random((self.members.size, 2))
            kernels.move_bundles(names, self.contexts, table, work, weights.tau, *self.members, u)

    def _redraw_column_priors(self, state: State, rng: np.random.Generator, choices: Floats, steps: Floats) -> float:
        """Draw the transitions, or the columns' shares. Returns the columns' log density with those summed out."""
        if self.settings.infer_columns:
            used = choices.sum(axis=0)
            later = used.sum() - used.cumsum()
            state["choice"][:] = _sticks(rng.beta(1 + used, 1 + later))
            return fitting.log_polya(np.stack([used, later], axis=1)[:-1], np.ones(2))
        log = float((choices * np.log(state["choice"])).sum())
        if self.settings.transitions:
            drawn = rng.standard_gamma(self.priors.transitions + steps).clip(SMALLEST)
            state["transition"][:] = drawn / drawn.sum(axis=1, keepdims=True)
            log += fitting.log_polya(steps, self.priors.transitions)
        return log

    def _maximise(self, state: State, samples: int) -> None:
        """The M-step, on the mean counts of the sweeps since the last one."""
        new_rows = float(state["summed_rows"][0]) / samples
        state["tau"][0] = fitting.fit_tau(new_rows, len(self.spelling), self.names.seeds, float(state["tau"][0]))
        if self.settings.features:
            penalty = DEFAULT_PENALTY if self.settings.mu is None else self.settings.mu
            state["beta"][:] = fitting.fit_beta(
                self.patterns, state["summed_choices"] / samples, penalty, state["beta"]
            )
            state["choice"][:] = np.exp(fitting.log_choice(self.patterns, state["beta"])).clip(SMALLEST)
        state["summed_choices"][:] = 0
        state["summed_rows"][:] = 0

    def sample(self, state: State) -> Sample:
        columns = max(self.seed_columns, int(np.flatnonzero(state["filled"]).max(initial=0)) + 1)
        parameters = {name: state[name].copy() for name in ("beta", "tau", "choice", "transition")}
        return Sample(state["row"][self.leader], state["cell"][: state["marks"][1], :columns].copy(), parameters)

    def completed(self, sample: Sample) -> Sample:
        return sample

    def evidence(self, table: Sample, groups: Ints, rows: Ints) -> Floats:
        return explain.evidence(self.names, self.contexts, self.mention_group, table, groups, rows)

    def fitted(self, table: Sample) -> State:
        return {}

    def calibration(self, table: Sample, share: Floats) -> None:
        return None

    def parts(self, table: Sample) -> Parts:
        return explain.parts(self.names, self.mention_group, table)


def weights_of(state: State) -> Weights:
    return Weights(state["choice"], state["transition"], float(state["tau"][0]))


def _sticks(breaks: Floats) -> Floats:
    """Stick-breaking shares. The last column takes what is left."""
    left = np.concatenate([[1.0], np.cumprod(1 - breaks[:-1])])
    return (left * np.append(breaks[:-1], 1.0)).clip(SMALLEST)
