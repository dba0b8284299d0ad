"""Parquet tables."""

from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from canon.errors import InputError
from canon.io.files.archives import check_expansion
from canon.io.files.sources import Source, name_of, open_source
from canon.io.tables import frames


def read_parquet(source: Source) -> pd.DataFrame:
    name = name_of(source)
    try:
        with open_source(source) as file:
            parquet = pq.ParquetFile(file)
            meta = parquet.metadata
            frames.check_size(name, meta.num_columns)
            stored = sum(meta.row_group(group).total_byte_size for group in range(meta.num_row_groups))
            check_expansion(name, max(stored, 8 * meta.num_rows * meta.num_columns))
            # Repeated values are stored once, and stay so until their real size is known.
            table = pq.ParquetFile(file, read_dictionary=parquet.schema_arrow.names).read()
        check_expansion(name, sum(_expanded_size(chunk) for column in table.columns for chunk in column.chunks))
        return text_frame(table, name)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} cannot be read as Parquet ({error}). Export it again.") from None


def text_frame(table: pa.Table, name: str, first_row: int = 1) -> pd.DataFrame:
    table = table.drop_columns([column for column in table.column_names if column.startswith("__index_level_")])
    columns, numbers = (
        [frames.text_column(column) for column in table.columns],
        range(first_row, first_row + len(table)),
    )
    return frames.describe(frames.frame_from_columns(name, table.column_names, columns, numbers), name, None)


def _expanded_size(array: pa.Array) -> int:
    if isinstance(array, pa.DictionaryArray) and not pa.types.is_primitive(array.type.value_type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    return array.nbytes


def write_parquet(table: pa.Table, file: BinaryIO) -> None:
    pq.write_table(table, file)
