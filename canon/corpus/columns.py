"""A table's other columns, with the spellings of each value brought to one key."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Ints, best_by, pair_keys
from canon.corpus.column_kinds import STREET_WORDS, ColumnKind, recognise
from canon.corpus.dates import TIME_OF_DAY, date_keys
from canon.corpus.frames import as_arrow
from canon.names.places import find_places
from canon.names.words import Tokens, folded, split_running_text

SAMPLE_SIZE = 1000
LONGEST_VALUE = 2000
"""Characters of a cell that are read."""
PHONE_DIGITS = 9
"""The last digits of a phone number, which stay the same with or without its country's code."""

_PLACEHOLDERS = (
    r"n/?a|n\.a\.|#n/a|null|nil|nan|nat|unknown|missing|withheld|undisclosed|refused|anonymous|tb[acd]|x{3,}",
    r"(none|not)( (known|given|provided|available|applicable|stated|listed|specified|disclosed))?",
    r"no (address|data|e-?mail|phone)|[\s0?.()/_–—-]*|([\s+().-]*9){5,}|\(?123\D*456\D*7890?",
    r"(no|none|na|null|unknown|nobody|anonymous|test|x+|no[._-]?(e-?)?mail|no[._-]?reply|donotreply)@.*",
    r"(9999|0001)[-/.]\d\d?[-/.]\d\d?([T ].*)?|\d\d?[-/.]\d\d?[-/.](9999|0001)",
)
_NO_VALUE = rf"(?i)^({'|'.join(_PLACEHOLDERS)})$"
_FIRST_DAYS = r"^(17530101|18991230|18991231|19000101|19010101|19040101|19700101)$"
"""The days from which databases and spreadsheets count, which they show for a date that is not known."""
_ADDRESS_WORDS = STREET_WORDS | {
    "north": "n",
    "south": "s",
    "east": "e",
    "west": "w",
    "apartment": "apt",
    "suite": "ste",
}
_DIGITS_THEN_LETTERS = r"(\d)(?i:st|nd|rd|th)\b"


@dataclass(frozen=True)
class Column:
    """One of the other columns. A value is a distinct key."""

    heading: str
    kind: ColumnKind
    value: Ints  # (mentions,) places in `keys`, or -1 for an empty cell; int32
    keys: pa.Array  # folded words, or a list's items, with spaces between
    shown: pa.Array  # for each value, its commonest spelling


def join_words(tokens: Tokens, separator: str = " ") -> pa.Array:
    words = pa.array(tokens.forms, pa.large_string()).take(tokens.places.values)
    lists = pa.LargeListArray.from_arrays(tokens.places.starts, words)
    return pc.binary_join(lists, pa.scalar(separator, pa.large_string()))


def _words(texts: pa.Array) -> Tokens:
    return folded(split_running_text(pc.replace_substring_regex(texts, r"[-/.]", " ")))


def _list_keys(texts: pa.Array) -> pa.Array:
    separator = "[;|\n]" if pc.any(pc.match_substring_regex(texts, "[;|]")).as_py() else "[,\n]"
    lists = pc.split_pattern_regex(texts, separator)
    items = pc.replace_substring_regex(lists.flatten(), _NO_VALUE, "")
    whole = pa.LargeListArray.from_arrays(lists.offsets.cast(pa.int64()), join_words(_words(items), "_"))
    return pc.utf8_trim_whitespace(pc.binary_join(whole, pa.scalar(" ", pa.large_string())))


def _letters_and_digits(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(pc.utf8_lower(texts), r"\.0+$|[^\pL\pN]", "")


def _place_keys(place: Ints) -> pa.Array:
    """One word for all the names of a place. Those of two places differ by more than a typing error."""
    return pc.binary_repeat(pa.array(place).cast(pa.large_string()), 3)


def value_keys(texts: pa.Array, kind: ColumnKind) -> pa.Array:
    """The key of each trimmed text, or "" if it holds no value."""
    texts = pc.replace_substring_regex(texts, _NO_VALUE, "")
    match kind:
        case ColumnKind.BIRTH_DATE | ColumnKind.DATE:
            days = pc.replace_substring_regex(texts, TIME_OF_DAY, "").dictionary_encode()
            dates = pa.array(date_keys(days.dictionary.to_pylist()), pa.large_string())
            keys = pc.if_else(pc.equal(dates, ""), _letters_and_digits(days.dictionary), dates)
            return pc.replace_substring_regex(keys, _FIRST_DAYS, "").take(days.indices)
        case ColumnKind.EMAIL:
            return pc.replace_substring_regex(pc.utf8_lower(texts), r"^mailto:|[\s<>]|^[^@]*$", "")
        case ColumnKind.PHONE:
            digits = pc.replace_substring_regex(texts, r"(?i)(x|ext\.?)\s*\d+$|^(\d+)\.0$|\D", r"\2")
            return pc.utf8_slice_codeunits(digits, -PHONE_DIGITS)
        case ColumnKind.POSTCODE:
            short = pc.replace_substring_regex(texts, r"^(\d{5})-?\d{4}$", r"\1")
            return pc.utf8_ltrim(_letters_and_digits(short), "0")  # a spreadsheet drops leading zeros
        case ColumnKind.IDENTIFIER:
            return pc.utf8_ltrim(_letters_and_digits(texts), "0")
        case ColumnKind.NUMBER:
            return pc.replace_substring_regex(texts, r"[.,]00?$|[^\d.,-]", "")
        case ColumnKind.PLACE:
            words = _words(texts)
            place = find_places(join_words(words, ""))
            return pc.if_else(place >= 0, _place_keys(place), join_words(words))
        case ColumnKind.LIST:
            return _list_keys(texts)
        case ColumnKind.ADDRESS:
            words = _words(pc.replace_substring_regex(texts, _DIGITS_THEN_LETTERS, r"\1_th"))
            return join_words(words.replace([[_ADDRESS_WORDS.get(word, word)] for word in words.forms]))
    return join_words(_words(texts))


def encode_keys(keys: pa.Array) -> tuple[Ints, pa.Array]:
    """Each key's place among the distinct ones, which come in order of first use. The empty key has the place -1."""
    encoded = pc.if_else(pc.equal(keys, ""), None, keys).dictionary_encode()
    return encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary


def number_records(values: Sequence[Ints]) -> Ints:
    """Number the distinct combinations of some columns' values, in order of first use."""
    record = np.zeros(len(values[0]), np.int64)
    for value in values:
        record = pd.factorize(pair_keys(record, value + 1))[0]
    return record


def _share_of_places(texts: pa.Array) -> float:
    """How many of the texts name a country, a state or the like. One place alone is a coincidence, as Male is."""
    place = find_places(join_words(_words(texts), ""))
    return float(np.mean(place >= 0)) if len(set(place[place >= 0].tolist())) > 1 else 0.0


def read_column(heading: str, cells: pd.Series, kind: ColumnKind | None = None) -> Column:
    """Encode a column as the given kind, or as the kind that its values show."""
    written = pc.utf8_trim_whitespace(as_arrow(cells)).dictionary_encode()
    spelling, spellings = written.indices.to_numpy(), written.dictionary
    cut = pc.utf8_slice_codeunits(spellings, 0, LONGEST_VALUE)
    if kind is None:
        empty = pc.match_substring_regex(cut, _NO_VALUE).to_numpy(zero_copy_only=False)
        filled = spelling[~empty[spelling]]
        sample = cut.take(filled[:: len(filled) // SAMPLE_SIZE + 1])
        texts = pc.utf8_slice_codeunits(pc.replace_substring_regex(sample, rf"{TIME_OF_DAY}|\.0$", ""), 0, 200)
        kind = recognise(texts.to_pylist(), _share_of_places(texts))

    value, keys = encode_keys(value_keys(cut, kind))
    commonest = best_by(value + 1, np.bincount(spelling, minlength=len(value)), len(keys) + 1)[1:]
    return Column(heading, kind, value[spelling], keys, spellings.take(commonest))
