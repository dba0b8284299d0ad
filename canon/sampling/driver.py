"""Running a model's chains."""

import time
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from canon.models.constraints import Constraint
from canon.results.result import Result
from canon.sampling.chains import Chain, advance, extend, start_chain
from canon.sampling.checkpoint import load_checkpoint, save_checkpoint
from canon.sampling.executors import or_threads
from canon.sampling.problem import Problem
from canon.sampling.remote import Remote, share
from canon.sampling.settings import Settings
from canon.sampling.snapshot import Snapshot

if TYPE_CHECKING:
    from canon.tagging.nominal.tagger import Tagger

CHECKPOINT_SECONDS = 2.0
SECONDS_PER_MILLION_GROUPS = 30.0
"""A large checkpoint is slow to write, so it is written less often."""
REMOTE_SECONDS = 1.0
"""A chain's state travels with each task, so a task on a cluster runs sweeps for about this long."""
FEWEST_REMOTE_SWEEPS = 4


def stream(
    mentions: pd.DataFrame,
    seeds: pd.DataFrame | None = None,
    *,
    documents: pd.DataFrame | None = None,
    tagger: "Tagger | None" = None,
    settings: Settings | None = None,
    constraints: Iterable[Constraint] = (),
    previous: Result | None = None,
    checkpoint: str | Path | None = None,
    executor: Executor | None = None,
) -> Generator[Snapshot, None, None]:
    """Run, yielding a snapshot after each sweep. Leave the loop to stop.

    Args:
        mentions: A `mention` column, and optionally `doc_id`, `type`, `left`, `right` and `start`. Without
            documents, the document model uses its other columns as evidence. `gold_entity` never reaches a model.
        seeds: The table's columns, and a row for each entity that is known already. By default, people's names.
        documents: `doc_id` and `text`.
        tagger: The nominal tagger that finds descriptions in Chinese documents, in place of the default one.
        settings: The model and how to run it.
        constraints: Decisions that hold in every sample.
        previous: An earlier result on these mentions, or on the first of them, whose entity ids are kept.
        checkpoint: A file that the run saves itself in, and resumes from if it exists. It is removed at the end.
        executor: Where the chains run; see `connect`. By default, in threads. The result is the same, but a cluster
            yields a snapshot only every few sweeps.

    Raises:
        InputError: Listing everything that is wrong with the input.
    """
    began = time.perf_counter()
    problem = replace(Problem.pose(mentions, seeds, documents, settings or Settings(), constraints), tagger=tagger)
    yield from solve(problem, executor, previous, Path(checkpoint) if checkpoint else None, began)


def _next_sweeps(chains: list[Chain], executor: Executor, most: int) -> range:
    done, count = len(chains[0].steps), 1
    if done and isinstance(executor, Remote):
        seconds = max(chain.steps[-1].seconds for chain in chains)
        count = max(FEWEST_REMOTE_SWEEPS, min(done, int(REMOTE_SECONDS / max(seconds, 1e-6))))
    return range(done + 1, min(done + count, most) + 1)


def solve(
    problem: Problem, executor: Executor | None, previous: Result | None, path: Path | None, began: float
) -> Generator[Snapshot, None, None]:
    """`stream`, for a problem that is already posed. `path` is the checkpoint."""
    schedule, settings = problem.schedule, problem.settings
    interval = CHECKPOINT_SECONDS + SECONDS_PER_MILLION_GROUPS * len(problem.weight) / 1e6

    with or_threads(executor, settings.chains) as pool:
        model = share(pool, problem.model)
        if path and path.exists():
            chains = load_checkpoint(path, problem.fingerprint)
        else:
            starts = [pool.submit(start_chain, model, settings.seed, number) for number in range(settings.chains)]
            chains = [start.result() for start in starts]
        resumed_from, saved, finished = len(chains[0].steps), time.perf_counter(), False
        while not finished:
            numbers = _next_sweeps(chains, pool, schedule.sweeps)
            tasks = [pool.submit(advance, model, schedule, chain.rng, chain.state, numbers) for chain in chains]
            finished = extend(chains, [task.result() for task in tasks], schedule, problem.weight)
            if path and not finished and time.perf_counter() - saved > interval:
                save_checkpoint(path, chains, problem.fingerprint)
                saved = time.perf_counter()
            try:
                yield Snapshot.take(problem, chains, previous, finished, resumed_from, began)
            except GeneratorExit:
                if path and not finished:
                    save_checkpoint(path, chains, problem.fingerprint)
                raise
    if path:
        path.unlink(missing_ok=True)


def infer(
    mentions: pd.DataFrame,
    seeds: pd.DataFrame | None = None,
    *,
    documents: pd.DataFrame | None = None,
    tagger: "Tagger | None" = None,
    settings: Settings | None = None,
    constraints: Iterable[Constraint] = (),
    previous: Result | None = None,
    checkpoint: str | Path | None = None,
    executor: Executor | None = None,
) -> Result:
    """Run to the end. The arguments are those of `stream`."""
    snapshots = stream(
        mentions,
        seeds,
        documents=documents,
        tagger=tagger,
        settings=settings,
        constraints=constraints,
        previous=previous,
        checkpoint=checkpoint,
        executor=executor,
    )
    return deque(snapshots, maxlen=1)[0].result()
