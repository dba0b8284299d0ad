"""What the document model needs to know of a whole corpus in order to run on one block of it.

That is how names are read, which of them may share a row, and each document's topics.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from canon.arrays import Floats, Ints, best_by, lookup, pair_keys, sum_by_pair
from canon.corpus.encoding import Corpus, Whole
from canon.corpus.seeds import Seeds
from canon.models.document.cells import Scheme, read_corpus
from canon.models.document.grouping import PASSAGE_MENTIONS, Groups, is_bare_list
from canon.models.document.network import default_weights, list_log_odds
from canon.models.document.options import Scopes
from canon.models.document.pairs import FULL, corpus_features, fullness, nearest_names, pair_features, rank_names
from canon.models.document.study import document_topics
from canon.models.document.surroundings import read_surroundings
from canon.models.fitted import PAIRS_AT_ONCE
from canon.names.index import alike_within, name_keys
from canon.names.parsed import Kind
from canon.names.parsing import Parser
from canon.names.profiles import Profiles, hash_texts, profile

__all__ = ["Vocabulary", "describe_documents", "is_bare_list", "word_bags"]

LEAST_LOG_ODDS = -5.0
"""Two names that are less likely to be one entity need not be in one block."""
LEAST_FOLLOWED_LOG_ODDS = -3.0


@dataclass(frozen=True)
class Vocabulary:
    """The distinct names of a corpus, the fullest first, and the way in which they were read."""

    scheme: Scheme
    seeds: Seeds
    names: Profiles
    uses: Floats  # (names,)
    name: Ints  # for each spelling and then each seed, its place in `names`

    @classmethod
    def of(cls, corpus: Corpus, uses: Ints) -> "Vocabulary":
        """`corpus` needs only one mention of each spelling. `uses` counts them all."""
        reading, uses = read_corpus(corpus), np.append(uses, np.ones(len(corpus.seeds.rows), np.int64))
        names, name, used = rank_names(profile(reading.names), np.arange(len(uses)), uses)
        parser = Parser.from_arrays(reading.parser.to_arrays())
        spread = pd.Series(names.words["spread"], names.words["hash"])
        return cls(Scheme(parser, reading.plan, spread[~spread.index.duplicated()]), corpus.seeds, names, used, name)

    @property
    def seed_names(self) -> Ints:
        return self.name[len(self.name) - len(self.seeds.rows) :]

    @property
    def linked_kind(self) -> Kind | None:
        """The kind whose rows fill some columns of other rows, as teams do for players."""
        return self.scheme.plan.linked_kind

    def fitted(self) -> Mapping[str, NDArray[Any]]:
        """The arrays that `FittedModel.of` takes."""
        return {**self.scheme.parser.to_arrays(), **default_weights().to_arrays()}

    def _log_odds(self, short: Ints, full: Ints) -> Floats:
        log_odds = np.empty(len(short), np.float32)
        for first in range(0, len(short), PAIRS_AT_ONCE):
            part = slice(first, first + PAIRS_AT_ONCE)
            one, other = short[part], full[part]
            known = corpus_features(one == other, self.uses[one], self.uses[other], self.uses[other])
            features = pair_features(self.names, one, self.names, other, known)
            log_odds[part] = list_log_odds(features, default_weights().links)
        return log_odds

    def likely_pairs(self, key: Ints) -> tuple[Ints, Ints, Floats]:
        """The pairs of names with different keys that may be one entity, and the probability that they are."""
        nearest = nearest_names(self.names, self.uses)[1]
        nearest = nearest.keep(key[nearest.owners] != key[nearest.values])
        log_odds = self._log_odds(nearest.owners, nearest.values)
        kept = log_odds > LEAST_LOG_ODDS
        return nearest.owners[kept], nearest.values[kept], 1 / (1 + np.exp(-log_odds[kept]))

    def hosts(self, document: Ints, name: Ints) -> Ints:
        """For each use of a short name, the full name in its document that it likeliest stands for. Else the name."""
        line, lines = pd.factorize(pair_keys(document, name), sort=True)
        document, name = lines >> 32, (lines & 0xFFFFFFFF).astype(np.int32)
        place = np.arange(len(lines)) - np.searchsorted(document, document)
        starts = np.append(np.flatnonzero(place % PASSAGE_MENTIONS == 0), len(lines))
        present, member = np.unique(name, return_inverse=True)
        names = self.names.take(present)
        is_short = fullness(names) <= FULL
        later, earlier = alike_within(name_keys(names, grams=True), starts, member.astype(np.int32), is_short).T
        is_full = ~is_short[member]
        later, earlier = (side[~is_full[later] & is_full[earlier]] for side in (later, earlier))

        pairs, pair = np.unique(pair_keys(name[later], name[earlier]), return_inverse=True)
        log_odds = self._log_odds((pairs >> 32).astype(np.int32), (pairs & 0xFFFFFFFF).astype(np.int32))[pair]
        likely = log_odds > LEAST_FOLLOWED_LOG_ODDS
        host = lookup(name[earlier[likely]], best_by(later[likely], log_odds[likely], len(lines)))
        return np.where(host >= 0, host, name)[line]

    def block(self, corpus: Corpus, seeds: Ints, context: Floats | None) -> Corpus:
        """A block's corpus, with the chosen seeds. `context` has each mention's line of `describe_documents`."""
        given = self.seeds
        rows, ids = tuple(given.rows[s] for s in seeds), tuple(given.ids[s] for s in seeds)
        types = tuple(given.types[s] for s in seeds) if given.types else ()
        whole = Whole(self.scheme._replace(seeds=seeds), context)
        return replace(corpus, seeds=replace(given, rows=rows, ids=ids, types=types), whole=whole)


def word_bags(corpus: Corpus, mentions: int) -> list[tuple[Ints, Ints]]:
    """The (document, hash of a word) arrays of the words near mentions, and those of the whole texts.

    `corpus` holds some of the documents of a corpus with this many mentions.
    """
    found, nothing = read_surroundings(corpus, mentions), (np.empty(0, np.int32), np.empty(0, np.int32))
    hashes = hash_texts(found.words)
    bags = [nothing, *found.bags][-2:] if corpus.texts is not None else [*found.bags, nothing, nothing][:2]
    return [(document, hashes[word]) for document, word in bags]


def describe_documents(
    names: Profiles, named: tuple[Ints, Ints], bags: list[tuple[Ints, Ints]] | None, documents: int
) -> Floats:
    """(documents, features) for `Whole.context`, from the (document, name) and (document, word) arrays of a corpus.

    With no `bags`, no two documents have the same topic.
    """
    name, document, _ = sum_by_pair(named[1], named[0])
    blank = np.zeros(len(name), np.int32)
    groups = Groups(blank, name, document, document, blank, blank - 1, blank + 1)
    topics = document_topics(groups, name, bags, documents)
    return Scopes.of(groups, name, names, topics[document]).of_documents(document, topics)
