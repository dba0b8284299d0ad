"""The conventions of every language, read from the files in data/languages."""

import re
import tomllib
from collections import defaultdict
from functools import cache
from importlib.resources import files

from canon.names.traits import bits
from canon.names.words import key_of

_FOLDER = files("canon.names") / "data" / "languages"
_TRAITS = {
    "salutation.male": "salutation",
    "salutation.female": "salutation",
    "salutation.any": "salutation",
    "office.male": "office",
    "office.female": "office",
    "office.any": "office",
    "title.modifiers": "modifier",
    "title.with_given_name": "with_given_name",
    "title.with_either_name": "with_either_name",
    "title.after_name": "after_name",
    "person.generations": "generation",
    "person.credentials": "credential",
    "person.aside_markers": "aside_marker",
    "person.particles": "particle",
    "person.bound": "bound",
    "person.commonest_surnames": "leading_surname commonest_surname",
    "person.leading_surnames": "leading_surname",
    "words.links": "link",
    "words.qualifiers": "qualifier",
    "organisation.legal_forms": "legal",
    "organisation.heads": "organisation_head",
    "place.heads": "place_head",
}
_SYLLABARY = re.compile("[\u3041-\u30ff\uac00-\ud7a3]")
SALUTATIONS = ("salutation.male", "salutation.female", "salutation.any")
OFFICES = ("office.male", "office.female", "office.any")


@cache
def language(code: str) -> dict[str, dict[str, str]]:
    """One language's lists, by section and name."""
    return tomllib.loads((_FOLDER / f"{code}.toml").read_text("utf-8"))


@cache
def _entries() -> dict[str, list[str]]:
    """For each list, such as "office.male", its text in each language."""
    entries = defaultdict(list)
    for code in sorted(file.name.removesuffix(".toml") for file in _FOLDER.iterdir() if file.name.endswith(".toml")):
        for section, lists in language(code).items():
            for name, text in lists.items():
                entries[f"{section}.{name}"].append(text)
    return dict(entries)


def written(name: str) -> list[str]:
    """The entries of a list in all languages, as the files write them."""
    return " ".join(_entries()[name]).split()


@cache
def groups(name: str) -> list[list[str]]:
    """The keys of each group of spellings in a list. A phrase is keyed as one word."""
    return [[key_of(word) for word in entry.split("=")] for entry in written(name)]


@cache
def phrases() -> list[list[str]]:
    """The keys of each legal form that has several words, longest first."""
    spellings = "=".join(written("organisation.legal_forms")).split("=")
    return sorted((list(map(key_of, text.split("_"))) for text in spellings if "_" in text), key=len, reverse=True)


@cache
def words(*names: str) -> frozenset[str]:
    """The key of every spelling in the named lists."""
    return frozenset(key for name in names for group in groups(name) for key in group)


@cache
def shared_keys(*names: str) -> dict[str, str]:
    """For each spelling in the named lists that is not the first of its group, the key of the first."""
    return {key: group[0] for name in names for group in groups(name) for key in group[1:]}


def title_words() -> frozenset[str]:
    """Salutations and offices, and the words that are part of one, such as Vice."""
    return words(*SALUTATIONS, *OFFICES, "title.modifiers")


def pattern(name: str) -> str:
    """A regular expression that matches what any language's pattern of this name matches."""
    return "|".join(f"(?:{text})" for text in _entries()[f"patterns.{name}"])


def syllabic_pattern() -> str:
    """A regular expression for a whole key that is one or two syllables of a Chinese, Korean or Vietnamese name."""
    return f"^(?:{pattern('syllable')}){{1,2}}$"


@cache
def listed_traits() -> dict[str, int]:
    """The traits of each listed word. An abbreviation has those of the word that it stands for."""
    traits: dict[str, int] = defaultdict(int)
    for name, trait in _TRAITS.items():
        mask = bits(trait)
        # The key of さん is that of San, which is no title.
        for word in _SYLLABARY.sub("", "=".join(written(name))).split("="):
            traits[key_of(word)] |= mask
    traits.pop("", None)
    traits["and"] |= bits("conjunction")
    for short, full in shared_keys("words.abbreviations").items():
        traits[short] |= traits[full] & bits("organisation_head place_head")
    for short, full in shared_keys(*SALUTATIONS, *OFFICES).items():
        traits[short] |= traits[full] & bits("with_given_name with_either_name after_name modifier")
    return dict(traits)


@cache
def title_sexes() -> dict[str, float]:
    """-1 for a man's title and 1 for a woman's."""
    male, female = (
        words("salutation.male", "office.male", "salutation.initials"),
        words("salutation.female", "office.female"),
    )
    either = words("salutation.any", "office.any")
    return dict.fromkeys(male - either, -1.0) | dict.fromkeys(female - either, 1.0)


@cache
def mostly_male_offices() -> frozenset[str]:
    """Offices such as Colonel, in all their spellings. A woman may hold them, but most texts mean a man."""
    listed = words("office.mostly_male")
    return listed | {short for short, full in shared_keys(*OFFICES).items() if full in listed}
