"""What was learned from a table, as it is saved with a run, and the scores that it gives to further records."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from canon.arrays import Floats, Ints, Ragged, lookup, sum_by_pair
from canon.corpus.column_kinds import ColumnKind
from canon.corpus.columns import Column, read_column
from canon.io.headers import find_column
from canon.models.document.evidence import link_evidence
from canon.models.document.graph import Graph
from canon.models.document.sheets.chance import Chance, Frequencies, log_chance
from canon.models.document.sheets.fields import Field
from canon.models.document.sheets.names import name_fields
from canon.models.document.sheets.namesakes import Namesakes, best_name_odds
from canon.models.document.sheets.records import Records
from canon.models.document.sheets.search import find_links
from canon.models.document.sheets.weights import LINK_TERMS, Weights, link_terms, taught_terms, with_calibration
from canon.names.parsed import Names

Arrays = Mapping[str, NDArray[Any]]
PREFIX = "sheet."


class Matches(NamedTuple):
    """New record `record[i]` may belong in `row[i]`. Pairs are in order of both."""

    record: Ints
    row: Ints
    terms: Floats  # (pairs, terms) log odds against a row of its own: name, popularity, each column, calibration


def _packed(label: str, texts: pa.Array | list[str]) -> Arrays:
    array = pa.array(texts, pa.large_string()) if isinstance(texts, list) else texts
    whole = pc.binary_join(pa.LargeListArray.from_arrays([0, len(array)], array), pa.scalar("", array.type))
    ends = np.cumsum(pc.binary_length(array).to_numpy(), dtype=np.int64)
    return {f"{label}.bytes": np.frombuffer(whole[0].as_buffer(), np.uint8), f"{label}.ends": ends}


def _unpacked(label: str, arrays: Arrays) -> pa.Array:
    ends, data = np.append(0, arrays[f"{label}.ends"]), np.array(arrays[f"{label}.bytes"])
    texts = pa.LargeStringArray.from_buffers(len(ends) - 1, pa.py_buffer(ends), pa.py_buffer(data))
    texts.validate(full=True)
    return texts


def _extended(column: Column, table: pd.DataFrame) -> Field:
    """The column's field, followed by the table's values. Values that are new take the next places."""
    heading = find_column(table.columns, column.heading)
    new = read_column(column.heading, table[heading] if heading else pd.Series([""] * len(table)), column.kind)
    both = pa.concat_arrays([column.keys, new.keys]).dictionary_encode()
    value = lookup(both.indices.to_numpy()[len(column.keys) :], new.value)
    is_filler = np.bincount(column.value + 1, minlength=len(column.keys) + 1)[1:] == 0
    value[np.isin(value, np.flatnonzero(is_filler))] = -1
    return Field.of(replace(column, keys=both.dictionary), np.append(column.value, value))


def _padded(known: Frequencies, field: Field) -> Frequencies:
    return known._replace(
        holders=np.pad(known.holders, (0, len(field.keys) - len(known.holders))),
        word_holders=np.pad(known.word_holders, (0, len(field.values.weight) - len(known.word_holders))),
    )


@dataclass(frozen=True)
class FittedSheet:
    """The table's distinct records: the seeds, and then the model's groups in order."""

    names: Names
    spelling: Ints  # (records,) places in `names`
    copies: Ints  # (records,) 0 for a seed
    columns: list[Column]  # with a value for each record
    weights: Weights

    @property
    def headings(self) -> list[str]:
        return [column.heading for column in self.columns]

    def match(self, names: Names, table: pd.DataFrame, row_of_group: Ints) -> Matches:
        """Score further records against the rows that they may belong in. It takes time in proportion to both tables.

        Args:
            names: The name of each new record, as the run's parser reads it.
            table: Their other columns, by heading. A column that it lacks counts as empty.
            row_of_group: The row that each of the model's groups is in now, or -1 for none. Seed `i` is in row `i`.
                Any further rows are those of the first new records, which were placed earlier and count as known.
        """
        old, both = len(self.spelling), self.names.followed_by(names)
        spelling = np.append(self.spelling, self.names.size + np.arange(names.size))
        fields = [field.take(spelling) for field in name_fields(both)]
        fields += [_extended(column, table) for column in self.columns]
        records = Records.of(both, spelling, np.append(self.copies, np.ones(names.size, np.int32)), fields)
        seed_row = self.spelling[self.copies == 0].argsort().argsort()
        known = len(seed_row) + len(row_of_group)
        row = np.concatenate([seed_row, row_of_group, np.full(old + names.size - known, -1)])
        links = find_links(records, known=known)
        links = links.keep(row[links.values] >= 0)

        pairs = records.compare(links.owners, links.values)
        chance = self.weights.chance._replace(fields=list(map(_padded, self.weights.chance.fields, fields)))
        by_chance = log_chance(records, chance, pairs, apart=np.zeros(len(pairs.left), np.bool_))
        terms, name = link_terms(records, self.weights, pairs, by_chance), LINK_TERMS.index("name")
        namesakes = Namesakes.of(records, chance, starts_entity=np.zeros(records.size, np.bool_))
        best = best_name_odds(pairs, terms[name], records.size)
        terms[name] += namesakes.discount(self.weights.namesake_rate, best)[pairs.left]
        terms += taught_terms(self.weights.taught, pairs)
        terms = with_calibration(records, pairs, terms, row).T
        graph = Graph(*pairs[:2], terms.sum(axis=1), np.arange(len(terms)), terms, LINK_TERMS.index("popularity"))
        record, rows, _ = sum_by_pair(pairs.left, row[pairs.right])
        return Matches(record - known, rows, link_evidence(graph, np.maximum(row, 0), record, rows))

    def to_arrays(self) -> Arrays:
        names, weights, chance = self.names, self.weights, self.weights.chance
        arrays = {"spelling": self.spelling, "copies": self.copies, "starts": names.tokens.starts}
        arrays |= {"tokens": names.tokens.values, **_packed("words", names.words), **_packed("forms", names.forms)}
        arrays |= {part: getattr(names, part) for part in ("kind", "sex", "place", "role", "form")}
        arrays |= {**_packed("headings", self.headings), "kinds": np.array([str(c.kind) for c in self.columns])}
        for place, column in enumerate(self.columns):
            arrays |= {f"value{place}": column.value, **_packed(f"keys{place}", column.keys)}
        for place, known in enumerate(chance.fields):
            arrays |= {f"{part}{place}": np.asarray(own) for part, own in known._asdict().items()}
        arrays |= {part: np.asarray(getattr(chance, part)) for part in Chance._fields[1:]}
        arrays |= {part: np.asarray(getattr(weights, part)) for part in Weights._fields[1:]}
        return {PREFIX + label: array for label, array in arrays.items()}

    @classmethod
    def from_arrays(cls, saved: Arrays) -> "FittedSheet | None":
        """None if the run used no column as evidence."""
        own: dict[str, Any] = {
            label.removeprefix(PREFIX): saved[label][()] for label in saved if label.startswith(PREFIX)
        }
        if not own:
            return None
        words, forms, headings = (_unpacked(label, own).to_pylist() for label in ("words", "forms", "headings"))
        tokens = Ragged(own["starts"], own["tokens"])
        names = Names(own["kind"], own["sex"], own["place"], tokens, own["role"], own["form"], words, forms)
        columns = [
            Column(heading, ColumnKind(kind), own[f"value{place}"], keys := _unpacked(f"keys{place}", own), keys)
            for place, (heading, kind) in enumerate(zip(headings, own["kinds"], strict=True))
        ]
        fields = [Frequencies(*(own[f"{part}{f}"] for part in Frequencies._fields)) for f in range(len(own["match"]))]
        chance = Chance(fields, *(own[part] for part in Chance._fields[1:]))
        weights = Weights(chance, *(own[part] for part in Weights._fields[1:]))
        return cls(names, own["spelling"], own["copies"], columns, weights)
