"""Which of a table's columns are evidence, and the account of each that a result carries."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from canon.corpus.columns import Column, read_column
from canon.corpus.encoding import Corpus
from canon.errors import InputError
from canon.io.columns import listed, other_columns
from canon.models.document.sheets.fields import NAME_FIELDS, Field
from canon.models.document.sheets.levels import Level
from canon.models.document.sheets.placeholders import without_placeholders
from canon.models.document.sheets.screening import objections
from canon.models.document.sheets.weights import AGREES, Weights

MOST_COLUMNS = 24
"""The most columns that are used unasked."""
NOT_CHOSEN = "It was not chosen."
TOO_MANY = f"Only the {MOST_COLUMNS} columns with the most values are used."


@dataclass(frozen=True)
class Choice:
    columns: list[Column]
    objections: list[str]  # for each column, why it is left out, or ""

    @property
    def used(self) -> list[Column]:
        return [column for column, objection in zip(self.columns, self.objections, strict=True) if not objection]

    def report(self, weights: Weights | None = None) -> list[dict[str, Any]]:
        """A JSON object for each column. `weights` are those learned for the used ones."""
        lines, place = [], NAME_FIELDS
        for column, objection in zip(self.columns, self.objections, strict=True):
            line: dict[str, Any] = {"column": column.heading, "kind": str(column.kind), "used": not objection}
            line |= {"filled": round(float(np.mean(column.value >= 0)), 4), "values": len(column.keys)}
            if objection:
                line["reason"] = objection
            elif weights:
                line |= self._learned(weights, place)
                place += 1
            lines.append(line)
        return lines

    def _learned(self, weights: Weights, place: int) -> dict[str, Any]:
        match, known = weights.overall[place], weights.chance.fields[place]
        overlap = weights.chance.overlap[:, place]
        return {
            "same": round(float(match[Level.SAME]), 4),
            "different": round(float(match[Level.CONFLICT] + match[Level.DIFFERENT]), 4),
            "chance": float(f"{known.agreement:.3g}"),
            "weight": round(float(np.log(match[Level.SAME] / known.agreement) + weights.taught[place, AGREES]), 2),
            "follows": self.used[overlap.argmax() - NAME_FIELDS].heading
            if overlap.max() > 0.9 > known.agreement
            else None,
        }


def choose_columns(corpus: Corpus, names: list[Field], wanted: tuple[str, ...] | None) -> Choice:
    """`names` are the name fields of the spellings. `wanted` holds the headings that the user chose, if any."""
    headings = other_columns(corpus.table)
    if unknown := [heading for heading in wanted or () if heading not in headings]:
        choices = f"Choose among: {listed(map(str, headings))}." if headings else "The table has no other column."
        raise InputError(
            f"“{heading}” cannot be evidence: it is the name, a label or no column. {choices}" for heading in unknown
        )
    names = [field.take(corpus.spelling) for field in names]
    columns = [without_placeholders(read_column(str(heading), corpus.table[heading]), names) for heading in headings]
    tried = [column for column in columns if wanted is None or column.heading in wanted]
    found = objections(tried, names, chosen=wanted is not None)
    reasons = {column.heading: objection for column, objection in zip(tried, found, strict=True)}
    if wanted is None:
        fit = sorted((column for column in tried if not reasons[column.heading]), key=lambda column: -len(column.keys))
        reasons |= {column.heading: TOO_MANY for column in fit[MOST_COLUMNS:]}
    return Choice(columns, [reasons.get(column.heading, NOT_CHOSEN) for column in columns])
