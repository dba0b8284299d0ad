"""From shards of documents to blocks of names that may share a row."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from canon.arrays import Ints, Ragged, first_by, sum_by_pair
from canon.errors import InputError
from canon.models.overview import Vocabulary, describe_documents
from canon.names.parsed import Kind, Role
from canon.names.profiles import Profiles
from canon.sampling.blocks.job import AT, CONTEXT, GUEST, OPENING, Job
from canon.sampling.blocks.shards import NOTHING_LEFT, WORD_BAGS

MOST_BAG_LINES = 6_000_000
"""Past this many (document, term) pairs of one kind, topics are found from a random share of the terms."""
MOST_HOLDERS = 12
"""A value of a column ties the names that hold it if there are no more than this."""
MOST_VALUE_TIES = 10_000_000
ROOM_FOR_VARIANTS = 1.25
"""A key that fills a block alone may grow it by this factor, so that its typos stay with it."""


class Plan(NamedTuple):
    block: Ints  # (names,)
    sizes: list[int]  # the mentions of each block


def find_context(job: Job, vocabulary: Vocabulary, documents: Sequence[int]) -> None:
    """Tell each shard the topics of its documents. `documents` has their number in each shard."""
    firsts, shards = np.cumsum([0, *documents]), np.flatnonzero(documents).tolist()
    # Topics depend a little on the order of the documents. Take the input's, with unmentioned documents last.
    rank = np.argsort(np.argsort(job.collect("openings")[AT].to_numpy().astype(np.uint64), kind="stable"))

    def bag(kind: str) -> tuple[Ints, Ints]:
        stride = 1 + sum(len(job.load(kind, shard)) for shard in shards) // MOST_BAG_LINES
        parts = []
        for shard in shards:
            lines = job.load(kind, shard)
            document, term = lines[lines["term"] % stride == 0].to_numpy().T
            parts.append((rank[firsts[shard] + document].astype(np.int32), term))
        document, term = map(np.concatenate, zip(*parts, strict=True))
        return document, (pd.factorize(term)[0] if kind in WORD_BAGS else term).astype(np.int32)

    bags = list(map(bag, WORD_BAGS)) if getattr(job.settings.model, "context", True) else None
    context = pd.DataFrame(describe_documents(vocabulary.names, bag("named"), bags, len(rank))[rank])
    job.deal("context", 0, context.add_prefix(CONTEXT), np.repeat(np.arange(job.shards), documents), job.shards)


def tie_by_values(job: Job, share: int) -> None:
    """Tie the names whose records hold the same rare value, as a married name and a maiden name hold one address."""
    lines = job.collect("values", share).drop_duplicates().sort_values(["value", "host"])
    host, value = lines["host"].to_numpy(), lines["value"].to_numpy()
    holders = lines.groupby("value")["host"].transform("size").to_numpy()
    tied = np.flatnonzero((value[:-1] == value[1:]) & (holders[1:] <= MOST_HOLDERS))
    ties = pd.DataFrame({"one": host[tied + 1], "other": host[tied], "strength": 1 / (holders[tied] - 1)})
    job.save("ties", share, ties.nlargest(MOST_VALUE_TIES // job.shards, "strength"))


def _keys(names: Profiles, by_surname: bool) -> Ints:
    """Names with one key are never parted: those that differ only in titles and, if asked, those of one surname."""
    key, owner = names.core, Ragged(names.starts, names.word).owners
    surnames = np.flatnonzero(np.isin(names.role, [Role.FAMILY, Role.LONE]) & (names.kind == Kind.PER)[owner])
    if by_surname:
        key[owner[surnames]] = names.words["hash"][names.word[surnames]]
    return pd.factorize(key)[0]


def pack(load: Ints, ties: Ints, size: int, forced: int = 0) -> Ints:
    """Each key's block. The first `forced` ties always hold, and the others in turn as far as a block has room."""
    from scipy.cluster.hierarchy import DisjointSet

    tied = np.unique(ties).tolist()
    sets, total, room = DisjointSet(tied), load.copy(), np.maximum(size, ROOM_FOR_VARIANTS * load)
    for place, (one, other) in enumerate(ties.tolist()):
        one, other = sets[one], sets[other]
        both, most = total[one] + total[other], max(room[one], room[other])
        if one != other and (place < forced or both <= most or not min(total[one], total[other])):
            sets.merge(one, other)
            total[one] = total[other] = 0
            total[sets[one]], room[sets[one]] = both, most
    root = np.arange(len(load))
    root[tied] = [sets[key] for key in tied]

    # The largest set goes first, into the emptiest block. Keys with no mentions join the first block.
    largest = np.argsort(-total, kind="stable")[: np.count_nonzero(total)]
    blocks = [(0, b) for b in range(min(len(largest), -(-int(total.sum()) // size)))]
    block = np.zeros(len(load), np.int32)
    for key, mentions in zip(largest.tolist(), total[largest].tolist(), strict=True):
        if blocks[0][0] and blocks[0][0] + mentions > ROOM_FOR_VARIANTS * size:
            heapq.heappush(blocks, (0, len(blocks)))
        held, block[key] = emptiest = blocks[0]
        heapq.heapreplace(blocks, (held + mentions, emptiest[1]))
    return block[root]


def _decided_ties(job: Job, vocabulary: Vocabulary) -> Ints:
    """(ties, 2) All the mentions and seeds that one decision names go to one block."""
    hosts = job.collect("decided").set_index(AT)["host"]
    seeds = dict(zip(vocabulary.seeds.ids, vocabulary.seed_names.tolist(), strict=True))
    ties: list[tuple[int, int]] = []
    for mentions, ids in job.named_together:
        names = [*hosts[hosts.index.intersection(mentions)].unique(), *(seeds[id_] for id_ in ids if id_ in seeds)]
        ties += [(names[0], name) for name in names[1:]]
    return np.array(ties, np.int64).reshape(-1, 2)


def make_plan(job: Job, vocabulary: Vocabulary, is_sheet: bool) -> Plan:
    """A sheet's columns find a record whatever its surname, so there a surname's bearers need not stay together."""
    key, loads = _keys(vocabulary.names, by_surname=not is_sheet), job.collect("loads")
    if loads.empty:
        raise InputError(NOTHING_LEFT)
    load = np.bincount(key[loads["host"]], loads["count"], key.max() + 1).astype(np.int64)
    one, other, strength = vocabulary.likely_pairs(key)
    if is_sheet:
        tied = job.collect("ties")
        one, other = np.append(one, tied["one"]), np.append(other, tied["other"])
        one, other, strength = sum_by_pair(one, other, np.append(strength, tied["strength"]))
    ties = key[np.column_stack([one, other])[np.argsort(-strength, kind="stable")]]
    is_present = (load > 0) | (first_by(key[vocabulary.seed_names], len(load)) >= 0)
    decided = key[_decided_ties(job, vocabulary)]
    block = pack(load, np.vstack([decided, ties[is_present[ties].all(axis=1)]]), job.size, forced=len(decided))
    return Plan(block[key], np.bincount(block, load).astype(int).tolist())


def deal_to_blocks(job: Job, plan: Plan, guest_kind: Kind | None, shard: int) -> None:
    """A mention of `guest_kind` also goes, as a guest, to each block that may link a row of its document to it."""
    places, hosts = job.load("places", shard), job.load("hosts", shard)
    mentions = job.collect("mentions", shard).assign(start=places["start"].astype("str"))
    mentions[OPENING] = mentions[AT].groupby(places["document"]).transform("min")
    if len(context := job.collect("context", shard)):
        mentions = mentions.join(context.iloc[places["document"]].reset_index(drop=True))
    lines = places[["document"]].assign(block=plan.block[hosts["host"]])[hosts["host"] >= 0].reset_index(names="line")
    may_visit = hosts["kind"].to_numpy()[lines["line"]] == guest_kind
    visited = lines.loc[~may_visit, ["document", "block"]].drop_duplicates()
    is_undecided = ~np.isin(mentions[AT].to_numpy()[lines["line"]], job.decided)
    guests = lines.loc[may_visit & is_undecided, ["line", "document"]].merge(visited)
    lines = pd.concat([lines.assign(guest=False), guests.assign(guest=True)]).drop_duplicates(["line", "block"])
    dealt = mentions.iloc[lines["line"]].assign(**{GUEST: lines["guest"].to_numpy()})
    job.deal("blocks", shard, dealt, lines["block"].to_numpy(), len(plan.sizes))
