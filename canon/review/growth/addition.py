"""Putting the answer for the new mentions into the state of the earlier result."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from canon.arrays import Flags, Ints, best_by, lookup, sum_by_pair
from canon.results.cells import Cell, Distribution, distributions, likely_value, shown_values, with_cells
from canon.results.edits import graft, matching_columns, renumbered_pairs
from canon.results.naming import name_rows
from canon.results.state import TableState, appended, count_by
from canon.review.growth.excerpt import Excerpt


def add_answer(earlier: TableState, excerpt: Excerpt, answer: TableState, inputs: pd.DataFrame) -> TableState:
    """The state for all the `inputs`. `answer` is that of a run on the excerpt's mentions followed by the new ones."""
    cut = len(excerpt.row)
    origin = _origins(earlier, excerpt, answer)
    gained = count_by(answer.row[cut:], len(answer.rows))
    fresh = np.flatnonzero((origin < 0) & (gained > 0))
    fresh = fresh[np.argsort(-gained[fresh], kind="stable")]
    origin[fresh] = len(earlier.rows) + np.arange(len(fresh))

    # A twin joins the group of the earlier mention that it repeats. The others bring their groups along.
    twin = np.where(answer.row[cut:] >= 0, excerpt.twin, -1)
    state = replace(
        earlier.with_rows([f"e{earlier.next_entity + number}" for number in range(len(fresh))]),
        columns=tuple(dict.fromkeys([*earlier.columns, *answer.columns])),
        group=np.append(earlier.group, lookup(earlier.group, twin)),
    )
    own = np.flatnonzero(twin < 0)
    state = graft(state, len(earlier.group) + own, answer, answer.group[cut + own], origin)
    agreement = np.append(earlier.rows["agreement"], answer.rows["agreement"].to_numpy()[fresh])
    state = replace(state, rows=state.rows.assign(agreement=agreement))

    # One row of the answer speaks for each row that grew, unless it holds other earlier rows as well.
    grew = np.flatnonzero(gained > 0)
    speakers = lookup(grew, best_by(origin[grew], gained[grew], len(state.rows)))
    earlier_rows_held = count_by(sum_by_pair(answer.row[:cut], excerpt.row)[0], len(answer.rows))
    speaks = answer.mask(speakers)[:-1] & (earlier_rows_held < 2)
    saw_most = speaks & (2 * answer.row_size >= state.row_size[origin])

    linked = _with_pairs(state, answer, origin, speaks, saw_most, answer.mask(fresh))
    relinked = _best_links(linked) != _best_links(state)
    state = with_cells(linked, dict(_revised_cells(linked, answer, origin, speaks, saw_most, relinked)))
    return name_rows(state, inputs, origin[grew])


def _origins(earlier: TableState, excerpt: Excerpt, answer: TableState) -> Ints:
    """For each row of the answer, the earlier row whose mentions it holds, or else its seed's row, or -1."""
    holder, held, shared = sum_by_pair(answer.row[: len(excerpt.row)], excerpt.row)
    origin = lookup(held, best_by(holder, shared, len(answer.rows)))
    seeded = answer.ids.get_indexer(answer.seeds["entity"])
    origin[seeded] = np.where(origin[seeded] >= 0, origin[seeded], earlier.ids.get_indexer(answer.seeds["entity"]))
    return origin


def _best_links(state: TableState) -> Ints:
    row, other, probability = (state.links[name].to_numpy() for name in ("row", "other", "probability"))
    return lookup(other, best_by(row, probability, len(state.rows)))


def _with_pairs(
    state: TableState, answer: TableState, origin: Ints, speaks: Flags, saw_most: Flags, is_fresh: Flags
) -> TableState:
    """Take the answer's links for rows that had none or that it saw most of, and the new rows' near-duplicates."""
    had_none = ~state.mask(state.links["row"].to_numpy())[origin]
    links = renumbered_pairs(answer.links[(saw_most | (speaks & had_none))[answer.links["row"]]], origin)
    kept_links = state.links[~state.mask(links["row"].to_numpy())[state.links["row"]]]
    near = answer.near_duplicates
    near = renumbered_pairs(near[is_fresh[near["row"]] | is_fresh[near["other"]]], origin)
    return replace(state, links=appended(kept_links, links), near_duplicates=appended(state.near_duplicates, near))


def _revised_cells(
    state: TableState, answer: TableState, origin: Ints, speaks: Flags, saw_most: Flags, relinked: Flags
) -> Iterator[tuple[Cell, Distribution]]:
    """The cells whose distributions the answer replaces, with those distributions."""
    wanted, new_column = state.mask(origin[speaks]), matching_columns(state, answer).tolist()
    known, shown, offered = distributions(state, wanted), shown_values(state, wanted), distributions(answer, speaks)
    for speaker, row in zip(np.flatnonzero(speaks).tolist(), origin[speaks].tolist(), strict=True):
        values = [likely_value(known.get((row, column), {})) for column in range(len(state.columns))]
        words = set(" ".join(values).split())
        for place, column in enumerate(new_column):
            distribution, uses = offered.get((speaker, place), {}), shown.get((row, column), {})
            old, new = values[column], likely_value(distribution)
            if old == new or (relinked[row] and not uses):
                takes = saw_most[speaker] or not old
            else:
                is_reread = words.issuperset(new.split())  # nothing, or the same words in other columns
                takes = not is_reread and (not old or _gives_way(old, new, uses, saw_most[speaker]))
            if takes and (distribution or (row, column) in known):
                yield (row, column), distribution


def _gives_way(old: str, new: str, uses: Mapping[str, int], saw_most: bool) -> bool:
    """A value that the mentions show gives way to one that spells out its initial, or that is used as often."""
    is_shown = old in uses or all(word in uses for word in old.split())
    spelt_out = old.endswith(".") and new.startswith(old[:-1])
    return is_shown and (spelt_out or (saw_most and uses.get(new, 0) >= uses.get(old, 0)))
