"""Empirical Bayes: the model's parameters, estimated once from the names as they are first read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from canon.arrays import Flags, Floats, Ints, first_by, pair_keys
from canon.mentions import lexicon
from canon.models.document.groups import Groups
from canon.models.document.readings import Readings
from canon.models.document.schema import CORE_ROLES, Role

IMAGINED_NAMES = 200
"""How many names the census frequencies count as, against the corpus's own."""
UNSEEN_BEARERS = 0.2
RARE = {Role.GIVEN: 2e-4, Role.MIDDLE: 2e-3, Role.FAMILY: 2e-5, Role.SUFFIX: 0.3, Role.NAME: 1e-4, Role.ALIAS: 1.0}
ONE_INITIAL = 1 / 16
IMAGINED_FORMS = 8
OPENS = (0.25, 0.85)
"""The prior chance that a short name, and that a full one, is the first for its entity in a passage."""
USUAL_SPREAD = 0.3
SPREAD_DOUBT = 1.5
SPREADS = np.geomspace(0.003, 100, 31)
MOST_NAMES_FITTED = 40_000
MOST_CONCENTRATION = 4


@dataclass(frozen=True)
class Estimates:
    readings: Readings
    groups: Groups
    topics: Ints  # (groups, levels)

    @cached_property
    def reading(self) -> Ints:
        return self.readings.best[self.groups.name]

    @cached_property
    def full(self) -> Flags:
        return self.readings.fullness[self.reading] > 1

    @cached_property
    def full_name(self) -> Ints:
        return self.readings.full_name[self.reading]

    @cached_property
    def opens(self) -> Flags:
        """Whether no earlier group in the passage looks like the same entity."""
        passage = self.groups.passage
        repeats = pd.Series(pair_keys(passage, self.full_name)).duplicated().to_numpy().copy()
        group, place = np.nonzero((core := self.readings.core[self.reading]) >= 0)
        use, distinct = pd.factorize(pair_keys(passage[group], core[group, place]))
        earliest = first_by(use, len(distinct), group)[use]
        repeats[group[(earliest < group) & ~(self.full[group] & self.full[earliest])]] = True
        return ~repeats

    @cached_property
    def entities(self) -> Ints:
        """One group for each likely entity: each full name, and each short name that no full name holds."""
        core = self.readings.core
        in_full = np.bincount(core[self.readings.best][self.readings.fullness[self.readings.best] > 1].ravel() + 1)
        in_full = np.pad(in_full, (0, len(self.readings.slot) + 1 - len(in_full)))
        first = first_by(self.full_name, int(self.full_name.max()) + 1)
        first = first[first >= 0]
        return first[self.full[first] | (in_full[core[self.reading[first]].max(axis=1) + 1] == 0)]

    @cached_property
    def sightings(self) -> Ints:
        """One group for each likely entity in each broad topic."""
        likely = np.bincount(self.full_name[self.entities], minlength=self.full_name.max() + 1) > 0
        own = np.flatnonzero(likely[self.full_name])
        return own[~pd.Series(pair_keys(self.full_name[own], self.topics[own, 0] + 1)).duplicated().to_numpy()]

    @cached_property
    def tables(self) -> int:
        return int(self.groups.weight[self.opens].sum())

    def concentration(self) -> float:
        """The value at which a Chinese restaurant process expects as many entities as there seem to be."""
        entities = len(self.sightings)
        values = np.geomspace(0.5, MOST_CONCENTRATION * entities, 200)
        return float(np.interp(entities, values * np.log1p(self.tables / values), values))

    def log_tables(self) -> Floats:
        """For each group, about how many entities its passage has named before a later mention."""
        return np.log((np.bincount(self.groups.passage, self.opens) + 1) / 2)[self.groups.passage]

    def log_pull(self) -> Floats:
        """A bare surname goes to the bearers in its passage in proportion to the passages that name each."""
        family = self.readings.value[:, self.readings.schema.where(Role.FAMILY)].max(axis=1, initial=-1)[self.reading]
        own = np.flatnonzero(self.full & (family >= 0))
        once = ~pd.Series(pair_keys(self.groups.passage[own], self.full_name[own])).duplicated().to_numpy()
        fame = np.bincount(self.full_name[own], once)[self.full_name[own]]
        rivals = pd.factorize(pair_keys(self.groups.passage[own], family[own]))[0]
        pull = np.zeros(self.groups.size)
        pull[own] = np.log(fame / np.bincount(rivals, fame * once)[rivals])
        return pull

    def forms(self) -> tuple[Floats, Floats]:
        """For each reading, the log probability of its slots as an entity's first mention, and as a later one."""
        slots = self.readings.schema.slots
        shown = (self.readings.value >= 0) @ (1 << np.arange(len(slots)))
        form, masks = pd.factorize(shown)
        uses = np.bincount(form[self.reading], minlength=len(masks))
        opening = np.bincount(form[self.reading], self.opens, len(masks))
        prior = np.take(OPENS, self.readings.fullness[first_by(form, len(masks))] > 1)
        opens = (opening + IMAGINED_FORMS * prior) / (uses + IMAGINED_FORMS)
        share = (uses + 0.5) / (uses + 0.5).sum()
        return np.log(share * opens)[form], np.log(share * (1 - opens))[form]

    def _census(self, role: Role, values: Ints) -> Floats:
        known, nothing = lexicon.name_frequencies(), lexicon.Frequency(0, 0, 0)
        counts = np.array([known.get(self.readings.words[v], nothing) for v in values.tolist()]).reshape(-1, 3) / 1e5
        share = counts[:, 2] if role == Role.FAMILY else counts[:, :2].mean(axis=1) * (role != Role.NAME)
        return share + RARE[role]

    def log_priors(self) -> Floats:
        """For each value, the chance that a new entity has it, with its own first bearer left out of the count."""
        readings = self.readings

        def bearers(groups: Ints) -> Floats:
            return np.bincount(readings.value[self.reading[groups]].ravel() + 1, minlength=len(readings.slot) + 1)[1:]

        others, seen = np.maximum(bearers(self.entities) - 1, 0), np.maximum(bearers(self.sightings) - 1, 0)
        titled = bearers(first_by(self.groups.name, len(readings.best)))
        prior = np.empty(len(readings.slot))
        for s, slot in enumerate(readings.schema.slots):
            own = np.flatnonzero(readings.slot == s)
            if slot.role not in RARE:
                prior[own] = (titled[own] + 1) / (titled[own].sum() + len(own) + 1)
                continue
            count = (readings.value[self.reading[self.entities], s] >= 0).sum()
            imagined = IMAGINED_NAMES * self._census(slot.role, own)
            prior[own] = (others[own] + UNSEEN_BEARERS + imagined) / (count + IMAGINED_NAMES)
            if slot.role in CORE_ROLES:
                # A name on most topics of a corpus is what the corpus was searched for, and so no coincidence.
                prior[own] = np.maximum(prior[own], (seen[own] / (len(self.sightings) + 10)) ** 2)
        prior[readings.initials] = ONE_INITIAL
        return np.log(np.minimum(prior, 1))

    def topic_shares(self) -> tuple[Ints, Floats]:
        """For each topic, its parent and its share of the parent's tables."""
        topics = self.topics[(self.topics[:, 0] >= 0)]
        size = int(topics.max(initial=-1)) + 1
        parent = np.full(size, -1, np.int32)
        parent[topics[:, 1:]] = topics[:, :-1]
        tables = np.bincount(self.topics[(self.topics[:, 0] >= 0) & self.opens].ravel(), minlength=size)
        return parent, tables / np.maximum(np.append(tables, tables[parent < 0].sum())[parent], 1)

    def spreads(self, share: Floats, sure: Flags) -> Floats:
        """For each level of topics, how widely one entity ranges, fitted to the `sure` groups' full names."""
        own = np.flatnonzero(sure & self.full & self.opens & (self.topics[:, 0] >= 0))
        own = own[self.full_name[own] % (1 + len(own) // MOST_NAMES_FITTED) == 0]
        name, above, spreads = self.full_name[own], np.zeros(len(own), np.int64), []
        for topic in self.topics[own].T:
            here, beside = _earlier(pair_keys(name, topic)), _earlier(pair_keys(name, above))
            # The famous range widest, and would drown the rest.
            weight = (beside > 0) / np.sqrt(np.bincount(name)[name])
            odds = (here + SPREADS[:, None] * share[topic]) / (beside + SPREADS[:, None])
            fit = np.log(odds) @ weight - (np.log(SPREADS / USUAL_SPREAD) / SPREAD_DOUBT) ** 2 / 2
            spreads.append(SPREADS[fit.argmax()])
            above = topic
        return np.array(spreads)


def _earlier(keys: Ints) -> Ints:
    return pd.Series(keys).groupby(keys, sort=False).cumcount().to_numpy()
