"""Users' decisions, as constraints that hold in every sample. Mentions are named by position, from 0."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from canon.arrays import Flags, Ints
from canon.errors import InputError


@dataclass(frozen=True)
class _Sourced:
    source: tuple[Any, ...] = field(default=(), kw_only=True, compare=False, repr=False)
    """The list of decisions that the constraint was made from, if it was. No model reads it."""


@dataclass(frozen=True)
class Same(_Sourced):
    """These mentions name one entity."""

    mentions: tuple[int, ...]


@dataclass(frozen=True)
class Different(_Sourced):
    """These two mentions name different entities."""

    mention: int
    other: int


@dataclass(frozen=True)
class NotEntity(_Sourced):
    """These mentions name nothing. They get no row, nor do other uses of `spellings` that no constraint names."""

    mentions: tuple[int, ...]
    spellings: tuple[str, ...] = ()


@dataclass(frozen=True)
class FixedCell(_Sourced):
    """The row that holds this mention has `value` in `column`. An empty value keeps the cell empty."""

    mention: int
    column: str
    value: str


Constraint = Same | Different | NotEntity | FixedCell


@dataclass(frozen=True)
class Bundles:
    """Constraints in the form that samplers use. A bundle is a set of mentions that always share a row."""

    bundle: Ints  # (mentions,) counted from 0; -1 for a mention that no constraint names
    apart: Ints  # (pairs, 2) bundles that never share a row
    excluded: Flags  # (mentions,) mentions that get no row
    fixed: tuple[tuple[int, int, str], ...]  # bundle, column, value

    @property
    def size(self) -> int:
        return int(self.bundle.max(initial=-1)) + 1


def named_mentions(constraint: Constraint) -> tuple[int, ...]:
    match constraint:
        case Different(mention, other):
            return mention, other
        case FixedCell(mention):
            return (mention,)
    return tuple(constraint.mentions)


def _bundle_numbers(constraints: Sequence[Constraint], size: int) -> Ints:
    bundle = np.full(size, -1, np.int32)
    lists = [(named_mentions(c), isinstance(c, Same)) for c in constraints if not isinstance(c, NotEntity)]
    if not lists:
        return bundle
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    members = np.array([mention for mentions, _ in lists for mention in mentions], np.int64)
    leaders = np.array([mentions[0] if tied else own for mentions, tied in lists for own in mentions], np.int64)
    named = np.bincount(members, minlength=size) > 0
    place = named.cumsum() - 1
    graph = coo_array((np.ones(len(members)), (place[leaders], place[members])), shape=(named.sum(), named.sum()))
    bundle[named] = connected_components(graph, directed=False)[1]
    return bundle


def range_problems(constraints: Iterable[Constraint], size: int) -> list[str]:
    return [
        f"A decision names mention {m}, but the mentions run from 0 to {size - 1}. Remove that decision."
        for c in constraints
        if (named := named_mentions(c)) and not 0 <= min(named) <= max(named) < size
        for m in named
        if not 0 <= m < size
    ]


def bundle_constraints(constraints: Iterable[Constraint], mentions: Sequence[str], columns: Sequence[str]) -> Bundles:
    """Check constraints against each other and the data. Raises `InputError`, naming every clash."""
    constraints = list(constraints)
    unknown = range_problems(constraints, len(mentions)) + [
        f"A decision fixes a cell in the column “{c.column}”, which the seeds lack. Add it or undo the decision."
        for c in constraints
        if isinstance(c, FixedCell) and c.column not in columns and not c.source
    ]
    if unknown:
        raise InputError(unknown)

    def quote(mention: int) -> str:
        return f"“{mentions[mention]}” (mention {mention})"

    bundle = _bundle_numbers(constraints, len(mentions))
    excluded = np.zeros(len(mentions), np.bool_)
    apart: set[tuple[int, int]] = set()
    fixed: dict[str, dict[int, FixedCell]] = defaultdict(dict)
    clashes = []
    for c in constraints:
        match c:
            case NotEntity():
                excluded[list(c.mentions)] = True
            case Different(a, b):
                one, other = sorted((bundle.item(a), bundle.item(b)))
                apart.add((one, other))
                if one == other:
                    clashes.append(f"{quote(a)} and {quote(b)} are marked both as the same and as different.")
            case FixedCell(mention, column, value):
                earlier = fixed[column].setdefault(int(bundle[mention]), c)
                if earlier.value != value:
                    clashes.append(
                        f"The “{column}” cell of one entity is fixed to “{earlier.value}” by {quote(earlier.mention)} "
                        f"and to “{value}” by {quote(mention)}."
                    )
    clashes += [
        f"{quote(m)} is marked as not an entity, but another decision treats it as one."
        for m in np.flatnonzero(excluded & (bundle >= 0)).tolist()
    ]
    if clashes:
        raise InputError(f"{clash} Undo one of these decisions." for clash in clashes)
    if spellings := [text for c in constraints if isinstance(c, NotEntity) for text in c.spellings]:
        excluded |= pd.Index(mentions).isin(spellings) & (bundle < 0)
    for cells in fixed.values():
        apart.update((a, b) for a, b in combinations(sorted(cells), 2) if cells[a].value != cells[b].value)
    # A decision's value is laid over the finished table and never enters a sample, so that it can be taken back.
    given = tuple(
        (number, list(columns).index(column), c.value)
        for column, cells in fixed.items()
        for number, c in cells.items()
        if not c.source
    )
    return Bundles(bundle, np.array(sorted(apart), np.int32).reshape(-1, 2), excluded, given)
