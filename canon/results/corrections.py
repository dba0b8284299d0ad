"""Showing a user's decisions in a result at once, without a rerun."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from canon.errors import InputError
from canon.models.constraints import bundle_constraints
from canon.results.decisions import NAME, Decision, Standing, constraints_of, fresh_entity, standing
from canon.results.reassign import Assignment, reassign
from canon.results.result import Result


def apply_decisions(result: Result, decisions: Sequence[Decision]) -> Result:
    """The result as these decisions leave it. Rows keep their ids.

    Pass the whole list each time: decisions that the result already honours change nothing. To undo one, apply
    the list without it to the run's own result.
    """
    if not decisions:
        return result
    _check_range(result, decisions)
    rows = Assignment.of(result)
    for decision in decisions[_honoured(rows, decisions) :]:
        _carry_out(result, rows, decision)
    rules = list(standing(decisions))
    for rule in rules:
        rows.certain[rule.placed] = True
        if rule.decision.kind == "merge":
            rows.retired.update(rule.decision.entities[1:])
    fixed = _fixed_cells(rows, rules)
    result = _rename(_fix_cells(reassign(result, rows), fixed), fixed)
    apart = [(rows.ids[a], rows.ids[b]) for a, b in rows_apart(rows, rules)]
    pairs = pd.MultiIndex.from_frame(result.near_duplicates[["entity", "other"]])
    return replace(result, near_duplicates=result.near_duplicates[~pairs.isin(apart)].reset_index(drop=True))


def check_decision(result: Result, decisions: Sequence[Decision], decision: Decision) -> None:
    """Raise `InputError` if `decision` contradicts one of `decisions`, which `result` already shows."""
    decisions = [*decisions, decision]
    _check_range(result, decisions)
    rows = Assignment.of(result)
    broken = [rule.decision for rule in standing(decisions[:-1]) if not _holds(rows, rule)]
    _carry_out(result, rows, decision)
    rules = list(standing(decisions))
    clashes = [rule.decision for rule in rules if not _holds(rows, rule) and rule.decision not in broken]
    fixed = _fixed_cells(rows, rules)
    for rule in rules:
        cells = [cell for cell in rule.cells if cell[0] != NAME]  # Of merged rows' names, the latest wins.
        if any(fixed.get((rows.id_of(rule.sides[0]), column), value) != value for column, value in cells):
            clashes.append(rule.decision)
    if clashes:
        raise InputError(f"This contradicts an earlier decision: {c.description}. Undo that first." for c in clashes)
    bundle_constraints(constraints_of(decisions), result.mentions["mention"].array, result.columns)


def rows_apart(rows: Assignment, rules: Sequence[Standing]) -> set[tuple[int, int]]:
    """The pairs of rows that decisions tell apart, in both orders."""
    pairs = {(rows.of_side(r.sides[0]), rows.of_side(s)) for r in rules if r.decision.separates for s in r.sides[1:]}
    fixed = [(rows.of_side(rule.sides[0]), *cell) for rule in rules for cell in rule.cells if cell[0] != NAME]
    pairs |= {(a[0], b[0]) for a, b in combinations(fixed, 2) if a[1] == b[1] and a[2] != b[2]}
    return {pair for a, b in pairs if min(a, b) >= 0 for pair in ((a, b), (b, a))}


def _check_range(result: Result, decisions: Sequence[Decision]) -> None:
    size = len(result.mentions)
    if stale := [d for d in decisions if d.reach > size]:
        raise InputError(f"A decision names mentions that this run lacks: {d.description}. Undo it." for d in stale)


def _holds(rows: Assignment, rule: Standing) -> bool:
    found = [rows.of_mentions(side) for side in rule.sides]
    if rule.decision.kind == "junk":
        return bool((found[0] < 0).all())
    if any(side[0] < 0 or (side != side[0]).any() for side in found):
        return False
    return len({side[0] for side in found}) == (len(found) if rule.decision.separates else 1)


def _honoured(rows: Assignment, decisions: Sequence[Decision]) -> int:
    """How many of the first decisions the rows already honour, as they do in a run that was bound by them."""
    count = len(decisions)
    while broken := next((r for r in standing(decisions[:count]) if not (_holds(rows, r) and _seated(rows, r))), None):
        count = broken.place  # Fewer later decisions would only leave more of it standing.
    return count


def _seated(rows: Assignment, rule: Standing) -> bool:
    """False while the seed that a decision gave its first mentions has none."""
    decision = rule.decision
    if decision.kind == "cell" or not rule.cells or (seed := rows.find(decision.entities[0])) < 0:
        return True
    return bool((rows.current() == seed).any())


def _carry_out(result: Result, rows: Assignment, decision: Decision) -> None:
    sides = decision.positions
    if decision.kind == "junk":
        rows.place(sides[0], -1)
        return
    found = [rows.of_side(side) for side in sides]
    named = rows.find(decision.entities[0])

    def new_row() -> int:
        unused = decision.entities[0] not in rows.ids
        return rows.add(decision.entities[0] if unused else fresh_entity(result, rows.ids))

    if decision.separates:
        if found[0] < 0 or found[0] in found[1:]:
            found[0] = new_row()
        for side, row in zip(sides, found, strict=True):
            rows.place(side, row if row >= 0 else new_row())
        return
    to_seed = decision.kind != "cell" and decision.cells and named >= 0
    if to_seed or (decision.kind == "merge" and named in found):
        target = named
    else:
        target = found[-1] if decision.places else found[0]
    if target < 0:
        target = new_row()
    for side, row in zip(sides, found, strict=True):
        if decision.kind == "merge" and row >= 0:
            rows.merge(row, target)
        rows.place(side, target)


def _fixed_cells(rows: Assignment, rules: Sequence[Standing]) -> dict[tuple[str, str], str]:
    return {(rows.id_of(rule.sides[0]), column): value for rule in reversed(rules) for column, value in rule.cells}


def _rename(result: Result, fixed: dict[tuple[str, str], str]) -> Result:
    if not (names := {entity: name for (entity, column), name in fixed.items() if column == NAME}):
        return result
    table = result.table
    return replace(result, table=table.assign(**{NAME: table["entity"].map(names).fillna(table[NAME]).astype("str")}))


def _fix_cells(result: Result, fixed: dict[tuple[str, str], str]) -> Result:
    fixed = {cell: value for cell, value in fixed.items() if cell[0] and cell[1] in result.columns}
    if not fixed:
        return result
    cells, table = result.cells, result.table.copy()
    touched = np.flatnonzero(cells["entity"].isin([entity for entity, _ in fixed]))
    stale = touched[pd.MultiIndex.from_frame(cells.iloc[touched][["entity", "column"]]).isin(list(fixed))]
    given = pd.DataFrame([(*cell, value, 1.0) for cell, value in fixed.items() if value], columns=cells.columns)
    cells = pd.concat([cells.drop(cells.index[stale]), given.astype(cells.dtypes)], ignore_index=True)
    places = pd.Index(table["entity"]).get_indexer([entity for entity, _ in fixed])
    for label, ((_, column), value) in zip(table.index[places], fixed.items(), strict=True):
        if old := table.at[label, column]:
            name = f" {table.at[label, 'display_name']} ".replace(f" {old} ", f" {value} ", 1)
            if old != value and name.strip():
                table.at[label, "display_name"] = " ".join(name.split())
        table.at[label, column] = value
    return replace(result, table=table, cells=cells)
