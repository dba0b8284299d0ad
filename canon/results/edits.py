"""The two edits of a table state: moving mentions between its rows, and taking groups over from another state."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from canon.arrays import Flags, Ints, Ragged, first_by, lookup, pair_keys
from canon.results.cells import condition_cells, shown_values
from canon.results.frames import DECIMALS
from canon.results.naming import name_rows, shown_by
from canon.results.state import TableState, appended, next_number, numbers


@dataclass
class Assignment:
    """The row of each mention, open to change. Row -1 is no row. `reassign` writes it back into a state."""

    state: TableState
    placed: Ints  # (mentions,) the rows after moves, before merges
    merged: Ints  # (rows,) the row that each became
    certain: Flags  # (mentions,) placed by the user
    added: list[str] = field(default_factory=list)  # the ids of the new rows
    retired: set[int] = field(default_factory=set)  # seeds that are seeds no longer

    @classmethod
    def of(cls, state: TableState) -> "Assignment":
        return cls(state, state.row.copy(), np.arange(len(state.rows)), np.zeros(len(state.row), np.bool_))

    def current(self) -> Ints:
        return lookup(self.merged, self.placed)

    def of_mentions(self, mentions: Ints) -> Ints:
        placed = self.placed[mentions]
        return np.where(placed >= 0, self.merged[placed], -1)

    def of_side(self, mentions: Ints) -> int:
        """The row that holds most of these mentions, or -1."""
        rows = self.of_mentions(mentions)
        rows, counts = np.unique(rows[rows >= 0], return_counts=True)
        return int(rows[counts.argmax()]) if len(rows) else -1

    def number(self, entity: str) -> int:
        """The row that was made under this id, or -1."""
        if entity in self.added:
            return len(self.state.rows) + self.added.index(entity)
        return int(self.state.ids.get_loc(entity)) if entity in self.state.ids else -1

    def find(self, entity: str) -> int:
        """The row that this id has become, or -1."""
        return int(self.merged[row]) if (row := self.number(entity)) >= 0 else -1

    def is_seed(self, row: int) -> bool:
        return 0 <= row < len(self.state.rows) and self.state.rows["seed"].iat[row] and row not in self.retired

    def open_row(self, entity: str = "") -> int:
        """An empty row, under this id if it is free."""
        row = self.number(entity)
        if row >= 0 and self.merged[row] == row and not self.is_seed(row) and not (self.current() == row).any():
            return row
        self.added.append(entity if entity and row < 0 else f"e{next_number(self.added, self.state.next_entity)}")
        self.merged = np.append(self.merged, len(self.merged))
        return len(self.merged) - 1

    def place(self, mentions: Ints, row: int) -> None:
        self.placed[mentions] = row

    def merge(self, row: int, into: int) -> None:
        if (row := int(self.merged[row])) != into:
            self.merged[self.merged == row] = into
            self.retired.add(row)


def reassign(rows: Assignment, inputs: pd.DataFrame) -> TableState:
    """The state with its mentions in these rows, and the cells and names of the changed rows brought up to date."""
    before, after = rows.state, rows.current()
    origin = lookup(rows.merged, before.row)
    moved = np.flatnonzero(after != origin)
    pinned = np.union1d(moved, np.flatnonzero(rows.certain & (before.probability < 1)))
    absorbed: dict[int, list[int]] = defaultdict(list)
    for row in np.flatnonzero(rows.merged != np.arange(len(rows.merged))).tolist():
        absorbed[int(rows.merged[row])].append(row)
    if not (len(pinned) or absorbed or rows.retired):
        return before

    state = before.with_rows(rows.added)
    if rows.retired:
        is_seed = state.rows["seed"].to_numpy() & ~state.mask(list(rows.retired))[:-1]
        state = replace(state, rows=state.rows.assign(seed=is_seed))
    if absorbed:
        state = _merge_rows(state, rows.merged)
    state = _pin(state, pinned, after[pinned], inputs)
    changed = sorted({*absorbed, *np.unique(after[moved]).tolist(), *np.unique(origin[moved]).tolist()} - {-1})
    return name_rows(condition_cells(before, state, changed, absorbed), inputs, changed)


def _summed(lines: pd.DataFrame, keys: list[str], suspects: Flags) -> pd.DataFrame:
    """Of lines that agree on two `keys`, keep the first, with their summed probability. Only `suspects` can agree."""
    places, probability = np.flatnonzero(suspects), lines["probability"].to_numpy().copy()
    same, distinct = pd.factorize(pair_keys(*(lines[key].to_numpy()[places] + 1 for key in keys)))
    first = first_by(same, len(distinct), places)
    probability[first] = np.minimum(np.bincount(same, probability[places], len(distinct)), 1).round(DECIMALS)
    kept = ~suspects
    kept[first] = True
    return lines.assign(probability=probability)[kept].reset_index(drop=True)


def renumbered_pairs(pairs: pd.DataFrame, new_row: Ints) -> pd.DataFrame:
    """Pairs of rows under new numbers, each pair once. Those that lose a side or become one row are dropped."""
    row, other = (lookup(new_row, pairs[side].to_numpy()) for side in ("row", "other"))
    kept = (row != other) & (np.minimum(row, other) >= 0)
    pairs = numbers(row=row[kept], other=other[kept], probability=pairs["probability"].to_numpy()[kept])
    return _summed(pairs, ["row", "other"], np.ones(len(pairs), np.bool_))


def _merge_rows(state: TableState, merged: Ints) -> TableState:
    is_absorbed = merged != np.arange(len(merged))
    row = lookup(merged, state.options["row"].to_numpy()).astype(np.int32)
    options = _summed(state.options.assign(row=row), ["group", "row"], state.mask(merged[is_absorbed])[row])
    # A merged row keeps one distribution over links: its own, or else that of the first row that it absorbed.
    linked = state.links["row"].to_numpy()
    own_first = np.argsort(is_absorbed[linked], kind="stable")
    speaker = lookup(linked[own_first], first_by(merged[linked[own_first]], len(merged)))
    links = renumbered_pairs(state.links[speaker[merged[linked]] == linked], merged)
    return replace(state, options=options, links=links, near_duplicates=renumbered_pairs(state.near_duplicates, merged))


def _lines_of(lines: pd.DataFrame, groups: Ints, size: int) -> pd.DataFrame:
    """The lines of each of these groups in turn. `group` becomes the place in `groups`, and -1 there has no lines."""
    owner, wanted = lines["group"].to_numpy(), np.zeros(size + 1, np.bool_)
    wanted[groups] = True
    needed = np.flatnonzero(wanted[owner])
    found = Ragged.from_pairs(owner[needed], needed, size + 1).take(np.where(groups < 0, size, groups))
    return lines.iloc[found.values].assign(group=found.owners)


def _with_groups(
    state: TableState, mentions: Ints, group: Ints, kind: Ints, options: pd.DataFrame, parts: pd.DataFrame
) -> TableState:
    """Put the mentions into new groups, which the arguments count from 0. A mention in group -1 loses its row."""
    first, groups = len(state.kind), state.group.copy()
    groups[mentions] = np.where(group >= 0, first + group, -1)
    return replace(
        state,
        group=groups,
        kind=np.append(state.kind, kind).astype(np.int32),
        options=appended(state.options, options.assign(group=options["group"] + first)),
        parts=appended(state.parts, parts.assign(group=parts["group"] + first)),
    )


def _pin(state: TableState, mentions: Ints, row: Ints, inputs: pd.DataFrame) -> TableState:
    """Give these mentions groups of their own that are sure of these rows, and keep the other options' evidence."""
    if not len(mentions):
        return state
    placed = mentions[row >= 0]
    # Mentions that had no group are grouped by spelling, under numbers past the last group's.
    spelling = inputs["mention"].iloc[placed].factorize()[0]
    source = np.where(state.group[placed] >= 0, state.group[placed], len(state.kind) + spelling)
    group = np.full(len(mentions), -1)
    group[row >= 0], keys = pd.factorize(pair_keys(source, row[row >= 0]))
    source, home = np.where(keys >> 32 < len(state.kind), keys >> 32, -1), keys & 0xFFFFFFFF

    weighed = _lines_of(state.options, source, len(state.kind))
    is_home = weighed["row"].to_numpy() == home[weighed["group"]]
    evidence = np.full(len(home), -1)
    evidence[weighed["group"][is_home]] = weighed["evidence"][is_home]
    own = numbers(group=np.arange(len(home)), row=home, probability=np.ones(len(home)), evidence=evidence)
    options = appended(own, weighed[~is_home].assign(probability=0.0)).sort_values("group", kind="stable")

    parts = _lines_of(state.parts, source, len(state.kind))
    if len(unread := np.flatnonzero(source < 0)):
        texts = inputs["mention"].iloc[first_by(group[row >= 0], len(home), placed)[unread]].astype("str").tolist()
        parts = appended(parts, matched_parts(state, unread, texts, home[unread], variants_by_row(state, home[unread])))
    kinds = state.kinds if "" in state.kinds else (*state.kinds, "")
    kind = np.append(state.kind, kinds.index(""))[source]
    return _with_groups(replace(state, kinds=kinds), mentions, group, kind, options, parts)


def variants_by_row(state: TableState, rows: Ints) -> dict[int, list[tuple[int, str]]]:
    found: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for (row, column), values in shown_values(state, state.mask(rows)).items():
        found[row] += [(column, value) for value in values]
    return found


def matched_parts(
    state: TableState, groups: Ints, texts: list[str], rows: Ints, variants: dict[int, list[tuple[int, str]]]
) -> pd.DataFrame:
    """Parts for groups that no model has read: those of their row's variants that their text holds."""
    lines = [
        (group, *variant)
        for group, text, row in zip(groups.tolist(), texts, rows.tolist(), strict=True)
        for variant in shown_by(text, variants.get(row, ()))
    ]
    group, column, values = zip(*lines, strict=True) if lines else ((), (), ())
    return numbers(group=group, column=column, value=state.values.get_indexer(pd.Index(values, dtype="str")))


def matching_columns(state: TableState, other: TableState) -> Ints:
    """For each column of `other`, its place in `state`, or -1. A column that was renamed is known by its place."""
    places = pd.Index(state.columns).get_indexer(other.columns)
    for place, column in enumerate(state.columns[: len(places)]):
        if places[place] < 0 and column not in other.columns:
            places[place] = place
    return places


def graft(state: TableState, mentions: Ints, other: TableState, groups: Ints, new_row: Ints) -> TableState:
    """Put these mentions in copies of these groups of another state, whose row `r` is row `new_row[r]` here.

    A group of -1 leaves its mention without a row. Cells and names are left to the caller.
    """
    copied, group = np.unique(groups[groups >= 0]), np.full(len(groups), -1)
    group[groups >= 0] = np.searchsorted(copied, groups[groups >= 0])

    options = _lines_of(other.options, copied, len(other.kind))
    options = options.assign(row=lookup(new_row, options["row"].to_numpy()))
    options = _summed(options, ["group", "row"], np.ones(len(options), np.bool_))
    terms = tuple(dict.fromkeys([*state.terms, *other.terms]))
    weighed = options["evidence"].to_numpy() >= 0
    evidence = np.zeros((len(state.evidence) + weighed.sum(), len(terms)))
    evidence[: len(state.evidence), : len(state.terms)] = state.evidence
    evidence[len(state.evidence) :, pd.Index(terms).get_indexer(other.terms)] = other.evidence[
        options["evidence"][weighed]
    ]
    options["evidence"] = np.where(weighed, len(state.evidence) + np.cumsum(weighed) - 1, -1)

    parts = _lines_of(other.parts, copied, len(other.kind))
    state, value = state.with_values(other.values[parts["value"]])
    parts = parts.assign(column=matching_columns(state, other)[parts["column"]], value=value)
    kinds = tuple(dict.fromkeys([*state.kinds, *other.kinds]))
    kind = pd.Index(kinds).get_indexer(other.kinds)[other.kind[copied]]
    state = replace(state, kinds=kinds, terms=terms, evidence=evidence)
    return _with_groups(state, mentions, group, kind, options, parts[parts["column"] >= 0])
