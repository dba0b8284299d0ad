"""A user's decisions about a result, anchored on mention positions so that they outlive reruns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from canon.arrays import Flags, Ints
from canon.errors import InputError
from canon.models.constraints import Constraint, Different, FixedCell, NotEntity, Same
from canon.results.result import Result

Kind = Literal["merge", "move", "confirm", "split", "different", "cell", "junk"]
Positions = Sequence[int] | Ints

FORMAT = 1
NAME = "display_name"
"""A decision can fix a row's name as if it were a cell. No model sees it."""
SURE = 0.9
"""A mention anchors its row if its probability is at least this share of the row's highest."""
OWNED = 0.8
"""A spelling is a row's own if the row holds this share of its uses."""


@dataclass(frozen=True)
class Decision:
    """One thing that a user decided.

    Attributes:
        kind: What was decided.
        description: The decision in plain words.
        sides: Lists of mention positions, each of one entity. If the user picked mentions, they come
            first. Every other side is a row's anchors, led by a use of its commonest spelling.
        entities: The ids that the rows had. The first is the row that results.
        cells: Column and value of each cell that is fixed in the first side's row.
    """

    kind: Kind
    description: str
    sides: tuple[tuple[int, ...], ...] = field(hash=False)
    entities: tuple[str, ...] = ()
    cells: tuple[tuple[str, str], ...] = ()

    @cached_property
    def positions(self) -> tuple[Ints, ...]:
        """The sides as arrays."""
        return tuple(np.array(side, np.int64) for side in self.sides)

    @cached_property
    def reach(self) -> int:
        """How many mentions a result needs for this decision to fit it."""
        return 1 + max(int(side.max()) for side in self.positions)

    @property
    def places(self) -> bool:
        """Whether the first side is mentions that the user picked, and not a row's anchors."""
        return self.kind in ("move", "confirm", "split", "junk")

    @property
    def separates(self) -> bool:
        """Whether the two sides are different entities."""
        return self.kind in ("split", "different")

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "kind": self.kind,
            "description": self.description,
            "sides": [list(side) for side in self.sides],
            "entities": list(self.entities),
            "cells": [list(cell) for cell in self.cells],
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Decision":
        if data["format"] > FORMAT:
            raise InputError("This decision was saved by a newer version of Canon. Update Canon to open it.")
        sides, cells = tuple(map(tuple, data["sides"])), tuple(map(tuple, data["cells"]))
        return cls(data["kind"], data["description"], sides, tuple(data["entities"]), cells)


@dataclass(frozen=True)
class Standing:
    """What later decisions leave of a decision. No side is empty."""

    decision: Decision
    place: int  # in the list of decisions
    sides: list[Ints]
    cells: list[tuple[str, str]]
    placed: Ints  # the picked mentions that no later decision picked again


def standing(decisions: Sequence[Decision]) -> Iterator[Standing]:
    """What still binds, the latest first. The last word on a mention or on a cell replaces the earlier ones."""
    nothing: Ints = np.empty(0, np.int64)
    taken = np.zeros(max((decision.reach for decision in decisions), default=0), np.bool_)
    later: list[tuple[Kind, Ints]] = []
    fixed: dict[str, Flags] = defaultdict(lambda: np.zeros_like(taken))
    for place, decision in reversed(list(enumerate(decisions))):
        sides = [side[~taken[side]] for side in decision.positions]
        if decision.separates:
            sides = [
                rest if len(rest) else _split_whole(side, later)
                for side, rest in zip(decision.positions, sides, strict=True)
            ]
        placed = sides[0] if decision.places else nothing
        if decision.places and decision.kind != "confirm":
            taken[placed] = True
            later.append((decision.kind, decision.positions[0]))
        cells = []
        for column, value in decision.cells if len(sides[0]) else ():
            if not fixed[column][sides[0]].any():
                cells.append((column, value))
            fixed[column][sides[0]] = True
        if kept := [side for side in sides if len(side)]:
            yield Standing(decision, place, kept, cells, placed)


def _split_whole(side: Ints, later: list[tuple[Kind, Ints]]) -> Ints:
    """The rest of a side that was all picked later. Split off whole, it still differs from what it did."""
    for kind, picked in reversed(later):
        gone = np.isin(side, picked)
        if not (kind == "split" and gone.all()):
            side = side[~gone]
    return side


def constraints_of(decisions: Sequence[Decision]) -> list[Constraint]:
    """The constraints that make a run honour these decisions."""
    constraints: list[Constraint] = []
    for rule in reversed(list(standing(decisions))):
        sides = [tuple(side.tolist()) for side in rule.sides]
        if rule.decision.kind == "junk":
            constraints.append(NotEntity(sides[0]))
        elif rule.decision.separates:
            constraints += [Same(side) for side in sides if len(side) > 1]
            constraints += [Different(sides[0][0], side[0]) for side in sides[1:]]
        elif len(together := sum(sides, ())) > 1:
            constraints.append(Same(together))
        constraints += [FixedCell(sides[0][0], column, value) for column, value in rule.cells if column != NAME]
    return constraints


def mentions_of(result: Result, entity: str, spellings: Iterable[str] | None = None) -> Ints:
    """The positions of a row's mentions, or of those with one of these spellings."""
    held = np.flatnonzero(result.mentions["entity"] == entity)
    return held if spellings is None else held[result.mentions["mention"].iloc[held].isin(list(spellings))]


def group_of(result: Result, mention: int) -> Ints:
    """The mention and all that the model moves with it: as a rule, its spelling's uses in its document."""
    (group,) = result.group[_checked(result, [mention])]
    return np.flatnonzero(result.group == group) if group >= 0 else np.array([mention])


def anchors(result: Result, held: Ints) -> tuple[int, ...]:
    """The mentions that stand for these in later runs: whole groups that are sure and have the row's own spellings.

    Naming one mention would let a sampler satisfy a decision by moving it alone. Naming all would freeze guesses.
    """
    if not len(held):
        return ()
    everything = result.mentions["mention"]
    codes, spellings = everything.iloc[held].factorize()
    uses = everything[everything.isin(spellings)].value_counts().reindex(spellings).to_numpy()
    here = np.bincount(codes)
    probability = np.nan_to_num(result.mentions["probability"].to_numpy(np.float64)[held])
    chosen = probability >= SURE * probability.max()
    owned = chosen & (here >= OWNED * uses)[codes]
    if 2 * owned.sum() >= chosen.sum():
        chosen = owned
    held, codes = held[chosen], codes[chosen]
    return tuple(held[np.lexsort((codes, -here[codes]))].tolist())


def fresh_entity(result: Result, taken: Iterable[str] = ()) -> str:
    """An id that no row of this result or of an earlier run has had."""
    number, taken = int(result.info["next_entity"]), set(taken)
    while f"e{number}" in taken or (result.table["entity"] == f"e{number}").any():
        number += 1
    return f"e{number}"


def merge_rows(result: Result, entities: Iterable[str]) -> Decision:
    """These rows are one entity. It keeps the id of a seed among them, or else of the most mentioned."""
    rows = [_row(result, entity) for entity in dict.fromkeys(entities)]
    if len(rows) < 2:
        raise InputError("Choose two or more rows to merge.")
    seeded = set(result.seeds["entity"])
    rows.sort(key=lambda row: (row["entity"] not in seeded, -row["mention_count"]))
    sides = tuple(side for row in rows if (side := anchors(result, mentions_of(result, row["entity"]))))
    if not sides:
        raise InputError("None of these rows has a mention. Remove the spare ones from the seeds instead.")
    description = f"Merged {' and '.join(map(_name, rows[1:]))} into {_name(rows[0])}"
    return Decision("merge", description, sides, tuple(row["entity"] for row in rows), _seed_cells(result, rows[0]))


def keep_apart(result: Result, entity: str, other: str, mentions: Positions | None = None) -> Decision:
    """Two rows are different entities. With `mentions`, only these of the first row's are known not to be `other`."""
    if entity == other:
        raise InputError("A row cannot differ from itself. Choose two rows, or split this one.")
    first, second = _mentioned_row(result, entity), _mentioned_row(result, other)
    held = mentions_of(result, entity) if mentions is None else _checked(result, mentions)
    description = f"Kept {_name(first) if mentions is None else _phrase(result, held)} apart from {_name(second)}"
    sides = anchors(result, held), anchors(result, mentions_of(result, other))
    return Decision("different", description, sides, (entity, other))


def split_row(result: Result, mentions: Positions) -> Decision:
    """These mentions of one row are another entity. They become a new row."""
    chosen = _checked(result, mentions)
    entity, *others = result.mentions["entity"].iloc[chosen].unique()
    if others:
        raise InputError("These mentions are in several rows. Split one row at a time.")
    new, picked = fresh_entity(result), tuple(chosen.tolist())
    if not entity:
        return Decision("split", f"Made a row for {_phrase(result, chosen)}", (picked,), (new,))
    rest = anchors(result, np.setdiff1d(mentions_of(result, entity), chosen, assume_unique=True))
    if not rest:
        raise InputError("That is every mention of the row. Leave at least one, or move them to another row.")
    description = f"Split {_phrase(result, chosen)} from {_name(_row(result, entity))}"
    return Decision("split", description, (picked, rest), (new, entity))


def move_mentions(result: Result, mentions: Positions, entity: str) -> Decision:
    """These mentions belong to this row. If they are in it already, that confirms them."""
    chosen, row, held = _checked(result, mentions), _row(result, entity), mentions_of(result, entity)
    rest = np.setdiff1d(held, chosen, assume_unique=True)
    there = len(held) - len(rest) == len(chosen)
    sides = tuple(side for side in (tuple(chosen.tolist()), anchors(result, rest)) if side)
    description = ("Confirmed {} as {}" if there else "Moved {} to {}").format(_phrase(result, chosen), _name(row))
    return Decision("confirm" if there else "move", description, sides, (entity,), _seed_cells(result, row))


def fix_cell(result: Result, entity: str, column: str, value: str) -> Decision:
    """This cell has this value. An empty value keeps it empty."""
    row, value = _mentioned_row(result, entity), value.strip()
    if column not in result.columns:
        raise InputError(f"The table has no column “{column}”. Choose one of: {', '.join(result.columns)}.")
    description = f"Set {column} of {_name(row)} to “{value}”" if value else f"Cleared {column} of {_name(row)}"
    return Decision("cell", description, (anchors(result, mentions_of(result, entity)),), (entity,), ((column, value),))


def rename_row(result: Result, entity: str, name: str) -> Decision:
    """This row is shown and exported under this name."""
    row, name = _mentioned_row(result, entity), " ".join(name.split())
    if not name:
        raise InputError("Type a name for the row.")
    sides = (anchors(result, mentions_of(result, entity)),)
    return Decision("cell", f"Renamed {_name(row)} to “{name}”", sides, (entity,), ((NAME, name),))


def mark_junk(result: Result, mentions: Positions) -> Decision:
    """These mentions name nothing. They get no row."""
    chosen = _checked(result, mentions)
    return Decision("junk", f"Marked {_phrase(result, chosen)} as junk", (tuple(chosen.tolist()),))


def _checked(result: Result, mentions: Positions) -> Ints:
    chosen = np.unique(np.asarray(mentions, np.int64))
    if not len(chosen):
        raise InputError("Choose at least one mention.")
    for mention in chosen[0], chosen[-1]:
        if not 0 <= mention < len(result.mentions):
            raise InputError(f"There is no mention {mention}. They run from 0 to {len(result.mentions) - 1}.")
    return chosen


def _row(result: Result, entity: str) -> pd.Series:
    rows = result.table[result.table["entity"] == entity]
    if rows.empty:
        raise InputError(f"The table has no row “{entity}”. It may have been merged into another.")
    return rows.iloc[0]


def _mentioned_row(result: Result, entity: str) -> pd.Series:
    row = _row(result, entity)
    if not row["mention_count"]:
        raise InputError(f"{_name(row)} is a seed with no mentions. Change it in the seeds.")
    return row


def _seed_cells(result: Result, row: pd.Series) -> tuple[tuple[str, str], ...]:
    """A seed with no mentions has no anchors, so its cells stand for it."""
    return () if row["mention_count"] else tuple((column, row[column]) for column in result.columns if row[column])


def _name(row: pd.Series) -> str:
    return f"“{row['display_name'] or row['entity']}”"


def _phrase(result: Result, mentions: Ints) -> str:
    spellings = result.mentions["mention"].iloc[mentions].value_counts().index
    named = " and ".join(f"“{spelling}”" for spelling in spellings[:2])
    if len(spellings) > 2:
        named = f"“{spellings[0]}” and {len(spellings) - 1:,} other spellings"
    return f"{len(mentions):,} mention{'s' * (len(mentions) > 1)} of {named}"
