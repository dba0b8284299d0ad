"""The ordinary run, on one block."""

import json
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from canon.arrays import Ints, first_by
from canon.corpus.encoding import encode
from canon.io.files.atomic import write_text
from canon.io.headers import MENTION_COLUMNS
from canon.models.constraints import Constraint, Different, FixedCell, NotEntity, named_mentions
from canon.models.overview import Vocabulary
from canon.results.frames import Frames
from canon.results.rules import constraints_of
from canon.results.store import save_block
from canon.sampling.blocks.job import AT, CONTEXT, GUEST, OPENING, Job
from canon.sampling.blocks.plan import Plan
from canon.sampling.driver import solve
from canon.sampling.problem import Problem


def _own_constraints(job: Job, at: Ints) -> list[Constraint]:
    """The constraints on the mentions at these positions, which are numbered anew from 0."""
    index = pd.Index(at)

    def own(mentions: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(place for place in index.get_indexer(pd.Index(mentions)).tolist() if place >= 0)

    decisions = [replace(decision, sides=tuple(map(own, decision.sides))) for decision in job.decisions]
    constraints = constraints_of([decision for decision in decisions if decision.sides and all(decision.sides)])
    for constraint in job.constraints:
        if constraint.source or not (mentions := own(named_mentions(constraint))):
            continue
        if isinstance(constraint, Different):
            constraints += [Different(*mentions)] if len(mentions) == 2 else []
        elif isinstance(constraint, FixedCell):
            constraints.append(replace(constraint, mention=mentions[0]))
        else:
            constraints.append(replace(constraint, mentions=mentions))
    return [*constraints, NotEntity((), job.junk_spellings)]


def _pose(job: Job, vocabulary: Vocabulary, seeds: Ints, evidence: tuple[str, ...], lines: pd.DataFrame) -> Problem:
    mentions = lines[[name for name in lines if name in MENTION_COLUMNS or name in evidence]]
    context = lines.filter(like=CONTEXT).to_numpy()
    corpus = vocabulary.block(encode(mentions, job.seeds), seeds, context if context.size else None)
    # Rare spellings are left out already, by their counts in the whole corpus.
    settings = replace(job.settings, min_count=1)
    return Problem.of(corpus, mentions, None, settings, _own_constraints(job, lines[AT].to_numpy()))


def run_block(job: Job, vocabulary: Vocabulary, plan: Plan, evidence: tuple[str, ...], block: int) -> dict[str, Any]:
    """Save the block's table, and return its run's info. A block that an earlier attempt finished is not run again."""
    if (finished := job.work / "finished" / f"{block}.json").exists():
        return dict(json.loads(finished.read_bytes()))
    lines = job.collect("blocks", block).sort_values([OPENING, AT], ignore_index=True)
    problem = _pose(job, vocabulary, np.flatnonzero(plan.block[vocabulary.seed_names] == block), evidence, lines)
    with ThreadPoolExecutor(1) as chains:
        result = deque(solve(problem, chains, None, None, time.perf_counter()), maxlen=1)[0].result()

    # Without their mentions, the guests' rows are not shown.
    is_own = ~lines[GUEST].to_numpy()
    state, at = replace(result.state, group=result.state.group[is_own]), lines[AT].to_numpy()[is_own]
    frames = Frames(state)
    for kind, frame in ("table", frames.table(result.info["threshold"])), ("cells", frames.cells()):
        job.save(kind, block, frame.assign(entity=state.ids.get_indexer(frame["entity"])))
    given_id = state.ids.where(state.ids.isin(problem.corpus.seeds.ids), "")
    rows = {"block": block, "id": given_id, "shown": state.shown, "size": state.row_size}
    job.save("rows", block, pd.DataFrame(rows | {AT: first_by(state.row + 1, len(state.rows) + 1, at)[1:]}))
    placed = pd.DataFrame({AT: at, "block": block, "row": state.row, "probability": state.probability})[state.row >= 0]
    job.deal("placed", block, placed, np.searchsorted(job.firsts, placed[AT], "right") - 1, len(job.firsts))
    info = {**result.info, "headings": state.columns, "labels": save_block(job.result, block, state, at)}
    write_text(finished, json.dumps(info), overwrite=True)
    return dict(json.loads(finished.read_bytes()))
