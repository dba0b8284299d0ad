"""Mentions, seeds and documents as flat arrays, which every model shares."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Flags, Ints, Ragged, best_by, first_by, pair_keys
from canon.corpus.frames import as_arrow, document_problems, mention_problems
from canon.corpus.seeds import Seeds, default_seeds, read_seed_table, seed_problems
from canon.errors import InputError
from canon.io.conversion import type_name
from canon.names import lexicon
from canon.names.tokens import NameSplitter, is_han, split_names
from canon.names.words import fold, folded, number, split_running_text
from canon.threads import meanwhile

CONTEXT_WIDTH = 5
USUAL_GAP = 150
"""Characters between two mentions, assumed where the input has no offsets."""


@dataclass(frozen=True)
class Corpus:
    """Encoded input. A spelling is a distinct pair of mention text and type."""

    spelling: Ints  # (mentions,)
    document: Ints  # (mentions,) a mention with no doc_id is a document of its own
    position: Ints  # (mentions,) its offset in the document, or an estimate from the order of the rows
    left: pa.Array  # (mentions,) the text before each mention, "" if not given
    right: pa.Array
    texts: pa.Array | None  # (documents,) whole texts, "" if not given; documents with no mention come last

    spellings: list[str]
    spelling_type: Ints  # (spellings,) places in `types`
    types: list[str]  # in capitals, with PERSON as PER and ORGANIZATION as ORG; "" if not given
    tokens: Ragged  # for each spelling, places in `forms`; empty if the mention holds no word

    forms: list[str]  # tokens as written: "Sen.", "SEN", "Renée"
    form_word: Ints  # (forms,) places in `words`
    words: list[str]  # folded tokens of the mentions and the seeds: "sen", "renee"
    shown: list[str]  # for each word, its best form

    seeds: Seeds
    seed_words: Ragged  # for cell `row * len(seeds.columns) + column`, its places in `words`

    @property
    def context(self) -> Ints:
        """(mentions, 2 * CONTEXT_WIDTH) places in `context_words`, the left side first; -1 pads."""
        return self._context[0]

    @property
    def context_words(self) -> list[str]:
        """Folded, with no punctuation."""
        return self._context[1]

    @cached_property
    def epithets(self) -> Flags:
        """For each token, whether it is a plain word in lower case before the capitals, as in the late Ada Kell."""
        tokens, lower = self.tokens, np.array([form.islower() for form in self.forms], np.bool_)
        plain = np.zeros(len(self.forms), np.bool_)
        plain[lower] = [_is_no_name(self.words[word]) for word in self.form_word[lower].tolist()]
        capital = np.flatnonzero(~lower[tokens.values])
        first_capital = first_by(tokens.owners[capital], tokens.size, capital)
        return plain[tokens.values] & (np.arange(len(tokens.values)) < first_capital[tokens.owners])

    @cached_property
    def _context(self) -> tuple[Ints, list[str]]:
        size = len(self.spelling)
        (starts, values), words = folded(split_running_text(pa.concat_arrays([self.left, self.right])))
        steps = np.arange(CONTEXT_WIDTH)
        before = starts[1 : size + 1, None] - CONTEXT_WIDTH + steps
        after = starts[size:-1, None] + steps
        before[before < starts[:size, None]] = -1
        after[after >= starts[size + 1 :, None]] = -1
        return np.append(values, np.int32(-1))[np.hstack([before, after])], words


def _is_no_name(word: str) -> bool:
    bearers = lexicon.name_frequencies().get(word)
    given = bearers is not None and bearers.female + bearers.male > bearers.surname
    binds = word in lexicon.titles() or word in lexicon.particles() or word == "of"
    return word in ("his", "her") or (word.isalpha() and not (given or binds))


def _column(mentions: pd.DataFrame, name: str) -> pa.Array:
    if name in mentions.columns:
        return as_arrow(mentions[name])
    return pa.repeat(pa.scalar("", pa.large_string()), len(mentions))


def _encode(texts: pa.Array) -> tuple[Ints, pa.Array]:
    encoded = texts.dictionary_encode()
    return encoded.indices.to_numpy(), encoded.dictionary


def _documents(mentions: pd.DataFrame, documents: pd.DataFrame | None) -> tuple[Ints, pa.Array | None]:
    ids = pc.utf8_trim_whitespace(_column(mentions, "doc_id"))
    codes, _ = _encode(ids)
    blank = pc.equal(ids, "").to_numpy(zero_copy_only=False)
    document = pd.factorize(np.where(blank, -1 - np.arange(len(ids)), codes))[0].astype(np.int32)
    if documents is None:
        return document, None
    own_ids = ids.take(first_by(document, int(document.max()) + 1))
    given_ids, texts = pc.utf8_trim_whitespace(as_arrow(documents["doc_id"])), as_arrow(documents["text"])
    unmentioned = texts.filter(pc.invert(pc.is_in(given_ids, own_ids)))
    return document, pa.concat_arrays([texts.take(pc.index_in(own_ids, given_ids)).fill_null(""), unmentioned])


def _positions(mentions: pd.DataFrame) -> Ints:
    if "start" in mentions.columns:
        starts = pc.utf8_trim_whitespace(pc.replace_substring(as_arrow(mentions["start"]), ".0", ""))
        if pc.all(pc.ascii_is_decimal(starts)).as_py() and pc.max(pc.binary_length(starts)).as_py() < 16:
            return starts.cast(pa.int64()).to_numpy()
    return np.arange(len(mentions)) * USUAL_GAP


def _are_people(seeds: Seeds) -> bool:
    """Whether mentions with no type are to be split as people's names. Only Chinese needs to be told."""
    cells = [cell for row in seeds.rows for cell in row if is_han(cell)]
    hints = set(map(lexicon.column_hint, seeds.columns))
    if hints & {"given", "family"}:
        return True
    return "legal" not in hints and (
        not cells or any(cell[0] in lexicon.chinese_surnames() and len(cell) <= 3 for cell in cells)
    )


def writing_quality(texts: list[str]) -> Ints:
    """How fit each text is to be shown: mixed case comes first, then accents."""
    quality = (2 * (text != text.upper() and text != text.lower()) + _has_accent(text) for text in texts)
    return np.fromiter(quality, np.int64, len(texts))


def _has_accent(text: str) -> bool:
    return not text.isascii() and any(c.isalpha() and not c.isascii() for c in text)


def encode(mentions: pd.DataFrame, seeds: pd.DataFrame | None = None, documents: pd.DataFrame | None = None) -> Corpus:
    """Check and encode the input. Raises one `InputError` that lists every problem."""
    problems = mention_problems(mentions) + ([] if seeds is None else seed_problems(seeds))
    if documents is not None:
        problems += document_problems(documents, mentions)
    if problems:
        raise InputError(problems)
    seed_table = (
        replace(read_seed_table(default_seeds(mentions)), given=False) if seeds is None else read_seed_table(seeds)
    )
    cells = [cell for row in seed_table.rows for cell in row]

    numbered = meanwhile(lambda: (*_documents(mentions, documents), _positions(mentions)))
    text_code, texts = _encode(_column(mentions, "mention"))
    raw_type, raw_types = _encode(_column(mentions, "type"))
    type_code, types = number([type_name(name) for name in raw_types.to_pylist()])
    spelling, keys = pd.factorize(pair_keys(text_code, type_code[raw_type]))
    spelling_type = (keys & 0xFFFFFFFF).astype(np.int32)
    spellings = texts.take(keys >> 32)

    people = _are_people(seed_table)
    personal = np.array([name == "PER" or (people and not name) for name in types])[spelling_type]
    # A Chinese cell is a whole name only where no column holds the surnames.
    has_surnames = any(map(is_han, cells)) and not lexicon.chinese_surnames().isdisjoint(cells)
    whole_cells = np.array([people and not (has_surnames and is_han(cell)) for cell in cells], np.bool_)
    names = pa.concat_arrays([spellings, pa.array(cells, pa.large_string())])
    places, forms = split_names(names, np.append(personal, whole_cells), NameSplitter(cells))
    form_word, words = number([fold(form) for form in forms])
    tokens = places.take(np.arange(len(spellings)))
    cell_forms = places.take(np.arange(len(spellings), len(names)))

    uses = np.bincount(tokens.values, np.bincount(spelling)[tokens.owners], len(forms))
    best = best_by(form_word, writing_quality(forms) + uses / (uses.sum() + 1), len(words))
    document, document_texts, position = numbered.result()
    return Corpus(
        spelling=spelling.astype(np.int32),
        document=document,
        position=position,
        left=_column(mentions, "left"),
        right=_column(mentions, "right"),
        texts=document_texts,
        spellings=spellings.to_pylist(),
        spelling_type=spelling_type,
        types=types,
        tokens=tokens,
        forms=forms,
        form_word=form_word,
        words=words,
        shown=[forms[i].strip('"(') for i in best.tolist()],
        seeds=seed_table,
        seed_words=Ragged(cell_forms.starts, form_word[cell_forms.values]),
    )
