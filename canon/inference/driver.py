"""Running a model's chains."""

import os
import time
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd

from canon.inference.chains import advance, settled, start_chain
from canon.inference.checkpoint import load_checkpoint, save_checkpoint
from canon.inference.problem import Problem
from canon.inference.result import Result
from canon.inference.settings import Settings
from canon.inference.snapshot import Snapshot
from canon.models.constraints import Constraint

CHECKPOINT_SECONDS = 2.0
SECONDS_PER_MILLION_GROUPS = 30.0
"""A large checkpoint is slow to write, so it is written less often."""


def stream(
    mentions: pd.DataFrame,
    seeds: pd.DataFrame | None = None,
    *,
    documents: pd.DataFrame | None = None,
    settings: Settings | None = None,
    constraints: Iterable[Constraint] = (),
    previous: Result | None = None,
    checkpoint: str | Path | None = None,
) -> Generator[Snapshot, None, None]:
    """Run, yielding a snapshot after each sweep. Leave the loop to stop.

    Args:
        mentions: A `mention` column, and optionally `doc_id`, `type`, `left`, `right` and `start`. No other column
            reaches a model.
        seeds: The table's columns, and a row for each entity that is known already. By default, people's names.
        documents: `doc_id` and `text`.
        settings: The model and how to run it.
        constraints: Decisions that hold in every sample.
        previous: An earlier result on these mentions, or on the first of them, whose entity ids are kept.
        checkpoint: A file that the run saves itself in, and resumes from if it exists. It is removed at the end.

    Raises:
        InputError: Listing everything that is wrong with the input.
    """
    began = time.perf_counter()
    problem = Problem.pose(mentions, seeds, documents, settings or Settings(), constraints)
    model, schedule, settings = problem.model, problem.schedule, problem.settings
    path = Path(checkpoint) if checkpoint else None
    interval = CHECKPOINT_SECONDS + SECONDS_PER_MILLION_GROUPS * len(problem.weight) / 1e6

    with ThreadPoolExecutor(min(settings.chains, os.cpu_count() or 1)) as pool:
        if path and path.exists():
            chains = load_checkpoint(path, problem.fingerprint)
        else:
            chains = list(pool.map(partial(start_chain, model, settings.seed), range(settings.chains)))
        resumed_from, saved, finished = len(chains[0].steps), time.perf_counter(), False
        while not finished:
            chains = list(pool.map(partial(advance, model, schedule), chains))
            finished = len(chains[0].steps) == schedule.sweeps or (
                schedule.stops_when_settled and settled(chains, problem.weight)
            )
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
    settings: Settings | None = None,
    constraints: Iterable[Constraint] = (),
    previous: Result | None = None,
    checkpoint: str | Path | None = None,
) -> Result:
    """Run to the end. The arguments are those of `stream`."""
    snapshots = stream(
        mentions,
        seeds,
        documents=documents,
        settings=settings,
        constraints=constraints,
        previous=previous,
        checkpoint=checkpoint,
    )
    return deque(snapshots, maxlen=1)[0].result()
