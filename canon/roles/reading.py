"""All the documents as one row of symbols, in which each of the input's names is a single token."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from canon.arrays import Flags, Ints
from canon.names.words import ANY_HAN
from canon.parallel import map_in_threads
from canon.roles.lexicon import lexicon
from canon.roles.symbols import PERSON, among
from canon.roles.tokens import END_OF_TEXT, Tokens, chinese_tokens, english_tokens

if TYPE_CHECKING:
    from canon.tagging.nominal.tagger import Tagger

BATCH_CHARACTERS = 1_000_000
SAMPLED_CHARACTERS = 400
"""A document's language is judged by this much of its beginning."""
LONGEST_TITLE = 6
PADDING = 4
"""Sentence ends before the first token and after the last, so that a token's neighbours always exist."""


class Names(NamedTuple):
    """The mentions that have a place in a document."""

    document: Ints
    start: Ints
    end: Ints
    kind: Ints  # PERSON, ORGANISATION or OTHER


@dataclass(frozen=True)
class Reading:
    """Arrays by token. Offsets count through `text`, which joins the documents."""

    text: str
    document_start: Ints  # (documents + 1,)
    chinese: Flags  # (documents,)
    start: Ints
    end: Ints
    symbol: Ints
    word: Ints
    name_token: Ints  # (names in the text,) in order; a name that overlaps an earlier one is left out
    name: Ints  # (names in the text,) places in the `Names` that were read
    name_body: Ints  # (names in the text,) places in the lexicon's `bodies`
    name_ending: Ints  # (names in the text,) the symbol of the last word
    name_words: Ints  # (names in the text,) the number of words

    @cached_property
    def symbols(self) -> str:
        return self.symbol.tobytes().decode()

    @cached_property
    def backwards(self) -> str:
        """`symbols` from the end, for patterns that look to the left."""
        return self.symbols[::-1]

    @cached_property
    def stops(self) -> Ints:
        return self.where(".")

    @cached_property
    def _first_tokens(self) -> Ints:
        return np.maximum(np.searchsorted(self.start, self.document_start), PADDING)

    def where(self, symbols: str) -> Ints:
        return np.flatnonzero(among(self.symbol, symbols))

    def document(self, token: Ints) -> Ints:
        return np.searchsorted(self._first_tokens, token, "right") - 1

    def sentence(self, token: Ints) -> Ints:
        """Sentences are numbered through all the documents, by the place of their end in `stops`."""
        return np.searchsorted(self.stops, token)

    def first_sentence(self, document: Ints) -> Ints:
        return self.sentence(self._first_tokens[document])

    def span(self, first: Ints, last: Ints) -> tuple[Ints, Ints]:
        """The offsets in its own document of the text from one token to another."""
        base = self.document_start[self.document(first)]
        return self.start[first] - base, self.end[last] - base

    def quote(self, first: Ints, last: Ints) -> list[str]:
        """The text from one token to another, on one line."""
        bounds = zip(self.start[first].tolist(), self.end[last].tolist(), strict=True)
        return [" ".join(self.text[start:end].split()) for start, end in bounds]


def is_chinese(text: str) -> bool:
    sample = text[:SAMPLED_CHARACTERS]
    return bool(ANY_HAN.search(sample)) and 4 * len(ANY_HAN.findall(sample)) > len(re.sub(r"\W", "", sample))


def _tokenise(
    texts: Sequence[str], text: str, document_start: Ints, chinese: Flags, names: Names, tagger: "Tagger | None"
) -> Tokens:
    """Runs of documents in one language are cut in batches, which bounds the memory that the work takes."""
    batch = document_start[:-1] // BATCH_CHARACTERS * 2 + chinese
    bounds = np.flatnonzero(np.diff(batch, prepend=-1, append=-1)).tolist()
    spans: list[list[tuple[int, int]]] = [[] for _ in texts]
    for document, start, end in zip(*(column[chinese[names.document]].tolist() for column in names[:3]), strict=True):
        spans[document].append((start, end))

    def cut(documents: tuple[int, int]) -> Tokens:
        first, stop = documents
        if chinese[first]:
            found = chinese_tokens(texts[first:stop], spans[first:stop], tagger)
        else:
            found = [english_tokens(text[document_start[first] : document_start[stop]])]
        placed = zip(found, document_start[first:], strict=False)
        return Tokens.join([own.moved(base) for own, base in placed])

    lexicon()  # loaded once, before the threads need it
    before, after = _padding(document_start[0] - 1), _padding(document_start[-1])
    return Tokens.join([before, *map_in_threads(cut, pairwise(bounds)), after])


def _padding(offset: np.integer[Any]) -> Tokens:
    offsets = np.full(PADDING, offset)
    return Tokens(offsets, offsets, np.full(PADDING, ord("."), np.uint8), np.full(PADDING, -1, np.int32))


def _past_titles(tokens: Tokens, first: Ints, last: Ints) -> Ints:
    """Where each person's name proper begins, after any office such as "Finance Minister" or "Secretary of State"."""
    known, begin = lexicon(), first.copy()
    for step in range(LONGEST_TITLE):
        inside = np.flatnonzero(first + step < last)
        token = first[inside] + step
        word, symbol = tokens.word[token], tokens.symbol[token]
        # Any other noun for a person may be a given name, as in "Jock Reilly", unless a full name follows it.
        before_full_name = (known.sureness[word] >= 2) & (token + 1 < last[inside])
        is_title = (symbol == ord("T")) & (known.title[word] | known.has_sense(word, "leader") | before_full_name)
        is_title |= symbol == ord("r")  # in lower case, or Chinese
        # "King" in "Martin Luther King Jr." is no title, and "Duke" in "Duke of York" is all the name there is.
        is_title &= ~known.abbreviation[tokens.word[token + 1]] | (token + 1 < last[inside])
        names_office = tokens.symbol[token + 1] == ord("f")
        is_title &= ~names_office | (token + 3 < last[inside])
        begin[inside[is_title]] = (token + 1 + 2 * names_office)[is_title]
    return begin


def read_documents(texts: Sequence[str], names: Names, tagger: "Tagger | None" = None) -> Reading:
    text = END_OF_TEXT.join([*texts, ""])
    offset_type = np.int32 if len(text) < 2**31 else np.int64  # the tokens' offsets are most of a reading's memory
    document_start: Ints = np.cumsum([0, *(len(own) + 1 for own in texts)], dtype=offset_type)
    chinese = np.array([is_chinese(own) for own in texts], np.bool_)
    tokens = _tokenise(texts, text, document_start, chinese, names, tagger)

    start, end = (np.add(own, document_start[names.document], dtype=offset_type) for own in (names.start, names.end))
    name = np.lexsort([-end, start])
    first = np.searchsorted(tokens.end, start[name], "right")
    last = np.searchsorted(tokens.start, end[name]) - 1
    free = (first <= last) & (first > np.maximum.accumulate(np.append(-1, last))[:-1])
    name, first, last = name[free], first[free], last[free]
    people = np.flatnonzero(names.kind[name] == PERSON)
    first[people] = _past_titles(tokens, first[people], last[people])
    # A name that was cut short takes in its other half, as in "Mendes-Ortega".
    free_until = np.append(first[1:], len(tokens.start))[people]
    halved = (tokens.symbol[last[people] + 1] == ord("-")) & among(tokens.symbol[last[people] + 2], "CTK")
    last[people] += 2 * (halved & (last[people] + 2 < free_until))
    # In Chinese the title may follow the name, as in 王芳教授.
    titled = people[chinese[names.document[name[people]]] & (tokens.symbol[last[people]] == ord("r"))]
    last[titled] -= last[titled] > first[titled]

    body = np.maximum.reduceat(lexicon().body[tokens.word], np.column_stack([first, last + 1]).ravel())[::2]
    ending = tokens.symbol[last]
    tokens.symbol[first] = np.frombuffer(b"POL", np.uint8)[names.kind[name]]
    tokens.end[first], tokens.word[first] = tokens.end[last], -1
    depth = np.zeros(len(tokens.start) + 1, np.int8)
    depth[first + 1] += 1
    depth[last + 1] -= 1
    swallowed_before = np.cumsum(last - first) - (last - first)
    kept = tokens.take(np.cumsum(depth[:-1], dtype=np.int8) == 0)
    return Reading(text, document_start, chinese, *kept, first - swallowed_before, name, body, ending, last - first + 1)


def previous(places: Ints, token: Ints, count: int = 1) -> Ints:
    """(tokens, count) where in the sorted `places` the nearest ones before each token stand; -1 where they run out."""
    return np.maximum(np.searchsorted(places, token)[:, None] - 1 - np.arange(count), -1)


def following(places: Ints, token: Ints, count: int = 1) -> Ints:
    """The same for those after each token."""
    found = np.searchsorted(places, token, "right")[:, None] + np.arange(count)
    return np.where(found < len(places), found, -1)
