"""What each row of a result is called, read from its mentions and its cells."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from canon.arrays import Ints, Ragged, first_by, sum_by_pair
from canon.corpus.encoding import Corpus, encode
from canon.corpus.frames import as_text
from canon.models.document.schema import HIDDEN, Role, Schema, infer_schema
from canon.names.tokens import is_han
from canon.results.result import Result
from canon.review.link.reader import key_of, read_corpus

IDENTIFYING = (Role.GIVEN, Role.MIDDLE, Role.FAMILY, Role.SUFFIX, Role.NAME)
MOST_REMEMBERED = 100_000


class Profile(NamedTuple):
    """One row's names. All but `uses` are shares."""

    uses: float
    cells: dict[int, dict[int, float]]  # for each slot, its values
    shown: dict[int, float]  # for each slot, the names that fill it
    shapes: dict[int, float]  # for each set of identifying slots, as bits, the names that fill just those
    sexes: dict[int, float]


def compose(schema: Schema, layout: int, cells: Mapping[int, str]) -> str:
    """Write out the name that has these cells, which are given by column."""
    roles = {slot.column: slot.role for slot in schema.slots if slot.layout == layout and slot.role != Role.TAG}
    parts = [(role, cells[column]) for column, role in roles.items() if cells.get(column)]
    if parts and all(is_han(text) for _, text in parts) and Role.FAMILY in roles.values():
        return "".join(text for _, text in sorted(parts, key=lambda part: (part[0] != Role.FAMILY, -part[0])))
    return " ".join(text for _, text in parts)


def _mentioned(result: Result) -> pd.DataFrame:
    """`row`, `mention`, `type` and `uses`. A document is shared among the spellings that it has for a row."""
    mentions = result.mentions
    row = pd.Index(result.table["entity"]).get_indexer(mentions["entity"])
    texts = {name: as_text(mentions[name]).array if name in mentions else "" for name in ("mention", "type", "doc_id")}
    frame = pd.DataFrame({"row": row, **texts})[row >= 0]
    together = frame.groupby(["row", "doc_id"], sort=False)["row"].transform("size")
    frame["uses"] = 1 / together.where(frame["doc_id"] != "", 1)
    return frame.groupby(["row", "mention", "type"], sort=False, as_index=False)["uses"].sum()


def _typed_in(result: Result, names: pd.DataFrame, corpus: Corpus, schema: Schema) -> pd.DataFrame:
    """A name for each row with a cell that none of its mentions shows: a seed, or a row that a user corrected."""
    table, columns = result.table, result.columns
    first = first_by(names["row"].to_numpy(), len(table))
    types = np.append(corpus.spelling_type[corpus.spelling], schema.type_layout.argmin())[first]
    layouts = np.where(first >= 0, schema.type_layout[types], 0)
    unshown = np.zeros(len(table), np.bool_)
    for slot in set(schema.slots):
        if slot.role in IDENTIFYING and slot.column != HIDDEN:
            cells = table[columns[slot.column]]
            shown = result.variants[result.variants["column"] == columns[slot.column]]
            known = (table["entity"] + "\n" + cells).isin(shown["entity"] + "\n" + shown["value"])
            unshown |= (layouts == slot.layout) & ((cells != "") & ~known).to_numpy()
    rows = np.flatnonzero(unshown)
    fitting = np.where(schema.type_layout[types] == layouts, types, -1)
    own = zip(layouts[rows].tolist(), table[columns].iloc[rows].to_numpy().tolist(), strict=True)
    return pd.DataFrame(
        {
            "row": rows,
            "mention": [compose(schema, layout, dict(enumerate(cells))) for layout, cells in own],
            "type": np.array([*corpus.types, ""], object)[fitting[rows]],
            "uses": np.maximum(np.bincount(names["row"], names["uses"], len(table))[rows] / 2, 1),
        }
    )


class Rows:
    """Rows are numbered by their place in the table."""

    def __init__(self, result: Result) -> None:
        names, size = _mentioned(result), len(result.table)
        if names.empty:
            names = pd.DataFrame({"row": range(size), "mention": result.table["display_name"], "type": "", "uses": 1.0})
        corpus = encode(names, result.seeds)
        if len(typed := _typed_in(result, names, corpus, infer_schema(corpus))):
            names = pd.concat([names, typed], ignore_index=True)
            corpus = encode(names, result.seeds)
        self.corpus, self.schema = corpus, infer_schema(corpus)
        self.readings = readings = read_corpus(corpus, self.schema)

        row, self._uses = names["row"].to_numpy(), names["uses"].to_numpy()
        self._reading = self._in_context(row, corpus.spelling)
        self._names = Ragged.from_pairs(row, np.arange(len(row)), size)
        self.uses = np.bincount(row, self._uses, size)
        values = readings.value[self._reading]
        name, slot = np.nonzero(values >= 0)
        value, bearer, _ = sum_by_pair(values[name, slot], row[name])
        self.bearers = Ragged.from_pairs(value, bearer, len(readings.slot))
        whole = ~readings.initials[values[name, slot]]
        self.spelt_out = np.zeros((len(self.schema.slots), size), np.bool_)
        self.spelt_out[slot[whole], row[name][whole]] = True

        identifying = self.schema.where(*IDENTIFYING)
        self._shape = (values[:, identifying] >= 0) @ (1 << identifying)
        self.shapes = pd.Series(self._uses / self._uses.sum()).groupby(self._shape).sum().to_dict()
        self._layout = self.schema.type_layout[corpus.spelling_type[corpus.spelling]]
        self.layouts = np.unique(self._layout).tolist()
        self.type = np.append(corpus.spelling_type[corpus.spelling], -1)[first_by(row, size)]

        keys = np.array([key_of(word) for word in corpus.words], object)[
            corpus.form_word[corpus.tokens.values]
        ].tolist()
        starts = corpus.tokens.starts.tolist()
        spelt = [" ".join(keys[first:end]) for first, end in pairwise(starts)]
        codes, distinct = pd.factorize(np.array(spelt, object))
        self._spelt_as = {text: code for code, text in enumerate(distinct.tolist())}
        self._spelt = Ragged.from_pairs(codes[corpus.spelling], np.arange(len(row)), len(distinct))
        self._row = row
        self.profile = lru_cache(MOST_REMEMBERED)(self._profile)

    def _in_context(self, row: Ints, spelling: Ints) -> Ints:
        """Each name's best reading, unless another agrees with its row's full names: James may be given or family."""
        readings = self.readings
        chosen = readings.best[spelling]
        full = readings.fullness[chosen] > 1
        open_ = np.flatnonzero(~full & (np.diff(readings.starts)[spelling] > 1))
        relevant = full & np.isin(row, row[open_])
        held = {
            (own, value)
            for own, values in zip(row[relevant].tolist(), readings.core[chosen[relevant]].tolist(), strict=True)
            for value in values
            if value >= 0
        }
        for name in open_.tolist():
            options = range(readings.starts[spelling[name]], readings.starts[spelling[name] + 1])
            chosen[name] = max(options, key=lambda r: any((row[name], v) in held for v in readings.core[r].tolist()))
        return chosen

    def spelt(self, words: list[str], layout: int) -> dict[int, float]:
        """The rows that have been called by exactly these words, with their uses."""
        found: dict[int, float] = defaultdict(float)
        if words and (code := self._spelt_as.get(" ".join(map(key_of, words)))) is not None:
            names = self._spelt.at(code)
            names = names[self._layout[names] == layout]
            for row, uses in zip(self._row[names].tolist(), self._uses[names].tolist(), strict=True):
                found[row] += uses
        return found

    def _profile(self, row: int) -> Profile:
        cells: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        shapes: dict[int, float] = defaultdict(float)
        sexes: dict[int, float] = defaultdict(float)
        for name in self._names.at(row).tolist():
            reading, uses = self._reading[name], float(self._uses[name])
            shapes[int(self._shape[name])] += uses
            if (sex := int(self.readings.sex[reading])) >= 0:
                sexes[sex] += uses
            for slot, value in enumerate(self.readings.value[reading].tolist()):
                if value >= 0:
                    cells[slot][value] += uses
        shares = {slot: _shares(cell) for slot, cell in cells.items()}
        total = float(self.uses[row])
        shown = {slot: sum(cell.values()) / total for slot, cell in cells.items()}
        return Profile(total, shares, shown, _shares(shapes), _shares(sexes))


def _shares(counts: dict[int, float]) -> dict[int, float]:
    total = sum(counts.values())
    return {key: count / total for key, count in counts.items()}
