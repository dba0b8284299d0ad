"""From the blocks' tables to one: ids for the rows, and the parts of the result."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from canon.arrays import Ints
from canon.io.tables.partitions import Partition
from canon.results.frames import with_entities
from canon.results.state import next_number, texts_at
from canon.results.store import save_block_ids
from canon.sampling.blocks.job import AT, Job


class Numbering(NamedTuple):
    """The rows of all blocks, end to end. A part of the table holds as many ranks as a block holds mentions."""

    firsts: Ints  # (blocks + 1,) where each block's rows begin
    rank: Ints  # each row's place in the table, the most mentioned first; the rows that are not shown come last
    ids: pd.Index  # by rank
    parts: int
    next_entity: int


def number_rows(job: Job) -> Numbering:
    rows = job.collect("rows")
    order = np.lexsort([rows[AT], -rows["size"], ~rows["shown"]])
    given = pd.Index(rows["id"].iloc[order])
    first_number = next_number(given[given != ""].tolist(), 1)
    numbers = first_number + np.cumsum(given == "") - 1
    ids = given.where(given != "", "e" + pd.Index(pa.array(numbers).cast(pa.large_string()), dtype="str"))
    firsts = np.append(0, np.cumsum(np.bincount(rows["block"])))
    return Numbering(firsts, np.argsort(order), ids, -(-int(rows["shown"].sum()) // job.size), int(numbers[-1]) + 1)


def rank_rows(job: Job, numbering: Numbering, columns: tuple[str, ...], block: int) -> None:
    """Deal a block's rows and cells to the parts of the table, which has these columns."""
    rank = numbering.rank[numbering.firsts[block] : numbering.firsts[block + 1]]
    save_block_ids(job.result, block, numbering.ids[rank])
    table = job.load("table", block)
    table = table.reindex(columns=["entity", *columns, *table.columns[-3:]], fill_value="")
    for kind, lines in ("table", table.astype(dict.fromkeys(columns, "str"))), ("cells", job.load("cells", block)):
        own = rank[lines["entity"]]
        job.deal(f"ranked {kind}", block, lines.assign(entity=own), own // job.size, numbering.parts)


def write_rows(job: Job, numbering: Numbering, part: int) -> None:
    for kind in "table", "cells":
        lines = job.collect(f"ranked {kind}", part).sort_values("entity", kind="stable")
        job.publish(kind, part, lines.assign(entity=texts_at(numbering.ids, lines["entity"])))


def write_mentions(job: Job, numbering: Numbering, number: int, partition: Partition) -> None:
    mentions, placed = job.read(partition), job.collect("placed", number)
    rank, probability = np.full(len(mentions), -1), np.full(len(mentions), np.nan)
    line = placed[AT].to_numpy() - job.firsts[number]
    rank[line] = numbering.rank[numbering.firsts[placed["block"]] + placed["row"].to_numpy()]
    probability[line] = placed["probability"]
    job.publish("mentions", number, with_entities(mentions, texts_at(numbering.ids, rank), probability))
