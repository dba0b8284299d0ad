"""The fitted model: what a run learned, kept so that new names are scored as the run would have scored them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from canon.arrays import Floats, Ints, Ragged, best_by, pair_keys, sum_by_pair
from canon.models.document.network import Weights, default_weights, list_log_odds
from canon.models.document.pairs import corpus_features, fullness, pair_features, rank_names
from canon.names.index import NameIndex, name_keys
from canon.names.parsed import Kind
from canon.names.parsing import Parser
from canon.names.profiles import Profiles, profile

NAMES_SEARCHED, REACH = 24, 400
PAIRS_AT_ONCE = 50_000


class Matches(NamedTuple):
    """Query `query[i]` may be row `row[i]`. Pairs are in order of query and then of row."""

    query: Ints
    row: Ints
    terms: Floats  # (pairs, 2) the log odds against an entity of no row, from the `name` and from its `popularity`
    name: Ints  # the row's name that fits best


def kind_numbers(types: Sequence[str]) -> Ints:
    """The `Kind` of each type code, or -1 for a blank one."""
    codes, distinct = pd.factorize(np.array(types, object))
    return np.array([Kind.__members__.get(own, Kind.OTHER) if own else -1 for own in distinct], np.int8)[codes]


@dataclass(frozen=True)
class FittedModel:
    """The names of a table's rows, with the parser and the weights that compare other names with them."""

    parser: Parser
    weights: Weights
    names: Profiles
    uses: Floats  # (names,)
    rows: Ragged  # for each name, the rows that have it
    share: Floats  # beside `rows.values`: the row's share of the name's uses
    spelling_name: Ints  # for each spelling given to `of`, its name

    @classmethod
    def of(
        cls,
        spellings: Sequence[str],
        types: Sequence[str],
        row: Ints,
        uses: Ints,
        saved: Mapping[str, NDArray[Any]] = {},
    ) -> "FittedModel":
        """Row `row[i]` is called `spellings[i]` in `uses[i]` documents. A type may be blank.

        `saved` is what `Model.fitted` gave. Without it, the parser learns from these spellings and the weights are
        those that ship, so that a list, or a result of another model or format, serves as well as a run.
        """
        spellings, kinds = list(spellings), kind_numbers(types)
        parser = Parser.from_arrays(saved) if "votes" in saved else Parser.fit(spellings, kinds)
        weights = Weights.from_arrays(saved) if Weights.are_in(saved) else default_weights()
        names, name, used = rank_names(profile(parser.parse(spellings, kinds)), np.arange(len(row)), uses)
        owner, holder, count = sum_by_pair(name, row, uses)
        return cls(
            parser, weights, names, used, Ragged.from_pairs(owner, holder, names.size), count / used[owner], name
        )

    @cached_property
    def index(self) -> NameIndex:
        return NameIndex.build(name_keys(self.names, grams=True), self.uses)

    @cached_property
    def _core_uses(self) -> Floats:
        core = pd.factorize(self.names.core)[0]
        return np.bincount(core, self.uses)[core]

    def read(self, texts: Sequence[str], types: Sequence[str]) -> Profiles:
        """Parse new names, as queries for the other methods."""
        return profile(self.parser.parse(list(texts), kind_numbers(types))).with_spread(self.names)

    def candidates(self, queries: Profiles, limit: int = NAMES_SEARCHED) -> Matches:
        """The rows that hold the `limit` names most like each query, however unlikely they are, with their scores."""
        nearest = self.index.search(name_keys(queries, grams=True), limit, REACH)
        return self._weigh(queries, nearest)

    def score(self, queries: Profiles, query: Ints, row: Ints) -> Floats:
        """(pairs, 2) the terms of `Matches` for chosen pairs of a query and a row. A row with no name has -inf."""
        held = Ragged.from_pairs(self.rows.values, self.rows.owners, max(row.max(), self.rows.values.max()) + 1).take(
            row
        )
        found = self._weigh(queries, Ragged.from_pairs(*sum_by_pair(query[held.owners], held.values)[:2], queries.size))
        place = pd.Index(pair_keys(found.query, found.row)).get_indexer(pair_keys(query, row))
        return np.vstack([found.terms, [-np.inf, 0]])[place]

    def _weigh(self, queries: Profiles, names: Ragged) -> Matches:
        query, name = names.owners, names.values
        cuts = np.unique(names.starts[query[::PAIRS_AT_ONCE]])[1:]
        parts = [self._log_odds(queries, *own) for own in zip(np.split(query, cuts), np.split(name, cuts), strict=True)]
        places = Ragged(self.rows.starts, np.arange(len(self.share), dtype=np.int32)).take(name)
        pair, row = places.owners, self.rows.values[places.values]
        log_odds = np.concatenate(parts)[pair]
        keys, match = np.unique(pair_keys(query[pair], row), return_inverse=True)
        weighted = log_odds + np.log(self.share[places.values])
        best = best_by(match, weighted, len(keys))
        total = weighted[best] + np.log(np.bincount(match, np.exp(weighted - weighted[best][match])))
        return Matches(
            query[pair[best]], row[best], np.column_stack([log_odds[best], total - log_odds[best]]), name[pair[best]]
        )

    def _log_odds(self, queries: Profiles, query: Ints, name: Ints) -> Floats:
        """As in a run, the less full name of each pair is the one that is resolved."""
        log_odds, once = np.empty(len(query), np.float32), np.ones(len(query))
        identical = queries.identity[query] == self._identity[name]
        is_fuller = fullness(queries)[query] > self._fullness[name]
        for turned in False, True:
            part = np.flatnonzero(is_fuller == turned)
            uses = (self.uses[name], once, once) if turned else (once, self.uses[name], self._core_uses[name])
            known = corpus_features(identical[part], *(own[part] for own in uses))
            sides = [(queries, query[part]), (self.names, name[part])][:: -1 if turned else 1]
            rivals = np.arange(len(part)) if turned else query[part]
            log_odds[part] = list_log_odds(pair_features(*sides[0], *sides[1], known, rivals), self.weights.links)
        return log_odds

    @cached_property
    def _identity(self) -> Ints:
        return self.names.identity

    @cached_property
    def _fullness(self) -> Floats:
        return fullness(self.names)
