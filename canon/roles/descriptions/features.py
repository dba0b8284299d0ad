"""The members of its document that each phrase may describe, and the evidence for each."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from canon.arrays import Flags, Ints, first_by, lookup, pair_keys, sorted_distinct
from canon.roles.cast import Cast
from canon.roles.descriptions.phrases import DETERMINERS, PREDICATES, Left, Phrases, Right
from canon.roles.lexicon import SUREST, lexicon
from canon.roles.linear import Feature, amount, binned, flag
from canon.roles.reading import following, previous
from canon.roles.symbols import ORGANISATION, PERSON, among, classify

NAMES_BEFORE, NAMES_AFTER = 5, 2
NOUN_CLASSES = ("relative", "companion", "anybody", "nobody", "officeholder")
"""Senses with weights of their own. Other people are one more class, and organisations another."""


class Candidates(NamedTuple):
    """Pairs of a phrase and a member, in the order of the phrases."""

    phrase: Ints
    name: Ints  # the member's name on which the evidence rests
    of_phrase: dict[str, Feature]  # by phrase: the evidence that it describes anybody who is named
    of_pair: dict[str, Feature]


def _nouns(cast: Cast, phrases: Phrases) -> Ints:
    """A number for each phrase's noun. Chinese nouns are seldom in the lexicon, and go by their text."""
    reading = cast.reading
    noun = reading.word[phrases.head].astype(np.int64)
    unknown = phrases.head[noun < 0]
    noun[noun < 0] = len(lexicon().symbol) + pd.factorize(np.array(reading.quote(unknown, unknown), object))[0]
    return noun


def _nearest_alike(key: Ints, value: Ints) -> tuple[Ints, Ints]:
    """For each place, the nearest earlier and later value that is not -1, among the places with its key."""
    values = pd.Series(np.where(value >= 0, value, np.nan))
    by_key = values.groupby(key, sort=False)
    earlier = by_key.shift(1).groupby(key, sort=False).ffill()
    later = by_key.shift(-1).groupby(key, sort=False).bfill()
    return earlier.fillna(-1).to_numpy(np.int64), later.fillna(-1).to_numpy(np.int64)


class _Ties:
    """By phrase, the names that the grammar and other phrases with the same noun point to, or -1."""

    def __init__(self, cast: Cast, phrases: Phrases) -> None:
        reading, size = cast.reading, len(phrases.head)
        self.noun = _nouns(cast, phrases)
        self.document = reading.document(phrases.head)

        def of_kind(name: Ints) -> Ints:
            return np.where((name >= 0) & (cast.kind[cast.member[name]] == phrases.kind), name, -1)

        self.left, self.right = of_kind(cast.name_at(phrases.left_tie)), of_kind(cast.name_at(phrases.right_tie))
        owner = np.where(phrases.determiner == ord("s"), phrases.first - 2, phrases.first - 1)
        owner = np.where(among(phrases.determiner, "sh"), owner, -1)
        owner = np.where(phrases.right == Right.OF, phrases.head + 2, owner)
        self.owner = cast.name_at(owner)

        firm_right = np.isin(phrases.right, (Right.TITLE, Right.APPOSITION, Right.COPULA))
        self.firm = np.where(firm_right & (self.right >= 0), self.right, self.left)
        self.is_tied = self.firm >= 0
        # "His father" means the same man again, but "a father" and "her father" need not.
        possession = (2 - classify(phrases.determiner, "hs", "m")) * lexicon().has_sense(
            reading.word[phrases.head], "relative"
        )
        key = pair_keys(self.document, self.noun * 3 + possession)
        self.earlier, self.later = _nearest_alike(key, self.firm)
        self.has_role = np.bincount(cast.member[self.firm[self.is_tied]], minlength=len(cast.row)) > 0
        first_named = first_by(cast.document * 3 + cast.kind, 3 * len(reading.chinese), cast.first_name)
        self.first_named = first_named[self.document * 3 + phrases.kind]
        self.seen_untied = _nearest_alike(key, np.where(self.is_tied, -1, phrases.determiner.astype(np.int64)))[0]

        # "Her father was a judge": the subject is itself a phrase, and may be tied to a name.
        subject = np.minimum(np.searchsorted(phrases.head, phrases.left_tie), size - 1)
        known = np.where(self.is_tied, self.firm, np.where(self.earlier >= 0, self.earlier, self.later))
        self.through = of_kind(np.where(phrases.head[subject] == phrases.left_tie, known[subject], -1))

        # "The painter ... the artist": whom the last tied phrase described.
        self.last_described = _nearest_alike(pair_keys(self.document, phrases.kind), self.firm)[0]
        self.held = sorted_distinct(pair_keys(cast.row[cast.member[self.firm]], self.noun)[self.is_tied])


def _neighbours(cast: Cast, phrases: Phrases) -> Ints:
    """(phrases, NAMES_BEFORE + NAMES_AFTER) the nearest names of each phrase's kind."""
    found = np.full((len(phrases.head), NAMES_BEFORE + NAMES_AFTER), -1)
    for kind in PERSON, ORGANISATION:
        names, own = cast.names_of(kind), phrases.kind == kind
        places, head = cast.reading.name_token[names], phrases.head[own]
        found[own] = lookup(
            names, np.hstack([previous(places, head, NAMES_BEFORE), following(places, head, NAMES_AFTER)])
        )
    return found


def _distinct(cast: Cast, names: Ints, document: Ints) -> tuple[Ints, Ints]:
    """The lines and columns of `names` at which a member of the line's document first appears."""
    member = lookup(cast.member, names)
    kept = (names >= 0) & (cast.document[member] == document[:, None])
    for column in range(1, names.shape[1]):
        kept[:, column] &= (member[:, :column] != member[:, column, None]).all(axis=1)
    lines, columns = np.nonzero(kept)
    return lines, columns


def _is_anaphoric(phrases: Phrases, ties: _Ties) -> Flags:
    """Whether a phrase must be resolved by the discourse, as no construction ties it to a name."""
    return ~ties.is_tied & (ties.through < 0) & ~np.isin(phrases.left, PREDICATES)


def find_candidates(cast: Cast, phrases: Phrases) -> Candidates:
    reading, known, ties = cast.reading, lexicon(), _Ties(cast, phrases)
    head, word = phrases.head, reading.word[phrases.head]
    near = _neighbours(cast, phrases)
    most_named = cast.most_named(ties.document, phrases.kind)
    last_subject = cast.name_at(cast.subjects)
    last_subject = last_subject[np.maximum.accumulate(np.where(last_subject >= 0, np.arange(len(last_subject)), 0))]
    last_subject = last_subject[previous(cast.subjects, head)[:, 0]]
    pointed = [ties.right, ties.left, ties.through, ties.earlier, ties.later]
    names = np.column_stack([*pointed, near, most_named])
    phrase, column = _distinct(cast, names, ties.document)
    name = names[phrase, column]
    member = cast.member[name]

    def points(target: Ints) -> Flags:
        return lookup(cast.member, target)[phrase] == member

    class_of_sense = np.array([(*NOUN_CLASSES, sense).index(sense) for sense in known.senses])
    noun_class = np.where(phrases.kind == PERSON, class_of_sense[known.sense[word]], len(NOUN_CLASSES) + 1)
    noun = Feature(noun_class, len(NOUN_CLASSES) + 2)
    determiner = Feature(classify(phrases.determiner, *DETERMINERS), len(DETERMINERS) + 1)
    definiteness = Feature(classify(phrases.determiner, "td", "hs", "mk", "aq"), 5)
    left, right = Feature(phrases.left, len(Left)), Feature(phrases.right, len(Right))
    left_word = Feature(classify(reading.symbol[phrases.left_tie], "PO", "HG", "I", "Y", "rT", "N"), 7)
    predicate = np.isin(phrases.left, PREDICATES)
    anaphoric = _is_anaphoric(phrases, ties)
    chinese = reading.chinese[ties.document]
    organisation = flag(phrases.kind == ORGANISATION)
    opening = np.isin(phrases.left, (Left.OPENING, Left.OPENING_AS))
    generic_plural = flag(chinese & ~among(phrases.determiner, DETERMINERS))
    of_phrase = {
        "bias": amount(np.ones(len(head))),
        "noun": noun,
        "noun, untied": noun.times(anaphoric),
        "noun and determiner, untied": noun.by(definiteness).times(anaphoric),
        "determiner": determiner,
        "determiner, untied": determiner.times(anaphoric),
        "sureness": Feature(known.sureness[word], SUREST + 1).by(flag(ties.is_tied)),
        "left": left,
        "right": right,
        "right, untied": right.times(anaphoric),
        "subject": left_word.times(predicate),
        "modified, untied": binned(head - phrases.first, (1, 2)).times(anaphoric),
        "capital, untied": amount(anaphoric & (reading.symbol[head] == ord("T"))),
        "introduced unnamed": Feature(classify(np.maximum(ties.seen_untied, 0), "aq", "\0"), 3).times(anaphoric),
        "bare Chinese noun, untied": generic_plural.times(anaphoric),
    }

    token = reading.name_token[name]
    distance = reading.sentence(head)[phrase] - reading.sentence(reading.name_token)[name]
    is_left, is_right = points(ties.left), points(ties.right)
    free, spoken = anaphoric[phrase], (predicate & (ties.left < 0))[phrase]
    unsettled = ~ties.is_tied[phrase]
    pair_definite, pair_organisation = definiteness.take(phrase), organisation.take(phrase)
    nearest_before = points(near[:, 0])
    reach = binned(head - phrases.left_tie, (5, 9, 16))
    of_pair = {
        "tied on the left": amount(is_left),
        "left construction": left.take(phrase).times(is_left),
        "left pronoun": left_word.take(phrase).times(is_left),
        "left reach": reach.take(phrase).times(is_left & predicate[phrase]),
        "left determiner": pair_definite.times(is_left),
        "left conjunct": amount(is_left & phrases.conjoined[phrase]),
        "left, but a title": amount(is_left & ~is_right & (phrases.right == Right.TITLE)[phrase]),
        "left, but a subject": amount(
            is_left & ((phrases.right == Right.VERB) & (phrases.left == Left.APPOSITION))[phrase]
        ),
        "left, but a modifier": amount(is_left & np.isin(phrases.right, (Right.NOUN, Right.POSSESSIVE))[phrase]),
        "tied on the right": amount(is_right),
        "right construction": right.take(phrase).times(is_right),
        "right, opening": right.take(phrase).times(
            is_right & opening[phrase] & ~among(phrases.determiner, "hs")[phrase]
        ),
        "right, tied on the left": amount(
            is_right & ~is_left & ((ties.left >= 0) & (phrases.right != Right.TITLE))[phrase]
        ),
        "through the subject": amount(points(ties.through)),
        "same noun earlier": amount(points(ties.earlier) & unsettled),
        "same noun earlier, by determiner": pair_definite.times(points(ties.earlier) & free),
        "same noun later": amount(points(ties.later) & unsettled),
        "same noun later, by determiner": pair_definite.times(points(ties.later) & free),
        "known role": amount(np.isin(pair_keys(cast.row[member], ties.noun[phrase]), ties.held) & unsettled),
        "same noun earlier, by noun": noun.take(phrase).times(points(ties.earlier) & free),
        "sole member": pair_organisation.times((cast.peers[member] == 1) & free),
        "first named": pair_organisation.times((cast.first_name[member] == ties.first_named[phrase]) & free),
        "has another role": amount(free & ties.has_role[member] & ~points(ties.earlier) & ~points(ties.later)),
        "right, by noun": noun.take(phrase).times(is_right & (phrases.right != Right.TITLE)[phrase]),
        "left, by noun": noun.take(phrase).times(is_left),
        "last described": amount(points(ties.last_described) & free),
        "owner": amount(points(ties.owner)),
        "inside the phrase": amount((token >= phrases.first[phrase]) & (token < head[phrase])),
        "sex": Feature(known.sex[word][phrase] * cast.sex[member] + 1, 3),
        "distance": binned(distance, (-2, 0, 1, 2, 4, 8)).times(unsettled),
        "nearest before": pair_organisation.times(nearest_before & free),
        "nearest before, by determiner": pair_definite.times(nearest_before & free),
        "nearest after": amount(points(near[:, NAMES_BEFORE]) & unsettled),
        "last subject": pair_organisation.times(points(last_subject) & free),
        "subject of this sentence": amount(points(cast.name_at(cast.subject_before(head))) & free),
        "a subject": pair_organisation.times(cast.is_subject[token] & free),
        "share of names": flag(spoken).times(cast.share[member] * unsettled),
        "share of names, by determiner": pair_definite.times(cast.share[member] * free),
        "references": amount(np.log(cast.references[member]) * unsettled),
        "not yet named": amount((reading.name_token[cast.first_name[member]] > head[phrase]) & unsettled),
        "speaker": amount(_speakers(cast)[member] & (left_word.code == 2)[phrase]),
    }
    return Candidates(phrase, name, of_phrase, of_pair)


def _speakers(cast: Cast) -> Flags:
    """(members,) those who introduce themselves, with "I am Ada" or "my name is Ada"."""
    symbol, token = cast.reading.symbol, cast.reading.name_token
    introduced = (symbol[token - 1] == ord("b")) & ((symbol[token - 2] == ord("I")) | (symbol[token - 3] == ord("m")))
    return np.bincount(cast.member, introduced) > 0
