"""What is known about an English word before the corpus is read. The word lists come from other packages."""

import gzip
import pkgutil
from collections import Counter
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from canon.names import lexicon
from canon.names.words import fold
from canon.tagging.finders import cues


class Word(NamedTuple):
    key: str
    given: float  # from 0 to 1: how surely it is a given name somewhere
    surname: float
    common: bool  # an ordinary word of the dictionary
    place: bool
    adjective: bool  # written with a capital, but no name: French, Buddhist
    title: bool
    initial: bool
    capitals: bool


@dataclass(frozen=True)
class Vocabulary:
    given: dict[str, float]
    surnames: dict[str, float]
    common: frozenset[str]
    nouns: frozenset[str]  # and never verbs
    past_verbs: frozenset[str]
    adjectives: frozenset[str]
    places: frozenset[str]
    titles: frozenset[str]


@cache
def vocabulary() -> Vocabulary:
    entries = _dictionary()
    verbs = {word for word, part, _ in entries if part == "verb"}
    common = frozenset(word for word, _, _ in entries if word.islower())
    given, surnames = _names()
    titles = lexicon.titles() - lexicon.title_modifiers() - cues.FUNCTION_WORDS
    return Vocabulary(
        given=given,
        surnames=surnames,
        common=common | cues.FUNCTION_WORDS,
        nouns=frozenset(word for word, part, _ in entries if part == "noun") - verbs - cues.FUNCTION_WORDS,
        past_verbs=frozenset(w for w, part, lemma in entries if part == "verb" and w != lemma and w[-1] not in "sg"),
        adjectives=frozenset(word.lower() for word, part, _ in entries if part == "adj" and word.istitle()) - common,
        places=_places(),
        titles=frozenset(title for title in titles if len(title) > 2 or title in cues.ABBREVIATIONS),
    )


def _dictionary() -> list[list[str]]:
    """LemmInflect's table of word, part of speech and lemma. Importing the package would import spaCy too."""
    spec = find_spec("lemminflect")
    assert spec is not None and spec.origin is not None
    table = gzip.decompress((Path(spec.origin).parent / "resources" / "lemma_lu.csv.gz").read_bytes())
    return [line.split(",", 2) for line in table.decode().splitlines()]


def _names() -> tuple[dict[str, float], dict[str, float]]:
    """Names from Faker's locales and the US Census. A name counts fully if it is frequent or in several lists."""
    from faker.providers import person

    given: Counter[str] = Counter()
    surnames: Counter[str] = Counter()
    for locale in pkgutil.iter_modules(person.__path__):
        provider = import_module(f"{person.__name__}.{locale.name}").Provider
        for counts, attribute in (given, "first_names"), (surnames, "last_names"):
            for names in getattr(provider, attribute), getattr(provider, attribute.replace("_", "_romanized_"), ()):
                if not isinstance(names, property):
                    counts.update({fold(name) for name in names if name[:1] < "\u0250" and " " not in name})
    for name, frequency in lexicon.name_frequencies().items():
        given[name] += min((frequency.female + frequency.male + 4) // 5, 3)
        surnames[name] += min(frequency.surname, 3)
    given.update(list(lexicon.nicknames()))
    return ({name: min(n, 3) / 3 for name, n in given.items()}, {name: min(n, 3) / 3 for name, n in surnames.items()})


def _places() -> frozenset[str]:
    """Countries, their capitals, states and provinces, and large cities."""
    from faker.providers import date_time, geo
    from faker.providers.address import en, en_AU, en_CA, en_IN, en_US

    names = [*en.Provider.countries, *en_CA.Provider.provinces, *cues.REGIONS]
    names += [state for locale in (en_US, en_AU, en_IN) for state in locale.Provider.states]
    names += [city for _, _, city, _, _ in geo.Provider.land_coords]
    for country in date_time.Provider.countries:
        names += [country.name, country.capital, *(zone.rpartition("/")[2] for zone in country.timezones)]
    return frozenset(" ".join(map(fold, name.replace("_", " ").split())) for name in names)


@lru_cache(maxsize=1 << 18)
def look_up(token: str) -> Word:
    known, key = vocabulary(), fold(token)
    parts = key.split("-")
    initial = len(key) == 1 or (token.count(".") == len(key) and len(key) < 4)
    given = 0.0 if initial else known.given.get(key) or known.given.get(parts[0], 0.0)
    adjective = key in known.adjectives or key.removesuffix("s") in known.adjectives or parts[-1] in known.adjectives
    return Word(
        key=key,
        given=given,
        surname=known.surnames.get(key) or known.surnames.get(parts[-1], 0.0),
        common=not initial and all(part in known.common for part in parts),
        place=key in known.places,
        adjective=adjective,
        title=key in known.titles and not initial,
        initial=initial,
        capitals=token.isupper() and not initial,
    )
