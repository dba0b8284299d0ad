"""What a corpus says about a name's kind: the words beside it, longer names, and how common each kind is."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Floats, Ints, pair_keys
from canon.hanzi import HAN
from canon.names.kinds.clues import Layout
from canon.names.kinds.weights import ALONE, EARLIER, LAST, Weights
from canon.names.reading import Batch
from canon.names.traits import has

MOST_MENTIONS_READ = 100_000
_NAMES_COUNTED = 20_000
_PSEUDO_COUNTS = (0.8, 0.4, 0.4)
_ROUNDS = 12
# Organisations are often named like people or places, and the reverse is rare.
_LOWEST_PRIOR = (-6.0, -4.5, -6.0)
_ONE_KIND_SHARES, _ONE_KIND_BONUS = (0.7, 0.9), 3.0
_MOST_MENTIONS_COUNTED = 3
_CHARACTERS_READ = 24
_WORD = rf"[{HAN}]|['’]s\b|[^\PL{HAN}]+|\S"


class Mentions(NamedTuple):
    """Where the spellings are used. Each array has an item for each mention."""

    spelling: Ints
    document: Ints
    left: pa.Array  # the text before it, which may be empty
    right: pa.Array

    def sample(self) -> "Mentions | None":
        """Whole documents, taken evenly, with no more mentions than are worth reading. None for a bare list."""
        has_text = any(pc.max(pc.binary_length(side)).as_py() for side in (self.left, self.right))
        if not has_text and self.document.max() + 1 == len(self.document):
            return None
        step = len(self.spelling) // MOST_MENTIONS_READ + 1
        kept = np.flatnonzero(self.document % step == 0)[: 2 * MOST_MENTIONS_READ]
        return Mentions(self.spelling[kept], self.document[kept], self.left.take(kept), self.right.take(kept))


def probabilities(evidence: Floats) -> Floats:
    odds = np.exp(evidence - evidence.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def kind_prior(evidence: Floats, known: Floats | Ints, list_uses: Floats | Ints | None = None) -> Floats:
    """(KINDS,) the log of each kind's share, by expectation maximisation. `known` adds to the count of each kind.

    For a bare list, `list_uses` counts each name's lines. A list that is nearly all of one kind is usually meant to be
    wholly so, though many a school is named like a person. There, a name needs stronger clues to be of another kind.
    """
    step = len(evidence) // _NAMES_COUNTED + 1
    known = known / step
    prior = np.log(known + _PSEUDO_COUNTS)
    for _ in range(_ROUNDS):
        chances = probabilities(evidence[::step] + prior)
        counts = chances.sum(axis=0) + known
        prior = np.log(counts + _PSEUDO_COUNTS)
        prior -= prior.max()
        if list_uses is not None:
            lines, commonest = np.maximum(list_uses[::step], 1) @ chances + known, prior.argmax()
            share = min(counts[commonest] / counts.sum(), lines[commonest] / lines.sum())
            prior[prior < 0] -= np.interp(share, _ONE_KIND_SHARES, (0, _ONE_KIND_BONUS))
        prior = np.maximum(prior, _LOWEST_PRIOR)
    return prior


def neighbours(mentions: Mentions) -> list[pa.Array]:
    """The word or mark before each mention and the one after it, as "in<" and ">said". Null if there is none."""
    before = pc.utf8_slice_codeunits(pc.utf8_rtrim_whitespace(mentions.left), -_CHARACTERS_READ)
    after = pc.utf8_slice_codeunits(pc.utf8_ltrim_whitespace(mentions.right), 0, _CHARACTERS_READ)
    found = []
    for side, pattern, mark in (before, f"(?P<word>{_WORD})$", "<"), (after, f"^(?P<word>{_WORD})", ">"):
        word = pc.utf8_lower(pc.struct_field(pc.extract_regex(side, pattern), "word"))
        word = pc.replace_substring_regex(pc.replace_substring(word, "’", "'"), r"\d", "0")
        place = _CHARACTERS_READ if mark == "<" else 0
        found.append(pc.utf8_replace_slice(word, place, place, mark))
    return found


def mention_shares(name: Ints, size: int) -> Floats:
    """How much each mention counts. A name's mentions are much alike, so together they count as only a few."""
    return _MOST_MENTIONS_COUNTED / (np.bincount(name, minlength=size)[name] + _MOST_MENTIONS_COUNTED - 1)


def neighbour_evidence(mentions: Mentions, name: Ints, size: int, weights: Weights) -> Floats:
    """(size, KINDS), where `name` is each mention's place among the names."""
    evidence = sum(weights.neighbour_weights[weights.find("neighbours", side)] for side in neighbours(mentions))
    evidence = evidence * mention_shares(name, size)[:, None]
    return np.column_stack([np.bincount(name, column, size) for column in evidence.T])


def _word_places(batch: Batch) -> tuple[Ints, Ints, Ints]:
    """For each name, its only word, or else its first word and its last. Titles are passed over, and -1 is none."""
    tokens, _, keys = batch.split
    traits, word = batch.described.traits[tokens.values], keys.dictionary_encode().indices.to_numpy()[tokens.values]
    position = Layout.of(tokens, traits).position
    position[(position == EARLIER) & has(traits, "salutation office")] = -1
    places = np.full((3, tokens.size), -1, np.int32)
    for place, own in zip(places, (ALONE, EARLIER, LAST), strict=True):
        chosen = np.flatnonzero(position == own)
        chosen = chosen[np.diff(tokens.owners[chosen], prepend=-1) != 0]
        place[tokens.owners[chosen]] = word[chosen]
    return places[0], places[1], places[2]


def _shared_within(scope: Ints, lone: Ints, word: Ints, chances: Floats) -> Floats:
    """(lone words, KINDS) the mean chances of the names in the same scope that hold each lone word as `word`."""
    code, wanted = pd.factorize(pair_keys(scope[lone >= 0], lone[lone >= 0]))
    holders = np.flatnonzero(word >= 0)
    held = pd.Index(wanted).get_indexer(pair_keys(scope[holders], word[holders]))
    holders, held = holders[held >= 0], held[held >= 0]
    sums = np.column_stack([np.bincount(held, column, len(wanted)) for column in chances[holders].T])
    return (sums / np.maximum(sums.sum(axis=1, keepdims=True), 1))[code]


def support(batch: Batch, chances: Floats, mentions: Mentions | None) -> tuple[Ints, Floats]:
    """The names of one word, and (those names, kinds of support): the kinds of the longer names that hold that word.

    Boeing is a firm beside Boeing Co., and Sunderland is a person in a document about Ada Sunderland.
    """
    lone, first, last = _word_places(batch)
    chosen, everywhere = np.flatnonzero(lone >= 0), np.zeros(len(lone), np.int32)
    in_corpus = np.hstack([_shared_within(everywhere, lone, word, chances) for word in (first, last)])
    nothing = np.zeros_like(in_corpus)
    if mentions is None:
        return chosen, np.hstack([in_corpus, nothing, nothing])
    used, scope = mentions.spelling, mentions.document
    by_mention = np.hstack([_shared_within(scope, lone[used], word[used], chances[used]) for word in (first, last)])
    name = np.searchsorted(chosen, used[lone[used] >= 0])
    sums = np.column_stack([np.bincount(name, column, len(chosen)) for column in by_mention.T])
    in_document = sums / np.maximum(np.bincount(name, minlength=len(chosen)), 1)[:, None]
    return chosen, np.hstack([nothing, in_corpus, in_document])
