"""Names in Chinese characters, kana or Hangul, which have no spaces to cut at. They are read one at a time."""

import re
import unicodedata
from collections.abc import Container, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from canon.hanzi import HAN
from canon.names import conventions
from canon.names.parsed import Kind, Role, Word
from canon.names.places import places_of_two_characters
from canon.names.words import ANY_HAN, key_of, simplified_characters

UNSPACED_CHARACTER = r"[\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}]"
UNSPACED = rf"^[^(（\[]*{UNSPACED_CHARACTER}"
"""Matches a name that has such characters outside brackets, in Arrow's syntax."""

_SCRIPTS = f"{HAN}々\u3041-\u30fa\u30fc\uac00-\ud7a3"
BRACKETS = re.compile(r"[(\[【]([^)\]】]*)[)\]】]?")
_DOTS = re.compile(r"[·•・‧∙.=]+")
_RUNS = re.compile(rf"[{_SCRIPTS}]+|[^\W_{_SCRIPTS}]+")
_NUMERAL = re.compile("第?([一二三四五六七八九]?十)?([一二三四五六七八九])?")
_DIGITS = "一二三四五六七八九"
_COMMONEST_SURNAMES = 60  # the file lists them first
_LONGEST_FOREIGN_NAME = 7


class Learnt(NamedTuple):
    """What a corpus and its seeds add to the lists, as keys."""

    whole: Container[str] = ()  # words that are not to be cut into a surname and a given name
    titles: tuple[str, ...] = ()
    surnames: Container[str] = ()


@cache
def _listed(*names: str) -> dict[str, str]:
    """The entries of the named lists that are in these scripts, simplified, each with its key."""
    return {
        simplified_characters(spelling): key_of(entry.partition("=")[0])
        for name in names
        for entry in conventions.written(name)
        for spelling in entry.split("=")
        if re.match(f"[{_SCRIPTS}]", spelling)
    }


def _any_of(*names: str) -> str:
    return "|".join(sorted(_listed(*names), key=lambda word: (-len(word), word)))


@cache
def _ending(*names: str) -> re.Pattern[str]:
    return re.compile(f"(?:{_any_of(*names)})$")


@lru_cache(maxsize=16)
def _title(seeded: tuple[str, ...] = ()) -> re.Pattern[str]:
    titles = "|".join([*sorted(seeded, key=len, reverse=True), _any_of(*conventions.SALUTATIONS, *conventions.OFFICES)])
    return re.compile(
        f"(?P<modifiers>(?:{_any_of('title.modifiers')})*?)(?P<head>(?!总[^\\W])(?:{titles})|(?:{titles})(?<!总))"
    )


def is_title(word: str) -> bool:
    """Whether a word in simplified characters is a title, such as 副总经理, or a familiar prefix, such as 老."""
    return bool(_title().fullmatch(word)) or word in _listed("person.familiar_prefixes")


@cache
def _common_surnames() -> frozenset[str]:
    return frozenset(conventions.language("zh")["person"]["surnames"].split()[:_COMMONEST_SURNAMES])


def _is_foreign(name: str) -> bool:
    syllables = _listed("person.foreign_syllables")
    spelt_by_sound = len(name) > 1 and all(character in syllables for character in name)
    return spelt_by_sound and (len(name) > 2 or name[0] not in _common_surnames())


def _surname_length(name: str, seeded: Container[str] = ()) -> int:
    """How many characters of a whole name are its surname, or 0 if it has none that is listed."""
    surnames = _listed("person.surnames")
    sizes = (size for size in (3, 2, 1) if name[:size] in surnames or (size == 1 and name[:1] in seeded))
    fits = (size for size in sizes if size <= len(name) <= size + 2 + (size > 1))
    return 0 if _is_foreign(name) else next(fits, 0)


def _word(form: str, role: Role) -> Word:
    return Word(form, key_of(form), role)


def _title_words(text: str, found: re.Match[str]) -> list[Word]:
    role = Role.SALUTATION if found["head"] in _listed(*conventions.SALUTATIONS) else Role.OFFICE
    return [_word(text[slice(*found.span(group))], role) for group in ("modifiers", "head") if found[group]]


def _without_titles(text: str, seeded: tuple[str, ...] = ()) -> tuple[list[Word], str]:
    """The titles and whatever says whose they are, and the name that is left."""
    plain = simplified_characters(text)
    words: list[Word] = []
    start, end = 0, len(text)
    for found in _title(seeded).finditer(plain):
        before, after = plain[start : found.start()], plain[found.end() :]
        if not after.strip():
            end = found.start()
        elif len(found["head"]) < 2 or len(after) < 2 or (before and not _may_be_name(after)):
            continue
        else:
            words += [_word(run, Role.ASIDE) for run in _RUNS.findall(text[start : found.start()])]
            start = found.end()
        words += _title_words(text, found)
    return words, text[start:end].strip(" ,、")


def _may_be_name(text: str) -> bool:
    if _DOTS.search(text) or _title().search(text):
        return True
    return len(text) <= _LONGEST_FOREIGN_NAME and not _ending("organisation.heads").search(text)


def _given_words(given: str) -> list[Word]:
    """Each syllable of a Korean given name is a word, as it is in Latin letters."""
    return [_word(part, Role.GIVEN) for part in ([given] if ANY_HAN.search(given) else given)]


def _name_words(name: str, learnt: Learnt, titled: bool) -> list[Word]:
    runs = _RUNS.findall(name)
    if len(runs) > 1 and (_DOTS.search(name) or not _surname_length(simplified_characters("".join(runs)))):
        numbers = [_word(run, Role.NUMBER) for run in runs if run.isdigit()]
        runs = [run for run in runs if not run.isdigit()]
        if len(runs) > 1:
            roles = [Role.GIVEN, *[Role.MIDDLE] * (len(runs) - 2), Role.FAMILY]
            return [*map(_word, [f"{run}·" for run in runs[:-1]] + runs[-1:], roles), *numbers]
        return _name_words("".join(runs), learnt, titled) + numbers
    name = "".join(runs)
    plain, surnames = simplified_characters(name), _listed("person.surnames")
    if not name:
        return []
    if plain not in learnt.whole or plain in surnames:
        if plain[0] in _listed("person.familiar_prefixes") and plain[1:] in surnames:
            return [_word(name[0], Role.SALUTATION), _word(name[1:], Role.FAMILY)]
        if size := _surname_length(plain, learnt.surnames):
            given = _given_words(name[size:]) if name[size:] else []
            return [*given, Word(name[:size], surnames.get(plain[:size], plain[:size]), Role.FAMILY)]
    return [_word(name, Role.FAMILY if titled and _is_foreign(plain) else Role.LONE)]


def _read_person(text: str, learnt: Learnt) -> list[Word]:
    asides = [_word(run, Role.ASIDE) for inside in BRACKETS.findall(text) for run in _RUNS.findall(inside)]
    titles, name = _without_titles(BRACKETS.sub("", text).strip(), learnt.titles)
    words = titles + _name_words(name, learnt, bool(titles)) + asides
    return sorted(words, key=lambda word: word.role == Role.ASIDE)


def _number(word: str) -> str:
    """The value of a number below a hundred such as 第十二, or ""."""
    if not (found := _NUMERAL.fullmatch(word)) or not any(found.groups()):
        return ""
    tens, units = found.groups()
    return str((10 * max(1, _DIGITS.find(tens[0]) + 1) if tens else 0) + (_DIGITS.index(units) + 1 if units else 0))


def _thing_word(form: str) -> Word:
    plain = simplified_characters(form)
    if value := (plain.lstrip("0") or "0") if plain.isdigit() else _number(plain):
        return Word(form, value, Role.NUMBER)
    for role, names in (
        (Role.LEGAL, ("organisation.legal_forms",)),
        (Role.PARTICLE, ("words.links",)),
        (Role.QUALIFIER, ("words.qualifiers",)),
        (Role.GENERIC, ("organisation.heads", "place.heads")),
    ):
        if plain in _listed(*names):
            return Word(form, _listed(*names)[plain], role)
    return _word(form, Role.WORD)


def _cut(run: str) -> list[str]:
    """Cut a run into words. Legal form, head and place come off first, as the segmenter keeps famous names whole."""
    plain = simplified_characters(run)
    for names in ("organisation.legal_forms",), ("organisation.heads", "place.heads"):
        found = _ending(*names).search(plain)
        if found and (len(found[0]) > 1 or (found.start() > 1 and found[0] in _listed("place.heads"))):
            return [*(_cut(run[: found.start()]) if found.start() else []), run[found.start() :]]
    if len(run) <= 2 or not ANY_HAN.search(run):
        return [run]
    if len(run) > 3 and plain[:2] in places_of_two_characters():
        return [run[:2], *_cut(run[2:])]
    import rjieba

    return [run[start:end] for _, start, end in rjieba.tokenize(plain)]


def _read_thing(text: str) -> list[Word]:
    asides: list[Word] = []
    if (found := BRACKETS.search(text)) and found.end() == len(text) and found.start():
        text, asides = text[: found.start()], [_word(run, Role.ASIDE) for run in _RUNS.findall(found[1])]
    return [_thing_word(word) for run in _RUNS.findall(text) for word in _cut(run)] + asides


def read_unspaced(text: str, kind: int, learnt: Learnt) -> list[Word]:
    text = unicodedata.normalize("NFKC", text).strip()
    return [word for word in (_read_person(text, learnt) if kind == Kind.PER else _read_thing(text)) if word.key]


def whole_words(people: Iterable[str]) -> set[str]:
    """The given names of these people, and the parts of those names that have dots."""
    whole = set()
    for text in people:
        dotted = bool(_DOTS.search(text))
        for word in read_unspaced(text, Kind.PER, Learnt()):
            if len(word.key) > 1 and (word.role == Role.GIVEN or (dotted and word.role == Role.FAMILY)):
                whole.add(word.key)
    return whole


def kind_evidence(text: str) -> tuple[float, float, float]:
    """How much the name looks like a person's, an organisation's and a place's, as clues for kinds/clues.py."""
    plain = simplified_characters(BRACKETS.sub("", unicodedata.normalize("NFKC", text)).strip())
    titles, name = _without_titles(plain)
    person = 4 * bool(titles or "·" in plain) + 2.5 * bool(_surname_length(name) and len(name) > 1) + _is_foreign(name)
    organisation, place = (
        (5 if len(found[0]) > 1 else 4 if len(plain) > 3 else 2) if (found := _ending(*names).search(plain)) else 0
        for names in (("organisation.heads", "organisation.legal_forms"), ("place.heads",))
    )
    return person, organisation, place
