"""From a token classifier's tags to spans, in any of the schemes IO, BIO, BIOES, BILOU and BMES."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from canon.hanzi import HAN
from canon.io.annotations.spans import Span

OPENS, CLOSES = "BSU", "ELSU"
_POSITION_FIRST, _POSITION_LAST = re.compile(r"([BIMELSU])[-_](.+)"), re.compile(r"(.+)[-_]([BIMELSU])")
# Thai, Lao, kana and Han characters, which are written without spaces between words.
_UNSPACED = f"\u0e00-\u0eff\u3040-\u30ff{HAN}"
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0980-\u0dff])"  # with accents and Indic vowel signs
_INSIDE_WORD = re.compile(rf"(?<={_LETTER}){_LETTER}")
_JOINER = re.compile(
    rf"(?<={_LETTER})(?P<hyphen>-)(?={_LETTER})|(?<={_LETTER})['’](?={_LETTER})|(?<=\b[^\W\d_{_UNSPACED}])\. ?"
    rf"|(?<=[{_UNSPACED}])[·•・‧](?=[{_UNSPACED}])"
)


class Token(NamedTuple):
    """A token or a word with its likeliest tag. `probability` is that of the tag's label, in any position."""

    start: int
    end: int
    position: str
    label: str | None
    probability: float


def split_tag(tag: str) -> tuple[str, str | None]:
    """The position in a span and the label: `B-PER` and `PER-B` are ("B", "PER"). `O` has no label."""
    if match := _POSITION_FIRST.fullmatch(tag):
        return match[1], match[2]
    if match := _POSITION_LAST.fullmatch(tag):
        return match[2], match[1]
    return "I", None if tag.upper() == "O" else tag


def spans_of(text: str, tokens: Iterable[Token]) -> list[Span]:
    """The labelled spans, each with the probability of its least certain word."""
    spans: list[Span] = []
    is_open = False
    for word in _words(text, tokens):
        if word.label:
            last = spans[-1] if spans and spans[-1].label == word.label else None
            if last and ((is_open and word.position not in OPENS) or _is_one_name(text, last, word)):
                spans[-1] = replace(last, end=word.end, probability=min(last.probability or 0, word.probability))
            else:
                spans.append(Span(word.start, word.end, word.label, probability=word.probability))
        is_open = bool(word.label) and word.position not in CLOSES
    return spans


def _words(text: str, tokens: Iterable[Token]) -> Iterator[Token]:
    """Each word with the tag of its first token, which is the one that models are trained on.

    Words are read from the text, as tokenizers mark only those that follow a space. In a script without spaces,
    each token is a word.
    """
    word = None
    for token in tokens:
        if word and (token.start < word.end or (token.start == word.end and _INSIDE_WORD.match(text, token.start))):
            word = word._replace(end=max(word.end, token.end))
            continue
        if word:
            yield word
        word = token
    if word:
        yield word


def _is_one_name(text: str, span: Span, word: Token) -> bool:
    """Whether the model has broken a name at an initial's full stop, a hyphen, an apostrophe or a middle dot."""
    end = span.end - (not text[span.end - 1].isalnum())
    joiner = _JOINER.match(text, end)
    if joiner is None or joiner.end() < word.start:
        return False
    # An untagged hyphen between two places is a route, as in London-Paris.
    return not (joiner["hyphen"] and span.label == "LOC" and end == span.end and joiner.end() == word.start)
