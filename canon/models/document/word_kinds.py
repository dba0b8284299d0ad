"""What kind of word a token is, and how well each kind suits each part of a person's name."""

import re

from canon.models.document.schema import Role
from canon.names import lexicon
from canon.names.tokens import is_alias, is_aside, is_han, is_initials

NO_ROLE = len(Role)
KINDS: dict[str, dict[int, float]] = {
    "salutation": {Role.SALUTATION: 1, Role.OFFICE: 1e-3, Role.GIVEN: 1e-5, Role.FAMILY: 1e-5},
    "salutation or name": {Role.SALUTATION: 1, Role.OFFICE: 1e-3, Role.GIVEN: 0.01, Role.FAMILY: 0.3},
    "title": {Role.OFFICE: 1, Role.SALUTATION: 1e-3, Role.GIVEN: 1e-3, Role.MIDDLE: 1e-5, Role.FAMILY: 1e-2},
    "title or name": {Role.OFFICE: 0.5, Role.SALUTATION: 1e-3, Role.GIVEN: 0.1, Role.MIDDLE: 0.1, Role.FAMILY: 0.5},
    "name or title": {Role.OFFICE: 0.1, Role.SALUTATION: 1e-3, Role.GIVEN: 1, Role.MIDDLE: 0.5, Role.FAMILY: 0.5},
    "modifier": {Role.OFFICE: 0.3, Role.GIVEN: 0.05, Role.MIDDLE: 0.02, Role.FAMILY: 0.1, NO_ROLE: 0.01},
    "abbreviation": {Role.OFFICE: 1, Role.GIVEN: 0.05, Role.MIDDLE: 1e-3, Role.FAMILY: 0.5},
    "initials": {Role.GIVEN: 0.5, Role.MIDDLE: 5, Role.FAMILY: 0.02},
    "numeral": {Role.SUFFIX: 1, Role.GIVEN: 0.5, Role.MIDDLE: 5, Role.FAMILY: 0.02},
    "generation": {Role.SUFFIX: 5, Role.GIVEN: 1e-2, Role.FAMILY: 1e-2},
    "credential": {NO_ROLE: 1, Role.GIVEN: 0.5, Role.MIDDLE: 0.05, Role.FAMILY: 0.05},
    "senior or señor": {Role.SUFFIX: 5, Role.SALUTATION: 1},
    "alias": {Role.ALIAS: 1},
    "aside": {NO_ROLE: 1},
    "number": {NO_ROLE: 0.1, Role.FAMILY: 1e-3},
    "joiner": {NO_ROLE: 0.01, Role.OFFICE: 0.3, Role.SALUTATION: 0.3, Role.MIDDLE: 0.3, Role.FAMILY: 0.3},
    "given name": {Role.GIVEN: 1, Role.MIDDLE: 0.5, Role.FAMILY: 0.1, NO_ROLE: 1e-5},
    "surname": {Role.GIVEN: 0.1, Role.MIDDLE: 0.3, Role.FAMILY: 1, NO_ROLE: 1e-5},
    "common word": {Role.GIVEN: 0.2, Role.MIDDLE: 0.1, Role.FAMILY: 0.3, Role.OFFICE: 0.01, NO_ROLE: 0.01},
    "chinese surname": {Role.GIVEN: 0.05, Role.FAMILY: 1},
    "chinese": {Role.GIVEN: 1, Role.MIDDLE: 0.3, Role.FAMILY: 0.3},
    "unknown": {Role.GIVEN: 0.4, Role.MIDDLE: 0.3, Role.FAMILY: 0.6, NO_ROLE: 5e-4},
}
"""How well each kind of word suits each part of a person's name."""
_REGNAL = re.compile("(?=..)X{0,2}(?:IX|IV|V?I{0,3})")
_JOINERS = frozenset(["of", "the", "for", "and", "a", "y", "e"])


def kind_of(form: str, word: str, common: bool) -> str:
    counts = lexicon.name_frequencies().get(word)
    if is_alias(form):
        return "alias"
    if is_aside(form):
        return "aside"
    if word == "sr":
        return "senior or señor"
    if _REGNAL.fullmatch(form.removesuffix(".")):
        return "generation"
    if lexicon.is_compound_title(word):
        return "title"
    if is_initials(form):
        return "numeral" if form in ("I", "V", "X") else "initials"
    if word in lexicon.generations():
        return "generation" if not counts or word == "jr" else "unknown"
    if word in lexicon.salutations():
        return "salutation or name" if counts else "salutation"
    if word in lexicon.titles():
        if word in lexicon.title_modifiers():
            return "modifier"
        if word in lexicon.titles_mostly_names():
            return "name or title"
        return "title or name" if counts and not form.endswith(".") else "title"
    if (not form.istitle() or word in ("esq", "esquire")) and word in lexicon.credentials() and not counts:
        return "credential"
    if form in _JOINERS:
        return "joiner"
    if counts:
        given = counts.female + counts.male
        return "given name" if given > 4 * counts.surname else "surname" if counts.surname > given else "unknown"
    if word in lexicon.familiar_names():
        return "given name"
    if not word.isascii() and is_han(word):
        return "chinese surname" if word in lexicon.chinese_surnames() else "chinese"
    if word[:1].isdigit():
        return "number"
    if form.endswith(".") and len(word) <= 5:
        return "abbreviation"
    return "common word" if common else "unknown"
