"""The decisions that a project keeps."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np

from canon.arrays import Ints
from canon.results.corrections import without_decision
from canon.results.result import Result
from canon.results.rules import Decision, standing
from canon.workspace.storage.store import Edit, Store

KEY = "decisions"
SKIPPED = "skipped questions"
FIRST_NAMES = "first names of columns"


class Decisions:
    def __init__(self, store: Store, result: Callable[[], Result | None] = lambda: None) -> None:
        self._store, self._result = store, result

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
            if (made := self.all()).get(id_):
                kept = without_decision(self._result(), list(made.values()), list(made).index(id_))
                edit.description = f"Took back: {made.pop(id_).description}"
                edit.remove(KEY, id_)
                for (other, was), now in zip(made.items(), kept, strict=True):
                    if now is not was:
                        edit.add(KEY, now.to_json(), other)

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

    def first_names(self) -> dict[str, str]:
        """For each name that a renaming has touched, the name that its column began with. Each run records this."""
        return self._store.get(FIRST_NAMES, {})

    def follow_renamed_column(self, edit: Edit, old: str, new: str) -> None:
        """Let fixed cells follow their column. The two names swap places, so that no two columns share a first name."""
        first = self.first_names()
        edit.set(FIRST_NAMES, first | {new: first.get(old, old), old: first.get(new, new)})
        for id_, decision in self.all().items():
            if (renamed := _with_columns(decision, {old: new, new: old})) is not decision:
                edit.add(KEY, renamed.to_json(), id_)

    def for_run(self, first_names: Mapping[str, str]) -> list[Decision]:
        """All decisions, under the names that the columns had in a run that recorded these `first_names`."""
        names = _translation(self.first_names(), first_names)
        return [_with_columns(decision, names) for decision in self.all().values()]

    def add(self, edit: Edit, decision: Decision, first_names: Mapping[str, str]) -> None:
        """Keep a decision about the table of a run that recorded these `first_names`."""
        edit.add(KEY, _with_columns(decision, _translation(first_names, self.first_names())).to_json())


@lru_cache(maxsize=10_000)
def _parsed(text: str) -> Decision:
    """A decision may name thousands of mentions, and every click needs them all."""
    return Decision.from_json(json.loads(text))


def _translation(source: Mapping[str, str], target: Mapping[str, str]) -> dict[str, str]:
    """From the columns' names at one time to those at another, given the `first_names` of both times."""
    in_target = {first: name for name, first in target.items()}
    firsts = {name: source.get(name, name) for name in (*source, *target)}
    return {name: in_target.get(first, first) for name, first in firsts.items()}


def _with_columns(decision: Decision, names: Mapping[str, str]) -> Decision:
    cells = tuple((names.get(column, column), value) for column, value in decision.cells)
    return decision if cells == decision.cells else replace(decision, cells=cells)
