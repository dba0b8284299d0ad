"""What the text says of two names that stand next to each other: that they are one, or that they are listed as two."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from canon.arrays import Flags, Ints
from canon.corpus.encoding import Corpus

WIDEST_GAP = 48
_KNOWN_AS = (
    r"\b(known|referred to|styled|abbreviated|written)( \w+)? as|\b(abbreviated|shortened) to"
    r"|\b(nicknamed|renamed|dubbed|d/b/a|(perform|writ|trad|publish|record|doing business)\w* as|go(es|ing) by)"
    r"|\b(by|under) the (\w+ )?name( of)?"
    r"|\b(also|sometimes|often|formerly|now|originally|commonly|later) (called|named|spelt|spelled)"
    r"|\b(a\.?k\.?a\.?|alias|n[ée]e|formerly|(pen|stage|real|birth) name( is| was)?|pseudonym)|[,(] ?born"
    r"|\b(dite?|connue? sous le nom d[e']|surnommée?|genannt|bekannt als|conocid[oa] como)"
    r"|又[名称稱叫]|[简簡俗旧舊亦也][称稱]|[原别別化笔筆艺藝本]名"
)
STATEMENTS = {
    "known as": rf"(?i)^[^.;。]*({_KNOWN_AS})[\s:：为為是\"“'‘「]*(the )?[\"“'‘]?$",
    "in brackets": r"^\s*[(（]\s*(the )?[\"“]?$",
    "listed": r"(?i)^\s*([,;、/]|,?\s*(and|or|with|versus|vs?\.?|&|et|und|y|和|与|與|及)(\s[^.;]*)?)\s*$",
}
"""Patterns for the text between the two names. The first that matches counts."""


class Statements(NamedTuple):
    one: Ints
    other: Ints
    kind: Ints  # places in `STATEMENTS`

    @property
    def is_alias(self) -> Flags:
        """Whether the names are to be compared however unlike they look."""
        return self.kind < len(STATEMENTS) - 1


def find_statements(corpus: Corpus, name: Ints) -> Statements:
    """`name` has each spelling's name. Only mentions with offsets, and text or context, show as neighbours."""
    order = np.lexsort([corpus.position, corpus.document])
    one, other = order[:-1], order[1:]
    end = corpus.position[one] + np.fromiter(map(len, corpus.spellings), np.int64)[corpus.spelling[one]]
    gap = corpus.position[other] - end
    near = (corpus.document[one] == corpus.document[other]) & (gap > 0) & (gap <= WIDEST_GAP)
    one, other, end, gap = one[near], other[near], end[near], gap[near]

    if corpus.texts is not None and len(one):
        texts = corpus.texts.to_pylist()
        spans = zip(corpus.document[one].tolist(), end.tolist(), (end + gap).tolist(), strict=True)
        between = [texts[document][first:last] for document, first, last in spans]
    else:
        following = [corpus.spellings[spelling] for spelling in corpus.spelling[other].tolist()]
        parts = (right.partition(own) for right, own in zip(corpus.right.take(one).to_pylist(), following, strict=True))
        between = [before if found else "" for before, found, _ in parts]
    words = pc.replace_substring_regex(pa.array(between, pa.large_string()), r"\s+", " ")
    matches = np.array([pc.match_substring_regex(words, pattern) for pattern in STATEMENTS.values()], np.bool_)
    said = matches.any(axis=0)
    return Statements(
        name[corpus.spelling[one[said]]], name[corpus.spelling[other[said]]], matches.argmax(axis=0)[said]
    )
