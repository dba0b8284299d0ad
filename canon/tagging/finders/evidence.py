"""What a corpus shows about its names. Evidence from batches of documents adds up to that of the whole.

Scores are rough log odds: above 0, a name is more likely a person (or an organisation) than not.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from functools import lru_cache
from math import sqrt
from typing import Self

from canon.names import lexicon
from canon.tagging.finders import cues
from canon.tagging.finders.candidates import Candidate, Name
from canon.tagging.finders.vocabulary import Word, vocabulary

SURE = 2.0


@dataclass
class Evidence:
    """Counts by folded name or word. They are whole numbers, so that the order of adding never matters."""

    seen: Counter[str] = field(default_factory=Counter)
    personal: Counter[str] = field(default_factory=Counter)  # the sum of `personal_cue`
    corporate: Counter[str] = field(default_factory=Counter)  # the sum of `corporate_cue`
    capitalised: Counter[str] = field(default_factory=Counter)  # alone, and not at the start of a sentence
    given: Counter[str] = field(default_factory=Counter)  # the first word of a sure person
    family: Counter[str] = field(default_factory=Counter)  # the last word of a sure person
    short_forms: Counter[str] = field(default_factory=Counter)  # Acme for Acme Corp.
    definite: Counter[str] = field(default_factory=Counter)  # uses after "the"
    located: Counter[str] = field(default_factory=Counter)  # uses after "in" and the like
    endings: dict[str, set[str]] = field(default_factory=dict)  # after "the": Hawks for Atlanta
    chinese: Counter[str] = field(default_factory=Counter)  # Chinese names beside a title or a verb of speech

    def add(self, other: Self) -> Self:
        for part in fields(self):
            if part.name != "endings":
                getattr(self, part.name).update(getattr(other, part.name))
        for key, endings in other.endings.items():
            self.endings.setdefault(key, set()).update(endings)
        return self

    def observe(self, found: Iterable[Candidate]) -> None:
        for candidate in found:
            name, cue = candidate.name, candidate.personal_cue
            key, words = name.key, name.words
            self.seen[key] += 1
            self.personal[key] += cue
            self.corporate[key] += corporate_cue(candidate)
            if candidate.before == "the":
                self.definite[key] += 1
                if len(words) > 1:
                    self.endings.setdefault(key.rpartition(" ")[0], set()).add(words[-1].key)
            elif candidate.before in cues.PLACE_PREPOSITIONS and not candidate.possessive:
                self.located[key] += 1
            if candidate.before and not words[0].capitals:
                self.capitalised[key] += 1
            if is_titled_person(name) or (len(words) > 1 and person_prior(name) + cue / 10 >= SURE):
                self.family[words[-1].key] += 1
                if len(words) > 1 and not words[0].initial:
                    self.given[words[0].key] += 1
            elif len(words) > 1 and words[-1].key in cues.LEGAL_FORMS:
                self.short_forms[key.rpartition(" ")[0]] += 1

    def is_group(self, word: str) -> bool:
        """A team or a band: often after "the", often acting, and no family ("the Tarrows")."""
        plural = word.endswith("s")
        if (
            self.seen[word] < 2
            or self.definite[word] < (0.45 if plural else 0.6) * self.seen[word]
            or word in cues.THING_HEADS
        ):
            return False
        family = plural and (self.family[word[:-1]] or self.family[word.removesuffix("es")])
        return not family and self.corporate[word] >= (1 if plural else 2) * self.seen[word]

    def is_place(self, key: str) -> bool:
        """Things are often "in" it, or a team is named after it."""
        if self.located[key] > 1 and 5 * self.located[key] > self.seen[key]:
            return True
        return any(map(self.is_group, self.endings.get(key, ())))

    def pooled(self, cue: Counter[str], key: str) -> float:
        """A name's cues over all its uses. Repeats count for less and less."""
        count = self.seen[key]
        return cue[key] / 10 / count * min(sqrt(count), 4) if count else 0.0


def corporate_cue(candidate: Candidate) -> int:
    """How much the words around one use suggest an organisation, in tenths."""
    after = candidate.after
    acts = not candidate.comma and (
        after in vocabulary().past_verbs or after in ("has", "have", "will", "says", "are", "is")
    )
    return (
        20 * (after.lower() in cues.COMPANY_NOUNS)
        + 20 * (candidate.before in ("company", "firm", "maker", "joined", "acquired", "retailer"))
        + (10 if candidate.before == "the" else 4) * (acts or candidate.possessive)
        - 8 * (candidate.before in ("in", "a", "an", "near"))
    )


def is_titled_person(name: Name) -> bool:
    """Mr. Stone is a person, and General Assembly and St. Louis are not."""
    if not name.title or name.title in ("st", "saint") or all(word.title and not word.surname for word in name.words):
        return False
    if name.title in lexicon.salutations() or name.title in cues.ABBREVIATIONS:
        return True
    last = name.words[-1]
    return any(word.given > 0.5 for word in name.words) or last.surname > 0.5 or not (last.common or last.adjective)


def is_organisation(name: Name) -> bool:
    """Whether its own words say so."""
    words = name.words
    if len(words) == 1 and not name.title:
        return name.key in cues.LONE_ORGANISATIONS
    return words[-1].key in cues.ORGANISATION_HEADS and not _is_plain_name(words)


def is_thing(name: Name) -> bool:
    """A place, a building, an event or the like, by its own words."""
    words = name.words
    if name.key in vocabulary().places or (name.title in ("st", "saint") and len(words) == 1):
        return True
    marked = words[-1].key in cues.THING_HEADS or words[0].key in cues.THING_OPENERS
    return len(words) > 1 and marked and not _is_plain_name(words)


def _is_plain_name(words: tuple[Word, ...]) -> bool:
    """Grace Park and Ada Church are people."""
    return (
        len(words) < 4
        and words[0].given == 1
        and not words[0].place
        and words[-1].surname > 0.5
        and words[-1].key != "street"
    )


@lru_cache(maxsize=1 << 18)
def person_prior(name: Name) -> float:
    """How much a name's own words suggest a person."""
    words = name.words
    if is_organisation(name) or all(word.initial for word in words) or any(map(_has_symbol, words)):
        return -9.0
    if len(words) == 1:
        return _lone_prior(words[0]) - 2 * (name.title in ("st", "saint"))
    if is_thing(name):
        return -6.0
    first, last = words[0], words[-1]
    score = -0.5 - 1.0 * max(0, len(words) - 3)
    if first.initial:
        score += -3 if first.place else 1.5
    elif first.common:
        score += 3.5 * first.given - 1.5
    else:
        score += 0.7 + 2.3 * first.given - 2 * (first.place or first.adjective) * (1 - first.given / 2)
    for word in words[1:-1]:
        score += 1.5 if word.initial else -1.5 * (word.common and not word.given and not word.surname)
    if last.initial:
        score -= 1
    elif last.common and not name.particle:
        score += -2.5 + 3 * max(last.surname, last.given / 2) + 0.7 * (last.surname > 0)
    else:
        score += 0.3 + max(last.surname, last.given / 2) - 1.5 * ((last.place or last.adjective) and not last.surname)
    return score - 2.5 * (first.capitals != last.capitals and not first.initial and len(first.key) > 2)


def _lone_prior(word: Word) -> float:
    if (word.title and not word.given) or word.key in lexicon.generations():
        return -6.0
    score = -1.2 + max(2.2 * word.given, 1.2 * word.surname)
    score -= 2.0 * word.common + 3.0 * word.place + 3.0 * word.adjective
    return score - 2.0 * (word.capitals and not word.given) - 1.0 * (len(word.key) < 3) * (1 + word.capitals)


def _has_symbol(word: Word) -> bool:
    return re.search(r"[\d&]", word.key) is not None


def by_key(found: Iterable[Candidate]) -> dict[str, list[Candidate]]:
    groups = defaultdict(list)
    for candidate in found:
        groups[candidate.name.key].append(candidate)
    return groups
