"""Rebuild canon/names/data/words.csv.gz: how common each word is as a given name and as a surname.

    pip install names faker
    python scripts/build_name_words.py /usr/share/dict/american-english-small

The word list is Debian's wamerican-small. canon/names/data/NOTICE.md credits the sources.
"""

import importlib
import pkgutil
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path

import names
import numpy as np
import pandas as pd
from faker.providers import lorem, person

from canon.names.words import key_of

TARGET = Path(__file__).parents[1] / "canon" / "names" / "data" / "words.csv.gz"
CENSUS = {"female": "first:female", "male": "first:male", "family": "last"}
FAKER = {"female": "first_names_female", "male": "first_names_male", "family": "last_names"}
CENSUS_WEIGHT = 0.4
"""The US Census counts real people of every origin, so it weighs more than any one country's list."""
LANGUAGE_WEIGHTS = {"es": 0.08, "ar": 0.03, "pt": 0.04, "de": 0.05, "fr": 0.05, "ru": 0.04, "en": 0.08, "it": 0.03}
OTHER_LANGUAGE_WEIGHT = 0.008
COVERAGE = {"female": 0.7, "male": 0.7, "family": 0.3}
"""The share of a country's people whom a list of its common names is taken to cover."""
SHORTEST_LIST = 300
"""A shorter list is taken to cover proportionally fewer people."""
RAREST_CENSUS_SURNAME = 40_000
ORDINARY_WORD_LOCALES = ("fr_FR", "de_DE", "nl_BE", "it_IT", "es_ES")
# Their scripts do not give the usual Latin spellings letter by letter.
SKIPPED_LANGUAGES = ("zh", "ja", "ko", "th", "he", "bn", "gu", "hi", "mr", "ne", "or", "si", "ta")


def census_shares(column: str) -> pd.Series:
    table = pd.read_csv(names.FILES[CENSUS[column]], sep=r"\s+", header=None, keep_default_na=False)
    table = table.iloc[:RAREST_CENSUS_SURNAME]
    # The file rounds shares to 0.001%. Below that, they are taken to fall in proportion to the rank.
    last_shown = table[3][table[1] > 0].max()
    percent = np.where(table[1] > 0, table[1], 0.0005 * last_shown / table[3])
    return pd.Series(percent / 100, index=table[0].str.lower())


def is_one_name(name: str) -> bool:
    """Some lists hold double names, and titles such as Mr."""
    return not re.search("[ .-]", name) and bool(re.search("[aeiouy]", key_of(name)))


def list_shares(listed: Collection[str], coverage: float) -> pd.Series:
    weights = listed if isinstance(listed, Mapping) else dict.fromkeys(listed, 1.0)
    single = {name: weight for name, weight in weights.items() if is_one_name(name)}
    shares = pd.Series(list(single.values()), index=list(map(key_of, single)), dtype=float).groupby(level=0).sum()
    return shares / shares.sum() * coverage * min(1, len(shares) / SHORTEST_LIST)


def language_shares(column: str) -> dict[str, pd.Series]:
    """Each language's mean over the countries that have a list."""
    lists = defaultdict(list)
    for module in pkgutil.iter_modules(person.__path__):
        language = module.name.partition("_")[0]
        provider = importlib.import_module(f"{person.__name__}.{module.name}").Provider
        attribute = FAKER[column]
        if language in SKIPPED_LANGUAGES:
            attribute = attribute.replace("_names", "_romanized_names")
        listed = getattr(provider, attribute, ())
        if isinstance(listed, Collection) and len(listed) > 5:
            lists[language].append(list_shares(listed, COVERAGE[column]))
    return {language: pd.concat(shares, axis=1).fillna(0).mean(axis=1) for language, shares in lists.items()}


def ordinary_words(english: Path) -> set[str]:
    words = english.read_text("utf-8").split()
    for locale in ORDINARY_WORD_LOCALES:
        words += importlib.import_module(f"{lorem.__name__}.{locale}").Provider.word_list
    return {key_of(word) for word in words if word.islower() and word.isalpha() and len(word) > 2}


def build(english: Path) -> pd.DataFrame:
    by_language = {column: language_shares(column) for column in FAKER}
    columns = {}
    for column, lists in by_language.items():
        weighted = [shares * LANGUAGE_WEIGHTS.get(name, OTHER_LANGUAGE_WEIGHT) for name, shares in lists.items()]
        share = pd.concat([census_shares(column) * CENSUS_WEIGHT, *weighted], axis=1).sum(axis=1)
        columns[column] = (share * 1e7).round().clip(lower=1)
    spanish = by_language["family"]["es"]
    spanish = spanish[spanish * 1e7 > columns["family"][spanish.index]]  # commoner there than elsewhere
    columns["iberian"] = pd.Series(1, index=spanish.index)
    columns["ordinary"] = pd.Series(1, index=sorted(ordinary_words(english)))
    table = pd.DataFrame(columns).fillna(0).astype(int).sort_index()
    return table[table.index.str.len() > 1]


if __name__ == "__main__":
    build(Path(sys.argv[1])).to_csv(TARGET, index_label="word", compression={"method": "gzip", "mtime": 0})
