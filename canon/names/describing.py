"""The traits of each distinct token, from how it is written and from the word lists."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Flags, Floats, Ints
from canon.names import conventions
from canon.names.lexicon import RAREST, word_facts
from canon.names.splitting import PUNCTUATION
from canon.names.traits import bits, has, pack
from canon.names.words import flags, mapped

ROMAN = {
    "x" * tens + units: str(10 * tens + value)
    for tens in range(4)
    for value, units in enumerate(("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"))
    if tens or value
}
ORDINAL = r"^([0-9]+)(?:st|nd|rd|th|d|er|re|e|eme)$"
_DOTTED_LETTERS = r"^\pL([./ ]+\pL)+\.?-?$"

# Shares of all people, as natural logs
_SELDOM = np.log(1e-5)  # a dictionary word with fewer bearers is not taken for a name
_RARE = np.log(1e-6)
_COMMON = np.log(1e-4)
_UNLISTED = np.log(3e-6)  # added to both shares, so that a rare name leans less
# Log odds of a surname against a given name
LEANS = 1.0
_SURELY = 3.0
_LEADING_SURNAME = 1.5  # the least that such a surname leans, unless it is a common given name


class Described(NamedTuple):
    """Arrays with one item for each form."""

    traits: Ints  # all but those that `leaning` decides
    leaning: Floats  # the log odds that it is a surname and not a given name
    sex: Floats  # as a given name


def _matches(texts: pa.Array, pattern: str, among: Flags) -> Flags:
    found = np.zeros(len(texts), np.bool_)
    if among.any():  # a pattern takes a millisecond to compile
        found[among] = flags(pc.match_substring_regex(texts.filter(among), pattern))
    return found


def _shapes(forms: pa.Array, keys: pa.Array) -> Ints:
    size = pc.utf8_length(keys).to_numpy()
    alphabetic, upper = flags(pc.utf8_is_alpha(keys)), flags(pc.utf8_is_upper(forms))
    marked = ~flags(pc.utf8_is_alpha(forms))
    short_capitals = upper & alphabetic & (size > 1) & (size <= 3)
    dotted_letters = _matches(forms, _DOTTED_LETTERS, marked)
    letters = dotted_letters | _matches(keys, "^[^aeiouy]+$", short_capitals)
    number = flags(pc.ascii_is_decimal(keys))
    comma, opening, closing, quote, slash = (flags(pc.equal(forms, mark)) for mark in PUNCTUATION)
    return pack(
        comma=comma,
        opening=opening,
        closing=closing,
        quote=quote,
        slash=slash,
        lower=_matches(forms, r"^\p{Ll}\P{Lu}*$", ~flags(pc.utf8_is_title(forms)) & ~upper),
        upper=upper,
        dotted=flags(pc.ends_with(forms, ".")),
        hyphen=flags(pc.ends_with(forms, "-")),
        letter=_matches(forms, r"^\pL\.?-?$", size <= 4),
        letters=letters,
        capitals=short_capitals & ~letters,
        number=number,
        year=_matches(keys, "^(1[0-9]|20)[0-9][0-9]$", number),
        ordinal=_matches(keys, ORDINAL, ~alphabetic),
        roman=flags(pc.is_in(keys, pa.array(list(ROMAN)))) & ~dotted_letters & ~flags(pc.utf8_is_title(forms))
        | (_matches(forms, r"^[IVX]\.?$", size == 1)),
    )


def _listed(forms: pa.Array, keys: pa.Array, shapes: Ints) -> Ints:
    traits = mapped(keys, conventions.listed_traits(), np.int64)
    size = pc.binary_length(keys).to_numpy()
    endings = "|".join(conventions.words("title.endings"))
    traits |= pack(
        office=_matches(keys, f"...({endings})(s|en)?$", size > 8),
        patronymic=_matches(keys, f"^(?:{conventions.pattern('patronymic')})$", size > 5),
        syllabic=_matches(keys, conventions.syllabic_pattern(), size <= 12),
    )
    # D. is an initial where d' is a particle, and D.R. is no doctor.
    initial = has(shapes, "letter") & has(shapes, "upper dotted")
    traits[initial | _matches(forms, _DOTTED_LETTERS, has(shapes, "letters"))] &= bits("legal credential aside_marker")
    return traits


def describe(forms: pa.Array, keys: pa.Array) -> Described:
    shapes = _shapes(forms, keys)
    listed = _listed(forms, keys, shapes)
    facts = word_facts(keys)
    bearers = np.logaddexp(facts.given, facts.family)
    is_word = facts.ordinary | has(listed, "salutation office link")
    leading = has(listed, "leading_surname")
    known = (np.where(is_word, bearers > _SELDOM, bearers > np.log(2.5 * RAREST)) | leading) & ~has(shapes, "letters")
    # One language's title is another's given name: Rey, Duc, Zia.
    also_given = has(listed, "salutation office") & ~facts.ordinary & (facts.given > np.maximum(facts.family, _RARE))
    known |= also_given & ~has(shapes, "letters")
    leaning = (np.logaddexp(facts.family, _UNLISTED) - np.logaddexp(facts.given, _UNLISTED)) * known
    leading &= facts.given < _COMMON
    leaning[leading] = np.maximum(leaning[leading], _LEADING_SURNAME)
    lexical = pack(
        known=known,
        ordinary=facts.ordinary & ~known,
        common_given=known & ((facts.given > _COMMON) | also_given),
        iberian=facts.iberian,
    )
    return Described(shapes | listed | lexical, leaning, facts.sex)


def leaning_traits(leaning: Floats) -> Ints:
    return pack(given=leaning < -LEANS, family=leaning > LEANS, surely=np.abs(leaning) > _SURELY)
