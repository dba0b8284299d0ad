"""What the finder knows about a written word before it sees the sentence: its vectors, its shape and its affixes."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

DATA = Path(__file__).with_name("data")
# Saved finders depend on this file and on what the atoms mean, so changing either needs a new model format.
VECTORS = DATA / "vectors.npz"
ATOMS = ("word", "shape", "first2", "first3", "last2", "last3", "last4", "known as", "cluster", "pieces")
VECTOR_STEPS = 8
LONGEST_WORD = 30
_BREAK_IN_WORD = re.compile(r"[-\xad]\s+|[\xad\u200b-\u200d\ufeff]")
_MARKS = str.maketrans("’‘ʼ`“”„«»‐‑–—", '\'\'\'\'"""""----')
_DIGIT = re.compile(r"\d")


class Vocabulary(NamedTuple):
    """The rows in `table` of lower-case words and of cased word pieces, and each row's cluster. Row 0 is zero."""

    words: dict[str, int]
    pieces: dict[str, int]
    table: NDArray
    clusters: list[int]


class Word(NamedTuple):
    """A value for each of ATOMS, and the rows of the vectors of the word, its first piece and its last piece."""

    atoms: tuple[str, ...]
    rows: tuple[int, int, int]


@cache
def vocabulary() -> Vocabulary:
    with np.load(VECTORS, allow_pickle=False) as arrays:
        words, pieces = (arrays[name].tobytes().decode().split("\n") for name in ("words", "pieces"))
        return Vocabulary(
            {word: row for row, word in enumerate(words, 1)},
            {piece: row for row, piece in enumerate(pieces, 1 + len(words))},
            arrays["table"] / np.float32(VECTOR_STEPS),
            arrays["clusters"].tolist(),
        )


def word_pieces(word: str) -> list[int]:
    """The rows of a word's pieces by WordPiece, which takes the longest known piece each time."""
    known, rows, start = vocabulary().pieces, [], 0
    while start < len(word):
        mark, end = "##" * bool(start), min(len(word), start + 16)
        while end > start + 1 and mark + word[start:end] not in known:
            end -= 1
        rows.append(known.get(mark + word[start:end], 0))
        start = end
    return rows or [0]


def shape_of(word: str) -> str:
    """Xxx for Ada, XxXxx for McKay, X.X. for U.S."""
    kinds = ("X" if c.isupper() else "x" if c.isalpha() else "0" if c.isdigit() else c for c in word)
    return "".join(kind * min(len(list(run)), 4 if kind in "X0" else 2) for kind, run in groupby(kinds))[:6]


@lru_cache(200_000)
def look_up(written: str) -> Word:
    known, word = vocabulary(), written[: 2 * LONGEST_WORD]
    if not (word.isascii() and word.isalpha()):
        word = unicodedata.normalize("NFKC", _BREAK_IN_WORD.sub("", word).translate(_MARKS))
        word = _DIGIT.sub("0", word.encode(errors="replace").decode())
    word = word[:LONGEST_WORD]
    lower, title = word.lower(), word.capitalize()
    row = known.words.get(lower) or known.words.get(
        unicodedata.normalize("NFKD", lower).encode("ascii", "ignore").decode(), 0
    )
    # Which spellings are common enough to be whole pieces tells whether the word is usually a name.
    spellings = "".join("ny"[form in known.pieces] for form in (lower, title, word.upper()))
    case = "upper" if word.isupper() else "lower" if word.islower() else "mixed"
    # A word in capitals, or a name in lower case, is cut into pieces as it is usually written.
    usual = word
    if word not in known.pieces:
        if case == "upper" and (len(word) > 4 or "y" in spellings):
            usual = lower if spellings[:2] == "yn" else title
        elif case == "lower" and title in known.pieces:
            usual = title
    rows = word_pieces(usual)
    affixes = lower[:2], lower[:3], lower[-2:], lower[-3:], lower[-4:]
    knowledge = f"{case} {spellings} {bool(row)}", str(known.clusters[row]), f"{case} {min(len(rows), 5)}"
    return Word((lower, shape_of(word), *affixes, *knowledge), (row, rows[0], rows[-1]))
