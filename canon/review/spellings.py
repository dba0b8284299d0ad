"""How well a result's common spellings fit each other, as the fitted model scores them. No decision changes this."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from rapidfuzz import fuzz, process

from canon.arrays import Flags, Floats, Ints, Ragged, first_by, lookup
from canon.corpus.frames import as_text
from canon.models.fitted import FittedModel
from canon.names.profiles import IS_KEYED
from canon.results.result import Baseline, Result
from canon.results.state import texts_at

MOST_SPELLINGS = 4_000
NEIGHBOURS = 12
LETTERS_READ = 64


class Spellings(NamedTuple):
    of_mention: Ints  # the commonest spellings have the lowest numbers
    document: Ints  # (mentions,)
    words: Ints  # (spellings,) how many words each has besides titles; 0 for one that is too rare to be read
    saluted: Flags  # (spellings,) whether it has a salutation such as Miss
    sex: Floats  # (spellings,) from -1 to 1, and 0 if not known
    lines: Ragged  # for each spelling, its lines of `pairs`
    pairs: pd.DataFrame  # `other`, the `log_odds` that the two name one entity, and how alike their letters are


_known: WeakKeyDictionary[Baseline, Spellings] = WeakKeyDictionary()


def spellings_of(result: Result) -> Spellings:
    """Read the spellings once for each run."""
    if result.baseline not in _known:
        _known[result.baseline] = _read(result)
    return _known[result.baseline]


def _read(result: Result) -> Spellings:
    state = result.baseline.state
    code, texts = as_text(result.inputs["mention"]).factorize()
    uses = np.bincount(code)
    commonest = np.argsort(-uses, kind="stable")
    of_mention, read = np.argsort(commonest)[code], commonest[:MOST_SPELLINGS]
    kinds = texts_at(state.kinds, lookup(state.kind, state.group[first_by(code, len(texts))[read]])).tolist()
    # Each spelling stands as a row of its own, so that the candidates are spellings.
    model = FittedModel.of(texts[read].tolist(), kinds, np.arange(len(read)), uses[read], result.model_arrays)
    names = model.names.take(model.spelling_name)
    found = model.candidates(names, NEIGHBOURS)
    pairs = pd.DataFrame(
        {
            "spelling": np.append(found.query, found.row),
            "other": np.append(found.row, found.query),
            "log_odds": np.tile(found.terms[:, 0], 2),
        }
    ).drop_duplicates(["spelling", "other"])
    pairs = pairs.assign(
        **_shared_letters(texts[read].tolist(), pairs["spelling"].to_numpy(), pairs["other"].to_numpy())
    )
    lines = Ragged.from_pairs(pairs.pop("spelling").to_numpy(), np.arange(len(pairs)), len(texts))
    unread = 0, len(texts) - len(read)
    document = as_text(result.inputs.reindex(columns=["doc_id"])["doc_id"]).factorize()[0]
    words = Ragged(names.starts, names.word).keep(IS_KEYED[names.role]).lengths
    saluted, sex = np.pad(names.address > 0, unread), np.pad(names.sex, unread)
    return Spellings(of_mention, document, np.pad(words, unread), saluted, sex, lines, pairs)


def _shared_letters(texts: list[str], one: Ints, other: Ints) -> dict[str, Floats]:
    """From 0 to 1, how alike the letters of two texts are, and how nearly those of one lie within the other's."""
    letters = np.array(["".join(filter(str.isalnum, text.casefold()))[:LETTERS_READ] for text in texts], object)
    scorers = {"shared": fuzz.ratio, "within": fuzz.partial_ratio}
    return {name: process.cpdist(letters[one], letters[other], scorer=own) / 100 for name, own in scorers.items()}
