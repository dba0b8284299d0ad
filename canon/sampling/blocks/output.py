"""From the blocks' rows to one table: ids, linked columns, and the parts of the result."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from canon.arrays import Ints, lookup, sum_by_pair
from canon.corpus.seeds import RESERVED_COLUMNS, read_seed_table
from canon.io.mention_tables import as_mentions
from canon.io.partitions import Partition
from canon.models.document.links import Neighbours
from canon.results.frames import DECIMALS, with_entities
from canon.results.state import next_number
from canon.sampling.blocks.job import Job
from canon.sampling.blocks.sampling import Sampled, Whole

LEAST_LINK_PROBABILITY = 0.005


@dataclass(frozen=True)
class Numbering:
    """The rows of all blocks are ranked, the most mentioned first. A part of the table holds `per_part` ranks."""

    firsts: Ints  # (blocks,) where each block's rows begin in `rank`
    rank: Ints
    given_ids: dict[int, str]  # by rank
    first_number: int
    per_part: int

    @classmethod
    def of(cls, blocks: Sequence[Sampled], per_part: int) -> "Numbering":
        firsts = np.cumsum([0, *(len(block.mention_counts) for block in blocks)])
        rank = np.argsort(np.argsort(-np.concatenate([block.mention_counts for block in blocks]), kind="stable"))
        given = {
            int(rank[first + r]): id_
            for first, b in zip(firsts, blocks, strict=False)
            for r, id_ in b.given_ids.items()
        }
        return cls(firsts, rank, given, next_number(list(given.values()), 1), per_part)

    @property
    def parts(self) -> int:
        return -(-len(self.rank) // self.per_part)

    @property
    def next_number(self) -> int:
        return self.first_number + len(self.rank) - len(self.given_ids)

    def ranks(self, rows: pd.DataFrame) -> Ints:
        return self.rank[self.firsts[rows["block"]] + rows["entity"].to_numpy()]

    def ids(self, ranks: Ints) -> Any:
        """The id of each rank, and "" for -1."""
        code, distinct = pd.factorize(ranks)
        numbers = self.first_number + distinct - np.searchsorted(sorted(self.given_ids), distinct)
        known = {-1: "", **self.given_ids}
        texts = [known.get(rank, f"e{n}") for rank, n in zip(distinct.tolist(), numbers.tolist(), strict=True)]
        return pd.array(texts, "str").take(code)


def write_mentions(job: Job, numbering: Numbering, number: int, partition: Partition) -> None:
    mentions, placed = as_mentions(partition.read()), job.collect("placed", number)
    rank, probability = np.full(len(mentions), -1), np.full(len(mentions), np.nan)
    at = placed["at"].to_numpy() % job.size
    rank[at], probability[at] = numbering.ranks(placed), placed["probability"]
    job.publish("mentions", number, with_entities(mentions, numbering.ids(rank), probability))


def rank_rows(job: Job, numbering: Numbering, linked_columns: Sequence[int], block: int) -> None:
    """Deal a block's rows and cells to the parts of the table."""
    for kind in "table", "cells":
        rows = job.load(kind, block)
        rank = numbering.rank[numbering.firsts[block] + rows["entity"].to_numpy()]
        rows["entity"] = rank
        job.deal(f"ranked {kind}", block, rows, rank // numbering.per_part, numbering.parts)
    columns = read_seed_table(job.seeds).columns
    job.save("linkable", block, rows[rows["column"].isin([columns[c] for c in linked_columns])])


def find_links(job: Job, whole: Whole, numbering: Numbering, shard: int) -> None:
    """Each row's distribution over the linked rows, from one shard, weighted by the row's passages there."""
    near, readings = job.collect("neighbours", shard), whole.vocabulary.readings
    if near.empty:
        return
    near = near.sort_values("passage", kind="stable")
    row, ranks = pd.factorize(numbering.ranks(near))
    passage, layout = near["passage"].factorize()[0], readings.layout[readings.best[near["name"]]]
    kinds = layout == 0, layout == readings.schema.linked_layout
    neighbours = Neighbours.find(np.arange(len(near)), near["position"].to_numpy(), passage, *kinds)
    nothing = np.empty(0, np.int32)
    source, target, probability = neighbours.distribution(row, (nothing, nothing))
    weight = probability * np.bincount(sum_by_pair(row, passage)[0])[source]
    links = pd.DataFrame({"entity": lookup(ranks, source), "other": lookup(ranks, target), "weight": weight})
    job.deal("links", shard, links, links["entity"].to_numpy() // numbering.per_part, numbering.parts)


def _linked_cells(job: Job, links: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    """The cells that rows take from their linked rows, but for those that a seed has filled."""
    links["share"] = links["weight"] / links.groupby("entity")["weight"].transform("sum")
    taken = links.merge(job.collect("linkable").rename(columns={"entity": "other"}), on="other")
    taken["probability"] *= taken["share"]
    taken = taken.groupby(["entity", "column", "value"], as_index=False)["probability"].sum().round(DECIMALS)
    filled = pd.MultiIndex.from_frame(taken[["entity", "column"]]).isin(
        pd.MultiIndex.from_frame(cells[["entity", "column"]])
    )
    return taken[~filled & (taken["probability"] >= LEAST_LINK_PROBABILITY)]


def fill(table: pd.DataFrame, cells: pd.DataFrame, threshold: float) -> pd.DataFrame:
    """Fill the table's cells anew from their distributions."""
    best = cells[cells["probability"] >= threshold].drop_duplicates(["entity", "column"])
    table = table.copy()
    for column in table.columns.difference([*RESERVED_COLUMNS, "type"]):
        values = best[best["column"] == column].set_index("entity")["value"]
        table[column] = values.reindex(table["entity"], fill_value="").array
    return table


def write_rows(job: Job, numbering: Numbering, threshold: float, part: int) -> None:
    table, cells = job.collect("ranked table", part).sort_values("entity"), job.collect("ranked cells", part)
    if len(links := job.collect("links", part)):
        cells = pd.concat([cells, _linked_cells(job, links, cells)], ignore_index=True)
    cells = cells.iloc[np.lexsort([-cells["probability"], table.columns.get_indexer(cells["column"]), cells["entity"]])]
    for rows in table, cells:
        rows.insert(0, "entity", numbering.ids(rows.pop("entity").to_numpy()))
    job.publish("table", part, fill(table, cells, threshold))
    job.publish("cells", part, cells)
