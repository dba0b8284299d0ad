"""The stages of a run in blocks. This process only hands out the tasks."""

import hashlib
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, wait
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import accumulate
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from canon.corpus.seeds import seed_problems
from canon.errors import InputError
from canon.io import check_free, read_documents
from canon.io.columns import name_readings, own_roles, require_column
from canon.io.files.atomic import explained
from canon.io.mention_tables import as_mentions
from canon.io.runs import check_no_run, replacing_run, write_run_info
from canon.io.tables.partitions import Partition, join_parts, parquet_files, part_path, partitions
from canon.models.constraints import Constraint, range_problems
from canon.results.joining import union
from canon.results.rules import decisions_behind
from canon.results.store import save_block_index
from canon.sampling.blocks import output, plan, shards
from canon.sampling.blocks.block import run_block
from canon.sampling.blocks.job import Job
from canon.sampling.executors import or_threads
from canon.sampling.remote import share
from canon.sampling.settings import DocumentSettings, Settings

WORK = ".unfinished-blocks-"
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

    def run(self, label: str, task: Callable[..., Any], common: Iterable[Any], *own: Iterable[Any]) -> list[Any]:
        """Run `task(job, *common, *own)` for each set of own arguments, or once if there are none."""
        calls, results = list(zip(*own, strict=True)) if own else [()], []
        self.progress(label, 0, len(calls))
        futures = [self.executor.submit(task, self.job, *common, *call) for call in calls]
        try:
            for future in futures:
                results.append(future.result())
                self.progress(label, len(results), len(calls))
        finally:
            wait([future for future in futures if not future.cancel()])
        return results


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


def _run_blocks(stages: _Stages, sources: list[Partition], texts: list[Any]) -> tuple[list[int], list[dict[str, Any]]]:
    """Make the blocks and run each. Returns their sizes and their runs' infos."""
    job, run, every = stages.job, stages.run, range(stages.job.shards)
    run("Reading the mentions", shards.deal_mentions, (), range(len(sources)), sources, job.firsts)
    if texts:
        run("Reading the documents", shards.deal_documents, (), range(len(texts)), texts)
    surveys = run("Surveying the documents", shards.survey, (), every)
    if texts and not any(survey.has_texts for survey in surveys):
        raise InputError("The documents have none of the mentions' document ids. Use the same ids.")
    documents, is_bare = [survey.documents for survey in surveys], all(survey.is_bare for survey in surveys)
    filled, others = np.flatnonzero(documents).tolist(), union(survey.other_columns for survey in surveys)
    chosen = getattr(job.settings.model, "evidence", None)
    evidence = tuple(column for column in others if (is_bare if chosen is None else column in chosen))

    [vocabulary] = run("Reading the names", shards.read_names, ())
    names = share(stages.executor, vocabulary)
    run("Sorting the names", shards.find_hosts, (names, evidence), filled)
    if evidence:
        run("Comparing the columns", plan.tie_by_values, (), every)
    [planned] = run("Making the blocks", plan.make_plan, (names, bool(evidence)))
    if not is_bare:
        run("Finding the topics", plan.find_context, (names, documents))
    blocks = share(stages.executor, planned)
    run("Filling the blocks", plan.deal_to_blocks, (blocks, vocabulary.linked_kind), filled)
    if evidence and chosen is None:
        # The first block chooses the columns for all, so that the table has each of them throughout.
        [first] = run("Choosing the columns", run_block, (names, blocks, evidence), [0])
        evidence = tuple(line["column"] for line in first["columns"] if line["used"])
        settings = replace(job.settings, model=replace(cast(DocumentSettings, job.settings.model), evidence=evidence))
        run = replace(stages, job=replace(job, settings=settings)).run
    infos = run("Sampling", run_block, (names, blocks, evidence), range(len(planned.sizes)))
    save_block_index(job.result, [info.pop("labels") for info in infos], job.decisions, vocabulary.fitted())
    return planned.sizes, infos


def _write(stages: _Stages, sources: list[Partition], columns: tuple[str, ...], blocks: int) -> dict[str, Any]:
    """Write the tables. Returns the next id's number, and the number of rows of each."""
    [numbering] = stages.run("Numbering the rows", output.number_rows, ())
    numbers, folder, rows = share(stages.executor, numbering), stages.job.result, dict[str, int]()
    stages.run("Numbering the rows", output.rank_rows, (numbers, columns), range(blocks))
    stages.run("Writing the table", output.write_rows, [numbers], range(numbering.parts))
    stages.run("Writing the mentions", output.write_mentions, [numbers], range(len(sources)), sources)
    for name, count in ("table", numbering.parts), ("mentions", len(sources)), ("cells", numbering.parts):
        stages.progress("Joining the parts", len(rows), 3)
        rows[name] = join_parts([part_path(folder, name, n) for n in range(count)], folder / f"{name}.csv")
    return {"next_entity": numbering.next_entity, "rows": rows}


def _summary(sizes: list[int], infos: list[dict[str, Any]]) -> dict[str, Any]:
    """What the blocks' runs report, as one run. What was learned of other columns is that of the first block."""
    return infos[0] | {
        "blocks": sizes,
        "sweeps": max(info["sweeps"] for info in infos),
        "seconds_per_sweep": sum(info["seconds_per_sweep"] for info in infos),
        "chain_agreement": round(float(np.average([info["chain_agreement"] for info in infos], weights=sizes)), 4),
    }


def _fingerprint(*inputs: Any) -> str:
    """A checksum of all that decides the result. A file counts as unchanged if its size and time are."""
    total = hashlib.sha256(version("canon-entities").encode())
    for own in inputs:
        if isinstance(own, pd.DataFrame):
            own = list(own.columns), pd.util.hash_pandas_object(own.astype("str"), index=False).tolist()
        elif isinstance(own, Partition):
            own = own, own.path.stat().st_size, own.path.stat().st_mtime_ns
        total.update(repr(own).encode())
    return total.hexdigest()[:16]


@contextmanager
def _work_folder(out: Path, fingerprint: str) -> Iterator[Path]:
    """A folder that outlasts a failure, unless the input is at fault. At the end, its result moves to `out`."""
    work, is_new = out / f"{WORK}{fingerprint}", not out.exists()
    with explained(out):
        work.mkdir(parents=True, exist_ok=True)
        try:
            yield work
        except InputError:
            shutil.rmtree(out if is_new else work)
            raise
        stale = set(out.glob("parts/*/part-[0-9]*.parquet"))  # Format 1 has no list of the files that it wrote.
        stale -= {out / path.relative_to(work / "result") for path in work.glob("result/**/*")}
        shutil.rmtree(work / "finished")
        with replacing_run(out) as draft:
            for path in work.glob("result/*"):
                path.rename(draft / path.name)
        for path in stale:
            path.unlink(missing_ok=True)
        for folder in out.glob(f"{WORK}*"):
            shutil.rmtree(folder)


def infer_in_blocks(
    source: str | Path,
    out: str | Path,
    seeds: pd.DataFrame | None = None,
    *,
    documents: str | Path | pd.DataFrame | None = None,
    settings: Settings | None = None,
    constraints: Iterable[Constraint] = (),
    block_size: int | None = None,
    encoding: str | None = None,
    executor: Executor | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Run the document model on a corpus that is too large for memory. Returns what run.json holds.

    If an earlier call with the same input and settings was stopped, the blocks that it finished are not run again.

    Args:
        source: The mentions, as a Parquet file or a folder of them.
        out: The folder for table.csv, mentions.csv, cells.csv and run.json, with the three tables as Parquet in parts/.
            On a cluster, every worker must have this and the input at the same paths.
        seeds, settings, constraints: As for `infer`.
        documents: `doc_id` and `text`. Only Parquet is read in partitions.
        block_size: About how many mentions a task holds; by default 250,000. The result depends on it, and not on
            the executor.
        encoding: That of documents in text files, if it is misread.
        executor: Where the tasks run; see `connect`. By default, in threads.
        progress: Called with a stage's name, the tasks of it that are done, and their number.
    """
    began, settings, constraints = time.perf_counter(), settings or Settings(), tuple(constraints)
    problems, block_size = (
        [] if seeds is None else seed_problems(seeds),
        BLOCK_SIZE if block_size is None else block_size,
    )
    if not isinstance(settings.model, DocumentSettings):
        problems.append("Only the document model runs in blocks: the paper's can put any mention in any row.")
    elif settings.model.evidence and documents is not None:
        problems.append("Other columns are evidence only in a run without documents. Leave out one or the other.")
    if block_size < 1:
        problems.append(f"The block size is {block_size}, but must be 1 or more.")
    if problems:
        raise InputError(problems)
    if not overwrite:
        check_no_run(out)
    sources, texts = partitions(source, block_size), _document_sources(documents, block_size, encoding)
    *firsts, size = accumulate((partition.end - partition.first for partition in sources), initial=0)
    if not size:
        raise InputError(shards.NOTHING_LEFT)
    if problems := range_problems(constraints, size):
        raise InputError(problems)
    if size > MOST_BLOCKS * block_size:
        raise InputError(
            f"{size:,} mentions make more than {MOST_BLOCKS:,} blocks of {block_size:,}. "
            f"Give a block size of {-(-size // MOST_BLOCKS):,} or more."
        )

    fingerprint = _fingerprint(
        *sources, *texts, seeds, settings, constraints, decisions_behind(constraints), block_size
    )
    head = sources[0].read()
    require_column(example := as_mentions(head), "mention")
    names = list(head.columns if len(head.columns) == 1 else name_readings(head)[0])
    folder = check_free(out, overwrite=True, folder=True).absolute()
    with _work_folder(folder, fingerprint) as work, or_threads(executor) as pool:
        job = Job(work, seeds, settings, constraints, block_size, tuple(firsts), size, names, own_roles(head, names))
        stages = _Stages(pool, job, progress or (lambda *_: None))
        sizes, infos = _run_blocks(stages, sources, texts)
        columns = union(info.pop("headings") for info in infos)
        info = _summary(sizes, infos) | _write(stages, sources, columns, len(sizes))
        info |= {"settings": settings.to_json(), "input": fingerprint, "seconds": time.perf_counter() - began}
        info["layout"] = example.attrs["layout"]
        write_run_info(job.result, info, info["rows"])
    return info
