"""The running text around the mentions: each document's words, the common words, and names that nobody marked."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from canon.arrays import Flags, Ints, Ragged, best_by, lookup, pair_keys, sum_by_pair
from canon.corpus.encoding import Corpus
from canon.names import lexicon
from canon.names.words import Tokens, fold, number, split_running_text

OUTSHONE = 8
MOST_MENTIONS_READ = 100_000
ENOUGH_NAMES = 5
"""In a corpus past the first limit, nearby words are not read if documents have this many spellings on average."""


@dataclass(frozen=True)
class Background:
    """
    Attributes:
        bags: Pairs of (document, word) arrays, one for the nearby words and one for the whole texts, where given.
        common: For each word of the mentions, whether the text has it in lower case.
        witnesses: (pairs, 3) a document, and two words of the mentions that its text joins into a full name.
            They tie Emma to Miss Woodhouse, though no mention is "Emma Woodhouse".
        words: The text of each word in the bags.
    """

    bags: list[tuple[Ints, Ints]]
    common: Flags
    witnesses: Ints
    words: list[str]


def _witnesses(corpus: Corpus, text: Tokens, word: Ints) -> Ints:
    titles, known = lexicon.titles(), lexicon.name_frequencies()
    tokens = Ragged(corpus.tokens.starts, corpus.form_word[corpus.tokens.values])
    names = tokens.keep(np.array([w not in titles for w in corpus.words], np.bool_)[tokens.values])
    is_last = np.zeros(len(names.values), np.bool_)
    is_last[names.starts[1:][names.lengths > 0] - 1] = True

    def among(words: Ints) -> Flags:
        return np.bincount(words, minlength=len(corpus.words) + 1) > 0

    alone = among(names.values[names.lengths[names.owners] == 1])
    given = np.array([w in known and known[w].female + known[w].male > known[w].surname for w in [*corpus.words, ""]])
    opens, closes = alone & (given | among(names.values[~is_last])), alone & among(names.values[is_last])
    capital = np.array([form.istitle() for form in text.forms], np.bool_)
    wife = np.array([fold(form) == "mrs" for form in text.forms], np.bool_)

    forms = text.places.values
    name = np.where(capital, word, -1)[forms]
    at = np.flatnonzero(opens[name[:-1]] & closes[name[1:]] & (name[:-1] != name[1:]))
    at = at[~(wife[forms[at - 1]] | wife[forms[at - 2]] | capital[forms[(at + 2) % len(forms)]])]
    owners = text.places.owners
    at = at[owners[at] == owners[at + 1]]
    # A Jane Bates named once beside a Jane Fairfax named often says nothing of who Jane is.
    pair = np.unique(pair_keys(name[at], name[at + 1]), return_inverse=True)[1]
    uses, (keys, rivals) = np.bincount(pair)[pair], np.unique(pair_keys(owners[at], name[at]), return_inverse=True)
    at = at[OUTSHONE * uses > uses[best_by(rivals, uses, len(keys))][rivals]]
    return np.unique(np.column_stack([owners[at], name[at], name[at + 1]]), axis=0)


def reads_nearby_words(corpus: Corpus, mentions: int) -> bool:
    """`corpus` may be a sample of the documents of one with this many mentions."""
    return mentions <= MOST_MENTIONS_READ or bool(
        len(sum_by_pair(corpus.document, corpus.spelling)[0]) < ENOUGH_NAMES * (corpus.document.max() + 1)
    )


def read_background(corpus: Corpus, nearby: bool) -> Background:
    sources = []
    if nearby:
        sources.append((pa.concat_arrays([corpus.left, corpus.right]), np.tile(corpus.document, 2)))
    if corpus.texts is not None:
        sources.append((corpus.texts, np.arange(len(corpus.texts), dtype=np.int32)))
    bags: list[tuple[Ints, Ints]] = []
    common = np.zeros(len(corpus.words) + 1, np.bool_)
    witnesses: Ints = np.empty((0, 3), np.int32)
    if not sources:
        return Background(bags, common[:-1], witnesses, [])

    text = split_running_text(pa.concat_arrays([texts for texts, _ in sources]))
    folded, words = number([*corpus.words, *map(fold, text.forms)])
    term = folded[len(corpus.words) :]
    word = np.where(term < len(corpus.words), term, -1)
    common[word[np.array([form.islower() for form in text.forms], np.bool_)]] = True
    is_word = np.array([bool(w) for w in words], np.bool_)[term]
    first = 0
    for texts, document in sources:
        part = text.places.take(np.arange(first, first + len(texts)))
        first += len(texts)
        if texts is corpus.texts and len(part.values) > 2:
            witnesses = _witnesses(corpus, Tokens(part, text.forms), word)
        part = part.keep(is_word[part.values])
        if len(part.values):
            bags.append((document[part.owners], lookup(term, part.values)))
    return Background(bags, common[:-1], witnesses, words)
