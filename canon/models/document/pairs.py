"""Distinct names in order of fullness, and the pairs of them that may be one entity."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from canon.arrays import Flags, Floats, Ints, Ragged, first_by, pair_keys, sorted_distinct
from canon.models.document.statements import STATEMENTS, Statements
from canon.names.compare import compare, feature
from canon.names.index import Keys, NameIndex, alike_within, name_keys
from canon.names.parsed import Kind, Role
from canon.names.profiles import IS_KEYED, Profiles

FULL_SEARCH = 20_000
"""Up to this many names, the search uses letter n-grams and its greatest limit and reach. Past it, both shrink."""
FULL_PASSAGES = 200_000
"""Past this many names, two full names are compared only if the search finds them, not for sharing a passage."""
LIMIT, REACH = (3, 12), (24, 200)
FULL, FULL_THING = 10, 0.5
"""What a second word adds to a name's place in the order: for a person, more than any number of uses could."""
USES_PER_STATEMENT = 4
MOST_USES = 500
"""Counts enter the features no higher than they commonly were in training."""
CORPUS_FEATURES = ("identical", "short uses", "full uses", "both repeated", "scanning errors", "core uses")
PASSAGE_FEATURES = (
    "short beside full",
    "full beside short",
    "passages shared",
    "short beside core",
    "short alone",
    "turned",
    *STATEMENTS,
)


def fullness(names: Profiles) -> Floats:
    """How much each name says: its words, of which initials count half, and `FULL` more if two are spelt out."""
    owner, words, role = Ragged(names.starts, names.word).owners, names.words, names.role

    def count(flags: Flags | Floats) -> Floats:
        return np.bincount(owner, flags, names.size).astype(np.float64)

    length = (words["end"] - words["first"])[names.word]
    is_initial = (length == 1) & (names.letters[words["first"][names.word]] < 128) & (role <= Role.LONE)
    said = np.minimum(count(IS_KEYED[role] * np.where(is_initial, 0.5, 1)), 4)
    is_full = count(IS_KEYED[role] & ~is_initial & (role != Role.SUFFIX)) >= 2
    titled = count(np.isin(role, [Role.SALUTATION, Role.OFFICE, Role.LEGAL])) > 0
    return said + np.where(is_full, FULL, 0.3 * titled + 0.1 * np.abs(names.sex)) + count(IS_KEYED[role] * length) / 1e4


def rank_names(spellings: Profiles, spelling: Ints, uses: Ints | None = None) -> tuple[Profiles, Ints, Floats]:
    """Merge the spellings that parse alike, and order the names so that each can stand for those before it.

    The fuller come first, but a much used name may pass a rare longer one, unless it is a person's lone name.
    `spelling` has an entry for each group. Returns the names, each spelling's name, and each name's uses.
    """
    name, distinct = pd.factorize(spellings.identity)
    first, used = first_by(name, len(distinct)), np.bincount(name[spelling], uses, len(distinct)).astype(np.float64)
    detail = fullness(spellings)[first]
    is_person = spellings.kind[first] == Kind.PER
    detail = np.where(is_person | (detail < FULL), detail, np.minimum(detail - FULL, 2) + detail / 100 + FULL_THING)
    order = np.argsort(-detail - np.where(is_person & (detail < FULL), 0.05, 0.8) * np.log1p(used), kind="stable")
    return spellings.take(first[order]).with_spread(), np.argsort(order).astype(np.int32)[name], used[order]


def _column(known: Floats, name: str) -> Floats:
    return known[:, (*CORPUS_FEATURES, *PASSAGE_FEATURES).index(name)]


def is_bearer(compared: Floats, known: Floats) -> Flags:
    """Whether the earlier name of each pair holds all the words of the later one, and more."""
    holds = feature(compared, "contained") > feature(compared, "same_core") + feature(compared, "only_loose")
    return holds & (_column(known, "turned") == 0)


def pair_features(
    short: Profiles, ones: Ints, full: Profiles, others: Ints, known: Floats, rivals: Ints | None = None
) -> Floats:
    """The comparison of each pair, what is `known` of it from `corpus_features`, and how it stands among its rivals.

    Rivals are the fuller names that hold all the words of one short name, so its pairs must all be given at once.
    `rivals` numbers the sets of competing pairs, if those are not the pairs of each short name.
    """
    compared = compare(short, ones, full, others)
    bears = is_bearer(compared, known)
    uses = np.exp(3 * _column(known, "core uses")) * bears
    owner = pd.factorize(ones if rivals is None else rivals)[0]
    top, second = np.zeros(len(ones), np.float32), np.zeros(len(ones), np.float32)
    np.maximum.at(top, owner, uses)
    np.maximum.at(second, owner, uses * (uses < top[owner]))
    top, runner_up = np.maximum(top[owner], 1), second[owner]
    standing = [bears * np.log(top / np.maximum(uses, 1)) / 3, runner_up / top, np.bincount(owner, bears)[owner] > 0]
    # Products that the network would be slow to find: much use says more of two names that fit each other.
    same_core, shared = feature(compared, "same_core"), _column(known, "passages shared")
    standing += [
        bears * shared,
        same_core * _column(known, "core uses"),
        bears * (uses == top) * np.log(top) / 3,
    ]
    # Another fitting name has the short one's title, and this one lacks it.
    fits = (feature(compared, "contained") > 0) & (_column(known, "identical") == 0)
    has_title = feature(compared, "shared", Role.OFFICE) + feature(compared, "shared", Role.SALUTATION) > 0
    standing.append((np.bincount(owner, bears & has_title)[owner] > 0) & fits & ~has_title)
    return np.hstack([compared, known, np.transpose(standing)], dtype=np.float32)


def corpus_features(
    identical: Flags, short_uses: Floats, full_uses: Floats, core_uses: Floats, noise: float = 0
) -> Floats:
    """(pairs, features) the `CORPUS_FEATURES` of each pair, followed by zeros for the `PASSAGE_FEATURES`.

    `core_uses` counts the full name with all its titles.
    """
    known = np.zeros((len(identical), len(CORPUS_FEATURES) + len(PASSAGE_FEATURES)), np.float32)
    repeated = np.minimum(np.minimum(short_uses, full_uses) - 1, 2).clip(0) / 2
    columns = identical, scaled_count(short_uses), scaled_count(full_uses), repeated, noise, scaled_count(core_uses)
    for column, values in enumerate(columns):
        known[:, column] = values
    return known


def scaled_count(count: Ints | Floats) -> Floats:
    return np.log(np.clip(count, 1, MOST_USES), dtype=np.float32) / 3


@dataclass(frozen=True)
class Pairs:
    """Name `short[i]` may stand for `full[i]`, which is itself or an earlier name. Pairs are in order of both."""

    names: Profiles
    short: Ints
    full: Ints
    starts: Ints  # (names + 1,) each name's first pair
    far: Ragged  # for each name, its pairs that are tried across passages, and not only within them
    known: Floats  # see `pair_features`

    def emptied(self) -> "Pairs":
        """The same names with no pairs, which take much memory and are of no use once they are weighed."""
        none, starts = np.empty(0, np.int32), np.zeros_like(self.starts)
        return Pairs(self.names, none, none, starts, Ragged(starts, none), self.known[none])

    def features(self, part: slice | Ints) -> Floats:
        """A much used word may come before its own long form. That pair is turned round for the comparison."""
        short, full, known = self.short[part], self.full[part], self.known[part]
        turned = _column(known, "turned") > 0
        ones, others = np.where(turned, full, short), np.where(turned, short, full)
        return pair_features(self.names, ones, self.names, others, known, rivals=short)


def nearest_names(names: Profiles, uses: Floats) -> tuple[Keys, Ragged]:
    """The names' keys, and for each name the earlier ones that are most like it."""
    ease = min(1, FULL_SEARCH / names.size)
    keys = name_keys(names, grams=ease == 1)
    limit, reach = (max(least, round(most * ease)) for least, most in (LIMIT, REACH))
    return keys, NameIndex.build(keys, uses).search(keys, limit, reach, before=np.arange(names.size))


def find_pairs(
    names: Profiles, uses: Floats, passages: Ragged, stated: Statements, typed: Flags, noise: float = 0
) -> tuple[Pairs, Floats]:
    """Pair each name with itself, its nearest neighbours, alike names in its passages, and those stated of it.

    `passages` lists each passage's names. Two names that are `typed` by the user pair only within their kind.
    Also returns, for each name in `passages`, the uses of the best-known full name like it in its passage, or 0
    if there is none or it is full itself.
    """
    every, (keys, nearest) = np.arange(names.size), nearest_names(names, uses)
    is_full, core = fullness(names) > FULL, pd.factorize(names.core)[0]
    later, earlier = alike_within(keys, *passages, ~is_full | (names.size <= FULL_PASSAGES)).T
    del keys
    beside, times = np.unique(pair_keys(passages.values[later], passages.values[earlier]), return_counts=True)
    core_uses, introducer = np.bincount(core, uses)[core], np.zeros(len(passages.values))
    introduces = is_full[passages.values[earlier]] & ~is_full[passages.values[later]]
    np.maximum.at(introducer, later[introduces], core_uses[passages.values[earlier[introduces]]])
    said = pair_keys(np.maximum(stated.one, stated.other), np.minimum(stated.one, stated.other))
    far = np.concatenate([pair_keys(every, every), pair_keys(nearest.owners, nearest.values), said[stated.is_alias]])

    pairs = sorted_distinct(np.concatenate([far, beside]))
    short, full = (pairs >> 32).astype(np.int32), (pairs & 0xFFFFFFFF).astype(np.int32)
    allowed = (names.kind[short] == names.kind[full]) | ~(typed[short] & typed[full])
    pairs, short, full = pairs[allowed], short[allowed], full[allowed]

    def total(wanted: Ints, amounts: Ints | int = 1) -> Floats:
        place = np.searchsorted(pairs, wanted).clip(max=len(pairs) - 1)
        return np.bincount(place, (pairs[place] == wanted) * amounts, len(pairs)).astype(np.float64, copy=False)

    own = Ragged.from_lengths(np.bincount(short, minlength=names.size), np.arange(len(short), dtype=np.int32))
    far_pairs, differ = own.keep(total(far) > 0), short != full
    del far
    known = corpus_features(~differ, uses[short], uses[full], core_uses[full], noise)

    def put(feature: str, values: Floats | Flags, places: Ints | slice = slice(None)) -> None:
        _column(known, feature)[places] = values

    alone = np.bincount(passages.values, introducer == 0, names.size)
    put("short alone", (alone / (uses + 3))[short])
    put("turned", is_full[short] & ~is_full[full])

    # These features are 0 unless the short name shares a passage with some name like it.
    together = total(beside, times) * differ
    met = np.flatnonzero((np.bincount(short, together) > 0)[short])
    together, same_core = together[met], pd.factorize(pair_keys(short[met], core[full[met]]))[0]
    short_uses, full_uses = np.maximum(uses[short[met]], 1), np.maximum(uses[full[met]], 1)
    put("short beside full", np.minimum(together / short_uses, 1), met)
    put("full beside short", np.minimum(together / full_uses, 1), met)
    put("passages shared", scaled_count(1 + together), met)
    put("short beside core", np.minimum(np.bincount(same_core, together)[same_core] / short_uses, 1), met)

    for kind, statement in enumerate(STATEMENTS):
        remarks = total(said[stated.kind == kind]) * differ
        made = np.flatnonzero(remarks)
        # One remark, which may be misread, cannot settle two names that are both used all the time.
        weight = USES_PER_STATEMENT / np.maximum(np.minimum(uses[short[made]], uses[full[made]]), 1)
        put(statement, np.minimum(remarks[made] * weight, 1), made)
    return Pairs(names, short, full, own.starts, far_pairs, known), introducer
