"""From a table's rows to its distinct records, in the order in which they may link."""

from collections.abc import Sequence

import numpy as np

from canon.arrays import Flags, Ints, first_by, lookup
from canon.corpus.columns import Column, number_records
from canon.models.constraints import Bundles
from canon.models.document.grouping import Groups
from canon.models.document.sheets.fields import Field
from canon.models.document.sheets.search import information


def group_records(
    spelling: Ints, seeds: Ints, names: Sequence[Field], columns: Sequence[Column], bundles: Bundles, nameless: Flags
) -> tuple[Groups, list[Field]]:
    """A group for each distinct record and each seed, and the fields of the groups.

    Seeds come first, then each bundle's records together, and then the others, the fullest first.

    Args:
        spelling: Each mention's spelling.
        seeds: Each seed's spelling.
        names: The name fields of the spellings.
        columns: The columns that are evidence.
        bundles: The user's decisions.
        nameless: For each spelling, whether it is a placeholder. Each of its uses is a record of its own.
    """
    alone = np.where(nameless[spelling], np.arange(len(spelling)), -1)
    kept = np.flatnonzero(~bundles.excluded)
    record = number_records([values[kept] for values in (spelling, alone, bundles.bundle, *(c.value for c in columns))])
    first = kept[first_by(record, int(record.max()) + 1)]
    mention = np.append(first, np.full(len(seeds), -1))
    of_mention = np.full(len(spelling), -1, np.int32)
    of_mention[kept] = record
    nowhere = np.full(len(mention), -1, np.int32)
    groups = Groups(
        of_mention,
        spelling=np.append(spelling[first], seeds).astype(np.int32),
        passage=np.arange(len(mention), dtype=np.int32),
        document=nowhere,
        position=nowhere,
        bundle=lookup(bundles.bundle, mention),
        mentions=np.bincount(record, minlength=len(mention)).astype(np.int32),
    )
    fields = [field.take(groups.spelling) for field in names]
    fields += [Field.of(column, lookup(column.value, mention)) for column in columns]
    turn = np.where(groups.is_seed, -1, np.where(groups.bundle >= 0, groups.bundle, bundles.size))
    order = np.lexsort([-groups.mentions, -information(fields, groups.mentions), turn])
    return groups.reordered(order), [field.take(order) for field in fields]
