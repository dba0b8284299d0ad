"""Names and values that stand in for what is not known, and so tie nobody together."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Flags, sum_by_pair
from canon.corpus.column_kinds import ColumnKind
from canon.corpus.columns import Column
from canon.models.document.sheets.fields import FAMILY, WHOLE_NAME, Field

KINDS = ColumnKind.BIRTH_DATE, ColumnKind.IDENTIFIER, ColumnKind.EMAIL
FEWEST_HOLDERS, LEAST_SHARE, TIMES_THE_MEDIAN = 5, 0.03, 5
_NO_NAME = (
    r"(?i)^\W*(anon(ymous|yme?)?|unknown|unnamed|n/a|none|(name )?(withheld|not given|not provided)|no name|匿名)"
    r"( (donor|person|author|customer))?\W*$"
)


def is_nameless(spellings: Sequence[str]) -> Flags:
    """For each spelling, whether it only says that the name is not known."""
    return pc.match_substring_regex(pa.array(spellings, pa.large_string()), _NO_NAME).to_numpy(zero_copy_only=False)


def without_placeholders(column: Column, names: Sequence[Field]) -> Column:
    """Empty the cells of a personal column whose value many families have, as with a form's default date."""
    filled = column.value >= 0
    if column.kind not in KINDS or not filled.any():
        return column
    family, whole = names[FAMILY], names[WHOLE_NAME]
    holder = np.where(family.value >= 0, family.value, len(family.keys) + whole.value)
    holders = np.bincount(sum_by_pair(column.value[filled], holder[filled])[0], minlength=len(column.keys))
    least = max(FEWEST_HOLDERS, LEAST_SHARE * holders.sum(), TIMES_THE_MEDIAN * float(np.median(holders)))
    return replace(column, value=np.where((holders >= least)[column.value], np.int32(-1), column.value))
