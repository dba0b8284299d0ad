"""Mentions, seeds and documents as flat arrays, which every model shares."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Flags, Floats, Ints, first_by, pair_keys
from canon.corpus.frames import as_arrow, document_problems, mention_problems
from canon.corpus.seeds import Seeds, default_seeds, read_seed_table, seed_problems
from canon.errors import InputError
from canon.io.annotations.conversion import type_name
from canon.names.kinds.usage import Mentions
from canon.names.parsed import Names, Role, kind_of
from canon.names.parsing import Parser
from canon.names.words import flags, folded, number, split_running_text, strings
from canon.parallel import meanwhile

CONTEXT_WIDTH = 5
USUAL_GAP = 150
"""Characters between two mentions, assumed where the input has no offsets."""


class Whole(NamedTuple):
    """What one block knows of the corpus that it is a part of. Only the model can read it."""

    scheme: Any  # how names are parsed, and which columns they fill
    context: Floats | None  # (mentions, features) of each mention's document; None if the corpus is a bare list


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

    seeds: Seeds
    table: pd.DataFrame  # the mentions as they were given, for their other columns
    whole: Whole | None = None  # only for a block

    @cached_property
    def wordless(self) -> Flags:
        """For each spelling, whether it has no letter and no digit."""
        return ~flags(pc.match_substring_regex(strings(self.spellings), r"[\pL\p{Nd}]"))

    @property
    def kinds(self) -> Ints:
        """The `Kind` that each spelling's type gives it, or -1 if it has no type."""
        return np.array([kind_of(name) for name in self.types], np.int8)[self.spelling_type]

    def parse(self, kinds: Ints, known_roles: Mapping[str, Role]) -> tuple[Parser, Names]:
        """Fit a parser to the spellings, and parse them. The first result is kept as `names`."""
        mentions = Mentions(self.spelling, self.document, self.left, self.right)
        parser = Parser.fit(self.spellings, kinds, np.bincount(self.spelling), known_roles, mentions)
        names = parser.parse(self.spellings, kinds)
        self.__dict__.setdefault("names", names)
        return parser, names

    @cached_property
    def names(self) -> Names:
        """The parsed spellings, as the model read them, or else as they read with no help from seeds."""
        return self.parse(self.kinds, {})[1]

    @property
    def context(self) -> Ints:
        """(mentions, 2 * CONTEXT_WIDTH) places in `context_words`, the left side first; -1 pads."""
        return self._context[0]

    @property
    def context_words(self) -> list[str]:
        """Folded, with no punctuation."""
        return self._context[1]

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

    numbered = meanwhile(lambda: (*_documents(mentions, documents), _positions(mentions)))
    text_code, texts = _encode(_column(mentions, "mention"))
    raw_type, raw_types = _encode(_column(mentions, "type"))
    type_code, types = number([type_name(name) for name in raw_types.to_pylist()])
    spelling, keys = pd.factorize(pair_keys(text_code, type_code[raw_type]))
    spelling_type = (keys & 0xFFFFFFFF).astype(np.int32)
    spellings = texts.take(keys >> 32)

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
        seeds=seed_table,
        table=mentions.rename(columns=str),
    )
