"""Taking back decisions that a run was bound by, without running again.

The run keeps the table from before those decisions. The mentions that a decision moved return to their rows there,
under their old ids, and the rest of the run's table stays.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from canon.arrays import Ints, best_by, lookup, pair_keys
from canon.results.cells import condition_cells, distributions, with_cells
from canon.results.edits import graft, matching_columns, renumbered_pairs
from canon.results.naming import name_rows
from canon.results.result import Baseline
from canon.results.rules import Decision
from canon.results.state import TableState, appended, count_by

_MOVING = ("merge", "move", "split", "junk")
_PLACING = (*_MOVING, "confirm", "different")


def withdraw(baseline: Baseline, decisions: Sequence[Decision], inputs: pd.DataFrame) -> tuple[TableState, set[int]]:
    """The run's table without the bound decisions that are not in this list, and the places in the list it still shows.

    A decision that moved mentions of the same rows is taken back too, and the caller carries it out again.
    """
    places = _places(baseline.bound, decisions)
    shown = {place for place in places if place >= 0}
    gone = [number for number, place in enumerate(places) if place < 0 and baseline.bound[number].kind in _PLACING]
    if not gone or baseline.unbound is None:
        return baseline.state, shown
    gone = _entangled(baseline.state, baseline.unbound, baseline.bound, gone)
    state = _restore(baseline.state, baseline.unbound, [baseline.bound[number] for number in gone], inputs)
    return state, shown - {places[number] for number in gone}


def _places(bound: Sequence[Decision], decisions: Sequence[Decision]) -> list[int]:
    """Where each bound decision stands in the list, or -1. Its cells are ignored, as columns can be renamed."""
    waiting = defaultdict(list)
    for place, decision in enumerate(decisions):
        waiting[decision.kind, decision.description, decision.entities].append(place)
    places = []
    for decision in bound:
        alike = waiting[decision.kind, decision.description, decision.entities]
        places.append(next((place for place in alike if decisions[place].sides == decision.sides), -1))
        if places[-1] >= 0:
            alike.remove(places[-1])
    return places


def _earlier_rows(earlier: TableState, mentions: Ints) -> Ints:
    """The row that each mention had, or -1, also if it was added since."""
    return lookup(earlier.row, np.where(mentions < len(earlier.row), mentions, -1))


def _entangled(state: TableState, earlier: TableState, bound: Sequence[Decision], gone: list[int]) -> list[int]:
    """The decisions in `gone`, and all that move mentions and share a row with them, directly or through others."""

    def rows_of(decision: Decision) -> set[str]:
        named = np.concatenate(decision.positions)
        now, then = np.unique(state.row[named]), np.unique(_earlier_rows(earlier, named))
        return {*state.ids[now[now >= 0]], *earlier.ids[then[then >= 0]], *decision.entities}

    others = {n: rows_of(decision) for n, decision in enumerate(bound) if decision.kind in _MOVING and n not in gone}
    rows = set().union(*(rows_of(bound[number]) for number in gone))
    while touching := [number for number, theirs in others.items() if theirs & rows]:
        gone = [*gone, *touching]
        rows = rows.union(*(others.pop(number) for number in touching))
    return gone


def _restore(state: TableState, earlier: TableState, decisions: list[Decision], inputs: pd.DataFrame) -> TableState:
    before, entities = state, [entity for decision in decisions for entity in decision.entities]
    named = np.unique(np.concatenate([side for decision in decisions for side in decision.positions]))
    was = _earlier_rows(earlier, np.arange(len(state.row)))

    # A mention returns if it is now in a row that the decisions name, and was in one then.
    junk = [text for decision in decisions for text in decision.spellings]
    concerned = state.mask([*np.unique(state.row[named]), *state.ids.get_indexer(entities)])[state.row]
    concerned |= (state.row < 0) & inputs["mention"].isin(junk).to_numpy()
    concerned[named] = True
    # So does one that has strayed from such a row into a row that is new.
    strayed = np.append(~state.ids.isin(earlier.ids), False)[state.row]
    returns = (concerned | strayed) & earlier.mask([*np.unique(was[named]), *earlier.ids.get_indexer(entities)])[was]
    # So does one that such a row drew from a row that is still there, as the decisions may be what drew it.
    returns |= concerned & np.append(earlier.ids.isin(state.ids[state.row_size > 0]), False)[was]
    returns[named[named < len(earlier.row)]] = True
    returning, others = np.flatnonzero(returns), np.flatnonzero(concerned & ~returns)

    old_rows = np.unique(was[returning][was[returning] >= 0])
    state = state.with_rows(earlier.ids[old_rows].difference(state.ids, sort=False).tolist())
    is_seed = state.rows["seed"] | (state.ids.isin(entities) & state.ids.isin(state.seeds["entity"]))
    state = replace(state, rows=state.rows.assign(seed=is_seed))
    new_row = state.ids.get_indexer(earlier.ids)
    state = graft(state, returning, earlier, earlier.group[returning], new_row)
    state = _follow(state, before, returning, others, inputs)

    moved = np.flatnonzero(state.row != before.row)
    changed = np.setdiff1d(np.union1d(state.row[moved], before.row[moved]), [-1])
    state = condition_cells(before, state, changed.tolist(), {})
    # A row that holds just what it held then gets its old cells and links back.
    regained = count_by(was[returning], len(earlier.rows))
    whole = old_rows[(regained[old_rows] == earlier.row_size[old_rows]) & np.isin(new_row[old_rows], changed)]
    whole = whole[(state.row_size[new_row[whole]] == regained[whole]) | (new_row[whole] >= len(before.rows))]
    return name_rows(_with_old_rows(state, earlier, whole, new_row), inputs, changed)


def _follow(state: TableState, before: TableState, returned: Ints, others: Ints, inputs: pd.DataFrame) -> TableState:
    """Let the `others`, which the run put beside the `returned` mentions, go where their spelling went.

    If they have another spelling and every returned mention has left their row, they go where most of those went.
    """
    both = np.append(returned, others)
    spelling = inputs["mention"].iloc[both].factorize()[0]
    source, target = before.row[both] + 1, state.row[returned] + 1

    def leaders(key: Ints) -> Ints:
        """For each of the others, a returned mention with its key in the row that most such went to, or -1."""
        code, distinct = pd.factorize(key)
        route, routes = pd.factorize(pair_keys(code[: len(returned)], target))
        busiest = best_by(code[: len(returned)], np.bincount(route, minlength=len(routes))[route], len(distinct))
        return lookup(returned, busiest[code[len(returned) :]])

    leader = leaders(pair_keys(source, spelling))
    kept_some = np.isin(source[len(returned) :], target[source[: len(returned)] == target])
    was_made = ~before.ids.isin(state.ids[target[target > 0] - 1])
    abandoned = ~kept_some & np.append(False, was_made & ~before.rows["seed"].to_numpy())[source[len(returned) :]]
    leader = np.where((leader < 0) & abandoned, leaders(source), leader)
    leaving = (leader >= 0) & (lookup(state.row, leader) >= 0) & (lookup(state.row, leader) != state.row[others])
    group = state.group.copy()
    group[others[leaving]] = group[leader[leaving]]
    return replace(state, group=group)


def _with_old_rows(state: TableState, earlier: TableState, rows: Ints, new_row: Ints) -> TableState:
    """Give these rows of the earlier table their cells, links and near-duplicates of that time."""
    wanted, new_column = earlier.mask(rows), matching_columns(state, earlier).tolist()
    known = distributions(earlier, wanted)
    cells = {
        (int(new_row[row]), place): known.get((row, column), {})
        for row in rows.tolist()
        for column, place in enumerate(new_column)
        if place >= 0
    }
    restored = state.mask(new_row[rows])
    links = renumbered_pairs(earlier.links[wanted[earlier.links["row"]]], new_row)
    near, old_near = state.near_duplicates, earlier.near_duplicates
    old_near = renumbered_pairs(old_near[wanted[old_near["row"]] | wanted[old_near["other"]]], new_row)
    return replace(
        with_cells(state, cells),
        links=appended(state.links[~restored[state.links["row"]]], links),
        near_duplicates=appended(near[~(restored[near["row"]] | restored[near["other"]])], old_near),
    )
