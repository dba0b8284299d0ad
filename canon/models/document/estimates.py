"""Empirical Bayes: the model's parameters, estimated once from the names as they are first read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import pandas as pd

from canon.arrays import Flags, Floats, Ints, best_by, first_by, pair_keys, sum_by_pair
from canon.models.document.groups import Groups
from canon.models.document.readings import ADDRESSES, FEMALE, MALE, Readings
from canon.models.document.schema import CORE_ROLES, Role
from canon.names import lexicon

IMAGINED_NAMES = 200
"""How many names the census frequencies count as, against the corpus's own."""
UNSEEN_BEARERS = {Role.GIVEN: 1.0}
"""Bearers added to each count: 0.2, but more for given names, of which there are few."""
RARE = {Role.GIVEN: 2e-4, Role.MIDDLE: 2e-3, Role.FAMILY: 2e-5, Role.SUFFIX: 0.005, Role.NAME: 1e-4, Role.ALIAS: 1.0}
ONE_INITIAL = 1 / 16
IMAGINED_FORMS = 8
OPENS = (0.25, 0.85)
"""The prior chance that a short name, and that a full one, is the first for its entity in a passage."""
WELL_KNOWN = 10
FIRST_NAMED = 3
"""How much likelier a bare surname is to mean the first of its bearers that a passage names."""
ORDINARY_GIVEN_NAME = 0.05
IMAGINED_SURNAMES = 2
LEAST_CONCENTRATION = 0.2
MOST_REENTRY = 2.0
TITLE_AS_NAME = 0.02
MOST_CONCENTRATION = 4


class Total(Protocol):
    """Turns a count, or an array of them, into that of the whole corpus, where these groups are one block of it.

    The counts must depend on no other total. An array is by value, topic or size, and may come back longer;
    `keys` names its entries if their order differs from block to block.
    """

    def __call__(self, label: str, own: Any, keys: Ints | None = None) -> Any: ...


def _all_here(label: str, own: Any, keys: Ints | None = None) -> Any:
    return own


@dataclass(frozen=True)
class Estimates:
    readings: Readings
    groups: Groups
    topics: Ints  # (groups, levels)
    total: Total = _all_here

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
        repeats = ~_firsts(passage, self.full_name)
        group, place = np.nonzero((core := self.readings.core[self.reading]) >= 0)
        use, distinct = pd.factorize(pair_keys(passage[group], core[group, place]))
        earliest = first_by(use, len(distinct), group)[use]
        repeats[group[(earliest < group) & ~(self.full[group] & self.full[earliest])]] = True
        return ~repeats

    def _second_halves(self) -> Ints:
        """The later of a lone given name and a lone surname in one passage, where its topic joins them in a name."""
        readings, reading = self.readings, self.reading
        given, family, female = readings.given[reading], readings.surname[reading], readings.sex[reading] == FEMALE
        named = np.flatnonzero(given >= 0)
        on_topic, distinct = pd.factorize(pair_keys(given[named], self.topics[named, 0] + 1))
        name, names = pd.factorize(pair_keys(on_topic, family[named] + 1))
        uses = np.bincount(name) * (names & 0xFFFFFFFF > 0)
        implied = family.copy()
        implied[named] = (names[best_by(names >> 32, uses, len(distinct))] & 0xFFFFFFFF)[on_topic] - 1
        formal = np.isin(readings.address[reading], [ADDRESSES.index(title) for title in lexicon.FORMAL_TITLES])
        halves = np.flatnonzero(~self.full & (implied >= 0) & ~formal)
        person, people = pd.factorize(pair_keys(self.groups.passage[halves], 2 * implied[halves] + female[halves]))
        first = first_by(2 * person + (given[halves] >= 0), 2 * len(people), halves).reshape(-1, 2)
        return first[first.min(axis=1) >= 0].max(axis=1)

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
    def kin(self) -> Ints:
        """A number for the groups with one spelling on one broad topic, or -1 for a group that has no such kin."""
        kin = pd.factorize(pair_keys(self.groups.name, self.topics[:, 0] + 1))[0]
        return np.where(np.bincount(kin)[kin] > 1, kin, -1)

    @cached_property
    def likely(self) -> Flags:
        """Whether a group's name is that of a likely entity."""
        return np.bincount(self.full_name[self.entities], minlength=self.full_name.max() + 1)[self.full_name] > 0

    @cached_property
    def sightings(self) -> Ints:
        """One group for each likely entity in each broad topic."""
        own = np.flatnonzero(self.likely & (self.groups.mentions > 0))
        return own[_firsts(self.full_name[own], self.topics[own, 0] + 1)]

    def corpus_process(self) -> tuple[float, float]:
        """The weight of an entity that is new to the corpus, and the total weight of a choice among all entities."""
        on_topic = self.topics[:, 0] >= 0
        own = np.flatnonzero(on_topic & self.likely)
        choices = (
            _firsts(self.full_name[own], self.topics[own, 0]).sum() + self.groups.weight[~on_topic & self.opens].sum()
        )
        choices, sightings = self.total("choices", choices), self.total("sightings", len(self.sightings))
        names = self.total("names by topics", np.bincount(np.bincount(self.full_name[self.sightings])))
        topics = np.arange(len(names))
        # As far as the corpus was searched for a name, each of its topics has a bearer of its own.
        namesakes = np.sum(names * (topics - 1) * _focus(topics, sightings))
        new = _concentration(np.array([choices]), self.total("entities", len(self.entities)) + namesakes)
        return new, choices + new

    def log_tables(self) -> Floats:
        """For each group, how many entities a later mention in its passage in effect chooses among."""
        return np.log(np.bincount(self.groups.passage, self.opens))[self.groups.passage] / 2

    def log_pull(self) -> Floats:
        """A lone surname goes to the bearers in its passage in proportion to the mentions of each one's full name."""
        family = self.readings.surname[self.reading]
        own = np.flatnonzero(self.full & (family >= 0) & (self.groups.mentions > 0))
        name = self.full_name[own]
        rivals, distinct = pd.factorize(pair_keys(self.groups.passage[own], family[own]))
        first_named = name == name[first_by(rivals, len(distinct))][rivals]
        fame = np.bincount(name, self.groups.mentions[own])[name] * np.where(first_named, FIRST_NAMED, 1)
        pull = np.zeros(self.groups.size)
        pull[own] = np.log(fame / fame[best_by(rivals, fame, len(distinct))][rivals])
        # The best-known bearer of all needs no introduction, and so is a rival in every passage.
        fame = np.bincount(name, self.groups.mentions[own])[name] + WELL_KNOWN
        best = best_by(family[own], fame, len(self.readings.slot))[family[own]]
        pull[own] = np.minimum(pull[own], np.log(fame / fame[best]))
        # Team Kell is seldom a relative who takes the surname from Ada Kell.
        ordinary = np.append(self.readings.ordinary, False)[self.readings.given[self.reading]]
        return pull + np.log(ORDINARY_GIVEN_NAME) * (ordinary & (pull < 0))

    @cached_property
    def goes_by_given_name(self) -> Flags:
        """For each reading, whether it is a given name that the corpus uses alone more often than in longer names."""
        value, size = self.readings.value, len(self.readings.slot) + 1
        alone = (value >= 0).sum(axis=1) == 1
        word = self.readings.given + 1
        lead = np.bincount(word[self.reading], np.where(alone[self.reading], 1, -1) * (self.groups.mentions > 0), size)
        return alone & (lead[word] > 0)

    def bare_women(self) -> float:
        """How much less often this corpus calls a woman by her bare surname than a man, from surnames of one sex."""
        family, sex = self.readings.surname[self.reading] + 1, self.readings.sex[self.reading]
        women, men = (np.bincount(family, sex == which) > 0 for which in (FEMALE, MALE))
        bare = np.bincount(family, self.readings.bare[self.reading]) > 0
        often = np.bincount(family) > 2
        often[0] = False
        sexes = np.array([often & women & ~men, often & men & ~women])
        called, borne = self.total("bare", (sexes & bare).sum(axis=1)), self.total("surnames", sexes.sum(axis=1))
        rates = (called + IMAGINED_SURNAMES / 2) / (borne + IMAGINED_SURNAMES)
        return float(min(1, rates[0] / rates[1]) ** 2)

    def forms(self) -> tuple[Floats, Floats]:
        """For each reading, the log probability of its slots as an entity's first mention, and as a later one."""
        slots = self.readings.schema.slots
        shown = (self.readings.value >= 0) @ (1 << np.arange(len(slots)))
        form, masks = pd.factorize(shown)
        uses = self.total("forms", np.bincount(form[self.reading], minlength=len(masks)), masks)
        first = self.opens.copy()
        first[self._second_halves()] = False
        opening = self.total("openings", np.bincount(form[self.reading], first, len(masks)), masks)
        prior = np.take(OPENS, self.readings.fullness[first_by(form, len(masks))] > 1)
        opens = (opening + IMAGINED_FORMS * prior) / (uses + IMAGINED_FORMS)
        share = (uses + 0.5) / (self.total("groups", self.groups.size) + len(masks) / 2)
        return np.log(share * opens)[form], np.log(share * (1 - opens))[form]

    def _census(self, role: Role, values: Ints) -> Floats:
        known, nothing = lexicon.name_frequencies(), lexicon.Frequency(0, 0, 0)
        counts = np.array([known.get(self.readings.words[v], nothing) for v in values.tolist()]).reshape(-1, 3) / 1e5
        share = counts[:, 2] if role == Role.FAMILY else counts[:, :2].mean(axis=1) * (role != Role.NAME)
        return share + RARE[role]

    def log_priors(self) -> Floats:
        """For each value, the chance that a new entity has it, with its own first bearer left out of the count."""
        readings = self.readings

        def bearers(groups: Ints) -> Ints:
            return np.bincount(readings.value[self.reading[groups]].ravel() + 1, minlength=len(readings.slot) + 1)[1:]

        # Relatives are no coincidence, so the bearers who first appear on one subject count once.
        values = readings.value[self.reading[self.entities]]
        entity, place = np.nonzero(values >= 0)
        topic = self.topics[self.entities, 0]
        subject = np.where(topic >= 0, 2 * topic, 2 * self.groups.passage[self.entities] + 1)
        unrelated = np.bincount(sum_by_pair(values[entity, place], subject[entity])[0], minlength=len(readings.slot))
        others, seen = np.maximum(self.total("bearers", unrelated) - 1, 0), self.total("seen", bearers(self.sightings))
        titled = self.total("titled", bearers(first_by(self.groups.name, len(readings.best))))
        sightings = self.total("sightings", len(self.sightings))
        prior = np.empty(len(readings.slot))
        for s, slot in enumerate(readings.schema.slots):
            own = np.flatnonzero(readings.slot == s)
            if slot.role not in RARE:
                prior[own] = (titled[own] + 1) / (titled[own].sum() + len(own) + 1)
                continue
            count = self.total(f"slot {s}", (readings.value[self.reading[self.entities], s] >= 0).sum())
            imagined = IMAGINED_NAMES * self._census(slot.role, own)
            prior[own] = (others[own] + UNSEEN_BEARERS.get(slot.role, 0.2) + imagined) / (count + IMAGINED_NAMES)
            prior[own] = np.maximum(prior[own], imagined / IMAGINED_NAMES)
            if slot.role in CORE_ROLES:
                prior[own] = np.maximum(prior[own], _focus(seen[own], sightings))
        prior[readings.initials] = ONE_INITIAL
        titles = lexicon.titles() - lexicon.name_frequencies().keys()
        untitled = np.flatnonzero(np.isin(readings.slot, readings.schema.where(Role.GIVEN, Role.FAMILY)))
        prior[[v for v in untitled.tolist() if readings.words[v] in titles]] = TITLE_AS_NAME
        return np.log(np.minimum(prior, 1))

    def topic_processes(self) -> tuple[Ints, Floats, Floats]:
        """For each topic: its parent, the weight of an entity that is new to it, and the total weight."""
        known = self.topics[:, 0] >= 0
        size = int(self.topics.max(initial=-1)) + 1
        parent = np.full(size, -1, np.int32)
        parent[self.topics[known, 1:]] = self.topics[known, :-1]
        new, total = np.ones(size), np.ones(size)
        own = np.flatnonzero(known & self.likely & self.opens)
        for level in reversed(range(self.topics.shape[1])):
            topic = self.topics[own, level]
            choices = self.total(f"choices {level}", np.bincount(topic, minlength=size))
            most = len(self.total(f"names by fame {level}", np.bincount(np.bincount(self.full_name[own])))) - 1
            fame = max(most, 1) / max(choices.sum(), 1)
            own = own[_firsts(topic, self.full_name[own])]
            here = np.unique(self.topics[known, level])
            new[here] = _concentration(choices, self.total(f"tables {level}", len(own)))
            total[here] = choices[here] + new[here]
            # A row can be new to a topic only once. Two rows could be twice, which would pay to split the famous.
            new[here] = np.minimum(new[here], MOST_REENTRY / fame)
        return parent, new, total


def _focus(topics: Ints, sightings: int) -> Floats:
    """The chance that the corpus was gathered by searching for a name, which is then on nearly all of its topics."""
    share = np.maximum(topics - 1, 0) / (sightings + 3)
    return share**3 / (share**3 + (1 - share) ** 3)


def _firsts(left: Ints, right: Ints) -> Flags:
    """Where each pair of values occurs for the first time."""
    return ~pd.Series(pair_keys(left, right)).duplicated().to_numpy()


def _concentration(choices: Ints, distinct: float) -> float:
    """The value at which Chinese restaurant processes with these numbers of customers expect that many tables."""
    sizes, counts = np.unique(choices[choices > 0], return_counts=True)
    values = np.geomspace(LEAST_CONCENTRATION, MOST_CONCENTRATION * sizes.max(initial=1), 100)
    expected = (1 + values[:, None] * np.log1p((sizes - 1) / (values[:, None] + 0.5))) @ counts
    return float(np.interp(distinct, expected, values))
