"""From a run's posterior to a table state."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from canon.arrays import Floats, Ints, first_by, sum_by_pair
from canon.corpus.seeds import Seeds
from canon.models.base import Sample
from canon.names.words import number
from canon.parallel import meanwhile
from canon.results.corrections import decided_state
from canon.results.edits import Assignment, reassign
from canon.results.frames import DECIMALS, most_mentioned_first
from canon.results.ids import entity_ids
from canon.results.linking import with_links
from canon.results.naming import name_rows
from canon.results.result import Result
from canon.results.rules import fitting, standing
from canon.results.state import TableState, count_by, new_rows, numbers
from canon.roles.findings import Findings, no_findings
from canon.sampling.alignment import Shares
from canon.sampling.posterior import Posterior
from canon.sampling.problem import Problem


def sample_state(problem: Problem, sample: Sample) -> TableState:
    """One sample as a table that is sure of everything. A row's id comes from its seed or its first mention."""
    row, column = np.nonzero(sample.cells >= 0)
    cells = Shares(row * sample.cells.shape[1] + column, sample.cells[row, column], np.ones(len(row)))
    groups, nothing = np.arange(len(sample.row)), np.empty(0)
    state = _unnamed_state(
        problem,
        sample,
        cells,
        options=numbers(
            group=groups, row=sample.row, probability=np.ones(len(groups)), evidence=np.full_like(groups, -1)
        ),
        parts=numbers(group=nothing, column=nothing, value=nothing),
    )
    first = first_by(state.row + 1, len(state.rows) + 1)[1:].tolist()
    ids = [f"row {mention + 1}" if mention >= 0 else f"empty {r}" for r, mention in enumerate(first)]
    ids[: len(state.seeds)] = (f"seed {r + 1}" for r in range(len(state.seeds)))
    return name_rows(_with_ids(state, ids), problem.inputs, np.arange(len(ids)))


def posterior_state(problem: Problem, posterior: Posterior, previous: Result | None) -> TableState:
    """The consensus and the distributions around it. Rows inherit their ids from `previous`, and have no names yet."""
    consensus = posterior.consensus
    options, evidence = _weighed_options(problem, posterior, consensus)
    parts = numbers(**problem.model.parts(consensus)._asdict())
    earlier = None
    if previous is not None:
        decisions = tuple(fitting(problem.decisions, len(previous.inputs)))
        same = decisions == previous.decisions
        earlier = previous.state if same else decided_state(previous.baseline, decisions, previous.inputs)
        earlier = replace(earlier, next_entity=max(earlier.next_entity, previous.state.next_entity))
    near_duplicates = _pairs(posterior.near_duplicates)

    state = _unnamed_state(problem, consensus, posterior.cells, options, parts)
    disputed = np.bincount(posterior.row, (1 - posterior.agreement) * problem.weight, posterior.size)
    agreement = (1 - disputed / np.maximum(state.row_size, 1)).round(DECIMALS)
    rows = state.rows.assign(agreement=agreement)
    terms = state.terms if posterior.calibration is None else (*state.terms, "calibration")
    state = replace(state, rows=rows, terms=terms, evidence=evidence, near_duplicates=near_duplicates)
    state = _keep_own_rows(state, problem, earlier)
    order = most_mentioned_first(state.row, state.row_size)
    ids, next_entity = entity_ids(state.row, order, problem.corpus.seeds, earlier)
    return replace(_with_ids(state, ids), next_entity=next_entity)


def read_roles(problem: Problem, state: TableState) -> tuple[TableState, Findings]:
    """Make the pass over the documents, and fill the linked columns if the model leaves them to it."""
    findings = problem.read_documents.find(state.row) if problem.read_documents else {}
    if problem.reading:
        statements, corpus = (findings or no_findings())["statements"], problem.corpus
        state = with_links(state, problem.reading.linked_columns, statements, corpus.document, corpus.position)
    return state, findings


def _unnamed_state(
    problem: Problem, table: Sample, cells: Shares, options: pd.DataFrame, parts: pd.DataFrame
) -> TableState:
    """A state whose rows have no ids or names yet. `cells` are numbered as in `Alignment.cells`."""
    model, seeds, (size, width) = problem.model, problem.corpus.seeds, table.cells.shape
    text_of, texts = number(problem.values)
    filled = cells.where(cells.value >= 0)
    cell, value, share = sum_by_pair(filled.item, text_of[filled.value], filled.share)
    kind, kinds = _kinds(model.kind)
    no_pairs = numbers(row=[], other=[], probability=[])
    return TableState(
        columns=tuple(model.columns[:width]),
        values=pd.Index(texts, dtype="str"),
        terms=tuple(model.terms),
        kinds=tuple(dict.fromkeys([*kinds, *seeds.types])),
        rows=new_rows([""] * size, seed=np.arange(size) < len(seeds.rows)),
        seeds=_seed_frame(seeds),
        group=model.group,
        kind=kind.astype(np.int32),
        options=options,
        evidence=np.empty((0, len(model.terms))),
        parts=parts.assign(value=text_of[parts["value"]].astype(np.int32)),
        cells=numbers(row=cell // width, column=cell % width, value=value, probability=share.round(DECIMALS)),
        links=no_pairs,
        near_duplicates=no_pairs,
        next_entity=1,
    )


def _kinds(kind: np.ndarray) -> tuple[Ints, list[str]]:
    encoded = pa.array(kind).dictionary_encode()
    return encoded.indices.to_numpy(), encoded.dictionary.to_pylist()


def _seed_frame(seeds: Seeds) -> pd.DataFrame:
    frame = pd.DataFrame([("", *cells) for cells in seeds.rows], columns=["entity", *seeds.columns], dtype="str")
    return frame.assign(type=pd.array(seeds.types, dtype="str")) if seeds.types else frame


def _with_ids(state: TableState, ids: list[str]) -> TableState:
    entity = pd.array(ids, dtype="str")
    seeds = state.seeds.assign(entity=entity[: len(state.seeds)])
    return replace(state, rows=state.rows.assign(entity=entity), seeds=seeds)


def _weighed_options(problem: Problem, posterior: Posterior, consensus: Sample) -> tuple[pd.DataFrame, Floats]:
    """Each group's options, and the evidence for each against a row of the group's own."""
    own_probability = meanwhile(lambda: posterior.probability)
    group, row, share = posterior.options()
    groups = np.arange(len(consensus.row))
    asked = np.append(group, groups).astype(np.int32), np.append(row, np.full(len(groups), -1)).astype(np.int32)
    for_option, for_new_row = np.split(problem.model.evidence(consensus, *asked), [len(group)])
    is_own = row == consensus.row[group]
    share[is_own] = own_probability.result()
    options = numbers(group=group, row=row, probability=share.round(DECIMALS), evidence=np.arange(len(group)))
    evidence = for_option - for_new_row[group]
    if posterior.calibration is not None:
        evidence = np.column_stack([evidence, posterior.calibration[group] * is_own])
    evidence = evidence.astype(np.float64, copy=False)
    return options, evidence.round(DECIMALS, out=evidence)


def _pairs(shares: Shares) -> pd.DataFrame:
    row, other, share = shares.where(shares.value >= 0)
    return numbers(row=row, other=other, probability=share.round(DECIMALS))


def _keep_own_rows(state: TableState, problem: Problem, earlier: TableState | None) -> TableState:
    """Take mentions that were given a row of their own out of any other row that the run joined them to."""
    rules = list(standing(problem.decisions))
    own_rows = [rule for rule in rules if rule.decision.alone and len(rule.placed)]
    if not own_rows:
        return state
    # Without an earlier table, each spelling stands for the row that it was.
    was = problem.corpus.spelling.copy() if earlier is None else np.full(len(state.row), -1)
    if earlier is not None:
        was[: len(earlier.row)] = earlier.row[: len(was)]
    size_then = count_by(was, int(was.max()) + 1)
    unmentioned_seeds = set()
    if earlier is not None:
        seeds = earlier.seed_cells[earlier.row_size[earlier.seed_cells.index] == 0]
        unmentioned_seeds = set(seeds.itertuples(index=False, name=None))
    provisional = _with_ids(state, [f"row {row}" for row in range(len(state.rows))])
    rows = Assignment.of(provisional)
    for rule in own_rows:
        later = (other for other in rules if other.place > rule.place and other.decision.kind == "merge")
        if any(np.isin(np.concatenate(other.sides), rule.placed).any() for other in later):
            continue
        row = rows.of_side(rule.placed)
        held = np.flatnonzero(rows.placed == row)
        is_own = np.isin(held, rule.placed)
        if earlier is not None:
            is_own |= (was[held] >= 0) & np.isin(was[held], was[rule.placed])
        joined = count_by(was[held[~is_own]], len(size_then))
        took_a_row = (2 * joined > size_then).any()
        took_a_seed = rows.is_seed(row) and problem.corpus.seeds.rows[row] in unmentioned_seeds
        if row >= 0 and (took_a_row or took_a_seed):
            rows.place(held[is_own], rows.open_row())
    return reassign(rows, problem.inputs)
