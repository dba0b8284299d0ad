"""Mentions and seed cells as the paper counts their words: van der Aster, Jean-Luc and J.R. are one word each."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Flags, Ints, Ragged, best_by
from canon.corpus.encoding import Corpus
from canon.names.parsed import NAME_ROLES, Kind, Names, Role
from canon.names.parsing import Parser
from canon.names.splitting import POSSESSIVE
from canon.names.words import flags, fold, is_han, number, strings, writing_quality


class WordTokens(NamedTuple):
    tokens: Ragged  # for each spelling, places in `forms`
    forms: list[str]  # words as written: "Sen.", "SEN", "Renée"
    form_word: Ints  # (forms,) places in `words`
    words: list[str]  # folded: "sen", "renee"
    shown: list[str]  # for each word, its best form
    seed_words: Ragged  # for cell `row * len(seeds.columns) + column`, its places in `words`


def _joins_next(names: Names) -> tuple[Flags, Flags]:
    """For each token, whether it makes one word with the next, and whether a space then stands between them."""
    forms, role, owner = strings(names.forms), names.role, names.tokens.owners
    before_name = np.roll(np.isin(role, (*NAME_ROLES, Role.PARTICLE)), -1) & (names.kind[owner] == Kind.PER)
    marked = flags(pc.match_substring_regex(forms, r"-$|^\pL+['’]$"))[names.form]
    is_link = flags(pc.is_in(pc.utf8_lower(forms), strings(["the", "of", "and", "&"])))[names.form]
    particle = (role == Role.PARTICLE) & before_name & ~is_link
    initial = flags(pc.match_substring_regex(forms, r"^\pL\.$"))[names.form] & np.isin(role, NAME_ROLES)
    is_last = np.append(owner[1:] != owner[:-1], True)[: len(role)]
    return (marked | particle | (initial & np.roll(initial, -1))) & ~is_last, particle & ~marked


def _written_words(names: Names) -> tuple[Ints, list[str]]:
    """How many words each name has, and all the words in order."""
    joins, spaced = _joins_next(names)
    nothing, space = (pa.scalar(text, pa.large_string()) for text in ("", " "))
    forms = strings(POSSESSIVE.sub("", form).replace("&", "and") for form in names.forms).take(names.form)
    pieces = pc.binary_join_element_wise(forms, pc.if_else(joins & spaced, space, nothing), nothing)
    ends = np.flatnonzero(~joins)
    words = pc.binary_join(pa.LargeListArray.from_arrays(np.append(0, ends + 1), pieces), nothing)
    return np.bincount(names.tokens.owners[ends], minlength=names.size), pc.utf8_rtrim(words, "-·").to_pylist()


def _cell_words(corpus: Corpus) -> list[list[str]]:
    cells = [cell for row in corpus.seeds.rows for cell in row]
    usual_kind = np.bincount(corpus.names.kind).argmax()
    lengths, words = _written_words(Parser().parse(cells, np.full(len(cells), usual_kind)))
    ends = np.cumsum(lengths).tolist()
    split = [words[end - length : end] for length, end in zip(lengths.tolist(), ends, strict=True)]
    # A Chinese cell is a whole name only where no column holds the surnames.
    has_surnames = any(len(cell) == 1 and is_han(cell) for cell in cells)
    return [[cell] if has_surnames and is_han(cell) else own for cell, own in zip(cells, split, strict=True)]


def word_tokens(corpus: Corpus) -> WordTokens:
    lengths, written = _written_words(corpus.names)
    cells = _cell_words(corpus)
    form, forms = number(written + [word for cell in cells for word in cell])
    form_word, words = number([fold(text) for text in forms])
    tokens = Ragged.from_lengths(lengths, form[: len(written)])
    seed_words = Ragged.from_lengths([len(cell) for cell in cells], form_word[form[len(written) :]])
    uses = np.bincount(tokens.values, np.bincount(corpus.spelling)[tokens.owners], len(forms))
    best = best_by(form_word, writing_quality(strings(forms)) + uses / (uses.sum() + 1), len(words))
    return WordTokens(tokens, forms, form_word, words, [forms[i] for i in best.tolist()], seed_words)
