"""Parquet tables."""

from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from canon.errors import InputError
from canon.io import frames
from canon.io.archives import check_expansion
from canon.io.sources import Source, name_of, open_source


def read_parquet(source: Source) -> pd.DataFrame:
    name = name_of(source)
    try:
        with open_source(source) as file:
            parquet = pq.ParquetFile(file)
            meta = parquet.metadata
            frames.check_width(name, meta.num_columns)
            stored = sum(meta.row_group(group).total_byte_size for group in range(meta.num_row_groups))
            check_expansion(name, max(stored, 8 * meta.num_rows * meta.num_columns))
            # Repeated values are stored once, so only reading tells their real size.
            batches, size = [], 0
            for batch in parquet.iter_batches(1 << 13):
                batches.append(batch)
                check_expansion(name, size := size + batch.nbytes)
            table = pa.Table.from_batches(batches, parquet.schema_arrow)
        table = table.drop_columns([column for column in table.column_names if column.startswith("__index_level_")])
        columns = [frames.text_column(column) for column in table.columns]
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} cannot be read as Parquet ({error}). Export it again.") from None
    return frames.describe(
        frames.frame_from_columns(name, table.column_names, columns, range(1, len(table) + 1)), name, None
    )


def write_parquet(table: pa.Table, file: BinaryIO) -> None:
    pq.write_table(table, file)
