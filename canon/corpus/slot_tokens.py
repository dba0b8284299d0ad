"""The tokens that models/document/readings.py puts in slots. Nothing else reads them."""

from typing import NamedTuple

import numpy as np

from canon.arrays import Flags, Ints, Ragged, best_by, first_by
from canon.corpus.seeds import Seeds
from canon.names import lexicon
from canon.names.tokens import NameSplitter, split_names
from canon.names.words import fold, is_han, number, strings, writing_quality


class Tokenised(NamedTuple):
    tokens: Ragged
    forms: list[str]
    form_word: Ints
    words: list[str]
    shown: list[str]
    seed_words: Ragged


def epithets(read: Tokenised) -> Flags:
    """For each token, whether it is a plain word in lower case before the capitals, as in the late Ada Kell."""
    tokens, lower = read.tokens, np.array([form.islower() for form in read.forms], np.bool_)
    plain = np.zeros(len(read.forms), np.bool_)
    plain[lower] = [_is_no_name(read.words[word]) for word in read.form_word[lower].tolist()]
    capital = np.flatnonzero(~lower[tokens.values])
    first_capital = first_by(tokens.owners[capital], tokens.size, capital)
    return plain[tokens.values] & (np.arange(len(tokens.values)) < first_capital[tokens.owners])


def _is_no_name(word: str) -> bool:
    bearers = lexicon.name_frequencies().get(word)
    given = bearers is not None and bearers.female + bearers.male > bearers.surname
    binds = word in lexicon.titles() or word in lexicon.particles() or word == "of"
    return word in ("his", "her") or (word.isalpha() and not (given or binds))


def _are_people(seeds: Seeds) -> bool:
    """Whether mentions with no type are to be split as people's names. Only Chinese needs to be told."""
    cells = [cell for row in seeds.rows for cell in row if is_han(cell)]
    hints = set(map(lexicon.column_hint, seeds.columns))
    if hints & {"given", "family"}:
        return True
    return "legal" not in hints and (
        not cells or any(cell[0] in lexicon.chinese_surnames() and len(cell) <= 3 for cell in cells)
    )


def tokenise(
    spellings: list[str], spelling: Ints, spelling_type: Ints, types: list[str], seed_table: Seeds
) -> Tokenised:
    cells = [cell for row in seed_table.rows for cell in row]
    people = _are_people(seed_table)
    personal = np.array([name == "PER" or (people and not name) for name in types])[spelling_type]
    # A Chinese cell is a whole name only where no column holds the surnames.
    has_surnames = any(map(is_han, cells)) and not lexicon.chinese_surnames().isdisjoint(cells)
    whole_cells = np.array([people and not (has_surnames and is_han(cell)) for cell in cells], np.bool_)
    names = strings([*spellings, *cells])
    places, forms = split_names(names, np.append(personal, whole_cells), NameSplitter(cells))
    form_word, words = number([fold(form) for form in forms])
    tokens = places.take(np.arange(len(spellings)))
    cell_forms = places.take(np.arange(len(spellings), len(names)))

    uses = np.bincount(tokens.values, np.bincount(spelling)[tokens.owners], len(forms))
    best = best_by(form_word, writing_quality(strings(forms)) + uses / (uses.sum() + 1), len(words))
    shown = [forms[i].strip('"(') for i in best.tolist()]
    return Tokenised(tokens, forms, form_word, words, shown, Ragged(cell_forms.starts, form_word[cell_forms.values]))
