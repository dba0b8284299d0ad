"""Carrying out decisions. A result is always its run's table plus exactly the decisions that it lists."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from canon.arrays import Ints, pair_keys
from canon.errors import InputError
from canon.models.constraints import bundle_constraints
from canon.results.edits import Assignment, reassign
from canon.results.naming import cells_of_names, decided_names, lasting_names
from canon.results.result import Baseline, Result
from canon.results.rules import KINDS, NAME, Decision, Standing, constraints_of, fitting, standing
from canon.results.state import TableState, texts_at
from canon.results.withdrawal import withdraw


def apply_decisions(result: Result, decisions: Sequence[Decision]) -> Result:
    """The result with these decisions as well as its own. Rows keep their ids.

    A decision that the result already has changes nothing. To undo one, use `take_back`.
    """
    _check_range(result, decisions)
    return with_decisions(result, joined(result.decisions, decisions))


def take_back(result: Result, decisions: Iterable[Decision]) -> Result:
    """The result without these of its decisions, even if its run was bound by them. Rows get their old ids back."""
    kept, unwanted = list(result.decisions), set(decisions)
    if unknown := unwanted.difference(kept):
        raise InputError(f"The result does not have this decision: {d.description}." for d in unknown)
    for place in reversed(range(len(kept))):
        if kept[place] in unwanted:
            kept = without_decision(result, kept, place)
    return with_decisions(result, kept)


def without_decision(result: Result | None, decisions: Sequence[Decision], place: int) -> list[Decision]:
    """The list without the decision at this place. `result` is that of the run which the decisions apply to.

    Later decisions about a row are anchored on its mentions, also on those that this decision brought there. They
    lose those anchors, which would hold the mentions in the row.
    """
    earlier, decision, later = decisions[:place], decisions[place], decisions[place + 1 :]
    if result is None or not later or decision.kind not in ("merge", "move"):
        return [*earlier, *later]
    before, after = (
        decided_state(result.baseline, fitting(made, len(result.inputs)), result.inputs)
        for made in (earlier, [*earlier, decision])
    )
    brought = np.flatnonzero(texts_at(before.ids, before.row) != texts_at(after.ids, after.row))

    def loosened(other: Decision) -> Decision:
        sides = list(other.sides)
        for number in range(other.places, len(sides)):
            stays = ~np.isin(other.positions[number], brought)
            if stays.any() and not stays.all():
                sides[number] = tuple(other.positions[number][stays].tolist())
        return other if tuple(sides) == other.sides else replace(other, sides=tuple(sides))

    return [*earlier, *map(loosened, later)]


def with_decisions(result: Result, decisions: Sequence[Decision]) -> Result:
    """The result's run with exactly these decisions."""
    if tuple(decisions) == result.decisions:
        return result
    state = decided_state(result.baseline, decisions, result.inputs)
    info = {**result.info, "next_entity": state.next_entity}
    return replace(result, state=state, decisions=tuple(decisions), info=info)


def bound_baseline(state: TableState, decisions: Sequence[Decision], previous: Result | None) -> Baseline:
    """The baseline of a run that was bound by these decisions, and followed `previous`."""
    if not decisions or previous is None or len(previous.inputs) > len(state.group):
        return Baseline(state, tuple(decisions))
    return Baseline(state, tuple(decisions), decided_state(previous.baseline, (), previous.inputs))


def decided_state(baseline: Baseline, decisions: Sequence[Decision], inputs: pd.DataFrame) -> TableState:
    state, already_shown = withdraw(baseline, decisions, inputs)
    if not decisions:
        return state
    decisions = _with_later_junk(decisions, inputs)
    rows, rules = Assignment.of(state), list(standing(decisions))
    for place, decision in enumerate(decisions):
        if decision.kind in KINDS:
            if place not in already_shown:
                _carry_out(rows, decision, decision.positions)
            _settle_seeds(rows, decision)
    # A run cannot honour everything: it keeps each seed in a row of its own, and seats mentions where it sees fit.
    for rule in reversed(rules):
        if not (_holds(rows, rule) and _seated(rows, rule)):
            _carry_out(rows, rule.decision, rule.sides, whole_rows=False)
        rows.certain[rule.placed] = True
    return _labelled(_without_pairs(reassign(rows, inputs), rows_apart(rows, rules)), rows, rules, inputs)


def check_decision(result: Result, decisions: Sequence[Decision], decision: Decision) -> None:
    """Raise `InputError` if `decision` contradicts one of `decisions`, which `result` already shows."""
    decisions = [*joined(result.decisions, decisions), decision]
    _check_range(result, decisions)
    if decision.kind not in KINDS:
        return
    rows = Assignment.of(result.state)
    broken = [rule.decision for rule in standing(decisions[:-1]) if not _holds(rows, rule)]
    _carry_out(rows, decision, decision.positions)
    rules = list(standing(decisions))
    clashes = [rule.decision for rule in rules if not _holds(rows, rule) and rule.decision not in broken]
    fixed = _fixed_cells(rows, rules)
    for rule in rules:
        cells = [cell for cell in rule.cells if cell[0] != NAME]  # Of merged rows' names, the latest wins.
        if any(fixed.get((rows.of_side(rule.sides[0]), column), value) != value for column, value in cells):
            clashes.append(rule.decision)
    if clashes:
        raise InputError(f"This contradicts an earlier decision: {c.description}. Undo that first." for c in clashes)
    bundle_constraints(constraints_of(decisions), result.inputs["mention"].array, result.columns)


def rows_apart(rows: Assignment, rules: Sequence[Standing]) -> set[tuple[int, int]]:
    """The pairs of rows that decisions tell apart, in both orders."""
    pairs = {(rows.of_side(r.sides[0]), rows.of_side(s)) for r in rules if r.decision.separates for s in r.sides[1:]}
    fixed = [(rows.of_side(rule.sides[0]), *cell) for rule in rules for cell in rule.cells if cell[0] != NAME]
    pairs |= {(a[0], b[0]) for a, b in combinations(fixed, 2) if a[1] == b[1] and a[2] != b[2]}
    return {pair for a, b in pairs if min(a, b) >= 0 for pair in ((a, b), (b, a))}


def joined(own: Sequence[Decision], given: Sequence[Decision]) -> list[Decision]:
    """Those of a result's own decisions that are not given, then the given ones."""
    if tuple(given) == tuple(own[: len(given)]):
        return list(own)
    listed = set(given)
    return [*(decision for decision in own if decision not in listed), *given]


def _check_range(result: Result, decisions: Sequence[Decision]) -> None:
    if stale := [d for d in decisions if d.reach > len(result.inputs)]:
        raise InputError(f"A decision names mentions that this run lacks: {d.description}. Undo it." for d in stale)


def _with_later_junk(decisions: Sequence[Decision], inputs: pd.DataFrame) -> list[Decision]:
    """The same decisions, with each junk decision that still stands naming all uses of its spellings."""
    decisions = list(decisions)
    if not (spellings := [text for decision in decisions for text in decision.spellings]):
        return decisions
    uses = inputs["mention"][inputs["mention"].isin(spellings)]
    rules = list(standing(decisions))
    placed = np.concatenate([side for rule in rules for side in rule.sides])
    uses = uses[~np.isin(uses.index, placed)]
    for rule in rules if len(uses) else ():
        if later := uses.index[uses.isin(rule.decision.spellings)].tolist():
            decisions[rule.place] = replace(rule.decision, sides=((*rule.decision.sides[0], *later),))
    return decisions


def _holds(rows: Assignment, rule: Standing) -> bool:
    found = [rows.of_mentions(side) for side in rule.sides]
    if rule.decision.kind == "junk":
        return bool((found[0] < 0).all())
    if any(side[0] < 0 or (side != side[0]).any() for side in found):
        return False
    return len({side[0] for side in found}) == (len(found) if rule.decision.separates else 1)


def _chosen_seed(rows: Assignment, decision: Decision) -> int:
    """The seed's row that a decision put mentions in although no mention stood for it, or -1."""
    seed = rows.find(decision.entities[0]) if decision.kind in ("merge", "move") and decision.cells else -1
    return seed if rows.is_seed(seed) else -1


def _seated(rows: Assignment, rule: Standing) -> bool:
    seed = _chosen_seed(rows, rule.decision)
    return seed < 0 or not rule.cells or rows.of_side(rule.sides[0]) == seed


def _carry_out(rows: Assignment, decision: Decision, sides: Sequence[Ints], *, whole_rows: bool = True) -> None:
    """Edit the rows as the decision says. Without `whole_rows`, a merge moves only the mentions of its sides."""
    if decision.kind == "junk":
        rows.place(sides[0], -1)
        return
    found = [rows.of_side(side) for side in sides]
    if decision.separates:
        needs_own_row = decision.alone and found[0] != rows.find(decision.entities[0])
        if found[0] < 0 or found[0] in found[1:] or needs_own_row:
            found[0] = rows.open_row(decision.entities[0])
        for side, row in zip(sides, found, strict=True):
            rows.place(side, row if row >= 0 else rows.open_row())
        return
    named = rows.find(decision.entities[0])
    if _chosen_seed(rows, decision) >= 0 or (decision.kind == "merge" and named in found):
        target = named
    else:
        target = found[-1] if decision.places else found[0]
    if target < 0:
        target = rows.open_row(decision.entities[0])
    for side, row in zip(sides, found, strict=True):
        if decision.kind == "merge" and whole_rows and row >= 0:
            rows.merge(row, target)
        rows.place(side, target)


def _settle_seeds(rows: Assignment, decision: Decision) -> None:
    """Join the seeds that a decision merged, and drop those that it marked as junk. No constraint can say either."""
    if decision.kind not in ("merge", "junk"):
        return
    seeds = [row for entity in decision.entities if rows.is_seed(row := rows.number(entity))]
    if decision.kind == "junk":
        for seed in seeds:
            if len(strays := np.flatnonzero(rows.current() == seed)):
                rows.place(strays, rows.open_row())
            rows.retired.add(seed)
    elif seeds and (target := rows.find(decision.entities[0])) >= 0:
        for seed in seeds:
            rows.merge(seed, target)


def _fixed_cells(rows: Assignment, rules: Sequence[Standing]) -> dict[tuple[int, str], str]:
    return {(rows.of_side(rule.sides[0]), column): value for rule in reversed(rules) for column, value in rule.cells}


def _without_pairs(state: TableState, apart: set[tuple[int, int]]) -> TableState:
    near = state.near_duplicates
    keys = pair_keys(near["row"].to_numpy(), near["other"].to_numpy())
    known = np.isin(keys, pair_keys(*np.array(sorted(apart), np.int64).reshape(-1, 2).T))
    return replace(state, near_duplicates=near[~known]) if known.any() else state


def _labelled(state: TableState, rows: Assignment, rules: Sequence[Standing], inputs: pd.DataFrame) -> TableState:
    """The state with the fixed cells and the chosen names laid over it."""
    fixed = {cell: value for cell, value in _fixed_cells(rows, rules).items() if cell[0] >= 0}
    cells = {(row, state.columns.index(c)): value for (row, c), value in fixed.items() if c in state.columns}
    merged = {rows.of_side(rule.sides[0]): rule.decision.name for rule in reversed(rules) if rule.decision.name}
    merged = lasting_names(state, inputs, merged)
    state = replace(state, fixed_cells=cells_of_names(state, merged) | cells)
    renamed = {row: name for (row, column), name in fixed.items() if column == NAME}
    return replace(state, chosen_names=decided_names(state, merged) | renamed)
