"""All that the document model works out from a corpus before any weight is applied."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from canon.arrays import Floats, Ints, Ragged, lookup, stable_order, sum_by_pair
from canon.corpus.encoding import Corpus
from canon.models.constraints import Bundles
from canon.models.document.grouping import Groups, has_words, make_groups
from canon.models.document.options import Scopes
from canon.models.document.pairs import Pairs, find_pairs, rank_names
from canon.models.document.statements import find_statements
from canon.models.document.surroundings import Surroundings, read_surroundings, scanning_noise
from canon.models.document.topics import LEVELS, find_topics
from canon.models.document.witnesses import find_witnesses
from canon.names.parsed import Kind, Names
from canon.names.parsing import Parser
from canon.names.profiles import Profiles, profile
from canon.names.words import Tokens
from canon.parallel import meanwhile

TURNS = 8


@dataclass(frozen=True)
class Study:
    """The groups are in the order in which they may link: each only to an earlier one."""

    groups: Groups
    pairs: Pairs
    scopes: Scopes
    uses: Floats  # (names,)
    noise: float  # from 0 to 1, how badly the text was scanned


def document_topics(groups: Groups, name: Ints, bags: list[tuple[Ints, Ints]] | None, size: int) -> Ints:
    """(size, LEVELS) the topics of each document. One that resembles no other is a topic by itself."""
    topics: Ints = np.full((size, LEVELS), -1, np.int32)
    named = np.flatnonzero(groups.document >= 0)
    if bags is not None and len(named):
        document, own, _ = sum_by_pair(groups.document[named], name[named])
        several = np.bincount(document)[document] > 1  # a name says nothing of its own context
        topics = find_topics([(document[several], own[several]), *bags], size)
    return np.where(topics >= 0, topics, topics.max() + 1 + np.arange(size)[:, None])


def _topics(corpus: Corpus, groups: Groups, name: Ints, bags: list[tuple[Ints, Ints]] | None) -> Ints:
    """(groups, LEVELS)"""
    size = int(corpus.document.max()) + 1 if corpus.texts is None else len(corpus.texts)
    topics = document_topics(groups, name, bags, size)
    return np.column_stack([lookup(level, groups.document) for level in topics.T])


def _with_witnesses(groups: Groups, parser: Parser, parsed: Names, texts: Tokens) -> tuple[Groups, Profiles]:
    found = find_witnesses(parsed, texts, int(groups.document.max()) + 1)
    names = parser.parse(found.texts, np.full(len(found.texts), Kind.PER)) if found.texts else parsed.take(found.text)
    both = profile(parsed.followed_by(names))
    # A document that marks the name, with or without a title, needs no witness to it.
    core = both.core
    marked = pd.MultiIndex.from_arrays([groups.document, core[groups.spelling]])
    new = ~pd.MultiIndex.from_arrays([found.document, core[parsed.size + found.text]]).isin(marked)
    new &= np.isin(found.document, groups.document)
    return groups.with_witnesses(parsed.size + found.text[new], found.document[new], found.position[new]), both


def study_corpus(corpus: Corpus, bundles: Bundles, parser: Parser, parsed: Names, context: bool) -> Study:
    """`parsed` holds the corpus's spellings and then its seeds."""
    surroundings = Surroundings([], None, []) if corpus.whole else read_surroundings(corpus)
    groups = make_groups(corpus, bundles)
    if surroundings.texts is None:
        spellings = profile(parsed)
    else:
        groups, spellings = _with_witnesses(groups, parser, parsed, surroundings.texts)
    listed = np.where(groups.document >= 0, 1, np.maximum(groups.mentions, 1))
    names, name_of_spelling, uses = rank_names(spellings, groups.spelling, listed)
    if corpus.whole:
        names.words["spread"] = corpus.whole.scheme.spread.reindex(names.words["hash"], fill_value=0)
    name = name_of_spelling[groups.spelling]
    topics = meanwhile(_topics, corpus, groups, name, surroundings.bags if context and not corpus.whole else None)

    has_type = np.array([bool(own) for own in corpus.types])[corpus.spelling_type]
    typed = np.bincount(name_of_spelling[: len(has_type)], has_type, names.size) > 0
    typed[name[(groups.mentions == 0) & ~groups.is_seed]] = True
    noise = scanning_noise(corpus)
    passages = Ragged.from_lengths(np.bincount(groups.passage), name)
    pairs, introducer = find_pairs(names, uses, passages, find_statements(corpus, name_of_spelling), typed, noise)

    # Later groups of a name follow earlier ones, so an early mistake spreads. The surest therefore come first: seeds,
    # decided groups, and those beside a full name, the best known first.
    renown = np.minimum(np.ceil(np.log2(1 + introducer) / 2), TURNS - 3).astype(np.int32)
    turn = np.where(groups.is_seed, 0, np.where(groups.bundle >= 0, 1, TURNS - 1 - renown))
    order = stable_order(TURNS * name + turn)
    groups = groups.reordered(order)
    if corpus.whole and corpus.whole.context is not None:
        scopes = Scopes.in_block(groups, name[order], pairs.names, corpus.whole.context)
    else:
        scopes = Scopes.of(groups, name[order], pairs.names, topics.result()[order])
    if context and has_words(corpus):
        scopes = scopes.with_ubiquity(pairs.names)
    return Study(groups, pairs, scopes, uses, noise)
