"""Deciding which candidates of one document are people and organisations."""

import re
from collections.abc import Iterator
from dataclasses import replace
from math import sqrt

from canon.io.spans import Span
from canon.tagging.finders import cues
from canon.tagging.finders.candidates import LONG_OFFICE, Candidate, Name
from canon.tagging.finders.evidence import (
    Evidence,
    by_key,
    is_organisation,
    is_thing,
    is_titled_person,
    person_prior,
)
from canon.tagging.finders.vocabulary import vocabulary

_LINK = re.compile(r" (?:of|for|on)(?: the)? ")
_PARTICLES = re.compile(rf"\b(?:(?:{'|'.join(sorted(cues.PARTICLES - {'y'}))}) ){{1,2}}\Z")


def english_spans(text: str, found: list[Candidate], evidence: Evidence) -> list[Span]:
    spans: list[Span] = []
    for span in _decide(text, found, evidence):
        office = span.label == "PER" and " of " in text[max(0, span.start - 25) : span.start]
        if office and (match := LONG_OFFICE.search(text, max(0, span.start - 50), span.start)):
            while spans and spans[-1].end > match.start():
                spans.pop()
            span = replace(span, start=match.start())
        spans.append(span)
    return spans


def _decide(text: str, found: list[Candidate], evidence: Evidence) -> Iterator[Span]:
    scores = {key: _person_score(uses, evidence) for key, uses in by_key(found).items()}
    # The words of the document's full and titled names also stand for those people alone.
    known: set[str] = set()
    for candidate in found:
        name = candidate.name
        if is_titled_person(name) or (len(name.words) > 1 and scores[name.key] > 0):
            known.update(word.key for word in (name.words[0], name.words[-1]) if not word.initial)
    at = 0
    while at < len(found):
        candidate = found[at]
        at += 1
        if _opens_organisation(text, candidate, found[at] if at < len(found) else None):
            yield Span(candidate.start, found[at].end, "ORG")
            at += 1
        elif _is_person(candidate, scores[candidate.name.key], known, evidence):
            particles = _PARTICLES.search(text, max(0, candidate.start - 12), candidate.start)
            yield Span(particles.start() if particles else candidate.start, candidate.end, "PER")
        elif _is_organisation(candidate, evidence):
            yield Span(candidate.start, candidate.end, "ORG")
        elif span := _person_within(candidate, known):
            yield span


def _person_score(uses: list[Candidate], evidence: Evidence) -> float:
    name = min((use.name for use in uses), key=lambda name: name.words[0].capitals)
    first, last = name.words[0], name.words[-1]
    here = sum(use.personal_cue for use in uses) / 10 / sqrt(len(uses))
    context = max(-5.0, min(4.0, (here + evidence.pooled(evidence.personal, name.key)) / 2))
    score = person_prior(name) + context
    if len(name.words) > 1:
        # A name must not vouch for itself.
        own = evidence.seen[name.key]
        score += 1.5 * (evidence.family[last.key] > own or (evidence.family[last.key] > 0 and score < 0.5))
        score += 1.0 * (evidence.given[first.key] > own and first.given < 1)
        # An ordinary word that acts like a person when it stands alone is a surname.
        ordinary = last.common and not last.title and first.given > 0 and not first.place
        score += 2.0 * (ordinary and evidence.pooled(evidence.personal, last.key) > 0.5)
        return score - 4 * (evidence.short_forms[name.key] > 0 or _is_team(name, evidence))
    if first.common and not evidence.capitalised[name.key]:
        return -9.0  # only ever capitalised because a sentence starts with it
    people = evidence.family[name.key] + evidence.given[name.key]
    if evidence.short_forms[name.key] > people or evidence.is_place(name.key) or evidence.is_group(name.key):
        return score - 4
    return score + (0.7 if first.common else 1.5) * (people > 0)


def _is_team(name: Name, evidence: Evidence) -> bool:
    last = name.words[-1]
    if last.adjective and not last.key.endswith("s"):
        return False
    if len(name.words) == 1 or 2 * evidence.definite[name.key] >= evidence.seen[name.key]:
        if evidence.is_group(last.key):
            return True
        # One use is enough for "the", a place and a plural.
        place = name.key.rpartition(" ")[0]
        return last.key.endswith("s") and last.common and place in vocabulary().places and not is_thing(name)
    return False


def _is_person(candidate: Candidate, score: float, known: set[str], evidence: Evidence) -> bool:
    name = candidate.name
    if is_titled_person(name):
        return True
    if len(name.words) > 1:
        return score > 0
    word = name.words[0]
    if candidate.before in ("the", "a", "an") and not name.title and score < 3:
        # "The Tarrow campaign" is about Tarrow, but "the Hill" is not about Mr. Hill.
        return word.key in known and candidate.after.isalpha() and score > (1 if word.common else 0)
    if word.key not in known or word.initial:
        return score > 0 and not (word.common and not candidate.before and score < 1.5)
    if evidence.is_group(word.key):
        return False
    if (
        candidate.before in cues.PLACE_PREPOSITIONS
        and not candidate.possessive
        and (word.place or evidence.is_place(word.key))
    ):
        return False
    if word.common and not candidate.before:  # "Will you come?"
        return candidate.after not in cues.DETERMINERS and candidate.after not in (
            "you",
            "we",
            "I",
            "they",
            "he",
            "she",
            "it",
        )
    return not (word.title and not word.surname and not word.given)


def _opens_organisation(text: str, candidate: Candidate, following: Candidate | None) -> bool:
    """University of Leeds, Center for Public Integrity."""
    head = candidate.name.words[-1].key
    if following is None or (head not in cues.ORGANISATION_HEADS and head not in cues.WEAK_HEADS):
        return False
    link = _LINK.fullmatch(text, candidate.end, following.start)
    if link is None or head in cues.LEGAL_FORMS or following.name.title:
        return False
    return link[0].startswith(" of") or head in ("committee", "commission", "council", "institute", *cues.WEAK_HEADS)


def _is_organisation(candidate: Candidate, evidence: Evidence) -> bool:
    name = candidate.name
    first, last = name.words[0], name.words[-1]
    if is_organisation(name):
        return True
    if name.key in vocabulary().places or (not first.common and evidence.family[name.key.removesuffix("s")]):
        return False
    if _is_team(name, evidence) and (candidate.before or len(name.words) > 1 or not first.common):
        return True
    if is_thing(name) or last.adjective or last.title or all(word.initial for word in name.words):
        return False
    if len(name.words) == 1 and first.common and not (candidate.before and evidence.capitalised[name.key]):
        return False
    if evidence.short_forms[name.key] and not (first.common and len(name.words) == 1 and candidate.before != "the"):
        return True
    acronym = len(name.words) == 1 and first.capitals and 2 < len(first.key) < 7 and first.key.isalpha()
    prior = -0.3 if acronym and not first.common else -1.8 if last.common else -1.2
    return prior + evidence.pooled(evidence.corporate, name.key) > 0


def _person_within(candidate: Candidate, known: set[str]) -> Span | None:
    """A person whom the document names elsewhere, at either end of a run: "Poor Tarrow", "Tarrow Wins Again"."""
    name = candidate.name
    words, offset = name.words, candidate.offset
    if len(words) < 2 or is_thing(name):
        return None
    inside = [word.key in known and not word.common and not word.initial for word in words]
    if inside[-1]:
        first = len(words) - 2 if words[-2].key in known else len(words) - 1
        return Span(offset + name.starts[first], candidate.end, "PER")
    if inside[0] and words[-1].common:
        return Span(offset + name.starts[0], offset + name.ends[1 if words[1].key in known else 0], "PER")
    return None
