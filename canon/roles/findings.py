"""The whole pass: from documents and the rows of their names to frames of descriptions and affiliations.

The frames name mentions by position and never name rows, so they stay true when rows are merged or split.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from canon.arrays import Floats, Ints, lookup
from canon.corpus.frames import as_text
from canon.roles.affiliations.features import find_statements
from canon.roles.affiliations.weigh import weigh
from canon.roles.cast import Cast, sex_of_names
from canon.roles.descriptions.features import find_candidates
from canon.roles.descriptions.phrases import find_phrases, role_bounds
from canon.roles.descriptions.resolve import Resolution, resolve
from canon.roles.lexicon import lexicon
from canon.roles.linear import load_weights
from canon.roles.locating import locate
from canon.roles.reading import Names, Reading, read_documents
from canon.roles.symbols import ORGANISATION, OTHER, PERSON, among

if TYPE_CHECKING:
    from canon.tagging.nominal.tagger import Tagger

LEAST_PROBABILITY = 0.03
"""A less likely candidate or affiliation is not kept."""
LEAST_AS_DESCRIPTION = 0.1
"""A noun that more often means something else, such as "head", is kept if it is this likely to describe a row."""
NO_ROLES = ("relative", "companion", "anybody", "nobody")
"""The senses of nouns that describe a person without naming a role."""
DECIMALS = 4

_TEXT, _NUMBER, _SHARE = "str", "int64", "float64"
COLUMNS = {
    # `role` is "" for a phrase that names none. `office` says whether its noun is that of a leader or an officeholder.
    "phrases": {"doc_id": _TEXT, "start": _NUMBER, "end": _NUMBER, "text": _TEXT, "role": _TEXT, "office": "bool"},
    # `phrase` is a line of the frame above.
    "candidates": {"phrase": _NUMBER, "mention": _NUMBER, "probability": _SHARE},
    # `person` and `other` are mentions. Where the words refer to one by a description, its phrase is given, or else -1.
    "statements": {"person": _NUMBER, "other": _NUMBER, "probability": _SHARE, "doc_id": _TEXT}
    | {"start": _NUMBER, "end": _NUMBER, "person_phrase": _NUMBER, "other_phrase": _NUMBER},
}
Findings = Mapping[str, pd.DataFrame]
"""The frames that COLUMNS lists."""


def _frame(name: str, *columns: object) -> pd.DataFrame:
    types = COLUMNS[name]
    return pd.DataFrame(dict(zip(types, columns, strict=True)) if columns else None, columns=list(types)).astype(types)


def no_findings() -> Findings:
    return {name: _frame(name) for name in COLUMNS}


def kinds_of(types: NDArray[np.str_], group: Ints) -> Ints:
    """Each mention's kind, from the type of its group; -1 if it has no group. A name with no type is a person's."""
    return lookup(np.select([np.isin(types, ("PER", "")), types == "ORG"], [PERSON, ORGANISATION], OTHER), group)


@dataclass(frozen=True)
class ReadDocuments:
    """All of the pass that needs no rows."""

    doc_ids: pd.Index
    reading: Reading
    mention: Ints  # (names,) positions in the input
    sex: Floats  # (names,)

    @classmethod
    def read(
        cls,
        mentions: pd.DataFrame,
        documents: pd.DataFrame,
        kind: Ints,
        sex: Floats | None = None,
        tagger: "Tagger | None" = None,
    ) -> "ReadDocuments":
        """`kind` is each mention's PERSON, ORGANISATION or OTHER, or -1 if it is no name.

        `sex` is each mention's, as the parser gives it, if the names have been parsed already.
        """
        ids = as_text(mentions["doc_id"]).str.strip() if "doc_id" in mentions else pd.Series("", mentions.index)
        given = pd.Index(as_text(documents["doc_id"]).str.strip())
        codes, distinct = ids.factorize()
        wanted = (distinct.get_indexer(given) >= 0) & ~given.duplicated()
        doc_ids, texts = given[wanted], as_text(documents["text"])[wanted].tolist()
        document = doc_ids.get_indexer(distinct)[codes]
        start, end = locate(mentions, document, texts)
        named = np.flatnonzero((start >= 0) & (kind >= 0))
        sex = sex_of_names(as_text(mentions["mention"]).iloc[named]) if sex is None else sex[named]
        names = Names(document[named], start[named], end[named], kind[named])
        return cls(doc_ids, read_documents(texts, names, tagger), named, sex)

    def find(self, row: Ints) -> Findings:
        """`row` is each mention's row."""
        if not len(self.reading.name):
            return no_findings()
        reading, mention = self.reading, self.mention[self.reading.name]
        cast = Cast.gather(reading, row[self.mention], self.sex)
        phrases = find_phrases(cast)
        if len(phrases.head):
            resolution = resolve(phrases, find_candidates(cast, phrases), load_weights("descriptions"))
        else:
            resolution = Resolution(phrases, phrases.head, phrases.head, np.empty(0))

        named = np.bincount(resolution.phrase, resolution.probability, len(phrases.head))
        sure_noun = (lexicon().sureness[reading.word[phrases.head]] >= 2) & (
            reading.symbol[phrases.head + 1] != ord("n")
        )
        is_kept = sure_noun | (named >= LEAST_AS_DESCRIPTION)
        line = np.where(is_kept, np.cumsum(is_kept) - 1, -1)
        likely = (resolution.probability >= LEAST_PROBABILITY) & is_kept[resolution.phrase]
        candidates = line[resolution.phrase], mention[resolution.name], resolution.probability.round(DECIMALS)
        return {
            "phrases": self._phrases(resolution, np.flatnonzero(is_kept)),
            "candidates": _frame("candidates", *(column[likely] for column in candidates)),
            "statements": self._statements(cast, resolution, line),
        }

    def _phrases(self, resolution: Resolution, kept: Ints) -> pd.DataFrame:
        reading, phrases, known = self.reading, resolution.phrases, lexicon()
        head, word = phrases.head[kept], reading.word[phrases.head[kept]]
        role_first, last = role_bounds(reading, phrases, kept)
        # The span begins at the determiner, unless a name stands in between: in "the Acme chairman" it is "chairman".
        first = phrases.first[kept] - among(phrases.determiner[kept], "atdhmkq")
        last_name = lookup(reading.name_token, np.searchsorted(reading.name_token, head) - 1)
        first = np.where(last_name >= first, last_name + 1, first)
        first += among(reading.symbol[first], 's-"')
        first = np.maximum(first, np.minimum(np.append(0, last[:-1] + 1), head))
        roles = np.array(reading.quote(np.maximum(role_first, first), last), object)
        roles[known.has_sense(word, *NO_ROLES)] = ""
        doc_id = self.doc_ids.take(reading.document(head))
        office = known.has_sense(word, "leader", "officeholder")
        return _frame("phrases", doc_id, *reading.span(first, last), reading.quote(first, last), roles, office)

    def _statements(self, cast: Cast, resolution: Resolution, line: Ints) -> pd.DataFrame:
        if (statements := find_statements(cast, resolution)) is None:
            return _frame("statements")
        found = weigh(statements, load_weights("affiliations"))
        mention, heads = self.mention[self.reading.name], pd.Index(resolution.phrases.head)
        frame = _frame(
            "statements",
            mention[found.person],
            mention[found.organisation],
            found.probability.round(DECIMALS),
            self.doc_ids.take(self.reading.document(found.first)),
            *self.reading.span(found.first, found.last),
            lookup(line, heads.get_indexer(found.person_token)),
            lookup(line, heads.get_indexer(found.organisation_token)),
        )
        return frame[found.probability >= LEAST_PROBABILITY].reset_index(drop=True)


def updated(earlier: Findings, later: Findings, doc_ids: pd.Index) -> Findings:
    """The earlier findings, with the later ones in place of those of these documents."""
    kept = doc_ids.get_indexer(earlier["phrases"]["doc_id"]) < 0
    lines = np.where(kept, np.cumsum(kept) - 1, -1), kept.sum() + np.arange(len(later["phrases"]))
    wanted = {
        "phrases": kept,
        "candidates": kept[earlier["candidates"]["phrase"]],
        "statements": doc_ids.get_indexer(earlier["statements"]["doc_id"]) < 0,
    }

    def renumbered(frame: pd.DataFrame, line: Ints) -> pd.DataFrame:
        return frame.assign(**{name: lookup(line, frame[name].to_numpy()) for name in frame if name.endswith("phrase")})

    return {
        name: pd.concat(
            [renumbered(earlier[name][own], lines[0]), renumbered(later[name], lines[1])], ignore_index=True
        )
        for name, own in wanted.items()
    }
