"""The stages of a run in blocks. This process only hands out tasks and adds up their counts."""

import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from canon.arrays import Ints
from canon.corpus.seeds import preset, read_seed_table, seed_problems
from canon.errors import InputError
from canon.io import atomic_folder, read_documents
from canon.io.partitions import Partition, join_parts, parquet_files, part_path, partitions, remove_parts_but
from canon.io.runs import check_no_run, write_run_info
from canon.models.document.settings import DocumentSettings
from canon.sampling.blocks import output, sampling, shards
from canon.sampling.blocks.job import Job
from canon.sampling.blocks.plan import corpus_topics, deal_to_blocks, find_keys, make_plan
from canon.sampling.blocks.vocabulary import NOTHING_LEFT, Vocabulary, number_spellings, read_vocabulary
from canon.sampling.executors import or_threads, share
from canon.sampling.settings import Settings

BLOCK_SIZE = 250_000
MOST_BLOCKS = 2_000
MENTIONS_PER_DOCUMENT = 20
"""How many mentions weigh as much as a document's text."""

Progress = Callable[[str, int, int], object]


@dataclass(frozen=True)
class _Stages:
    executor: Executor
    job: Job
    progress: Progress

    def each(self, label: str, task: Callable[..., Any], common: Iterable[Any], *own: Iterable[Any]) -> Iterator[Any]:
        """Run `task(job, *common, *own)` for each set of own arguments, and yield the results in order."""
        calls = list(zip(*own, strict=False)) if own else [()]
        self.progress(label, 0, len(calls))
        pending = [self.executor.submit(task, self.job, *common, *call) for call in calls][::-1]
        try:
            while pending:
                yield pending[-1].result()
                pending.pop()
                self.progress(label, len(calls) - len(pending), len(calls))
        finally:
            wait([future for future in pending if not future.cancel()])

    def all(self, label: str, task: Callable[..., Any], common: Iterable[Any], *own: Iterable[Any]) -> list[Any]:
        return list(self.each(label, task, common, *own))


def _document_sources(
    documents: str | Path | pd.DataFrame | None, size: int, encoding: str | None
) -> list[Partition] | list[pd.DataFrame]:
    step = max(1, size // MENTIONS_PER_DOCUMENT)
    if documents is None:
        return []
    if isinstance(documents, pd.DataFrame):
        texts = documents.astype("str").fillna("")
    elif parquet_files(documents):
        return partitions(documents, step)
    else:
        texts = read_documents(documents, encoding=encoding)
    texts.attrs.setdefault("source", "The document table")
    return [texts.iloc[at : at + step] for at in range(0, len(texts), step)]


def _read_names(stages: _Stages, surveys: list[shards.Survey]) -> tuple[Vocabulary, Ints]:
    """The vocabulary, and the sizes of each shard's bags of words."""
    [(spellings, uses)] = stages.all("Reading the names", number_spellings, ())
    names, bag_sizes = share(stages.executor, spellings), np.zeros((len(surveys), 2), np.int64)
    nearby = 2 * sum(s.documents * s.wants_nearby_words for s in surveys) > sum(s.documents for s in surveys)
    if nearby or any(survey.has_texts for survey in surveys):
        bag_sizes[:] = stages.all("Reading the text", shards.read_text, (names, nearby), range(len(surveys)))
    return stages.all("Reading the names", read_vocabulary, (names, uses))[0], bag_sizes


def _plan(stages: _Stages, sources: list[Partition], texts: list[Partition] | list[pd.DataFrame]) -> sampling.Whole:
    job, every = stages.job, range(stages.job.shards)
    stages.all("Reading the mentions", shards.deal_mentions, (), range(len(sources)), sources)
    if texts:
        stages.all("Reading the documents", shards.deal_documents, (), range(len(texts)), texts)
    size = sum(source.end - source.first for source in sources)
    surveys = stages.all("Surveying the documents", shards.survey, [size], every)
    if texts and not any(survey.has_texts for survey in surveys):
        raise InputError("The documents have none of the mentions' document ids. Use the same ids.")
    vocabulary, bag_sizes = _read_names(stages, surveys)

    bare, known = all(survey.bare for survey in surveys), share(stages.executor, vocabulary)
    firsts = np.cumsum([0, *(survey.documents for survey in surveys)]).tolist()
    passages, name_sizes = zip(*stages.all("Sorting the names", find_keys, (known, bare), every, firsts), strict=True)
    [topics] = stages.all("Finding the topics", corpus_topics, (firsts, np.column_stack([name_sizes, bag_sizes])))
    [plan] = stages.all("Making the blocks", make_plan, (known, len(read_seed_table(job.seeds).rows)))
    stages.all("Making the blocks", deal_to_blocks, [share(stages.executor, plan)], np.flatnonzero(passages).tolist())
    return sampling.Whole(vocabulary, plan, topics, bare)


def _sample(stages: _Stages, sources: list[Partition], whole: sampling.Whole) -> tuple[dict[str, Any], int]:
    """Returns what run.json is to hold, and the number of parts of the table."""
    job, sizes, schema = stages.job, whole.plan.sizes, whole.vocabulary.readings.schema
    known, blocks = share(stages.executor, whole), range(len(sizes))
    totals = share(stages.executor, sampling.add_up(stages.each("Counting", sampling.count, [known], blocks)))
    sampled = stages.all("Sampling", sampling.sample, (known, totals), blocks)

    numbering, infos = output.Numbering.of(sampled, job.size), [block.info for block in sampled]
    numbers, linked = share(stages.executor, numbering), schema.columns_of(schema.linked_layout)
    stages.all("Numbering the rows", output.rank_rows, (numbers, linked), blocks)
    if linked:
        stages.all("Linking the rows", output.find_links, (known, numbers), range(job.shards))
    stages.all("Writing the table", output.write_rows, (numbers, infos[0]["threshold"]), range(numbering.parts))
    stages.all("Writing the mentions", output.write_mentions, [numbers], range(len(sources)), sources)
    info = {name: infos[0][name] for name in ("settings", "versions", "threshold", "finished", "resumed_from_sweep")}
    return info | {
        "blocks": sizes,
        "sweeps": max(block["sweeps"] for block in infos),
        "seconds_per_sweep": sum(block["seconds_per_sweep"] for block in infos),
        "chain_agreement": round(float(np.average([block["chain_agreement"] for block in infos], weights=sizes)), 4),
        "next_entity": numbering.next_number,
    }, numbering.parts


def infer_in_blocks(
    source: str | Path,
    out: str | Path,
    seeds: pd.DataFrame | None = None,
    *,
    documents: str | Path | pd.DataFrame | None = None,
    settings: Settings | None = None,
    block_size: int | None = None,
    encoding: str | None = None,
    executor: Executor | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Run the document model on a corpus that is too large for memory. Returns what run.json holds.

    Args:
        source: The mentions, as a Parquet file or a folder of them.
        out: The folder for table.csv, mentions.csv, cells.csv and run.json, with the three tables as Parquet in parts/.
            On a cluster, every worker must have this and the input at the same paths.
        seeds, settings: As for `infer`.
        documents: `doc_id` and `text`. Only Parquet is read in partitions.
        block_size: About how many mentions a task holds; by default 250,000. The result depends on it, and not on
            the executor.
        encoding: That of documents in text files, if it is misread.
        executor: Where the tasks run; see `connect`. By default, in threads.
        progress: Called with a stage's name, the tasks of it that are done, and their number.
    """
    began, settings, seeds = time.perf_counter(), settings or Settings(), preset("people") if seeds is None else seeds
    problems, block_size = seed_problems(seeds), BLOCK_SIZE if block_size is None else block_size
    if not isinstance(settings.model, DocumentSettings):
        problems.append("Only the document model runs in blocks: the paper's can put any mention in any row.")
    if block_size < 1:
        problems.append(f"The block size is {block_size}, but must be 1 or more.")
    if problems:
        raise InputError(problems)
    if not overwrite:
        check_no_run(out)
    sources, texts = partitions(source, block_size), _document_sources(documents, block_size, encoding)
    size = sum(partition.end - partition.first for partition in sources)
    if not size:
        raise InputError(NOTHING_LEFT)
    if size > MOST_BLOCKS * block_size:
        raise InputError(
            f"{size:,} mentions make more than {MOST_BLOCKS:,} blocks of {block_size:,}. "
            f"Give a block size of {-(-size // MOST_BLOCKS):,} or more."
        )

    with atomic_folder(out, overwrite=True) as draft, or_threads(executor) as pool:
        job = Job(draft, draft / "work", seeds, settings, block_size, len(sources), -(-size // block_size))
        job.work.mkdir()
        stages = _Stages(pool, job, progress or (lambda *_: None))
        info, table_parts = _sample(stages, sources, _plan(stages, sources, texts))
        shutil.rmtree(job.work)
        parts = {"table": table_parts, "mentions": len(sources), "cells": table_parts}
        rows: dict[str, int] = {}
        for name, count in parts.items():
            stages.progress("Joining the parts", len(rows), len(parts))
            rows[name] = join_parts([part_path(draft, name, n) for n in range(count)], draft / f"{name}.csv")
        info["seconds"] = time.perf_counter() - began
        write_run_info(draft, info, rows)
    folder = Path(out).expanduser()
    remove_parts_but(folder, (part_path(folder, name, n) for name, count in parts.items() for n in range(count)))
    return info | {"rows": rows}
