"""Searching a column of text, whatever its case and accents."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Flags


class TextSearch:
    """Each distinct text is folded once."""

    def __init__(self, texts: pa.Array) -> None:
        encoded = texts.dictionary_encode()
        self._codes, self._distinct = encoded.indices.to_numpy(), _folded(encoded.dictionary)

    def matching(self, query: str) -> Flags:
        """Which texts hold every word of the query."""
        found = np.ones(len(self._distinct), np.bool_)
        for word in _folded(pa.array(query.split(), pa.large_string())).to_pylist():
            found &= pc.match_substring(self._distinct, word).to_numpy(zero_copy_only=False)
        return found[self._codes]


def _folded(texts: pa.Array) -> pa.Array:
    texts = pc.utf8_lower(texts)
    accented = pc.invert(pc.string_is_ascii(texts))
    plain = pc.replace_substring_regex(pc.utf8_normalize(texts.filter(accented), "NFKD"), r"[\x{300}-\x{36f}]", "")
    return pc.replace_with_mask(texts, accented, pc.replace_substring(plain, "’", "'"))
