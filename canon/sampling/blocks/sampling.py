"""Sampling one block with the parameters of the whole corpus.

Given its parameters, the density is a product over rows, and no row spans two blocks. The parameters come from counts
of entities, which add up over blocks. So each block is built twice: to report its counts, and then with their totals.
"""

import time
from collections import deque
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd

from canon.arrays import Floats, Ints, first_by, lookup
from canon.corpus.encoding import encode
from canon.corpus.seeds import read_seed_table
from canon.models.document.estimates import Estimates, Total
from canon.models.document.groups import make_groups
from canon.models.document.model import DocumentModel
from canon.models.document.settings import DocumentSettings
from canon.sampling.blocks.job import Job
from canon.sampling.blocks.plan import Plan
from canon.sampling.blocks.shards import as_part, unconstrained
from canon.sampling.blocks.vocabulary import Vocabulary
from canon.sampling.driver import solve
from canon.sampling.problem import Problem

Counts = Mapping[str, pd.Series]


@dataclass(frozen=True)
class Whole:
    """What all blocks know of the corpus."""

    vocabulary: Vocabulary
    plan: Plan
    topics: Ints  # (documents, levels)
    bare: bool


class Sampled(NamedTuple):
    mention_counts: Ints  # of the block's rows
    given_ids: dict[int, str]  # of the rows whose seeds have one
    info: Mapping[str, Any]


@dataclass(frozen=True)
class _BlockEstimates(Estimates):
    """A block has only some of each passage's names, so it is told how many entities the passage names."""

    tables: Floats = field(kw_only=True)

    def log_tables(self) -> Floats:
        return self.tables


def _pose(job: Job, whole: Whole, block: int, total: Total) -> Problem:
    rows, vocabulary, seed_table = job.collect("blocks", block), whole.vocabulary, read_seed_table(job.seeds)
    mentions, witnesses = rows[rows["at"] >= 0].reset_index(drop=True), rows[rows["at"] < 0]
    seed_names = len(vocabulary.readings.best) - len(seed_table.rows) + np.arange(len(seed_table.rows))
    own = np.flatnonzero(whole.plan.block[vocabulary.name_key[seed_names]] == block)
    seeds = pd.DataFrame(
        [(seed_table.ids[s], *seed_table.rows[s]) for s in own], columns=["entity", *seed_table.columns], dtype="str"
    )

    # Each passage stands as a document, so that it is not cut anew.
    passage, passages = mentions["passage"].factorize()
    corpus = as_part(encode(mentions, seeds), whole.bare)
    corpus = corpus if whole.bare else replace(corpus, document=passage.astype(np.int32))
    witnesses = witnesses[witnesses["passage"].isin(passages)]
    witness, witness_names = witnesses["name"].factorize()
    spellings = mentions["name"].to_numpy()[first_by(corpus.spelling, len(corpus.spellings))]
    names = np.concatenate([spellings, witness_names, seed_names[own]])
    readings = vocabulary.readings.take(names)
    readings = replace(readings, schema=replace(readings.schema, linked_layout=-1))

    bundles = unconstrained(mentions)
    witnessed = passages.get_indexer(witnesses["passage"]), len(spellings) + witness
    groups = make_groups(corpus, bundles, *witnessed, np.arange(len(names) - len(own), len(names)))
    first = first_by(passage, len(passages))
    topics = np.column_stack([lookup(level, mentions["document"].to_numpy()[first]) for level in whole.topics.T])
    groups = groups.in_order_of(topics)
    estimates = _BlockEstimates(
        readings,
        groups,
        np.column_stack([lookup(level, groups.document) for level in topics.T]),
        total,
        tables=np.append(mentions["log_tables"].to_numpy()[first], 0)[groups.document],
    )
    model = DocumentModel(corpus, bundles, cast(DocumentSettings, job.settings.model), (estimates, whole.plan.variants))
    return Problem(mentions[["at", "passage", "position", "name"]], corpus, bundles, job.settings, model)


def count(job: Job, whole: Whole, block: int) -> Counts:
    """The block's share of each count that the estimates ask for."""
    counts = {}

    def record(label: str, own: Any, keys: Ints | None = None) -> Any:
        series = pd.Series(np.atleast_1d(own), keys, np.float64)
        counts[label] = series[series != 0]
        return own

    _pose(job, whole, block, record)
    return counts


def add_up(blocks: Iterable[Counts]) -> Counts:
    totals: dict[str, pd.Series] = {}
    for counts in blocks:
        for label, own in counts.items():
            totals[label] = totals[label].add(own, fill_value=0) if label in totals else own
    return totals


def sample(job: Job, whole: Whole, totals: Counts, block: int) -> Sampled:
    """Run a block to its end. Its rows are numbered in the order of its table."""

    def total(label: str, own: Any, keys: Ints | None = None) -> Any:
        known = totals[label]
        if keys is None:
            keys = np.arange(max(np.size(own), known.index.to_numpy().max(initial=-1) + 1))
        found = known.reindex(keys, fill_value=0).to_numpy()
        return found if np.ndim(own) else found[0]

    problem = _pose(job, whole, block, total)
    with ThreadPoolExecutor(1) as chains:
        result = deque(solve(problem, chains, None, None, time.perf_counter()), maxlen=1)[0].result()

    ids = pd.Index(result.table["entity"])
    for kind, frame in ("table", result.table), ("cells", result.cells):
        job.save(kind, block, frame.drop(columns="entity").assign(entity=ids.get_indexer(frame["entity"])))
    placed = result.mentions.assign(entity=ids.get_indexer(result.mentions["entity"]), block=block)
    partition = placed["at"].to_numpy() // job.size
    job.deal("placed", block, placed[["at", "block", "entity", "probability"]], partition, job.partitions)
    if whole.vocabulary.readings.schema.linked_layout >= 0:
        near = placed[["passage", "position", "name", "block", "entity"]]
        job.deal("neighbours", block, near, near["passage"].to_numpy() >> 32, job.shards)
    given = {ids.get_loc(id_): id_ for id_ in problem.corpus.seeds.ids if id_}
    return Sampled(result.table["mention_count"].to_numpy(), given, result.info)
