"""Scoring further records against a result's rows by their other columns, as its run would have."""

import numpy as np
import pandas as pd

from canon.arrays import first_by, lookup
from canon.corpus.frames import as_text
from canon.io.conversion import type_name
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
    names, types = (own for _, own in records.reindex(columns=["mention", "type"]).apply(as_text).items())
    kinds = kind_numbers(types.map({name: type_name(name) for name in types.unique()}).tolist())
    parsed = Parser.from_arrays(result.model_arrays).parse(names.tolist(), kinds)
    first_mention = first_by(state.group + 1, len(state.kind) + 1)[1 : np.count_nonzero(sheet.copies) + 1]
    return sheet.match(parsed, records.rename(columns=str), lookup(state.row, first_mention))
