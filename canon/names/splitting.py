"""Cutting names into tokens. Arrow does it for plain words; Python sees only the distinct words that are not."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Flags, Ints, Ragged
from canon.names import conventions
from canon.names.words import flags, key_of, strings

PUNCTUATION = (",", "(", ")", '"', "/")
"""The marks that stay as tokens, for the grammars to read."""
POSSESSIVE = re.compile(r"(?<=[\w.])['’ʼ][sS]$|(?<=[sS])['’]$")

_NEEDS_REPAIR = r"[¬\x{ad}]|\pL[-‐]\s|Mc |\s['‘]\pL"
_LINE_BREAK = re.compile(r"(\w)([¬\xad]\s*|(?<=\w\w)[-‐]\s+)(?!(?:und|and|en|oder) )(\w)")
_LOOSE_MC = re.compile(r"(?<=\bMc) (?=[A-Z])")
_SINGLE_QUOTES = re.compile(r"(?<=\s)['‘](\w[\w. -]*)['’](?=\s|$)")
_MARKS = str.maketrans("[]{}<>“”„«»;‐‑–", '()()()""""",---')
_WORD = r"(?:[^\W_]|[\u0300-\u036f\u0610-\u065f\u0900-\u0dff\u0e31-\u0e4e\u200b-\u200d])+"
_PIECE = re.compile(
    rf"""[,()"/&]
    | (?<!\S)[A-Z]/[A-Z]\b  # a legal form such as A/S
    | (?i:dell|dall|[dl])['’](?=[^\W\d]{{2}})  # an elided particle
    | {_WORD} (?: (?: ['’ʼ`] | \.(?![A-Z][^\W\d]{{2}}|(?<=[^\d].)\d) ) {_WORD} )* \.? -?""",
    re.VERBOSE,
)
_MISREAD = re.compile(r"(?<=[^\W\d][a-z])[01](?=[a-z])|(?<=[^\W\d])[01](?=[a-z]{2})")
_MISREAD_LETTERS = {"0": "o", "1": "l"}


class Split(NamedTuple):
    tokens: Ragged  # for each name, places in `forms`
    forms: pa.Array
    keys: pa.Array  # (forms,) "" for punctuation


def _rejoin(found: re.Match[str]) -> str:
    """A word that a line's end has broken is one word, unless the second half has a capital of its own."""
    before, _, after = found.groups()
    return f"{before}-{after}" if before.isdigit() or (before.islower() and after.isupper()) else before + after


def _repair(text: str) -> str:
    return _SINGLE_QUOTES.sub(r'"\1"', _LOOSE_MC.sub("", _LINE_BREAK.sub(_rejoin, text)))


def _pieces(chunk: str) -> list[str]:
    if chunk in ("'s", "’s"):
        return []
    if chunk.isascii():
        return _PIECE.findall(chunk.translate(_MARKS))
    normalised = unicodedata.normalize("NFKC", chunk.replace("´", "'").replace("™", "")).translate(_MARKS)
    return [piece for piece in _PIECE.findall(normalised) if piece in PUNCTUATION or form_key(piece)]


@lru_cache(maxsize=1 << 16)
def form_key(form: str) -> str:
    """The key of a token: with no possessive ending, and with the digits that a scanner took for letters put right."""
    if form.isalpha():
        return key_of(form)
    if form == "&":
        return "and"
    return key_of(_MISREAD.sub(lambda digit: _MISREAD_LETTERS[digit[0]], POSSESSIVE.sub("", form)))


def _is_plain(forms: pa.Array) -> Flags:
    return flags(pc.or_(pc.ascii_is_alpha(forms), pc.ascii_is_decimal(forms)))


def _keys(forms: pa.Array) -> pa.Array:
    odd = ~_is_plain(forms)
    return pc.replace_with_mask(pc.ascii_lower(forms), odd, strings(map(form_key, forms.filter(odd).to_pylist())))


def _split_on_marks(texts: pa.Array) -> Split:
    broken = pc.match_substring_regex(texts, _NEEDS_REPAIR)
    texts = pc.replace_with_mask(texts, broken, strings(map(_repair, texts.filter(broken).to_pylist())))
    lists = pc.utf8_split_whitespace(pc.replace_substring(pc.replace_substring(texts, ",", " , "), "-", "- "))
    encoded = lists.flatten().dictionary_encode()
    chunks = Ragged.from_lengths(pc.list_value_length(lists).to_numpy(), encoded.indices.to_numpy())

    # A plain chunk is its own piece. The pieces of the others are put after all the chunks.
    distinct = encoded.dictionary
    odd = ~_is_plain(distinct)
    pieces = [_pieces(chunk) for chunk in distinct.filter(odd).to_pylist()]
    lengths = np.ones(len(distinct), np.int64)
    lengths[odd] = [len(parts) for parts in pieces]
    places = np.repeat(np.arange(len(distinct)), lengths)
    from_odd = odd[places]
    places[from_odd] = len(distinct) + np.arange(from_odd.sum())
    flat = strings(piece for parts in pieces for piece in parts)
    forms = pa.concat_arrays([distinct, flat]).take(places).dictionary_encode()
    expanded = Ragged.from_lengths(lengths, forms.indices.to_numpy()).take(chunks.values)
    return Split(Ragged(expanded.starts[chunks.starts], expanded.values), forms.dictionary, _keys(forms.dictionary))


def _merge(split: Split, continues: Flags) -> Split:
    """Join each token that `continues` marks to the one before it."""
    if not continues.any():
        return split
    begins = ~continues & np.append(continues[1:], False)
    members = np.flatnonzero(begins | continues)
    offsets = np.append(np.flatnonzero(begins[members]), len(members))
    runs = pa.LargeListArray.from_arrays(offsets, split.forms.take(split.tokens.values[members]))
    joined = pc.binary_join(runs, pa.scalar(" ", pa.large_string())).dictionary_encode()
    values = split.tokens.values.copy()
    values[begins] = len(split.forms) + joined.indices.to_numpy()
    return Split(
        Ragged(split.tokens.starts, values).keep(~continues),
        pa.concat_arrays([split.forms, joined.dictionary]),
        pa.concat_arrays([split.keys, _keys(joined.dictionary)]),
    )


def _spaced_letters(split: Split, things: Flags) -> Flags:
    """The letters that go on from another, as in N. V. Those that may be a title and an initial (M. F. Roy) do not."""
    tokens = split.tokens
    letter = flags(pc.match_substring_regex(split.forms, r"^\pL\.?$"))
    case = (letter * (1 + flags(pc.utf8_is_upper(split.forms)))).astype(np.int8)[tokens.values]
    later = np.flatnonzero((case[1:] > 0) & (case[1:] == case[:-1])) + 1
    name = np.searchsorted(tokens.starts, later, "right") - 1
    position = later - tokens.starts[name]
    continues = np.zeros(len(case), np.bool_)
    continues[later] = (position > 1) | ((position == 1) & (things[name] | (tokens.lengths[name] == 2)))
    return continues


def _phrases(split: Split) -> Flags:
    """The later words of each legal form that has several."""
    tokens, phrases = split.tokens, conventions.phrases()
    vocabulary = sorted({word for phrase in phrases for word in phrase})
    word = pc.index_in(split.keys, strings(vocabulary)).fill_null(-1).to_numpy()[tokens.values]
    pairs = np.flatnonzero((word[:-1] >= 0) & (word[1:] >= 0))
    room = tokens.starts[np.searchsorted(tokens.starts, pairs, "right")] - pairs
    continues = np.zeros(len(word), np.bool_)
    for phrase in phrases if len(pairs) else ():
        found: Ints = pairs[room >= len(phrase)]
        for step, key in enumerate(phrase):
            found = found[word[found + step] == vocabulary.index(key)]
        continues[found[:, None] + np.arange(1, len(phrase))] = True
    return continues


def split_names(texts: pa.Array, things: Flags) -> Split:
    """Cut names into words and punctuation. `things` marks those that are known not to be people's."""
    split = _split_on_marks(texts)
    split = _merge(split, _spaced_letters(split, things))
    return _merge(split, _phrases(split))


def split_keys(texts: list[str]) -> list[list[str]]:
    """The keys of each text's words."""
    tokens, _, keys = split_names(strings(texts), np.zeros(len(texts), np.bool_))
    words = keys.to_pylist()
    return [[words[form] for form in tokens.at(i).tolist() if words[form]] for i in range(len(texts))]
