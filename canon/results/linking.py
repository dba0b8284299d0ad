"""Filling linked columns, such as a player's team, with the values of other rows.

What the documents state comes first. Nearness counts only as far as the corpus shows that it works.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from canon.arrays import Flags, Floats, Ints, best_by, first_by, lookup, pair_keys, sum_by_pair
from canon.names.words import fold
from canon.results.frames import DECIMALS
from canon.results.state import TableState, appended, numbers
from canon.roles.affiliations.nearness import Links, Mentions, Nearness
from canon.roles.affiliations.sorts import are_of_sort, column_sorts, holds_organisations
from canon.roles.ranking import first_true

PASSAGE_CHARACTERS = 6000
RELIABILITY = (0.5, 0.8)
"""Nearness counts for nothing up to the first reliability, and in full from the second."""
TEAMS_PRIOR = 0.95
"""The reliability that is expected for a column of teams, before the corpus is heard. For other columns it is 0."""
STATED_WEIGHT = 2.0
"""How many times a statement's log odds count beside nearness."""
MISREADING_POWER = 0.75
SEEDED = 1000.0
LEAST_PROBABILITY = 0.005


def with_links(
    state: TableState, linked: Sequence[int], statements: pd.DataFrame, document: Ints, position: Ints
) -> TableState:
    """The state with its `links`, and with the cells that rows take from the rows that they are linked to.

    Args:
        state: A run's table, in which row `j` is seed `j`.
        linked: The columns that rows of another kind fill from their own names. A column whose heading names an
            organisation, and which no mention fills, is linked too.
        statements: As the pass over the documents found them.
        document: Each mention's document.
        position: Each mention's offset there.
    """
    filled = set(state.parts["column"].unique().tolist())
    headed = [c for c, heading in enumerate(state.seeds.columns[1:]) if holds_organisations(heading)]
    # Several such columns, as Party and Employer, each name an organisation of their own. City and Team name one.
    together = [] if len(set(linked) & set(headed)) > 1 else list(linked)
    apart = [[c] for c in sorted({*linked, *(c for c in headed if c not in filled)}) if c not in together]
    state = replace(state, links=state.links.iloc[:0])
    for columns in filter(None, [together, *apart]):
        state = _link(state, columns, columns == list(linked), statements, document, position)
    return state


def _link(
    state: TableState, columns: list[int], own_cells: bool, statements: pd.DataFrame, document: Ints, position: Ints
) -> TableState:
    """With `own_cells` the targets have cells in these columns. Otherwise a target gives its whole name."""
    kind = np.array([*state.kinds, ""])[state.row_kind]
    givers = state.group_row[state.parts["group"][state.parts["column"].isin(columns)]]
    target_kind = _commonest(kind[givers], "ORG") if own_cells else "ORG"
    seed_kinds = kind[: len(state.seeds)]
    source_kind = _commonest(seed_kinds[(seed_kinds != "") & (seed_kinds != target_kind)], "PER")
    targets = np.flatnonzero((kind == target_kind) & ~state.rows["seed"].to_numpy())
    if not len(targets) or source_kind not in kind:
        return state
    names = state.rows["name"].iloc[targets].tolist()
    seed_cells = state.seeds.iloc[:, [1 + column for column in columns]].to_numpy()
    seeded = _seeded_links(seed_cells, targets, names)
    examples = [" ".join(cells) for cells in seed_cells if any(cells)]
    sorts = column_sorts([state.columns[c] for c in columns], examples) if target_kind == "ORG" else []
    is_target = state.mask(targets[are_of_sort(names, sorts)]) | state.mask(seeded.target)
    is_source = np.append(kind == source_kind, False)

    stated = _stated(state.row, statements, is_source, is_target)
    mentions = _in_order(state.row, document, position, is_source, is_target)
    links = _combined(mentions, stated, seeded, TEAMS_PRIOR if "club" in sorts else 0.0)
    if own_cells:
        offered = state.cells[state.cells["column"].isin(columns) & is_target[state.cells["row"]]]
    else:
        state, value = state.with_values(names)
        offered = numbers(
            row=targets, column=np.full(len(targets), columns[0]), value=value, probability=np.ones(len(value))
        )
    return _with_linked_cells(state, links, offered, columns, seed_cells != "", is_target)


def _commonest(kinds: np.ndarray, default: str) -> str:
    return str(pd.Series(kinds).mode()[0]) if len(kinds) else default


def _seeded_links(seed_cells: np.ndarray, targets: Ints, names: list[str]) -> Links:
    """Each seed with the targets whose names hold every word of its linked cells."""
    holders: dict[str, set[int]] = {}
    for target, name in zip(targets.tolist(), names, strict=True):
        for word in name.split():
            holders.setdefault(fold(word), set()).add(target)
    pairs = [
        (seed, target)
        for seed, cells in enumerate(seed_cells)
        if (words := " ".join(cells).split())
        for target in sorted(set.intersection(*(holders.get(fold(word), set()) for word in words)))
    ]
    source, target = np.array(pairs, np.int64).reshape(-1, 2).T
    return Links(source, target, np.full(len(source), SEEDED))


def _stated(row: Ints, statements: pd.DataFrame, is_source: Flags, is_target: Flags) -> Links:
    """One link for each statement, with its probability."""
    source, target = row[statements["person"]], row[statements["other"]]
    wanted = is_source[source] & is_target[target]
    return Links(source[wanted], target[wanted], statements["probability"].to_numpy()[wanted])


def _in_order(row: Ints, document: Ints, position: Ints, is_source: Flags, is_target: Flags) -> Mentions:
    chosen = np.flatnonzero(is_source[row] | is_target[row])
    chosen = chosen[np.lexsort([position[chosen], document[chosen]])]
    document, position = document[chosen], position[chosen]
    stretch = (position - first_by(document, int(document[-1]) + 1, position)[document]) // PASSAGE_CHARACTERS
    return Mentions(row[chosen], pd.factorize(pair_keys(document, stretch))[0], position, is_target[row[chosen]])


def _by_statements(stated: Links, mentions: Mentions, weight: float) -> Links:
    """Each source's distribution over its stated targets, times `weight`. The most stated target is preferred.

    A pair's odds are the sum of its likelier statements'. The more passages name a person, the more of them are
    misread, so the odds are divided by a power of that number.
    """
    keys, pair = np.unique(pair_keys(stated.source, stated.target), return_inverse=True)
    source, best = keys >> 32, best_by(pair, stated.value, len(keys))
    counted = stated.value * ((stated.value >= 0.5) | (best[pair] == np.arange(len(pair))))
    passages = np.bincount(sum_by_pair(mentions.row, mentions.passage)[0])[source]
    odds = np.bincount(pair, counted / np.maximum(1 - counted, 1e-3), len(keys)) / passages**MISREADING_POWER
    support: Floats = np.bincount(pair, counted, len(keys)).astype(np.float64)
    return Links(source, keys & 0xFFFFFFFF, weight * first_true(source, support, odds / (1 + odds)))


def _combined(mentions: Mentions, stated: Links, seeded: Links, prior: float) -> pd.DataFrame:
    """`row`, `other`, `probability`: a mixture of the links by nearness and the stated ones."""
    nearness = Nearness(mentions)
    trust = float(np.interp(nearness.reliability(prior), RELIABILITY, (0, 1)))
    parts = [_by_statements(stated, mentions, 1 - trust)]
    if trust:
        sure = np.clip(stated.value, 0.5, 0.999)
        known = zip(seeded, stated._replace(value=STATED_WEIGHT * np.log(sure / (1 - sure))), strict=True)
        near = nearness.distribution(Links._make(map(np.concatenate, known)))
        parts.append(near._replace(value=trust * near.value))
    source, target, probability = sum_by_pair(*map(np.concatenate, zip(*parts, strict=True)))
    # A seed's own cells say whom it is linked to.
    against_seed = np.isin(source, seeded.source) & ~np.isin(pair_keys(source, target), pair_keys(*seeded[:2]))
    links = numbers(row=source, other=target, probability=probability.round(DECIMALS))
    links = links[(probability >= LEAST_PROBABILITY) & ~against_seed]
    return links.sort_values(["row", "probability"], ascending=[True, False], kind="stable", ignore_index=True)


def _with_linked_cells(
    state: TableState, links: pd.DataFrame, offered: pd.DataFrame, columns: list[int], given: Flags, is_target: Flags
) -> TableState:
    """`given` is (seeds, columns): the cells that the seeds have filled, which stay as they are."""
    width = len(state.columns)
    seed, place = np.nonzero(given)
    given_cells = seed * width + lookup(np.array(columns), place)
    taken = links.merge(offered.rename(columns={"row": "other", "probability": "share"}), on="other")
    cell, value, probability = sum_by_pair(
        taken["row"].to_numpy() * width + taken["column"].to_numpy(),
        taken["value"].to_numpy(),
        (taken["probability"] * taken["share"]).to_numpy(),
    )
    new = numbers(row=cell // width, column=cell % width, value=value, probability=probability.round(DECIMALS))
    new = new[~np.isin(cell, given_cells) & (probability >= LEAST_PROBABILITY)]
    row, column = state.cells["row"].to_numpy(), state.cells["column"].to_numpy()
    kept = ~np.isin(column, columns) | is_target[row] | np.isin(row * width + column, given_cells)
    return replace(state, cells=appended(state.cells[kept], new), links=appended(state.links, links))
