"""The decisions that a project keeps."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from canon.arrays import Ints
from canon.results.decisions import NAME, Decision, standing
from canon.workspace.store import Edit, Store

KEY = "decisions"
SKIPPED = "skipped questions"


class Decisions:
    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self) -> dict[str, Decision]:
        """By id, oldest first."""
        return {id_: _parsed(text) for id_, text in self._store.item_texts(KEY).items()}

    def junk(self) -> Ints:
        """The positions of the mentions that are marked as junk."""
        rules = standing(list(self.all().values()))
        return np.concatenate([np.empty(0, np.int64), *(r.sides[0] for r in rules if r.decision.kind == "junk")])

    def remove(self, id_: str) -> None:
        """Take back one decision, however old."""
        with self._store.edit("") as edit:
            if decision := self.all().get(id_):
                edit.description = f"Took back: {decision.description}"
                edit.remove(KEY, id_)

    def skipped(self) -> list[str]:
        """The keys of the review questions that were put aside."""
        return list(self._store.items(SKIPPED))

    def skip(self, question_key: str) -> None:
        with self._store.edit("Skipped a question") as edit:
            edit.add(SKIPPED, True, question_key)

    def ask_skipped_again(self) -> None:
        with self._store.edit("Brought back the skipped questions") as edit:
            edit.clear(SKIPPED)

    def clear(self, edit: Edit) -> None:
        edit.clear(KEY)
        edit.clear(SKIPPED)

    def follow_renamed_column(self, edit: Edit, old: str, new: str) -> None:
        """Fix cells under the new name too. Results from before the renaming still have the old one."""
        for id_, decision in self.all().items():
            if old in (cells := dict(decision.cells)):
                edit.add(KEY, replace(decision, cells=tuple((cells | {new: cells[old]}).items())).to_json(), id_)


@lru_cache(maxsize=10_000)
def _parsed(text: str) -> Decision:
    """A decision may name thousands of mentions, and every click needs them all."""
    return Decision.from_json(json.loads(text))


def fitting(decisions: Iterable[Decision], size: int, columns: Sequence[str]) -> list[Decision]:
    """The decisions as far as they concern the first `size` mentions and these columns."""
    kept, columns = [], [*columns, NAME]
    for decision in decisions:
        if decision.reach <= size and all(column in columns for column, _ in decision.cells):
            kept.append(decision)
            continue
        sides = tuple(tuple(m for m in side if m < size) for side in decision.sides)
        cells = tuple(cell for cell in decision.cells if cell[0] in columns)
        if all(sides) and (cells or decision.kind != "cell"):
            kept.append(replace(decision, sides=sides, cells=cells))
    return kept
