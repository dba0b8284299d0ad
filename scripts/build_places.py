"""Rebuild canon/names/data/places.csv.gz from pycountry and scripts/place-names.txt.

pip install pycountry && python scripts/build_places.py
"""

import gettext
import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pycountry

from canon.names.places import FIRST_SUBDIVISION
from canon.names.words import key_of

TARGET = Path(__file__).parents[1] / "canon" / "names" / "data" / "places.csv.gz"
USUAL_NAMES = Path(__file__).with_name("place-names.txt")
LATIN_LANGUAGES = ("fr", "de", "es", "pt", "it", "nl")
OTHER_LANGUAGES = ("ru", "zh_CN", "zh_TW", "ja", "ko", "ar")
SUBDIVISION_LANGUAGES = ("fr", "de", "es", "it", "zh_CN")
POSTAL_CODES = ("US", "CA", "AU")
"""Countries whose subdivisions are usually written as their codes."""
_SORT_OF_PLACE = re.compile(r" (Sheng|Shi|Zizhiqu)$|(?<=..)(省|市|州)$")


def translations(domain: str, languages: tuple[str, ...]) -> list[gettext.NullTranslations]:
    found = [gettext.translation(domain, pycountry.LOCALES_DIR, [language], fallback=True) for language in languages]
    return [gettext.NullTranslations(), *found]


def spellings(name: str) -> Iterator[str]:
    """Korea, Republic of is also Republic of Korea, and Wales [Cymru GB-CYM] is Wales."""
    name = re.sub(r"\s*[(\[].*", "", name)
    head, _, tail = name.partition(", ")
    yield from (name, f"{tail} {head}", _SORT_OF_PLACE.sub("", name))


def country_names(languages: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    for language in translations("iso3166-1", languages):
        for country in pycountry.countries:
            for field in "name", "common_name", "official_name":
                if name := getattr(country, field, ""):
                    yield from ((spelling, country.alpha_2) for spelling in spellings(language.gettext(name)))


def place_names() -> Iterator[tuple[str, str]]:
    """Each name with its ISO code. Where two places have one name, the earlier is meant."""
    for line in USUAL_NAMES.read_text("utf-8").splitlines():
        if not line.startswith("#"):
            code, _, names = line.partition(" ")
            yield from ((name, code) for name in names.split(", "))
    regions = [region for region in pycountry.subdivisions if region.parent_code is None]
    regions.sort(key=lambda region: (region.country_code != "US", region.country_code not in POSTAL_CODES, region.code))
    yield from country_names(LATIN_LANGUAGES)
    yield from ((region.code[3:], region.code) for region in regions if region.country_code in POSTAL_CODES)
    for language in translations("iso3166-2", SUBDIVISION_LANGUAGES):
        for region in regions:
            yield from ((spelling, region.code) for spelling in spellings(language.gettext(region.name)))
    yield from country_names(OTHER_LANGUAGES)  # last, as the Russian for Tunisia is keyed as Tunis is


def build() -> pd.Series:
    numbers = {country.alpha_2: int(country.numeric) for country in pycountry.countries}
    # Places with one name share a number, as their name cannot tell them apart: Ga. is Georgia.
    by_name = {country.name: int(country.numeric) for country in pycountry.countries}
    for i, region in enumerate(sorted(pycountry.subdivisions, key=lambda region: region.code)):
        numbers[region.code] = by_name.setdefault(region.name, FIRST_SUBDIVISION + i)
    places: dict[str, int] = {}
    for name, code in place_names():
        plain = re.sub(r"['’]s\b", "", name.replace("&", "and").removeprefix("the "))  # as the parser reads it
        key = "".join(map(key_of, plain.split()))
        if len(key) > 1:
            places.setdefault(key, numbers[code])
    return pd.Series(places, name="place").sort_index()


if __name__ == "__main__":
    build().to_csv(TARGET, index_label="key", compression={"method": "gzip", "mtime": 0})
