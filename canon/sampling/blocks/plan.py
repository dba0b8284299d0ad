"""From shards of documents to blocks of names, and the topics that all blocks share."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from canon.arrays import Ints, Ragged
from canon.corpus.encoding import encode
from canon.models.document.estimates import Estimates
from canon.models.document.groups import make_groups
from canon.models.document.model import name_bag
from canon.models.document.schema import Role
from canon.models.document.topics import find_topics
from canon.models.document.variants import find_variants
from canon.sampling.blocks.job import Job
from canon.sampling.blocks.shards import BAGS, as_part, unconstrained
from canon.sampling.blocks.vocabulary import Vocabulary

MOST_BAG_ENTRIES = 8_000_000
"""Past this many (document, term) pairs of one kind, topics are found from a random share of the terms."""
MOST_THINGS_COMPARED = 2_000_000
ROOM_FOR_VARIANTS = 1.25
"""A key that fills a block alone may grow it by this factor, so that its typos stay with it."""


@dataclass(frozen=True)
class Plan:
    block: Ints  # (keys,)
    sizes: list[int]  # the mentions in each block
    variants: Ints


def find_keys(job: Job, vocabulary: Vocabulary, bare: bool, shard: int, first_document: int) -> tuple[int, int]:
    """Cut a shard into passages, and give each mention and witness a key.

    Returns:
        The number of passages, and the size of the bag of names.
    """
    mentions, readings = job.collect("mentions", shard), vocabulary.readings
    if mentions.empty:
        return 0, 0
    corpus = as_part(encode(mentions, job.seeds), bare)
    corpus = replace(corpus, spelling=job.collect("numbers", shard)["name"].to_numpy()[corpus.spelling])
    bundles = unconstrained(mentions, vocabulary.uses[corpus.spelling] == 0)
    if bundles.excluded.all():
        return 0, 0
    witnesses = job.collect("witness numbers", shard)[["document", "name"]].to_numpy()
    groups = make_groups(corpus, bundles, witnesses[:, 0], witnesses[:, 1], np.empty(0, np.int32))
    estimates = Estimates(readings, groups, np.empty((groups.size, 0), np.int32))
    key = vocabulary.keys_of(groups)

    kept, unmentioned = np.flatnonzero(groups.of_mention >= 0), np.flatnonzero(groups.mentions == 0)
    group = np.append(groups.of_mention[kept], unmentioned)
    rows = mentions.reindex(columns=["mention", "type", "at"], fill_value="").astype({"type": "str"})
    rows = rows.assign(position=corpus.position).iloc[np.append(kept, np.zeros(len(unmentioned), np.int64))]
    rows.iloc[len(kept) :, 2:] = -1  # a witness has no number, and comes before its passage's mentions
    by_group = {
        "name": groups.name,
        "key": key,
        "passage": np.int64(shard) << 32 | groups.passage,
        "document": np.where(groups.document >= 0, groups.document + first_document, -1),
        "log_tables": estimates.log_tables().astype(np.float32),
    }
    job.save("keyed", shard, rows.assign(**{column: values[group] for column, values in by_group.items()}))
    job.save("loads", shard, pd.Series(key[group[: len(kept)]], name="key").value_counts().reset_index())

    things = np.flatnonzero((readings.value[estimates.reading][:, readings.schema.where(Role.NAME)] >= 0).any(axis=1))
    things = things[: MOST_THINGS_COMPARED // job.shards]
    job.save(
        "things", shard, pd.DataFrame({"passage": by_group["passage"][things], "reading": estimates.reading[things]})
    )
    document, name = name_bag(readings, groups)
    job.save("names", shard, pd.DataFrame({"document": document, "term": name}))
    return int(groups.passage[-1]) + 1, len(name)


def corpus_topics(job: Job, firsts: Sequence[int], bag_sizes: Ints) -> Ints:
    """(documents, levels) for the documents of all shards, end to end. `bag_sizes` is (shards, len(BAGS))."""
    # Topics depend a little on the order of the documents. Take the input's, with unmentioned documents last.
    bags, rank = [], np.argsort(np.argsort(job.collect("openings")["at"].to_numpy().astype(np.uint64), kind="stable"))
    for kind, sizes in zip(BAGS, bag_sizes.T, strict=True):
        if not sum(sizes) or not getattr(job.settings.model, "context", True):
            continue
        stride, parts = -(-sum(sizes) // MOST_BAG_ENTRIES), []
        for shard in np.flatnonzero(sizes).tolist():
            bag = job.load(kind, shard)
            document, term = bag[bag["term"] % stride == 0].to_numpy().T
            parts.append((rank[document + firsts[shard]].astype(np.int32), term))
        document, term = map(np.concatenate, zip(*parts, strict=True))
        bags.append((document, pd.factorize(term)[0].astype(np.int32)))
    return find_topics(bags, len(rank))[rank]


def pack(load: Ints, ties: Ints, size: int) -> Ints:
    """Each key's block. Tied keys stay together, the first ties first, as far as a block has room for them."""
    from scipy.cluster.hierarchy import DisjointSet

    ties = ties[(load[ties] > 0).all(axis=1)]
    tied = np.unique(ties).tolist()
    sets, total, room = DisjointSet(tied), load.copy(), np.maximum(size, ROOM_FOR_VARIANTS * load)
    for one, other in ties.tolist():
        one, other = sets[one], sets[other]
        if one != other and (both := total[one] + total[other]) <= (most := max(room[one], room[other])):
            sets.merge(one, other)
            total[one] = total[other] = 0
            total[sets[one]], room[sets[one]] = both, most
    root = np.arange(len(load))
    root[tied] = [sets[key] for key in tied]

    largest = np.argsort(-total, kind="stable")[: np.count_nonzero(total)]
    blocks = [(0, b) for b in range(min(len(largest), -(-int(total.sum()) // size)))]
    block = np.zeros(len(load), np.int32)
    for key, mentions in zip(largest.tolist(), total[largest].tolist(), strict=True):
        held, block[key] = emptiest = blocks[0]
        heapq.heapreplace(blocks, (held + mentions, emptiest[1]))
    return block[root]


def make_plan(job: Job, vocabulary: Vocabulary, seeds: int) -> Plan:
    readings, variants, anchor = vocabulary.readings, vocabulary.variants, vocabulary.anchor
    if len(things := job.collect("things")):
        passages = Ragged.from_lengths(np.bincount(things["passage"].factorize()[0]), things["reading"].to_numpy())
        variants = find_variants(readings, passages)
    loads = job.collect("loads")
    mentions = np.bincount(loads["key"], loads["count"], vocabulary.keys).astype(np.int64)
    # A full name that can be read in two ways ties its two keys, and a seed may be the only bearer of its key.
    readable = np.column_stack([anchor, anchor[readings.best][readings.name]])
    readable = readable[(readable >= 0).all(axis=1) & (readable[:, 0] != readable[:, 1]) & (readings.fullness > 1)]
    load = mentions + np.bincount(vocabulary.name_key[len(readings.best) - seeds :], minlength=vocabulary.keys)
    ties = np.vstack([variants[np.argsort(variants[:, 2], kind="stable"), :2], np.unique(readable, axis=0)])
    block = pack(load, ties, job.size)
    used = np.bincount(block, mentions) > 0
    block = np.maximum(np.cumsum(used) - 1, 0).astype(np.int32)[block]
    return Plan(block, np.bincount(block, mentions).astype(int).tolist(), variants)


def deal_to_blocks(job: Job, plan: Plan, shard: int) -> None:
    rows = job.load("keyed", shard)
    rows = rows.iloc[np.lexsort([rows["position"], rows["passage"]])]
    job.deal("blocks", shard, rows.drop(columns="key"), plan.block[rows["key"]], len(plan.sizes))
