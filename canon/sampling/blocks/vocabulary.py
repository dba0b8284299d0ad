"""The distinct names of the whole corpus, read once, and the key that says which names can share a row.

A key is a value of the readings: a person's surname, or the last part of a thing's name.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from canon.arrays import Flags, Ints, Ragged, best_by, lookup, pair_keys
from canon.corpus.encoding import Corpus, encode
from canon.errors import InputError
from canon.models.document.background import Background
from canon.models.document.groups import Groups
from canon.models.document.model import read_corpus
from canon.models.document.readings import Readings
from canon.models.document.schema import CORE_ROLES, Role
from canon.models.document.variants import find_variants
from canon.sampling.blocks.job import Job

NOTHING_LEFT = "No mention is left: each is blank, holds no word or is too rare."


@dataclass(frozen=True)
class Vocabulary:
    """Names are numbered as in `readings`: the spellings, then the witnesses, then the seeds."""

    readings: Readings
    variants: Ints
    uses: Ints  # (spellings,) 0 for one that gets no row

    @cached_property
    def anchor(self) -> Ints:
        """For each reading, its key, or -1 if it has none, like a lone given name."""
        schema = self.readings.schema
        slots = [schema.slots[s] for s in schema.where(*CORE_ROLES)]
        last = {slot.layout: place for place, slot in enumerate(slots) if slot.role != Role.GIVEN}
        return self.readings.core[:, list(last.values())].max(axis=1, initial=-1)

    @cached_property
    def _hosts(self) -> Flags:
        """For each name, whether it is sure of its key, so that short names can follow it."""
        readings = self.readings
        return (self.anchor[readings.best] >= 0) & (
            (readings.fullness[readings.best] > 1) | (np.diff(readings.starts) == 1)
        )

    @cached_property
    def _near(self) -> Ragged:
        """For each value: itself, then its variants either way round."""
        same = np.arange(len(self.readings.slot))
        one, other = self.variants[:, 0], self.variants[:, 1]
        return Ragged.from_pairs(np.concatenate([same, one, other]), np.concatenate([same, other, one]), len(same))

    @cached_property
    def _fame(self) -> Ints:
        """For each name, the mentions of all spellings with its core values."""
        full_name = self.readings.full_name[self.readings.best]
        return np.bincount(full_name, np.pad(self.uses, (0, len(full_name) - len(self.uses))))[full_name]

    def _follow(self, name: Ints, place: Ints) -> Ints:
        """For each short name, the key of the best known name in its place that it may stand for. For others, -1."""
        readings, fame = self.readings, self._fame[name]
        host, short = np.flatnonzero(self._hosts[name]), np.flatnonzero(~self._hosts[name])
        host = host[np.argsort(-fame[host], kind="stable")]
        which, slot = np.nonzero((core := readings.core[readings.best[name[host]]]) >= 0)
        held, first = np.unique(pair_keys(place[host[which]], core[which, slot]), return_index=True)
        holder = host[which[first]]

        options = Ragged(readings.starts, np.arange(len(readings.value))).take(name[short])
        option, slot = np.nonzero((core := readings.core[options.values]) >= 0)
        alike = self._near.take(shown := core[option, slot])
        asker = options.owners[option[alike.owners]]
        found = np.searchsorted(held, asked := pair_keys(place[short[asker]], alike.values))
        hits = np.flatnonzero(np.append(held, -1)[found] == asked)
        holder, exact = holder[found[hits]], alike.values[hits] == shown[alike.owners[hits]]
        best = best_by(asker[hits], exact + fame[holder] / (fame.max() + 1), len(short))
        key = np.full(len(name), -1)
        key[short] = lookup(self.anchor[readings.best[name[holder]]], best)
        return key

    @cached_property
    def name_key(self) -> Ints:
        """Each name's key where its document says nothing. A lone given name goes with its most mentioned bearer."""
        readings, size = self.readings, len(self.readings.best)
        followed = self._follow(np.arange(size), np.zeros(size, np.int32))
        choices = [followed, self.anchor[readings.best], readings.core[readings.best].max(axis=1, initial=-1)]
        return np.select([key >= 0 for key in choices], choices, len(readings.slot))

    @property
    def keys(self) -> int:
        """How many keys there are: the values, and one more for names that are all title."""
        return len(self.readings.slot) + 1

    def keys_of(self, groups: Groups) -> Ints:
        """Each group's key. A short name goes with the fuller name in its passage, if there is one."""
        followed = self._follow(groups.name, groups.passage)
        return np.where(followed >= 0, followed, self.name_key[groups.name])


def number_spellings(job: Job) -> tuple[Corpus, Ints]:
    """A corpus with one mention of each spelling, and their uses. Each shard is told the numbers of its own."""
    if (spellings := job.collect("spellings")).empty:
        raise InputError(NOTHING_LEFT)
    corpus = encode(spellings, job.seeds)
    uses = np.bincount(corpus.spelling, spellings["count"]).astype(np.int64)
    uses[(corpus.tokens.lengths == 0) | (uses < job.settings.min_count)] = 0
    if not uses.any():
        raise InputError(NOTHING_LEFT)
    job.deal("numbers", 0, pd.DataFrame({"name": corpus.spelling}), spellings["shard"].to_numpy(), job.shards)
    each = np.arange(len(uses), dtype=np.int32)
    blank = corpus.left.take(each)
    return replace(corpus, spelling=each, document=each, position=each, left=blank, right=blank), uses


def read_vocabulary(job: Job, names: Corpus, uses: Ints) -> Vocabulary:
    """Also tells each shard the numbers of its witnesses."""
    witnesses = job.collect("witnesses").reindex(columns=["document", "first", "last", "shard"]).astype(np.int32)
    common = np.isin(np.arange(len(names.words)), job.collect("common").to_numpy())
    seen = np.column_stack([np.arange(len(witnesses)), witnesses[["first", "last"]]])
    readings, line, name = read_corpus(names, Background([], common, seen, []))
    witnesses = witnesses.iloc[line].assign(name=name)
    job.deal("witness numbers", 0, witnesses[["document", "name"]], witnesses["shard"].to_numpy(), job.shards)
    return Vocabulary(readings, find_variants(readings, Ragged.from_lists([])), uses)
