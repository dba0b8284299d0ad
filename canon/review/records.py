"""Scoring further records against a result's rows by their other columns, as its run would have."""

import numpy as np
import pandas as pd

from canon.arrays import first_by, lookup
from canon.corpus.frames import as_text
from canon.io.annotations.conversion import type_name
from canon.io.headers import find_column
from canon.models.fitted import kind_numbers
from canon.models.fitted_sheet import FittedSheet, Matches
from canon.names.parsing import Parser
from canon.results.result import Result


def evidence_columns(result: Result) -> tuple[str, ...]:
    """The headings of the other columns that the run used."""
    return tuple(line["column"] for line in result.info.get("columns", ()) if line["used"])


def match_records(result: Result, records: pd.DataFrame) -> Matches | None:
    """The rows of `result.state` that each line of a mention table may belong in, or None if the run used no column."""
    sheet, state = FittedSheet.from_arrays(result.model_arrays), result.state
    if sheet is None:
        return None
    # The groups that additions and decisions have made since the run are not among the fitted records.
    first_mention, fitted = first_by(state.group + 1, len(state.kind) + 1)[1:], np.count_nonzero(sheet.copies)
    later = first_mention[fitted:][first_mention[fitted:] >= 0]
    columns = ["mention", "type", *sheet.headings]
    records = pd.concat([_as_text(result.inputs.iloc[later], columns), _as_text(records, columns)], ignore_index=True)
    names, types = records["mention"], records["type"]
    kinds = kind_numbers(types.map({name: type_name(name) for name in types.unique()}).tolist())
    parsed = Parser.from_arrays(result.model_arrays).parse(names.tolist(), kinds)
    return sheet.match(parsed, records, lookup(state.row, np.append(first_mention[:fitted], later)))


def _as_text(table: pd.DataFrame, headings: list[str]) -> pd.DataFrame:
    """The table's columns under these headings. One that it lacks is empty."""
    table = table.rename(columns=str)
    found = {heading: find_column(table.columns, heading) for heading in headings}
    return pd.DataFrame({heading: as_text(table[own]) if own else "" for heading, own in found.items()}, dtype="str")
