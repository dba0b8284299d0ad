"""Ids and display names for rows."""

import re
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Floats, Ints, best_by, lookup, sum_by_pair
from canon.corpus.encoding import Corpus
from canon.names import lexicon
from canon.names.tokens import is_aside, is_han, is_initials
from canon.results.result import Result

_NAME_PARTS = "given", "middle", "family", "suffix"
_POSSESSIVE = r"\s?['’][sS]\s*$"


def entity_ids(row: Ints, order: Ints, seed_ids: Sequence[str], previous: Result | None) -> tuple[list[str], int]:
    """An id for each row, and the next number that no row has ever had.

    A seed keeps the id that it was given. Other rows inherit the id of the earlier row with which they share most
    mentions, and the rest are numbered in `order`. `row` is each mention's row, or -1.
    """
    ids = [*seed_ids, *[""] * (len(order) - len(seed_ids))]
    taken = set(seed_ids)
    following = 1
    if previous is not None:
        codes, earlier = previous.mentions["entity"].iloc[: len(row)].factorize()
        names, placed = earlier.tolist(), np.flatnonzero(row[: len(codes)] >= 0)
        now, before, shared = sum_by_pair(row[placed], codes[placed])
        largest = np.argsort(-shared, kind="stable")
        heirs = list(zip(now[largest].tolist(), (names[code] for code in before[largest].tolist()), strict=True))
        unmentioned = set(previous.seeds["entity"]) - set(names)
        heirs += [(r, name) for r, name in enumerate(previous.seeds["entity"][: len(seed_ids)]) if name in unmentioned]
        for r, name in heirs:
            if name and not ids[r] and name not in taken:
                ids[r] = name
                taken.add(name)
        following = previous.info["next_entity"]
    following = max([following, *(int(name[1:]) + 1 for name in seed_ids if re.fullmatch(r"e[0-9]{1,15}", name))])
    for r in order.tolist():
        if not ids[r]:
            ids[r] = f"e{following}"
            following += 1
    return ids, following


def _fitness(corpus: Corpus, spellings: pa.Array) -> Floats:
    """How good a name each spelling makes, in log odds: whole, in mixed case, accented and uninverted.

    A title spoils a full name and improves a lone one. Any other word that is no part of the name spoils both.
    """

    def flags(array: pa.Array) -> Floats:
        return array.to_numpy(zero_copy_only=False).astype(np.float64)

    def count(of_form: Iterable[bool]) -> Floats:
        return np.bincount(tokens.owners, np.fromiter(of_form, np.bool_)[tokens.values], tokens.size).astype(float)

    tokens, titles = corpus.tokens, lexicon.titles() - lexicon.titles_mostly_names()
    is_title = np.array([word in titles or lexicon.is_compound_title(word) for word in corpus.words], np.bool_)
    titled = count(is_title[corpus.form_word] & ~(aside := np.fromiter(map(is_aside, corpus.forms), np.bool_)))
    other = count(aside) + np.bincount(tokens.owners, corpus.epithets, tokens.size)
    names = tokens.lengths - titled - other
    marked = flags(pc.match_substring_regex(spellings, rf'[,"“(/]|{_POSSESSIVE}'))
    spoilt = 3 * (titled * (names > 1) + other + marked)
    return (
        6 * np.minimum(names - count(map(is_initials, corpus.forms)) / 2, 2)
        + np.minimum(titled, 1) * (names < 2)
        - np.minimum(spoilt, 4 + spoilt / 30)
        - 4 * flags(pc.or_(pc.utf8_is_upper(spellings), pc.utf8_is_lower(spellings)))
        + 1.5 * flags(pc.match_substring_regex(spellings, r"[\x{c0}-\x{24f}\x{300}-\x{36f}\x{1e00}-\x{1eff}]"))
    )


def display_names(corpus: Corpus, row: Ints, size: int) -> list[str]:
    """Each row's best spelling. A seed with no mentions is named by its cells of names, or else by all of them."""
    placed = row >= 0
    spellings = pa.array(corpus.spellings, pa.large_string())
    owner, spelling, count = sum_by_pair(row[placed], corpus.spelling[placed])
    best = lookup(spelling, best_by(owner, np.log(count) + _fitness(corpus, spellings)[spelling], size))
    chosen = pc.replace_substring_regex(spellings.take(pa.array(best, mask=best < 0)), _POSSESSIVE, "")
    names = pc.replace_substring_regex(pc.utf8_trim_whitespace(chosen), r"\s+", " ").to_pylist()
    named = [lexicon.column_hint(column) in _NAME_PARTS for column in corpus.seeds.columns]
    for r, cells in enumerate(corpus.seeds.rows):
        parts = [*filter(None, compress(cells, named))] or [*filter(None, cells)]
        names[r] = names[r] or ("" if is_han("".join(parts)) else " ").join(parts)
    return [name or "" for name in names]
