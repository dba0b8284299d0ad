"""References to people and organisations, and the pairs of them that may state an affiliation.

A reference is a name, a pronoun or a description that stands for a member of the document.
"""

import re
from typing import NamedTuple

import numpy as np

from canon.arrays import Ints
from canon.roles.cast import ASIDE, Cast
from canon.roles.descriptions.resolve import Resolution
from canon.roles.reading import following, previous
from canon.roles.symbols import among

NEIGHBOURS = 3
"""A reference is paired with this many of the other kind on each side, within its sentence."""
_CONJUNCT = re.compile(rf"{ASIDE}?(?:pL(?:,L)?)?(?:,?&|,)t?[jnrT]{{0,2}}")


class References(NamedTuple):
    token: Ints  # in order
    name: Ints  # the name that each stands for
    leader: Ints  # the token of the first reference in its list: A in "A, B and C"


def find_references(cast: Cast, resolution: Resolution, kind: int) -> References:
    reading, phrases = cast.reading, resolution.phrases
    # A title is a part of its name's phrase, and adds no reference.
    described = np.where(phrases.right_tie == phrases.head + 1, -1, resolution.settled())
    token = np.concatenate([reading.name_token, cast.pronouns, phrases.head])
    name = np.concatenate([np.arange(len(cast.member)), cast.name_at(cast.pronouns), described])
    wanted = np.flatnonzero((name >= 0) & (cast.kind[cast.member[name]] == kind))
    wanted = wanted[np.argsort(token[wanted], kind="stable")]
    token, name = token[wanted], name[wanted]
    named = among(reading.symbol[token], "PO")
    close = np.flatnonzero((np.diff(token) < 12) & named[1:] & named[:-1]) + 1
    bounds = zip(token[close - 1].tolist(), token[close].tolist(), strict=True)
    leads = np.ones(len(token), np.bool_)
    leads[close] = [not _CONJUNCT.fullmatch(reading.symbols, before + 1, own) for before, own in bounds]
    return References(token, name, np.maximum.accumulate(np.where(leads, token, 0)))


def pair_up(cast: Cast, own: References, others: References, kind: int) -> tuple[Ints, Ints]:
    """Each reference with the others near it in its sentence and, if it is a name, with two from elsewhere.

    Those are the last one before it, and the first one to the document's most named member of the other kind.
    """
    reading = cast.reading
    document = reading.document(own.token)
    near = np.hstack([previous(others.token, own.token, NEIGHBOURS), following(others.token, own.token, NEIGHBOURS)])
    latest = near[:, 0].copy()
    near[reading.sentence(others.token)[near] != reading.sentence(own.token)[:, None]] = -1
    main = cast.most_named(document, kind)
    main = np.where(main >= 0, np.searchsorted(others.token, reading.name_token[main]), -1)
    distant = np.column_stack([latest, main])
    elsewhere = reading.document(others.token)[distant] != document[:, None]
    distant[elsewhere | ~among(reading.symbol[own.token], "PO")[:, None]] = -1
    found = np.hstack([near, distant])
    line, column = np.nonzero(found >= 0)
    return line, found[line, column]
