"""Rebuild canon/names/data/frequencies.npz: how often each word is written, whether as a name or not.

    pip install wordfreq
    python scripts/build_word_frequencies.py

canon/names/data/NOTICE.md credits the source.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import wordfreq

from canon.names.frequencies import LEAST_ZIPF, word_codes
from canon.names.profiles import hash_texts
from canon.names.words import key_of

TARGET = Path(__file__).parents[1] / "canon" / "names" / "data" / "frequencies.npz"
LEAST_BY_LANGUAGE = {"en": LEAST_ZIPF} | dict.fromkeys(("de", "es", "fr", "it", "nl", "pt"), 2.8)
"""The English list reaches the names of small towns. Below these bounds, the lists fill with misspellings."""


def zipf_frequencies(language: str) -> pd.Series:
    zipf = np.log10(pd.Series(wordfreq.get_frequency_dict(language))) + 9
    return zipf[(zipf >= LEAST_BY_LANGUAGE[language]) & zipf.index.str.isalpha()].rename(key_of)


if __name__ == "__main__":
    zipf = pd.concat(map(zipf_frequencies, LEAST_BY_LANGUAGE))
    table = zipf.groupby(word_codes(hash_texts(zipf.index.tolist()))).max()
    np.savez(TARGET, code=table.index.to_numpy(np.int32), tenths=(10 * table.to_numpy()).round().astype(np.uint8))
