"""Cutting English and Chinese text into tokens, each with a symbol."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from canon.arrays import Flags, Ints
from canon.hanzi import simplified
from canon.names.han import is_title
from canon.roles.lexicon import lexicon
from canon.roles.symbols import among

if TYPE_CHECKING:
    from canon.tagging.nominal.tagger import Tagger

END_OF_TEXT = "\0"
"""Follows each document where several are joined."""
_LAST_MAPPED = 0x2030
_MARKS = {
    ".": f".!?;{END_OF_TEXT}。！？；",
    ",": ",，",
    "(": "([（",
    ")": ")]）",
    '"': "\"'“”「」",
    "-": "-",
    ":": ":~：—",
}
_MARKS |= {"&": "&/、"}
_MARK_SYMBOL = {mark: symbol for symbol, marks in _MARKS.items() for mark in marks}
_CHINESE_TAGS = {
    "v": "v",
    "d": "y",
    "a": "j",
    "b": "j",
    "m": "9",
    "q": "9",
    "t": "9",
    "p": "p",
    "c": "c",
    "u": "x",
    "r": "N",
}
_CHINESE_TAGS |= {"ns": "K", "nr": "C", "nrt": "C", "nrfg": "C", "nt": "K", "nz": "K", "vn": "n", "an": "n", "eng": "K"}
"""The symbols for jieba's parts of speech. A tag that is not here goes by its first letter, or else is a noun."""


class Tokens(NamedTuple):
    start: Ints
    end: Ints
    symbol: Ints  # uint8
    word: Ints  # places in the lexicon, or -1

    def take(self, chosen: Ints | Flags) -> "Tokens":
        return Tokens(*(column[chosen] for column in self))

    def moved(self, offset: np.integer[Any]) -> "Tokens":
        """The same tokens so much further on in the text. Their offsets take the type of `offset`."""
        start, end = (own.astype(offset.dtype) + offset for own in (self.start, self.end))
        return self._replace(start=start, end=end)

    @classmethod
    def join(cls, parts: Sequence["Tokens"]) -> "Tokens":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@cache
def _ascii() -> Ints:
    """An ASCII stand-in for each code point, which keeps offsets as they are. Other scripts become X and x."""
    table = np.full(_LAST_MAPPED + 1, ord("X"), np.uint8)
    for code in (*range(0x530), *range(0x2000, _LAST_MAPPED)):
        character = chr(code)
        plain = unicodedata.normalize("NFD", character)[0]
        if not plain.isascii():
            plain = "X" if character.isupper() else "x" if unicodedata.category(character)[0] in "LM" else " "
        table[code] = ord(plain if plain.isalnum() or plain in _MARK_SYMBOL or plain == "\n" else " ")
    table[0x1E00:0x1F00] = ord("x")
    table[[ord(mark) for mark in "‘’ʼ“”«»‐‑–—"]] = list(b'\'\'\'""""--~~')
    return table


@cache
def _symbol_by_first_letter() -> Ints:
    marks = (_MARK_SYMBOL.get(letter, "9" if letter.isdigit() else "\0") for letter in map(chr, range(128)))
    return np.frombuffer("".join(marks).encode(), np.uint8)


def _shifted(values: NDArray[Any], step: int) -> NDArray[Any]:
    """Each token's neighbour's value: the next one's for a step of 1. The text is taken to wrap round."""
    return np.roll(values, -step)


def _split(letters: Ints) -> tuple[Ints, Ints, pa.Array]:
    """Runs of letters and digits, and single marks: their starts, their ends and their texts in lower case."""
    visible = (letters != ord(" ")) & (letters != ord("\n"))
    in_word = ((letters | 32) - np.uint8(ord("a")) < 26) | (letters - np.uint8(ord("0")) < 10)
    begins = visible.copy()
    begins[1:] &= ~(in_word[1:] & in_word[:-1])
    offsets = np.flatnonzero(np.append(begins[visible], True)).astype(np.int32)
    texts = pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(letters[visible]))
    start = np.flatnonzero(begins)
    return start, start + np.diff(offsets), pc.ascii_lower(texts)


def english_tokens(text: str) -> Tokens:
    """The text must end with END_OF_TEXT."""
    known = lexicon()
    letters = _ascii().take(np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32), mode="clip")
    start, end, texts = _split(letters)
    word = known.find(texts)
    first, last, length = letters[start], letters[end - 1], end - start
    mark = _symbol_by_first_letter().take(first)
    symbol = np.where(mark > 0, mark, known.symbol[word])
    capital = first - np.uint8(ord("A")) < 26
    touches_next = end == _shifted(start, 1)

    unknown = np.flatnonzero((word < 0) & (mark == 0) & (length > 4))
    for ending, guess in ("ed", "e"), ("ly", "y"):
        symbol[unknown[(letters[end[unknown] - 2] == ord(ending[0])) & (last[unknown] == ord(ending[1]))]] = ord(guess)

    # A full stop after an initial or an abbreviation, or inside a number, joins the token before it.
    dropped = np.zeros(len(start), np.bool_)
    stop = np.flatnonzero(first == ord("."))
    shortened = known.abbreviation[word[stop - 1]] | ((length[stop - 1] == 1) & (mark[stop - 1] == 0))
    inner = stop[shortened | (touches_next[stop] & (mark[stop + 1] == ord("9")))]
    dropped[inner], end[inner - 1] = True, end[inner]

    # An apostrophe is part of "'s" or "n't", or is the possessive ending of "Jones'".
    apostrophe = np.flatnonzero(first == ord("'"))
    leads = touches_next[apostrophe] & (length[apostrophe + 1] <= 2) & (mark[apostrophe + 1] == 0)
    dropped[apostrophe[leads]] = True
    symbol[apostrophe[~leads & touches_next[apostrophe - 1] & (last[apostrophe - 1] == ord("s"))]] = ord("s")
    symbol[apostrophe[leads & among(symbol[apostrophe - 1], "HNdw")] + 1] = ord("b")
    negation = apostrophe[leads & (last[apostrophe - 1] == ord("n")) & (first[apostrophe + 1] == ord("t"))]
    symbol[negation - 1] = ord("x")

    hyphen = np.flatnonzero(symbol == ord("-"))
    loose = hyphen[~(touches_next[hyphen] & touches_next[hyphen - 1])]
    symbol[loose[among(symbol[loose - 1], ":-") | among(symbol[loose + 1], ":-") | capital[loose + 1]]] = ord(":")

    # A line break before a capital ends a sentence, unless the line plainly goes on.
    after_break = np.unique(np.searchsorted(start, np.flatnonzero(letters == ord("\n"))))
    ends_sentence = ~among(symbol[after_break - 1], ".,atfopz&hmk") | dropped[after_break - 1]
    after_break = after_break[ends_sentence & capital[after_break]]
    opens = _shifted(among(symbol, '.":') & ~dropped, -1)
    opens[after_break] = True
    _mark_capitals(symbol, word, capital, opens, acronym=capital & (length > 1) & (last - np.uint8(ord("A")) < 26))
    symbol[capital & (length == 1) & _shifted(dropped & (first == ord(".")), 1)] = ord("K")

    at = start[after_break]
    columns = zip((start, end, symbol, word, ~dropped), (at - 1, at - 1, ord("."), -1, True), strict=True)
    *tokens, kept = (np.insert(column, after_break, np.asarray(added)) for column, added in columns)
    return Tokens(*tokens).take(kept)


def _mark_capitals(symbol: Ints, word: Ints, capital: Flags, opens: Flags, acronym: Flags) -> None:
    """Change the symbols of words whose capital is not merely that of a sentence's first word."""
    symbol[~capital & among(symbol, "JK")] = ord("n")
    place = np.flatnonzero(capital)
    own, in_name = symbol[place], ~opens[place] | capital[place + 1]
    symbol[place[in_name & among(own, "njyveiu")]] = ord("C")
    symbol[place[acronym[place] & ((word[place] < 0) | among(own, "N"))]] = ord("K")
    symbol[place[in_name & (own == ord("r"))]] = ord("T")


def chinese_tokens(
    texts: Sequence[str], names: Sequence[list[tuple[int, int]]], tagger: "Tagger | None"
) -> list[Tokens]:
    """Each text's words, then END_OF_TEXT. The tagger, or the default one, finds nouns for people and organisations.

    `names` holds the spans of each text's names. No word crosses their edges, and only a title counts inside one.
    """
    import rjieba

    from canon.tagging.nominal.store import load_tagger

    found = []
    for text, spans, heads in zip(texts, names, (tagger or load_tagger()).tag_texts(texts), strict=True):
        plain = simplified(text)
        plain = (plain if len(plain) == len(text) else text) + END_OF_TEXT
        in_name = {place for start, end in spans for place in range(start, end)}
        nouns = {}
        for head in heads:
            outside = [place for place in range(head.start, head.end) if place not in in_name]
            if head.label == "PER" and is_title(plain[head.start : head.end]):
                nouns[head.start, head.end] = head.label
            elif head.label in ("PER", "ORG") and outside and outside[-1] == head.end - 1:
                nouns[outside[0], head.end] = head.label
        words: list[tuple[str, str]] = []
        for span in pairwise(sorted({0, len(plain), *chain(*spans, *nouns)})):
            piece = plain[slice(*span)]
            words += [(piece, nouns[span])] if span in nouns else rjieba.tag(piece)
        found.append(_chinese_symbols(words))
    return found


def _chinese_symbols(words: list[tuple[str, str]]) -> Tokens:
    known = lexicon()
    word = known.find([text for text, _ in words])
    symbols = []
    for (text, tag), listed in zip(words, known.symbol[word].tobytes().decode(), strict=True):
        if tag in ("PER", "ORG"):
            symbols.append("r" if tag == "PER" else "g")
        elif tag == "x" and not text.isalnum():
            symbols.append("." if "\n" in text else _MARK_SYMBOL.get(text[0], " "))
        elif listed != "n" and not text.isascii():
            symbols.append(listed)
        else:
            symbols.append(_CHINESE_TAGS.get(tag) or _CHINESE_TAGS.get(tag[0], "n"))
    length = np.array([len(text) for text, _ in words])
    end, symbol = np.cumsum(length), np.frombuffer("".join(symbols).encode(), np.uint8)
    return Tokens(end - length, end, symbol, word).take(symbol != ord(" "))
