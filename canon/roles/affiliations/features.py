"""The places where a document may tie a person to an organisation, and what the words there say.

A reference is a name, a pronoun or a description that stands for a member of the document. A statement is a pair of
references, one to a person and one to an organisation. Patterns use the symbols of canon/roles/symbols.py.
"""

import re
from typing import NamedTuple

import numpy as np

from canon.arrays import Flags, Ints, lookup, pair_keys
from canon.roles.cast import ASIDE, Cast
from canon.roles.descriptions.resolve import Resolution
from canon.roles.lexicon import lexicon
from canon.roles.linear import Feature, amount, binned, flag
from canon.roles.reading import Reading, following, previous
from canon.roles.symbols import ORGANISATION, PERSON, among, classify

NEIGHBOURS = 3
"""A reference is paired with this many of the other kind on each side, within its sentence."""
CUE_REACH = 7
_MODIFIERS = r'[jnCJKL9gT"-]'
_ROLE = rf"(?:{_MODIFIERS}|[re])*[rTu](?:&[jn]*[rT])?"
_NAMED = rf"[ta]?{_MODIFIERS}{{0,4}}"
CONSTRUCTIONS = {
    # The person comes first.
    "role of": rf"P{ASIDE}?(?:,9)?(?:[,(:]|,?w?y*[bB]+)y*[ta]?{_ROLE}(?:[fp][jnC]{{1,3}})?[fp]{_NAMED}O",
    "apposition": rf"P{ASIDE}?(?:,9)?(?:[,(:]|,?w?y*[bB]+)y*[ta]?[jnJK]*O(?=s?{_ROLE})",
    "of": rf"P,?f{_NAMED}O",
    "at": rf"P,?p{_NAMED}O",
    "bracket": r"P\(O",
    "possessive": r"Ps[jn]*O",
    "verb": rf"P{ASIDE}?(?:,[^,]*,|,?w)?[yxb]*[veB]{_NAMED}O",
    "verb and preposition": rf"P{ASIDE}?(?:,[^,]*,|,?w)?[yxb]*[veiB]y?[pfo]{_NAMED}O",
    "list": r"P(?:,?&|,)t?O|O(?:,?&|,)P",
    # The organisation comes first.
    "title": rf"Os?{_ROLE}(?:f[nC]+)?[,:]?P",
    "owner": r"Os?P",
    "agent": rf"O{ASIDE}?[^PO]*e(?:p[9LC]+)*p(?:{_ROLE})?P",
    "object": rf"O{ASIDE}?(?:,[^,]*,|,?w)?[yxb]*[veB](?:{_ROLE})?P",
}
_CONSTRUCTION = re.compile("|".join(f"({pattern})" for pattern in CONSTRUCTIONS.values()))
_CONJUNCT = re.compile(rf"{ASIDE}?(?:,?&|,)t?[jnrT]{{0,2}}")


class References(NamedTuple):
    token: Ints  # in order
    name: Ints  # the name that each stands for
    leader: Ints  # the token of the first reference in its list: A in "A, B and C"


class Statements(NamedTuple):
    person: Ints  # names
    organisation: Ints
    first: Ints  # the tokens of the words that say so
    last: Ints
    person_token: Ints  # the two references
    organisation_token: Ints
    pair: Ints  # one number for each pair of members, in order
    features: dict[str, Feature]


def _references(cast: Cast, resolution: Resolution, kind: int) -> References:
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


def _pair_up(cast: Cast, own: References, others: References, kind: int) -> tuple[Ints, Ints]:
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


def _constructions(reading: Reading, person: Ints, body: Ints, close: Flags) -> Ints:
    """Each statement's place in CONSTRUCTIONS, counted from 1; 0 if it fits none."""
    symbols, found = reading.symbols, np.zeros(len(person), np.int64)
    codes = []
    for one, other in zip(person[close].tolist(), body[close].tolist(), strict=True):
        if one < other:
            words, size = f"P{symbols[one + 1 : other]}O{symbols[other + 1 : other + 6]}", other - one + 1
        else:
            words, size = f"O{symbols[other + 1 : one]}P", one - other + 1
        match = _CONSTRUCTION.match(words)
        codes.append(match.lastindex if match and match.end() == size else 0)
    found[close] = codes
    return found


def find_statements(cast: Cast, resolution: Resolution) -> Statements | None:
    """None if no document names both a person and an organisation."""
    reading, known = cast.reading, lexicon()
    if not len(cast.names_of(ORGANISATION)) or not len(cast.names_of(PERSON)):
        return None
    people, bodies = _references(cast, resolution, PERSON), _references(cast, resolution, ORGANISATION)
    forward, backward = _pair_up(cast, people, bodies, ORGANISATION), _pair_up(cast, bodies, people, PERSON)
    keys = np.unique(np.concatenate([pair_keys(*forward), pair_keys(*backward[::-1])]))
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
    construction = _constructions(reading, person_token, body_token, together & (last - first < 22))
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
    sort_of_member = np.zeros(len(cast.row), np.int64)
    np.maximum.at(sort_of_member, cast.member, reading.name_body)
    sort = Feature(sort_of_member[body], len(known.bodies))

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
        "sort of person": Feature(_roles(cast, resolution)[person], len(known.senses)),
        "person's sort fits": Feature(_roles(cast, resolution)[person], len(known.senses)).by(sort),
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
