"""Telling which of the input's mentions are descriptions and not names."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Flags
from canon.hanzi import simplified
from canon.roles.lexicon import lexicon

_DETERMINED = r"^(?:[Tt]he|[Aa]n?|[Tt]his|[Tt]hat|[Hh]is|[Hh]er|[Tt]heir|[Ii]ts|[Mm]y|[Oo]ur|[Yy]our) "
_CHINESE_DETERMINED = r"^(?:[该該]|[这這那][位名家个個所]|一[位名])"
_MAY_DESCRIBE = rf"{_DETERMINED}|^[a-z][a-z -]*$|{_CHINESE_DETERMINED}|^\p{{Han}}{{2,5}}$"
_COMPLEMENT = re.compile(r" (?:of|from|for|at|in|who) .*")
_LONGEST_CHINESE = 8
_CHINESE_BODIES = ("公司", "集团", "银行", "政府", "学校", "医院")


def are_descriptions(spellings: Sequence[str]) -> Flags:
    """Whether each spelling is a phrase such as "the senator", "a Dutch group" or 该公司.

    A capital on the noun makes a name of "the Joker", but not of an office, as in "the President". Where most
    spellings are in lower case the capitals say nothing, and only a person's office after a determiner counts.
    """
    texts = pa.array(spellings, pa.large_string())
    cased = 2 * (pc.sum(pc.utf8_is_lower(texts)).as_py() or 0) <= len(texts)
    chosen = np.flatnonzero(pc.match_substring_regex(texts, _MAY_DESCRIBE).to_numpy(zero_copy_only=False))
    found = np.zeros(len(spellings), np.bool_)
    english = np.array([spellings[place][0].isascii() for place in chosen.tolist()], np.bool_)
    if english.any():
        found[chosen[english]] = _english([spellings[place] for place in chosen[english].tolist()], cased)
    if not english.all():
        found[chosen[~english]] = _chinese([simplified(spellings[place]) for place in chosen[~english].tolist()])
    return found


def _english(texts: list[str], cased: bool) -> Flags:
    known = lexicon()
    phrases = [_COMPLEMENT.sub("", text).split() for text in texts]
    word = known.find([words[-1].lower() for words in phrases])
    determined = np.array([re.match(_DETERMINED, text) is not None for text in texts])
    lower = np.array([words[-1].islower() for words in phrases])
    # "The Duke of York" and "the Acme company" say who is meant, and are names.
    holds_name = np.array([not text[1:].islower() for text in texts])
    indefinite = np.array([words[0].lower() in ("a", "an") for words in phrases])
    alone = np.array([len(text.split()) == 2 for text in texts])
    person, body = known.symbol[word] == ord("r"), known.symbol[word] == ord("g")
    office = person & known.has_sense(word, "leader", "officeholder")
    bare_title = ~determined & known.title[word] & np.array([len(words) == 1 for words in phrases])
    common = determined & lower & (person | (body & (indefinite | ~holds_name)))
    return (determined & alone & office) | (cased & (common | bare_title))


def _chinese(texts: list[str]) -> Flags:
    known = lexicon()
    word = known.find([re.sub("^[副前]", "", text) for text in texts])
    role = known.has_sense(word, "leader", "officeholder", "employee", "relative") | np.isin(texts, _CHINESE_BODIES)
    determined = [re.match(_CHINESE_DETERMINED, text) is not None and len(text) <= _LONGEST_CHINESE for text in texts]
    return role | np.array(determined)
