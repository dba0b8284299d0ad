"""The fitted model: what a run learned, kept so that new names are scored as the run would have scored them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from canon.arrays import Flags, Floats, Ints, Ragged, best_by, first_by, pair_keys, sum_by_pair
from canon.models.document.conflicts import LOG_CONFLICT, MIDDLE_INITIAL, conflict_keys
from canon.models.document.network import Weights, default_weights, list_log_odds
from canon.models.document.pairs import FULL, corpus_features, fullness, pair_features, rank_names
from canon.names.index import NameIndex, name_keys
from canon.names.parsed import Kind, Role
from canon.names.parsing import Parser
from canon.names.profiles import IS_KEYED, Profiles, profile

NAMES_SEARCHED, NAMES_MATCHED = 24, 40
REACH, NAMES_FOR_EACH_REACHED = 400, 200
"""Of the names with one key, a search looks at `REACH`, or in a long list at one for every so many of the list's."""
RARE_WORDS = 1.3
"""The power of a candidate's share of the best TF-IDF overlap, by which `match` multiplies its odds. The network's
features count a word's holders only up to a few dozen, which is too few to choose among a long list's entries."""
PAIRS_AT_ONCE = 20_000
OTHER_KIND = -1.0
"""The log odds that a full name with no type is of another kind than its words suggest."""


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


def _has_middle_initial(names: Profiles) -> Flags:
    is_initial = (names.words["end"] - names.words["first"] == 1)[names.word] & (names.role == Role.MIDDLE)
    return np.bincount(Ragged(names.starts, names.word).owners, is_initial, names.size) > 0


def _with_row(key: Ints, row: Ints) -> Ints:
    return key * 0x2545F4914F6CDD1D + row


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
    saved_index: NameIndex | None = None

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
        weights = default_weights()
        if Weights.are_in(saved) and saved["links.linear"].shape == weights.links.linear.shape:
            weights = Weights.from_arrays(saved)
        names, name, used = rank_names(profile(parser.parse(spellings, kinds)), np.arange(len(row)), uses)
        owner, holder, count = sum_by_pair(name, row, uses)
        return cls(
            parser, weights, names, used, Ragged.from_pairs(owner, holder, names.size), count / used[owner], name
        )

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """The parser, the names and their index, as plain arrays. The weights are left out."""
        arrays = {"uses": self.uses, "share": self.share, "spelling_name": self.spelling_name}
        for label, part in ("names", self.names), ("rows", self.rows), ("index", self.index):
            arrays |= {f"{label}.{field}": array for field, array in part._asdict().items()}
        return arrays | self.parser.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "FittedModel":
        """What `to_arrays` saved, with the weights that ship."""

        def part(label: str, shape: Any) -> Any:
            return shape(*(arrays[f"{label}.{field}"] for field in shape._fields))

        own = part("names", Profiles), arrays["uses"], part("rows", Ragged), arrays["share"], arrays["spelling_name"]
        return cls(Parser.from_arrays(arrays), default_weights(), *own, part("index", NameIndex))

    @cached_property
    def index(self) -> NameIndex:
        return self.saved_index or NameIndex.build(name_keys(self.names, grams=True), self.uses)

    @cached_property
    def _core_uses(self) -> Floats:
        core = pd.factorize(self.names.core)[0]
        return np.bincount(core, self.uses)[core]

    def read(self, texts: Sequence[str], types: Sequence[str]) -> Profiles:
        """Parse new names, as queries for the other methods."""
        return profile(self.parser.parse(list(texts), kind_numbers(types))).with_spread(self.names)

    def candidates(self, queries: Profiles, limit: int = NAMES_SEARCHED) -> Matches:
        """The rows that hold the `limit` names most like each query, however unlikely they are, with their scores."""
        query, name, _ = self._nearest(queries, limit)
        return self._matches(queries, query, name)

    def match(self, texts: Sequence[str], types: Sequence[str]) -> Matches:
        """Read names and find their candidates. One with no type is also read as each candidate's kind."""
        queries = self.read(texts, types)
        query, name, overlap = self._nearest(queries, NAMES_MATCHED)
        differs = (kind_numbers(types) < 0)[query] & (queries.kind[query] != self.names.kind[name])
        log_odds, detail = np.empty(len(query), np.float32), fullness(queries)
        log_odds[~differs] = self._log_odds(queries, detail, query[~differs], name[~differs])
        if differs.any():
            keys, reading = np.unique(pair_keys(query[differs], self.names.kind[name[differs]]), return_inverse=True)
            again = self.read([texts[i] for i in keys >> 32], [Kind(kind).name for kind in keys & 0xFF])
            order = np.argsort(reading, kind="stable")
            places = np.flatnonzero(differs)[order]
            log_odds[places] = self._log_odds(again, fullness(again), reading[order], name[places])
            log_odds[places] += OTHER_KIND * (detail > FULL)[query[places]]
        best = overlap[best_by(query, overlap, queries.size)[query]]
        return self._by_row(queries, detail, query, name, log_odds + RARE_WORDS * np.log((1 + overlap) / (1 + best)))

    def score(self, queries: Profiles, query: Ints, row: Ints) -> Floats:
        """(pairs, 2) the terms of `Matches` for chosen pairs of a query and a row. A row with no name has -inf."""
        size = max(row.max(initial=0), self.rows.values.max(initial=0)) + 1
        held = Ragged.from_pairs(self.rows.values, self.rows.owners, size).take(row)
        asked, name, _ = sum_by_pair(query[held.owners], held.values)
        found = self._matches(queries, asked, name)
        place = pd.Index(pair_keys(found.query, found.row)).get_indexer(pair_keys(query, row))
        return np.vstack([found.terms, [-np.inf, 0]])[place]

    @cached_property
    def is_full(self) -> Flags:
        """(names,) Whether at least two words of the name are spelt out."""
        return self._fullness > FULL

    @cached_property
    def long_form(self) -> Ints:
        """Beside `rows.values`: a full name of the row for which this name is short, as Kell is for Ada Kell, or -1."""
        name, row = self.rows.owners, self.rows.values
        words = Ragged(self.names.starts, self.names.word).keep(IS_KEYED[self.names.role])
        short = np.flatnonzero(~self.is_full[name])
        full = np.flatnonzero(self.is_full[name] & np.isin(row, row[short]))
        full = full[np.argsort(-self.uses[name[full]], kind="stable")]
        held, needed = words.take(name[full]), words.take(name[short])
        code, known = pd.factorize(pair_keys(row[full[held.owners]], held.values))
        holder = np.append(first_by(code, len(known), np.arange(len(code))), -1)
        place = holder[pd.Index(known).get_indexer(pair_keys(row[short[needed.owners]], needed.values))]
        found = np.full(len(name), -1, np.int32)
        found[short[needed.owners[place >= 0]]] = name[full[held.owners[place[place >= 0]]]]
        return found

    def _holders(self, name: Ints) -> Ragged:
        """For each of these names, its places in `rows.values`."""
        return Ragged.from_lengths(self.rows.lengths_of(name), self.rows.places(name))

    def _nearest(self, queries: Profiles, limit: int) -> tuple[Ints, Ints, Floats]:
        """Pairs of a query and a name, in order, with their overlap. A short form brings its long form."""
        reach = max(REACH, self.names.size // NAMES_FOR_EACH_REACHED)
        nearest, overlap = self.index.overlaps(name_keys(queries, grams=True), limit, reach)
        holders = self._holders(nearest.values)
        longer = self.long_form[holders.values]
        source = np.append(np.arange(len(overlap)), holders.owners[longer >= 0])
        name = np.append(nearest.values, longer[longer >= 0])
        first = np.unique(pair_keys(nearest.owners[source], name), return_index=True)[1]
        return nearest.owners[source[first]], name[first], overlap[source[first]]

    def _matches(self, queries: Profiles, query: Ints, name: Ints) -> Matches:
        detail = fullness(queries)
        return self._by_row(queries, detail, query, name, self._log_odds(queries, detail, query, name))

    def _by_row(self, queries: Profiles, detail: Floats, query: Ints, name: Ints, log_odds: Floats) -> Matches:
        """Add up the odds of each row's names. A row's short form says nothing for a query that says more.

        `detail` is the `fullness` of the queries.
        """
        holders = self._holders(name)
        says_more = detail[query] > self._fullness[name] + 0.05
        pair, place = holders.owners, holders.values
        only_titles = (detail < 0.5)[query] & (queries.identity[query] != self._identity[name])
        kept = ~only_titles[pair] & (~says_more[pair] | (self.long_form[place] < 0))
        pair, place = pair[kept], place[kept]
        row, log_odds = self.rows.values[place], log_odds[pair]
        keys, match = np.unique(pair_keys(query[pair], row), return_inverse=True)
        weighted = log_odds + np.log(self.share[place])
        best = best_by(match, weighted, len(keys))
        total = weighted[best] + np.log(np.bincount(match, np.exp(weighted - weighted[best][match])))
        query, row, name = query[pair[best]], row[best], name[pair[best]]
        by_name = log_odds[best] + LOG_CONFLICT * self._conflicts(queries, query, row, name)
        return Matches(query, row, np.column_stack([by_name, total - log_odds[best]]), name)

    @cached_property
    def _row_keys(self) -> list[tuple[pd.Index, Flags]]:
        """For each of the `conflict_keys`, hashes of the rows with their values, and whether each row has a value."""
        found, row = [], self.rows.values
        for key in conflict_keys(self.names):
            key = key[self.rows.owners]
            found.append((pd.Index(_with_row(key, row)[key != 0]).unique(), np.bincount(row, key != 0) > 0))
        return found

    def _conflicts(self, queries: Profiles, query: Ints, row: Ints, name: Ints) -> Flags:
        """Whether the query has a middle initial, a suffix or the like, and the row's names have only others."""
        differs = np.zeros(len(row), np.bool_)
        # Middle names that are both spelt out are left to the network, which knows that Yusuf is Jusuf.
        has_initial = _has_middle_initial(queries)[query] | self._has_middle_initial[name]
        for place, (key, (held, has_one)) in enumerate(zip(conflict_keys(queries), self._row_keys, strict=True)):
            both = np.flatnonzero((key[query] != 0) & has_one[row] & (has_initial | (place != MIDDLE_INITIAL)))
            differs[both] |= held.get_indexer(_with_row(key[query[both]], row[both])) < 0
        return differs

    def _log_odds(self, queries: Profiles, detail: Floats, query: Ints, name: Ints) -> Floats:
        """The log odds of pairs that are in order of query. `detail` is the `fullness` of the queries."""
        identical = queries.identity[query] == self._identity[name]
        is_fuller = detail[query] > self._fullness[name]
        log_odds = np.empty(len(query), np.float32)
        cuts = np.unique([*np.searchsorted(query, query[::PAIRS_AT_ONCE]), len(query)])
        for first, end in pairwise(cuts):
            # As in a run, the less full name of each pair is the one that is resolved.
            for turned in False, True:
                part = first + np.flatnonzero(is_fuller[first:end] == turned)
                own, once = name[part], np.ones(len(part))
                uses = (self.uses[own], once, once) if turned else (once, self.uses[own], self._core_uses[own])
                sides = [(queries, query[part]), (self.names, own)][:: -1 if turned else 1]
                rivals = np.arange(len(part)) if turned else query[part]
                features = pair_features(*sides[0], *sides[1], corpus_features(identical[part], *uses), rivals)
                log_odds[part] = list_log_odds(features, self.weights.links)
        return log_odds

    @cached_property
    def _has_middle_initial(self) -> Flags:
        return _has_middle_initial(self.names)

    @cached_property
    def _identity(self) -> Ints:
        return self.names.identity

    @cached_property
    def _fullness(self) -> Floats:
        return fullness(self.names)
