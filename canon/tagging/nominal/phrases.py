"""Noun phrases around each word, from a chunker over the tags or from spaCy's parser."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from canon.errors import CanonError, MissingExtraError
from canon.tagging.nominal.batch import Batch, last_marked, next_marked

NOUN_TAGS = "n ng nr nrt nrfg ns nt nz vn an j s k eng"
NAME_TAGS = "nr nrt nrfg ns nt nz eng"
MODIFIER_TAGS = "a ag b h z l"
DETERMINER_TAGS = "m mq q r rz"
PRONOUNS = "我 你 您 他 她 它 我们 你们 他们 她们 它们 咱们 自己 大家 这 那 这里 那里 谁 什么 其中 有人"
VERB_TAGS = "v vd vg vi vq"
# Verbs that introduce a phrase and are never part of a relative clause inside it.
LINKING_VERBS = "是 为 成为 作为 称为 成 正是 就是 也是 仍是 曾是 乃 算是 变成 成了 誉为 身为 还是 可谓 堪称 当作 视为"

SPACY_MODEL = "zh_core_web_sm"
TIGHT_MODIFIERS = {"compound:nn", "amod", "det", "nummod", "mark:clf", "name", "nmod", "amod:ordmod"}
OUTSIDE_EXTENT = {
    "case",
    "cop",
    "nsubj",
    "nmod:topic",
    "nmod:tmod",
    "nmod:prep",
    "punct",
    "conj",
    "cc",
    "advmod",
    "dep",
}


class Phrases(NamedTuple):
    """For each character: the minimal noun phrase around it, and the start of the whole phrase that its word heads."""

    start: NDArray
    end: NDArray
    extent_start: NDArray


def find_phrases(batch: Batch, parser: str) -> Phrases:
    return parse_phrases(batch) if parser == "spacy" else chunk_phrases(batch)


def before(flags: NDArray, distance: int = 1) -> NDArray:
    """Each word's flag for the word that stands `distance` before it."""
    return np.roll(flags, distance)


def chunk_phrases(batch: Batch) -> Phrases:
    """A minimal phrase is determiners, then modifiers, then nouns. Its extent adds what 的 attaches to it."""
    dots = batch.spelled("·")
    noun = batch.tagged(NOUN_TAGS) | batch.lexicon.is_entity[batch.word_category] & (
        batch.word_end > batch.word_start + 1
    )
    noun |= batch.tagged("x") & ~batch.word_is_pause | dots
    pronoun = batch.spelled(PRONOUNS)
    determiner = batch.tagged(DETERMINER_TAGS) & ~noun & ~pronoun
    inside = noun | determiner | batch.tagged(MODIFIER_TAGS)
    opens = ~inside | ~before(inside) | determiner & ~before(determiner)
    first, last = last_marked(opens), next_marked(before(opens, -1))

    # A modifier before 的 runs back over its nouns and adverbs, and over one verb when it is a relative clause.
    linker = batch.spelled("的 之")
    verb = batch.tagged(VERB_TAGS) & ~noun & ~batch.spelled(LINKING_VERBS)
    attached = before(linker, -1)
    joins = inside & (before(inside) & ~(opens & ~batch.spelled("第一 第二 第三")) | before(linker))
    joins |= linker & ~before(batch.word_is_pause)
    joins |= before(linker) & ~batch.word_is_pause
    joins |= attached & (verb | batch.tagged("f a")) & before(inside | pronoun)
    joins |= batch.tagged(MODIFIER_TAGS) & before(batch.spelled("最 很 更 较 非常 十分 极"))
    joins |= batch.spelled("最") & before(noun | determiner)
    extent = last_marked(~joins)
    at = batch.word_at
    return Phrases(batch.word_start[first][at], batch.word_end[last][at], batch.word_start[extent][at])


@cache
def _pipeline() -> Any:
    try:
        import spacy
    except ImportError:
        raise MissingExtraError("The spacy parser", "spacy") from None
    try:
        return spacy.load(SPACY_MODEL, exclude=["ner"])
    except OSError:
        raise CanonError(f"spaCy's Chinese model is missing. Run: python -m spacy download {SPACY_MODEL}") from None


def parse_phrases(batch: Batch) -> Phrases:
    """A minimal phrase is a noun with its compounds, adjectives and determiners. Its extent is its left subtree."""
    start, end = batch.word_start[batch.word_at], batch.word_end[batch.word_at]
    extent_start = start.copy()
    sentences = batch.text.strip("\n").split("\n\n\n")
    for base, document in zip(batch.sentence_start.tolist(), _pipeline().pipe(sentences), strict=True):
        for token in document:
            head = token
            while head.dep_ in TIGHT_MODIFIERS and head.head.i > head.i:
                head = head.head
            minimal = extent = token.idx
            for child in reversed(list(head.lefts)):
                if child.dep_ not in TIGHT_MODIFIERS:
                    break
                minimal = min(minimal, child.left_edge.idx)
            for child in reversed(list(token.lefts)):
                if child.dep_ in OUTSIDE_EXTENT:
                    break
                extent = child.left_edge.idx
            here = slice(base + token.idx, base + token.idx + len(token))
            start[here], end[here], extent_start[here] = base + minimal, base + head.idx + len(head), base + extent
    return Phrases(start, end, extent_start)
