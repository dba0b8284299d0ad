"""Countries and their first-level subdivisions, under all their usual names."""

from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from canon.arrays import Ints, lookup
from canon.names.words import ANY_HAN, places_in, word_index

FIRST_SUBDIVISION = 1000
"""A country's number is its ISO 3166-1 numeric code. Subdivisions are numbered from here."""


@cache
def _table() -> tuple[pd.Index, Ints]:
    table = csv.read_csv(str(files("canon.names") / "data" / "places.csv.gz"))
    return word_index(table["key"]), table["place"].to_numpy().astype(np.int32)


def find_places(keys: pa.Array) -> Ints:
    """The place that each text names, or -1. A text is the keys of a name's words, with nothing between them."""
    known, places = _table()
    return lookup(places, places_in(known, keys))


@cache
def places_of_two_characters() -> frozenset[str]:
    """The Chinese names, such as 北京, that often open the name of an organisation."""
    return frozenset(key for key in _table()[0] if len(key) == 2 and ANY_HAN.match(key))
