"""A user's decisions, and what later ones leave of them. They name mentions by position, so they outlive reruns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from canon.arrays import Flags, Ints
from canon.errors import InputError
from canon.models.constraints import Constraint, Different, FixedCell, NotEntity, Same

KINDS = ("merge", "move", "confirm", "split", "different", "cell", "junk")
"""The decisions that edit the table. One of any other kind is kept, saved and undone like these, and is left to the
code that reads it from `Result.decisions`."""
FORMAT = 2
NAME = "display_name"
"""A decision can fix a row's name as if it were a cell. No model sees it."""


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
        name: The name that merged rows keep.
        spellings: The spellings that are junk wherever they occur, also in mentions that are added later.
        alone: Whether split mentions keep a row of their own. If not, a later run may put them in a third row.
        span: The document, start and end of the description that is corrected.
    """

    kind: str
    description: str
    sides: tuple[tuple[int, ...], ...] = field(hash=False)
    entities: tuple[str, ...] = ()
    cells: tuple[tuple[str, str], ...] = ()
    name: str = ""
    spellings: tuple[str, ...] = ()
    alone: bool = False
    span: tuple[str, int, int] | None = None

    @cached_property
    def positions(self) -> tuple[Ints, ...]:
        """The sides as arrays."""
        return tuple(np.array(side, np.int64) for side in self.sides)

    @cached_property
    def reach(self) -> int:
        """How many mentions a result needs for this decision to fit it."""
        return 1 + max((int(side.max()) for side in self.positions), default=-1)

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
            "name": self.name,
            "spellings": list(self.spellings),
            "alone": self.alone,
            "span": self.span and list(self.span),
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Decision":
        if data["format"] > FORMAT:
            raise InputError("This decision was saved by a newer version of Canon. Update Canon to open it.")
        sides, cells = tuple(map(tuple, data["sides"])), tuple(map(tuple, data["cells"]))
        # Format 1 has no `name`, `spellings` or `alone`.
        later = data.get("name", ""), tuple(data.get("spellings", ())), data.get("alone", data["kind"] == "split")
        span = tuple(data["span"]) if data.get("span") else None
        return cls(data["kind"], data["description"], sides, tuple(data["entities"]), cells, *later, span)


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
    later: list[tuple[str, Ints]] = []
    fixed: dict[str, Flags] = defaultdict(lambda: np.zeros_like(taken))
    for place, decision in reversed(list(enumerate(decisions))):
        if decision.kind not in KINDS:
            continue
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


def _split_whole(side: Ints, later: list[tuple[str, Ints]]) -> Ints:
    """The rest of a side that was all picked later. Split off whole, it still differs from what it did."""
    for kind, picked in reversed(later):
        gone = np.isin(side, picked)
        if not (kind == "split" and gone.all()):
            side = side[~gone]
    return side


def constraints_of(decisions: Sequence[Decision]) -> list[Constraint]:
    """The constraints that make a run honour these decisions. Its result carries the decisions."""
    constraints: list[Constraint] = []
    for rule in reversed(list(standing(decisions))):
        sides = [tuple(side.tolist()) for side in rule.sides]
        if rule.decision.kind == "junk":
            constraints.append(NotEntity(sides[0], rule.decision.spellings))
        elif rule.decision.separates:
            constraints += [Same(side) for side in sides if len(side) > 1]
            constraints += [Different(sides[0][0], side[0]) for side in sides[1:]]
        elif len(together := sum(sides, ())) > 1:
            constraints.append(Same(together))
        constraints += [FixedCell(sides[0][0], column, value) for column, value in rule.cells if column != NAME]
    if decisions and not constraints:
        constraints.append(NotEntity(()))  # It forbids nothing, and only carries decisions such as a new name.
    source = tuple(decisions)
    return [replace(constraint, source=source) for constraint in constraints]


def decisions_behind(constraints: Iterable[Constraint]) -> tuple[Decision, ...]:
    """The decisions that `constraints_of` made these constraints from."""
    sources = {id(constraint.source): constraint.source for constraint in constraints}
    return sum(sources.values(), ())


def fitting(decisions: Iterable[Decision], size: int) -> list[Decision]:
    """The decisions as far as they concern the first `size` mentions."""
    kept = []
    for decision in decisions:
        if decision.reach <= size:
            kept.append(decision)
        elif all(sides := tuple(tuple(m for m in side if m < size) for side in decision.sides)):
            kept.append(replace(decision, sides=sides))
    return kept
