"""Working out whether a name with no type is a person's, an organisation's or a place's.

Each clue adds its weight, a rough log odds, to one kind. The list's other names add a prior.
"""

import numpy as np

from canon.arrays import Flags, Floats, Ints, Ragged
from canon.names.parsed import Kind
from canon.names.traits import has

KINDS = (Kind.PER, Kind.ORG, Kind.LOC)
_CLEAR = 2.0  # less evidence than this is no clue
_STRONGEST_PRIOR = 3.5
_PSEUDO_COUNTS = (0.6, 0.5, 0.4)
_ROUNDS = 4
_SAMPLE = 20_000


def kind_evidence(names: Ragged, traits: Ints, is_place: Flags) -> Floats:
    """(names, KINDS) from each token's `traits`, and from whether each whole name is a listed place."""
    owner = names.owners
    position = np.arange(len(owner)) - names.starts[owner]
    first, last = position == 0, position == names.lengths[owner] - 1
    marks = np.cumsum(has(traits, "comma opening"))
    main = marks == np.append(0, marks)[names.starts[owner]]  # before any comma or bracket
    after_comma = np.roll(has(traits, "comma"), 1) & ~first
    known, title = has(traits, "known"), has(traits, "salutation office")

    def anywhere(tokens: Flags) -> Flags:
        return np.bincount(owner[tokens], minlength=names.size) > 0

    legal = has(traits, "legal") & (main | after_comma) & ~(first & last)
    # Kell SA may be initials, and Li Na is a person.
    doubtful = (
        first
        | (known & ~has(traits, "dotted"))
        | (has(traits, "capitals letters") & (position == 1) & ~has(traits, "dotted"))
    )
    # Senate is no head in Senate Leader Ada Kell.
    office = np.cumsum(has(traits, "office") & ~known & ~last)
    in_office = has(traits, "modifier") & (office[names.starts[owner + 1] - 1] > office)
    head = has(traits, "organisation_head") & main & ~in_office
    ordinary = has(traits, "ordinary") & main & ~title & ~has(traits, "link particle place_head")
    ordinary_words = np.bincount(owner[ordinary], minlength=names.size)
    mostly_ordinary = ordinary_words > np.bincount(
        owner[main & ~ordinary & ~has(traits, "link number")], minlength=names.size
    )
    organisation = (
        np.maximum(7 * anywhere(legal & ~doubtful), 1.5 * anywhere(legal & ~known))
        + np.maximum(5 * anywhere(head & ~known), 2 * anywhere(head))
        + 4 * anywhere(has(traits, "conjunction") & main & ~has(traits, "letter"))
        + 0.75 * np.minimum(ordinary_words, 3) * (mostly_ordinary & (names.lengths > 1))
        + 2 * anywhere(first & last & has(traits, "letters capitals") & ~known)
    )
    given = has(traits, "given") & known
    person = (
        np.maximum(6 * anywhere(first & ~last & has(traits, "salutation")), 2 * anywhere(title & ~last & ~known))
        + 2 * anywhere(given & (first & ~last | after_comma | np.roll(title, 1) & ~first))
        + 1.5 * anywhere(first & ~last & known & ~has(traits, "given family qualifier"))
        + 4 * anywhere(given & np.roll(title, 1) & ~first & ~last & ~np.roll(head, -1) & ~np.roll(head, -2))
        + 1.5 * anywhere(has(traits, "letter") & ~(first & last))
        + 1 * anywhere(has(traits, "family") & (last | first) & ~head)
        + 2 * anywhere(has(traits, "generation patronymic") & ~first)
    )
    place_head = has(traits, "place_head") & (first | last) & main
    place = np.where(anywhere(first & last & known), 2.5, 5) * is_place + np.maximum(
        3 * anywhere(place_head & ~known), 1.5 * anywhere(place_head)
    )
    return np.column_stack([person, organisation, place]).astype(np.float32)


def kind_prior(evidence: Floats, typed: Ints) -> Floats:
    """(KINDS,) from the names that are clear, and from the kinds of those that have one."""
    clear = evidence[np.ptp(evidence, axis=1) >= _CLEAR]
    clear = clear[:: len(clear) // _SAMPLE + 1]
    known = np.bincount(typed, minlength=len(Kind))[: len(KINDS)] * min(1, _SAMPLE / max(len(evidence), 1))
    prior = np.zeros(len(KINDS))
    # A firm may look like a person. Each round recounts with the last round's prior, so that a few such do not count.
    for _ in range(_ROUNDS):
        counts = np.bincount((clear + prior).argmax(axis=1), minlength=len(KINDS)) + known + _PSEUDO_COUNTS
        prior = np.maximum(np.log(counts / counts.max()), -_STRONGEST_PRIOR)
    return prior


def rarer_kinds_words(names: Ragged, evidence: Floats, prior: Floats, size: int) -> Ints:
    """For each of `size` words, its kind if only clear names of one of the list's rarer kinds hold it; otherwise -1."""
    kind = (evidence + prior).argmax(axis=1)
    clear = (evidence.max(axis=1) >= _CLEAR) & (names.lengths > 1)
    held = np.zeros((size, len(KINDS)), np.bool_)
    chosen = clear[names.owners]
    held[names.values[chosen], kind[names.owners[chosen]]] = True
    own = held.argmax(axis=1)
    return np.where((held.sum(axis=1) == 1) & (own != np.argmax(prior)), own, -1)


def likeliest_kinds(names: Ragged, evidence: Floats, prior: Floats, word_kind: Ints) -> Ints:
    """The kind of each name. One with no clue of its own follows the names that hold all its words, as Varnex does."""
    kind = (evidence + prior).argmax(axis=1)
    unclear = evidence.max(axis=1) < _CLEAR
    for own in KINDS:
        shared = np.bincount(names.owners[word_kind[names.values] == own], minlength=names.size)
        kind[unclear & (shared > 0) & (shared == names.lengths)] = own
    return kind
