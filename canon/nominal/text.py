"""Cutting Chinese text into sentences, and folding its scripts and widths without moving an offset."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any

LONGEST_SENTENCE = 1000
# A line break between two Chinese characters, after a line this long, is a wrapped line and ends nothing.
SHORTEST_WRAPPED_LINE = 20
SENTENCE_END = re.compile(r"[。！？!?｡]+[”’」』）)]*|[\r\n]+")
WRAP = re.compile(rf"(?<=[^\r\n]{{{SHORTEST_WRAPPED_LINE - 1}}}[\u4e00-\u9fff])\r?\n[\u4e00-\u9fff]")


class _PlainForms(dict[int, str]):
    """A translation table from each character to one plain character, filled as characters turn up."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        plain = unicodedata.normalize("NFKC", character)
        if unicodedata.category(character) in ("Cc", "Cs") and character != "\n":
            plain = " "
        self[code] = plain if len(plain) == 1 else character
        return self[code]


_PLAIN_FORMS = _PlainForms(zip(map(ord, "「」『』‧•"), "“”‘’··", strict=True))


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


def fold(text: str) -> str:
    """The text in simplified characters and half-width forms, character for character."""
    return _simplifier().convert(text.translate(_PLAIN_FORMS))


def sentence_bounds(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence that is more than white space."""
    start = 0
    ends = [match.end() for match in SENTENCE_END.finditer(text) if not WRAP.match(text, match.start())]
    for end in [*ends, len(text)]:
        while start < end:
            stop = end
            if end - start > LONGEST_SENTENCE:
                limit = start + LONGEST_SENTENCE
                stop = max(text.rfind(pause, start, limit) for pause in "，,；; ") + 1 or limit
            sentence = text[start:stop]
            if kept := len(sentence.strip()):
                first = stop - len(sentence.lstrip())
                yield first, first + kept
            start = stop
