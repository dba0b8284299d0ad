"""Each group's options for an antecedent, with the features of their situation.

An option is one group in the same passage, or all the earlier groups of one name within a scope: the narrow topic,
the broad topic or the whole corpus.
"""

from itertools import pairwise
from math import log, log1p
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from canon.arrays import Flags, Floats, Ints, Ragged, first_by, lookup, pair_keys
from canon.jit import njit, step
from canon.models.document.grouping import Groups
from canon.models.document.pairs import MOST_USES, Pairs, is_bearer
from canon.names.compare import COMMON_FULL_NAME
from canon.names.parsed import Kind, Role
from canon.names.profiles import IS_KEYED, Profiles

SITUATION = {
    "always": "name",
    "bare_list": "name",
    "same_passage": "document",
    "nearness": "document",
    "named_before": "document",
    "target_mentions": "document",
    "own_mentions": "document",
    "rival_in_passage": "document",  # the passage has another name that holds all the words of this one
    "corpus_uses": "popularity",
    "corpus_recurrence": "popularity",
    "scope_size": "popularity",
    "ubiquity": "popularity",  # see `Scopes.with_ubiquity`
    "same_broad_topic": "context",
    "same_narrow_topic": "context",
    "topic_uses": "context",
    "topic_recurrence": "context",
    "also_in_topic": "context",  # the option spans the corpus, and a narrower one has the same name
    "used_apart": "context",  # the group's name is much used in its topic, and the other name only outside it
}
"""The features of an option, each with the factor that it is shown under."""
_SITUATION_RECORD = np.dtype([(name, np.float32) for name in SITUATION])
BATCH_WORK = 20_000
LONE_NAME_WEIGHT = 0.2
"""A lone personal name often recurs by chance, so it counts for less in `_recurrence`."""
PSEUDO_COUNT = 3
MOST_MENTIONS = 8
"""Further mentions in one passage add nothing to a link. Unbounded, they would outweigh a name that does not fit."""
FULL_UBIQUITY = 0.25
"""The feature rises no further, as the training corpora have few names that are still more common."""
FEW_PASSAGES = 30
"""In a corpus of about this size or less, a name may be in every passage without that being remarkable."""
SCOPES = 3
"""The corpus, the broad topic and the narrow topic, in that order."""
OPTION = np.dtype([("group", "i4"), ("pair", "i4"), ("first", "i4"), ("count", "i4")])
"""An option's groups are `Scopes.members[first : first + count]`."""


def _recurrence(keys: Ints, order: Ints, part: Ints, weight: Floats, passage: Ints, topic: Ints) -> Floats:
    """For each group, the share of its passage's other names that also occur in another `part` of their scope.

    It tells a corpus about one circle of people from one of unrelated texts. `order` sorts the `keys`, which stand for
    a name within a scope. The share is smoothed towards that of the passage's broad `topic`.
    """
    opens = np.append(True, np.diff(keys[order]) != 0)
    run = np.cumsum(opens) - 1
    recurs = np.empty(len(keys))
    recurs[order] = (np.bincount(run, part[order] != part[order][opens][run]) > 0)[run]
    recurs *= weight
    share = np.full(len(keys), (recurs.sum() + 1) / (weight.sum() + 2))
    for within in topic, passage:
        found, total = np.bincount(within, recurs)[within] - recurs, np.bincount(within, weight)[within] - weight
        share = (found + PSEUDO_COUNT * share) / (total + PSEUDO_COUNT)
    return share


class Scopes(NamedTuple):
    """Groups sorted so that each option is a run of them."""

    name: Ints  # (groups,) rising
    name_starts: Ints  # (names + 1,) each name's first group
    topic: Ints  # (SCOPES, groups) 0 for the corpus; -1 for a group with no topic
    members: Ints  # the groups by name and topic, for each scope in turn; then by passage
    member_topic: Ints  # for the members of the scopes
    passage_first: Ints  # (groups,) where its passage begins in `members`
    recurrence: Floats  # (SCOPES, groups) see `_recurrence`
    breadth: Floats  # (SCOPES, groups) the log of the number of passages in its scope
    ubiquity: Floats  # (names,) see `with_ubiquity`
    position: Ints
    mentions: Ints
    in_document: Flags

    @classmethod
    def of(cls, groups: Groups, name: Ints, names: Profiles, topics: Ints) -> "Scopes":
        """`groups` are in order of `name`. `topics` has each group's broad and narrow topic."""
        topic = np.vstack([np.zeros(groups.size), topics.T]).astype(np.int32, "C")
        passages = Ragged.from_pairs(groups.passage, np.arange(groups.size), int(groups.passage.max()) + 1)
        opener = np.maximum(first_by(groups.passage, passages.size), 0)
        members = [np.argsort(pair_keys(name, own + 1), kind="stable") for own in topic]
        words = np.bincount(Ragged(names.starts, names.word).owners, IS_KEYED[names.role], names.size)
        telling = np.where((words > 1) | (names.kind != Kind.PER), 1, LONE_NAME_WEIGHT)[name]
        inner = [*topic[1:], groups.passage]
        recurrence = [
            _recurrence(pair_keys(name, own + 1), order, part, telling, groups.passage, topic[1] + 1)
            for own, order, part in zip(topic, members, inner, strict=True)
        ]
        breadth = [np.log(np.maximum(np.bincount(own[opener] + 1)[own + 1], 1)) for own in topic]
        return cls(
            name=name,
            name_starts=np.searchsorted(name, np.arange(names.size + 1)),
            topic=topic,
            members=np.concatenate([*members, passages.values], dtype=np.int32),
            member_topic=np.concatenate([own[order] for own, order in zip(topic, members, strict=True)]),
            passage_first=SCOPES * groups.size + passages.starts[groups.passage],
            recurrence=np.array(recurrence, np.float32),
            breadth=np.array(breadth, np.float32),
            ubiquity=np.zeros(names.size, np.float32),
            position=groups.position,
            mentions=np.clip(groups.mentions, 1, MOST_MENTIONS),
            in_document=groups.document >= 0,
        )

    def with_ubiquity(self, names: Profiles) -> "Scopes":
        """Give each very common full name the share of all passages that have it, times how common it is.

        A corpus in which nearly all do was gathered by searching for the name, so it has every bearer of that name.
        Titles, middle names and suffixes are ignored, as they are by a search.
        """
        owner = Ragged(names.starts, names.word).owners
        key: Ints = np.zeros(names.size, np.int64)
        frequency: Floats = np.zeros(names.size, np.float32)
        for role, field in (Role.GIVEN, "given"), (Role.FAMILY, "surname"):
            tokens = np.flatnonzero(names.role == role)
            word = lookup(names.word, first_by(owner[tokens], names.size, tokens))
            key, frequency = pair_keys(key, word + 1), frequency + (word >= 0) * names.words[field][word]
        sought = pd.factorize(key)[0]
        share = np.bincount(sought, np.diff(self.name_starts))[sought] / (np.exp(self.breadth[0].max()) + FEW_PASSAGES)
        ubiquity = np.minimum(share, 1) * np.maximum(frequency - COMMON_FULL_NAME, 0)
        return self._replace(ubiquity=np.minimum(ubiquity / FULL_UBIQUITY, 1, dtype=np.float32))

    def of_documents(self, document: Ints, topics: Ints) -> Floats:
        """(documents, features) each document's `topics`, and then its groups' mean recurrence and its breadth."""
        size = len(topics)
        counts = np.bincount(document, minlength=size)
        recurrence = [
            np.where(counts, np.bincount(document, own, size) / np.maximum(counts, 1), own.mean())
            for own in self.recurrence
        ]
        breadth = [np.log(np.bincount(own)[own]) for own in (np.zeros(size, int), *topics.T)]
        return np.column_stack([topics, *recurrence, *breadth])

    @classmethod
    def in_block(cls, groups: Groups, name: Ints, names: Profiles, context: Floats) -> "Scopes":
        """A block has only some names of each document. `context` has each mention's line of `of_documents`."""
        mention = first_by(groups.of_mention + 1, groups.size + 1)[1:]
        topics, recurrence, breadth = np.split(context[mention].T, [SCOPES - 1, 2 * SCOPES - 1])
        scopes = cls.of(groups, name, names, np.where(mention >= 0, topics, -1).T)
        return scopes._replace(recurrence=recurrence.astype(np.float32, "C"), breadth=breadth.astype(np.float32, "C"))


@step
def _bisect(values: Ints, low: int, high: int, wanted: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if values[middle] < wanted else (low, middle)
    return low


@step
def _in_scope(s: Scopes, g: int, name: int, scope: int) -> tuple[int, int]:
    """The run of `members` that holds a name's groups in the scope of `g`."""
    low, high = scope * len(s.name) + s.name_starts[name], scope * len(s.name) + s.name_starts[name + 1]
    if scope:
        low = _bisect(s.member_topic, low, high, s.topic[scope, g])
        high = _bisect(s.member_topic, low, high, s.topic[scope, g] + 1)
    return low, high


@step
def _earlier(s: Scopes, g: int, name: int, scope: int) -> tuple[int, int]:
    """The same, without those that come after `g`."""
    low, high = _in_scope(s, g, name, scope)
    if name == s.name[g]:
        high = _bisect(s.members, low, high, g)
    return low, high if s.topic[scope, g] >= 0 else low


@njit(cache=True, nogil=True)
def _list_options(
    s: Scopes, names: tuple[int, int], starts: Ints, full: Ints, far: Ragged, bears: Flags, options: Any, situation: Any
) -> int:
    """Fill `options` and `situation` for the groups of a run of names. Returns the room that they need."""
    used, first_pair, others = 0, starts[names[0]], np.empty(SCOPES, np.int64)
    for g in range(s.name_starts[names[0]], s.name_starts[names[1]]):
        name, place, bearer, bearers = s.name[g], s.passage_first[g], -1, 0
        while s.members[place] != g:
            h = s.members[place]
            pair = _bisect(full, starts[name], starts[name + 1], s.name[h])
            if pair < starts[name + 1] and full[pair] == s.name[h]:
                if bears[pair - first_pair]:
                    bearer, bearers = pair, bearers + 1
                if used < len(options):
                    option, out = options[used], situation[used]
                    option.group, option.pair, option.first, option.count = g, pair - first_pair, place, 1
                    out.always, out.same_passage, out.named_before = 1, 1, s.position[h] < s.position[g]
                    out.nearness = 1 - min(log1p(abs(s.position[g] - s.position[h]) / 20) / 5, 1)
                    out.target_mentions, out.own_mentions = log(s.mentions[h]), log(s.mentions[g])
                used += 1
            place += 1
        for scope in range(SCOPES):
            low, high = _in_scope(s, g, np.int64(name), scope)
            others[scope] = high - low - 1
        for pair in far.values[far.starts[name] : far.starts[name + 1]]:
            other = np.int64(full[pair])
            anywhere, nearby = _earlier(s, g, other, np.int64(0)), _earlier(s, g, other, np.int64(1))
            for scope in range(SCOPES):
                low, high = anywhere if scope == 0 else nearby if scope == 1 else _earlier(s, g, other, scope)
                if high == low:
                    break
                if used < len(options):
                    option, out = options[used], situation[used]
                    option.group, option.pair, option.first, option.count = g, pair - first_pair, low, high - low
                    out.always, out.bare_list = 1, not s.in_document[g]
                    if s.in_document[g]:
                        # A name's later groups count too, or its second would be as doubtful as a rare name's.
                        count = others[scope] if other == name else high - low
                        uses, recurrence = log(min(count, MOST_USES)) / 2, 2 * s.recurrence[scope, g] - 1
                        if scope:
                            out.topic_uses, out.topic_recurrence = uses, recurrence
                        else:
                            out.corpus_uses, out.corpus_recurrence = uses, recurrence
                            out.ubiquity = s.ubiquity[other]
                            out.also_in_topic = nearby[1] > nearby[0]
                            out.used_apart = (1 - out.also_in_topic) * log(min(others[1] + 1, high - low)) / 2
                        out.same_broad_topic, out.same_narrow_topic = scope > 0, scope > 1
                        out.scope_size = min(s.breadth[scope, g], log(MOST_USES)) / 3 - 1
                        out.rival_in_passage = bearers > (pair == bearer)
                used += 1
    return used


class Batch(NamedTuple):
    """The options of a run of names, in order of group."""

    features: Floats  # (pairs, features)
    options: np.ndarray  # `OPTION`, whose `pair` counts within the batch
    situation: Floats  # (options, len(SITUATION))


def split_names(scopes: Scopes, pairs: Pairs) -> list[tuple[int, int]]:
    """Runs of names whose batches are small enough to stay in the processor's cache."""
    work = scopes.name_starts + pairs.starts
    cuts = np.unique([*np.searchsorted(work, np.arange(0, work[-1], BATCH_WORK)), pairs.names.size])
    return list(pairwise(cuts.tolist()))


def list_options(scopes: Scopes, pairs: Pairs, first: int, last: int) -> Batch:
    """The batch of the names from `first` up to `last`."""
    groups, features = scopes.name_starts[[first, last]], pairs.features(slice(*pairs.starts[[first, last]]))
    known = pairs.starts, pairs.full, pairs.far, is_bearer(features, pairs.known[slice(*pairs.starts[[first, last]])])
    room, used = -1, 12 * int(groups[1] - groups[0])
    while used > room:
        room = used
        options, situation = np.empty(room, OPTION), np.zeros(room, _SITUATION_RECORD)
        used = _list_options(scopes, (first, last), *known, options, situation)
    return Batch(features, options[:used], situation[:used].view(np.float32).reshape(used, len(SITUATION)))
