"""Mentions, seeds and documents as flat arrays, which every model shares."""

from dataclasses import dataclass

from canon.arrays import Ints, Ragged
from canon.mentions.seeds import Seeds

CONTEXT_WIDTH = 5


@dataclass(frozen=True)
class Corpus:
    """Encoded input. A spelling is a distinct pair of mention text and type."""

    spelling: Ints  # (mentions,)
    document: Ints  # (mentions,) a mention with no doc_id is a document of its own
    position: Ints  # (mentions,) its offset in the document, or an estimate from the order of the rows
    context: Ints  # (mentions, 2 * CONTEXT_WIDTH) places in `context_words`, the left side first; -1 pads

    spellings: list[str]
    spelling_type: Ints  # (spellings,) places in `types`
    types: list[str]  # in capitals, with PERSON as PER and ORGANIZATION as ORG; "" if not given
    tokens: Ragged  # for each spelling, places in `forms`; empty if the mention holds no word

    forms: list[str]  # tokens as written: "Sen.", "SEN", "Renée"
    form_word: Ints  # (forms,) places in `words`
    words: list[str]  # folded tokens of the mentions and the seeds: "sen", "renee"
    shown: list[str]  # for each word, its best form

    context_words: list[str]  # folded, with no punctuation
    texts: Ragged | None  # for each document, its whole text as places in `context_words`

    seeds: Seeds
    seed_words: Ragged  # for cell `row * len(seeds.columns) + column`, its places in `words`
