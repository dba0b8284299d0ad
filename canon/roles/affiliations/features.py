"""The places where a document may tie a person to an organisation, and what the words there say.

A statement is a pair of references, one to a person and one to an organisation.
"""

import re
from typing import NamedTuple

import numpy as np

from canon.arrays import Flags, Ints, first_by, lookup, pair_keys, sorted_distinct
from canon.roles.affiliations.constructions import CONSTRUCTIONS, match_constructions
from canon.roles.affiliations.references import find_references, pair_up
from canon.roles.cast import ASIDE, Cast
from canon.roles.descriptions.resolve import Resolution
from canon.roles.lexicon import lexicon
from canon.roles.linear import Feature, amount, binned, flag
from canon.roles.reading import Reading, following, previous
from canon.roles.symbols import ORGANISATION, PERSON, among, classify

CUE_REACH = 7


class Statements(NamedTuple):
    person: Ints  # names
    organisation: Ints
    first: Ints  # the tokens of the words that say so
    last: Ints
    person_token: Ints  # the two references
    organisation_token: Ints
    pair: Ints  # one number for each pair of members, in order
    features: dict[str, Feature]


def _cue(reading: Reading, cues: Ints, token: Ints, before: bool, reach: int = CUE_REACH) -> Feature:
    """The sense of the nearest cue word on one side of each token, within its sentence."""
    known = lexicon()
    cue = lookup(cues, (previous if before else following)(cues, token)[:, 0])
    near = (cue >= 0) & (np.abs(cue - token) <= reach) & (reading.sentence(cue) == reading.sentence(token))
    return Feature(np.where(near, known.sense[reading.word[cue]], 0), len(known.senses))


def _between(places: Ints, first: Ints, last: Ints) -> Ints:
    return np.maximum(np.searchsorted(places, last) - np.searchsorted(places, first, "right"), 0)


def _word_before(reading: Reading, token: Ints) -> Feature:
    """The word that governs each token, past any article and modifiers: one of some prepositions, or its class."""
    place = token - 1
    for _ in range(4):
        place -= among(reading.symbol[place], 'tajnJKCg"-')
    prepositions = lexicon().find(["at", "for", "with", "from", "by", "in", "on", "against"])
    groups = "f", "o", "p", "z", "vei", "bB", ".", "(", "rTu", "s", ","
    listed = reading.word[place, None] == prepositions
    code = np.where(
        listed.any(axis=1), listed.argmax(axis=1), len(prepositions) + classify(reading.symbol[place], *groups)
    )
    return Feature(code, len(prepositions) + len(groups) + 1)


def find_statements(cast: Cast, resolution: Resolution) -> Statements | None:
    """None if no document names both a person and an organisation."""
    reading, known = cast.reading, lexicon()
    if not len(cast.names_of(ORGANISATION)) or not len(cast.names_of(PERSON)):
        return None
    people, bodies = find_references(cast, resolution, PERSON), find_references(cast, resolution, ORGANISATION)
    forward, backward = pair_up(cast, people, bodies, ORGANISATION), pair_up(cast, bodies, people, PERSON)
    keys = sorted_distinct(np.concatenate([pair_keys(*forward), pair_keys(*backward[::-1])]))
    if not len(keys):
        return None
    p, b = keys >> 32, keys & 0xFFFFFFFF
    person, body = cast.member[people.name[p]], cast.member[bodies.name[b]]
    pair = np.unique(pair_keys(person, body), return_inverse=True)[1]

    person_sentence, body_sentence = reading.sentence(people.token)[p], reading.sentence(bodies.token)[b]
    together, person_first = person_sentence == body_sentence, people.token[p] < bodies.token[b]
    # The words between two lists speak of all that the lists hold.
    person_token = np.where(person_first | (people.leader[p] < bodies.token[b]), people.token[p], people.leader[p])
    body_token = np.where(~person_first | (bodies.leader[b] < people.token[p]), bodies.token[b], bodies.leader[b])
    first, last = np.minimum(person_token, body_token), np.maximum(person_token, body_token)
    construction = match_constructions(reading, person_token, body_token, together & (last - first < 22))
    built = Feature(construction, len(CONSTRUCTIONS) + 1)
    layout = Feature(2 * ~together + ~person_first, 4)
    order = flag(person_first)

    cues = np.flatnonzero(known.sense[reading.word] > 0)
    before_body = _cue(reading, cues, bodies.leader, before=True).take(b)
    after_body = _cue(reading, cues, bodies.token, before=False, reach=3).take(b)
    before_person = _cue(reading, cues, people.leader, before=True, reach=4).take(p)
    after_person = _cue(reading, cues, people.token, before=False, reach=4).take(p)
    governs_body, governs_person = (
        _word_before(reading, bodies.leader).take(b),
        _word_before(reading, people.leader).take(p),
    )
    sort = Feature(_sorts(cast, resolution)[body], len(known.bodies))
    role = Feature(_roles(cast, resolution)[person], len(known.senses))
    leads = (
        cast.first_name
        == first_by(cast.document * 3 + cast.kind, 3 * len(reading.chinese), cast.first_name)[
            cast.document * 3 + cast.kind
        ]
    )

    subject = lookup(cast.member, cast.name_at(cast.subject_before(bodies.token)))[b]
    governs = together & (subject == person)
    others_between = _between(people.token, first, last)
    # Whether the organisation's sentence is about this person: by its subject or, lacking any person, by its document.
    people_there = _between(people.token, reading.stops[body_sentence - 1], reading.stops[body_sentence])
    bodies_there = _between(bodies.token, reading.stops[person_sentence - 1], reading.stops[person_sentence])
    about_person = (
        governs | (together & person_first & (others_between == 0)) | ((people_there == 0) & cast.opens[person])
    )
    about_body = cast.opens[body] | (cast.peers[body] == 1)
    article = _is_article(cast)[cast.document[person]]
    features = {
        "bias": amount(np.ones(len(p))),
        "layout": layout,
        "layout, in an article": layout.times(article),
        "construction": built,
        "any construction": amount(construction > 0),
        "gap": binned(last - first, (3, 6, 10, 16, 26)).by(order).times(together),
        "sentences apart": binned(np.abs(person_sentence - body_sentence), (2, 3, 6)).times(~together),
        "people between": binned(others_between, (1, 2, 4)).by(flag(together)),
        "organisations between": binned(_between(bodies.token, first, last), (1, 2, 4)).by(flag(together)),
        "verbs between": binned(_between(reading.where("vebB"), first, last), (1, 2, 3)).by(order).times(together),
        "clauses between": amount(together & (_between(reading.where('cw"'), first, last) > 0)),
        "person is the subject": amount(governs),
        "another is the subject": amount((subject >= 0) & (subject != person) & (subject != body)),
        "about the person": amount(about_person),
        "organisation is a subject": layout.times(cast.is_subject[bodies.token[b]]),
        "person is a subject": layout.times(cast.is_subject[people.token[p]]),
        "cue before the organisation": before_body,
        "cue before the organisation, about the person": before_body.times(about_person),
        "cue in a construction": before_body.times((construction > 0) & person_first),
        "cue after the organisation": after_body.times(together),
        "cue before the person": before_person.times(~person_first),
        "cue before the person, about the organisation": before_person.times(about_body),
        "cue after the person": after_person.times(~person_first | together),
        "word before the organisation": governs_body,
        "word before the organisation, about the person": governs_body.times(about_person),
        "word before the person": governs_person.by(order),
        "sort": sort,
        "sort, about the person": sort.times(about_person),
        "sort, by layout": sort.by(layout),
        "person's reference": Feature(classify(reading.symbol[people.token[p]], "P", "H", "hG"), 4),
        "organisation's reference": amount(reading.symbol[bodies.token[b]] != ord("O")),
        "in a list": flag(people.leader[p] < people.token[p]).by(flag(bodies.leader[b] < bodies.token[b])),
        "person opens": layout.times(cast.opens[person]),
        "organisation opens": layout.times(cast.opens[body]),
        "person's share": flag(together).times(cast.share[person]),
        "organisation's share": flag(together).times(cast.share[body]),
        "person's references": amount(np.log(cast.references[person])),
        "organisation's names": flag(together).times(np.log(cast.count[body])),
        "people in the document": flag(together).times(np.log(cast.peers[person])),
        "organisations in the document": flag(together).times(np.log(cast.peers[body])),
        "alone in their sentences": flag(people_there == 0).by(flag(bodies_there == 0)).times(~together),
        "statements": amount(np.log(np.bincount(pair))[pair]),
        "alias": amount(
            (reading.symbol[bodies.token - 1] == ord("("))[b] & (reading.symbol[bodies.token - 2] == ord("O"))[b]
        ),
        "after the organisation": Feature(
            classify(reading.symbol[bodies.token + 1], ".", ",&", "s", "rTu", "njgC", "bxve", "(", "pfo"), 9
        ).take(b),
        "after the person": Feature(
            classify(reading.symbol[people.token + 1], ".", ",&", "s", "njgCrO", "bxveB", "(", "pfo"), 8
        )
        .take(p)
        .by(order),
        "organisation's words": binned(reading.name_words, (2, 3, 4, 6)).take(bodies.name[b]),
        "organisation's last word": Feature(classify(reading.name_ending, "K", "J", "T", "g", "9"), 6).take(
            bodies.name[b]
        ),
        "person's words": binned(reading.name_words, (2, 3)).take(cast.first_name[person]),
        "both open": flag(cast.opens[person]).by(flag(cast.share[body] > 0.4)).by(flag(cast.share[person] > 0.4)),
        "first sentence": flag(together).times(body_sentence == reading.first_sentence(cast.document[body])),
        "first naming": flag(together).times(people.token[p] == reading.name_token[cast.first_name[person]]),
        "sort of person": role,
        "person's sort fits": role.by(sort),
        "first named": flag(leads[person]).by(flag(leads[body])).by(flag(together)),
        "sort, first named person": sort.times(leads[person]),
        "sort, person's share": sort.times(cast.share[person]),
        "sort, first named organisation": sort.times(leads[body]),
        "role, first named organisation": role.times(leads[body]),
        "cue before the person, organisation's share": before_person.times(cast.share[body]),
        "cue before the organisation, person's share": before_body.times(cast.share[person]),
        "music": flag(together).times(_share_of(reading, cues, "performer")[cast.document[person]]),
    }
    # Every cue in the organisation's sentence, and between the two, counts a little too.
    sense, sentence = known.sense[reading.word[cues]], reading.sentence(cues)
    for number, name in enumerate(known.senses[1:], 1):
        there = np.bincount(sentence[sense == number], minlength=len(reading.stops)) > 0
        features[f"{name} in the sentence"] = amount(there[body_sentence] & about_person)
        features[f"{name} between"] = amount(together & (_between(cues[sense == number], first, last) > 0))
    # Where the two stand apart, the words are the sentence of the later one.
    later = np.maximum(person_sentence, body_sentence)
    first = np.where(together, np.minimum(people.token[p], bodies.token[b]), reading.stops[later - 1] + 1)
    last = np.where(together, np.maximum(people.token[p], bodies.token[b]), reading.stops[later] - 1)
    trailing_role = together & person_first & among(reading.symbol[last + 1], "rT")
    return Statements(
        people.name[p], bodies.name[b], first, last + trailing_role, people.token[p], bodies.token[b], pair, features
    )


def _sorts(cast: Cast, resolution: Resolution) -> Ints:
    """(members,) the sort of each organisation, by its names or else by the nouns that describe it."""
    reading, body = cast.reading, lexicon().body
    named, described = np.zeros((2, len(cast.row)), np.int64)
    np.maximum.at(named, cast.member, reading.name_body)
    name = resolution.settled()
    np.maximum.at(described, cast.member[name[name >= 0]], body[reading.word[resolution.phrases.head[name >= 0]]])
    np.maximum.at(described, cast.member, body[reading.word[reading.name_token - 1]])
    return np.where(named > 0, named, described)


def _roles(cast: Cast, resolution: Resolution) -> Ints:
    """(members,) the sense of one of the nouns that describe each."""
    name = resolution.settled()
    role = np.zeros(len(cast.row), np.int64)
    np.maximum.at(
        role, cast.member[name[name >= 0]], lexicon().sense[cast.reading.word[resolution.phrases.head[name >= 0]]]
    )
    return role


def _share_of(reading: Reading, cues: Ints, sense: str) -> Flags:
    """(documents,) whether a fair share of each one's cue words have this sense."""
    document, size = reading.document(cues), len(reading.chinese)
    own = np.bincount(document, lexicon().has_sense(reading.word[cues], sense), size)
    return own > 0.1 * np.bincount(document, minlength=size)


_DEFINITION = re.compile(rf"[^.bve]{{1,12}}{ASIDE}?[^.b]{{0,20}}b[at]")


def _is_article(cast: Cast) -> Flags:
    """(documents,) whether each opens with a definition, as an encyclopedia's article does and a report does not."""
    reading = cast.reading
    starts = reading.stops[reading.first_sentence(np.arange(len(reading.chinese))) - 1] + 1
    return np.array([_DEFINITION.match(reading.symbols, start) is not None for start in starts.tolist()], np.bool_)
