"""Cutting English text into candidates: runs of capitalised words, with their titles and suffixes."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from canon.tagging.finders import cues
from canon.tagging.finders.vocabulary import Word, look_up, vocabulary

LONGEST_RUN = 12  # words
_UPPER = "[" + "".join(c for c in map(chr, [*range(0x530), *range(0x1E00, 0x1F00)]) if c.isupper()) + "]"
_LETTER = r"[a-zA-Z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u052f\u1e00-\u1eff0-9]"
_ABBREVIATED = "|".join(sorted({f(word) for word in cues.ABBREVIATIONS for f in (str.title, str.upper)}))
_WORD = (
    rf"(?:(?:{_ABBREVIATED})\.|(?:{_UPPER}\.){{1,4}}(?!{_LETTER}(?!{_LETTER}))|\d\ders\b"
    rf"|(?:[ae]l-|d['’])?{_UPPER}{_LETTER}{{0,40}}+"
    rf"(?:(?:[-&]{_UPPER}|['’](?!(?i:s|d|ll|ve|re|m|t)\b){_LETTER}|-(?=elect\b|[a-z]{{2,4}}\b(?<![a-z]ed)))"
    rf"{_LETTER}{{0,40}}+){{0,3}})"
)
_GAP = r"[ \u00a0]{1,2}"
_BETWEEN = rf"(?:(?:{'|'.join(sorted(cues.PARTICLES))}|&|[\"“]{_WORD}[\"”]){_GAP}){{0,2}}"
SUFFIX = rf"(?:,?{_GAP}(?:[JS]n?r\b\.?|[JS]R\b\.?)|{_GAP}(?:II|III|IV|VI|VII|VIII|XI[VI]*|XVI*)\b)"
_LEGAL = rf",?{_GAP}(?:Inc|Corp|Co|Ltd|LLC|LLP|[Pp]lc)\b(?![-'’])\.?"
_RUN = re.compile(
    rf"(?=[^\W_b-ce-z]|e)(?<!{_LETTER})(?<![@#])"
    rf"({_WORD}(?:(?!{SUFFIX}|{_LEGAL})(?:{_GAP}{_BETWEEN}|(?<=\.)){_WORD}){{0,{LONGEST_RUN}}}(?:{_LEGAL})?)({SUFFIX})?"
)
_ADDRESS = re.compile(r"(?:\w\.[a-z]{2,}|[\s:~])/(?:\S*/)?\Z")  # of a web page or a file
_CAPITAL = re.compile(rf"[\d{_UPPER[1:-1]}]")
LONG_OFFICE = re.compile(
    r"\b(?:Secretary|Minister|Speaker|Chief) of (?:the )?(?:[A-Z][a-z]+ )?\Z"
)  # ends where a name starts
_TOKEN = re.compile(rf"{_WORD}|[a-z]+|&")
_AFTER = re.compile(r"( ?['’][sS]\b|(?<=s)['’](?= ))?[ \u00a0]*(,?) ?(\w+|\S?)")
_PRONOUN = re.compile(r"[^A-Z\n]{0,60}?\b(?:[Hh]e|[Ss]he|[Hh]is|[Hh]er|him)\b")
_LIFE_DATES = re.compile(r" ?\((?:born|b\.|[RD]-|\d{4} ?[-–] ?\d{4})|, \d\d,")
_WRAP = re.compile(r"(?<=[^\n]{50}[\w.])\r?\n(?=\w)")
SENTENCE_BREAKS = frozenset(".!?:\"“‘'([—–-*•>|…]_")


class Name(NamedTuple):
    """Part of a run. Offsets are relative to the run."""

    start: int  # of the titles
    starts: tuple[int, ...]  # of each word after the titles
    ends: tuple[int, ...]
    words: tuple[Word, ...]
    key: str
    title: str  # the last one, or ""
    particle: bool  # de, van or bin stands before the last word


class Candidate(NamedTuple):
    name: Name
    offset: int  # of the run in the text
    end: int  # after any suffix
    before: str  # the word or mark before it, in lower case; "" at the start of a sentence
    after: str  # the next word or mark, past any possessive or comma
    possessive: bool
    comma: bool
    personal_cue: int  # how much the words around it suggest a person, in tenths

    @property
    def start(self) -> int:
        return self.offset + self.name.start


def unwrapped(text: str) -> str:
    """Join the lines of hard-wrapped text, without moving any offset."""
    if "\n" not in text or re.search(r"(?m)^[^\n]{101}", text):
        return text
    return _WRAP.sub(lambda match: " " * len(match[0]), text)


def _runs(text: str) -> Iterator[re.Match[str]]:
    """Looking for a capital first is quick. A run may open with al- before it."""
    at = 0
    while (capital := _CAPITAL.search(text, at)) and (run := _RUN.search(text, max(at, capital.start() - 3))):
        if text[run.start() - 1] != "/" or not _ADDRESS.search(text, max(0, run.start() - 200), run.start()):
            yield run
        at = run.end()


def candidates(text: str) -> Iterator[Candidate]:
    for run in _runs(text):
        offset = run.start()
        before = _word_before(text, offset)
        for name in _split(run[1], not before):
            end = offset + name.ends[-1]
            suffixed = bool(run[2]) and end == run.end(1)
            end = run.end() if suffixed else end
            after = _AFTER.match(text, end)
            assert after is not None
            previous = _word_before(text, offset + name.start) if name.start else before
            around = previous, after[3], bool(after[1]), bool(after[2])
            yield Candidate(name, offset, end, *around, _personal_cue(text, name, end, *around) + 10 * suffixed)


def _personal_cue(text: str, name: Name, end: int, before: str, after: str, possessive: bool, comma: bool) -> int:
    known = vocabulary()
    cue = 30 * bool(name.title)
    if (before in cues.DETERMINERS and not name.title) or (before in cues.PLACE_PREPOSITIONS and not possessive):
        cue -= 20
    elif before in cues.ROLES or before in known.titles or before in cues.PERSONAL_VERBS:
        cue += 15
    elif before in ("to", "from", "of", "on") and not possessive:
        cue -= 4
    elif before in ("by", "with"):
        cue += 4
    if possessive:
        cue += 20 if after in cues.PERSONAL_NOUNS else 6
    elif after in cues.PERSONAL_VERBS or _LIFE_DATES.match(text, end):
        cue += 20
    elif not comma:
        if after in known.past_verbs and before not in cues.DETERMINERS:
            cue += 3 if after in ("was", "were", "been") else 8
        elif after in known.nouns or after.isdigit():
            cue -= 8
    return cue + 5 * bool(_PRONOUN.match(text, end))


def _word_before(text: str, at: int) -> str:
    window = text[max(0, at - 30) : at]
    stripped = window.rstrip()
    if not stripped or stripped[-1] in SENTENCE_BREAKS or "\n" in window[len(stripped) :]:
        return ""
    return stripped.rsplit(None, 1)[-1].lstrip("\"“‘'([").lower() if stripped[-1].isalnum() else stripped[-1]


@lru_cache(maxsize=1 << 18)
def _split(run: str, opens_sentence: bool) -> tuple[Name, ...]:
    """Split a run at function words and dates, and where a title or a given name shows that a person begins."""
    names: list[Name] = []
    part: list[re.Match[str]] = []
    tokens = list(_TOKEN.finditer(run))
    for token in tokens:
        word = look_up(token[0])
        dated = word.key in cues.CALENDAR and not (word.given == 1 and len(tokens) > 1)
        dotted = word.initial and token[0].endswith(".")
        if (word.key in cues.FUNCTION_WORDS and not dotted and token[0] != "US") or dated:
            names += _divide(part, opens_sentence)
            part = []
        else:
            part.append(token)
    return (*names, *_divide(part, opens_sentence))


def _divide(tokens: list[re.Match[str]], opens_sentence: bool) -> list[Name]:
    while tokens and (tokens[-1][0] in cues.PARTICLES or tokens[-1][0] == "&"):
        tokens = tokens[:-1]
    while tokens and (tokens[0][0] in cues.PARTICLES or tokens[0][0] == "&"):
        tokens = tokens[1:]
    if not tokens:
        return []
    words = [look_up(token[0]) for token in tokens]
    if len(words) == 1:
        return [_name(tokens, words, 0)]
    if words[0].key in cues.NUMBERS and tokens[0].start() == 0 and opens_sentence:
        return _divide(tokens[1:], False)
    if words[-1].key in cues.ORGANISATION_HEADS or words[-1].key in cues.THING_HEADS:
        addressed = words[-2].key in cues.ABBREVIATIONS - {"st"} or (
            words[-2].title and words[-1].surname == 1 and words[-1].key != "street"
        )
        if not addressed:
            return [_name(tokens, words, 0)]
    for at in range(len(words) - 2, -1, -1):
        if _is_title(words, at):
            first = at
            while first and (words[first - 1].title or words[first - 1].key in cues.TITLE_PREFIXES):
                first -= 1
            return [*_divide(tokens[:first], opens_sentence), _name(tokens[first:], words[first:], at + 1 - first)]
    for at in range(1, len(words) - 1):
        if f"{words[at - 1].key} {words[at].key}" in vocabulary().places:
            continue
        if words[at].given > 0.5 and not any(map(_could_open_name, words[:at])) and _could_close_name(words[-1]):
            return [*_divide(tokens[:at], opens_sentence), _name(tokens[at:], words[at:], 0)]
    first_word = words[0]
    if opens_sentence and tokens[0].start() == 0 and first_word.common and not words[1].common:
        ordinary = not first_word.given and not first_word.surname and first_word.key not in cues.THING_OPENERS
        if ordinary and " ".join(word.key for word in words) not in vocabulary().places:
            return _divide(tokens[1:], False)
    return [_name(tokens, words, 0)]


def _is_title(words: list[Word], at: int) -> bool:
    """Dean and King are titles in some places and names in others."""
    word = words[at]
    if not word.title or word.key in cues.ABBREVIATIONS:
        return word.title and not (word.key == "st" and at > 0)
    follows_name = at > 0 and not words[at - 1].common and (words[at - 1].title or words[at - 1].given > 0.5)
    return not (word.given == 1 or (follows_name and (word.given or word.surname)))


def _could_open_name(word: Word) -> bool:
    if word.initial:
        return not word.place
    return word.given > 0.5 or not (word.common or word.place or word.adjective or word.capitals)


def _could_close_name(word: Word) -> bool:
    return word.surname > 0 or not word.common


def _name(tokens: list[re.Match[str]], words: list[Word], titles: int) -> Name:
    own = [(t, w) for t, w in zip(tokens[titles:], words[titles:], strict=True) if t[0] not in cues.PARTICLES and w.key]
    starts = (tokens[titles].start(), *(token.start() for token, _ in own[1:]))
    ends = [token.end() for token, _ in own]
    ends[-1] += own[-1][1].key in cues.LEGAL_FORMS and tokens[-1].string.startswith(".", ends[-1])
    key = " ".join(word.key for _, word in own)
    particle = len(tokens) > 2 and tokens[-2][0].lower() in cues.PARTICLES
    title = words[titles - 1].key if titles else ""
    return Name(tokens[0].start(), starts, tuple(ends), tuple(word for _, word in own), key, title, particle)
