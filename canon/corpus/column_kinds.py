"""Recognising what a column holds from its values alone. Its heading plays no part."""

import re
from collections.abc import Sequence
from datetime import date
from enum import StrEnum
from statistics import median

import numpy as np

from canon.corpus.dates import date_keys


class ColumnKind(StrEnum):
    BIRTH_DATE = "early date"
    DATE = "date"
    EMAIL = "e-mail"
    PHONE = "phone"
    POSTCODE = "postcode"
    ADDRESS = "address"
    PLACE = "place"
    ORGANISATION = "organisation"
    IDENTIFIER = "identifier"
    NUMBER = "number"
    CATEGORY = "category"
    LIST = "list"
    TEXT = "text"


PERSONAL_KINDS = ColumnKind.BIRTH_DATE, ColumnKind.IDENTIFIER, ColumnKind.EMAIL, ColumnKind.PHONE, ColumnKind.ADDRESS
"""Kinds whose values belong to one entity, or to a few."""

STREET_WORDS = {
    "street": "st", "avenue": "ave", "av": "ave", "road": "rd", "boulevard": "blvd", "drive": "dr", "lane": "ln",
    "place": "pl", "court": "ct", "crescent": "cres", "terrace": "ter", "square": "sq", "highway": "hwy",
    "parkway": "pkwy", "circle": "cir", "close": "cl", "way": "way", "strasse": "str", "rue": "rue", "calle": "calle",
    "box": "box",
}  # fmt: skip
"""Words that mark an address, with the short form that their spellings share."""

MOST = 0.7
"""The share of a column's values that must look like one kind."""
ADULT_YEARS = 18
MOST_CATEGORIES = 30

_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")
_PHONE = re.compile(r"(?!\d{3}-\d\d-\d{4}$)(?=(\D*\d){7,15}\D*($|x|ext))\+?[\d\s()./-]+((x|ext\.?)\s*\d+)?", re.I)
_POSTCODE = re.compile(
    r"\d{4,6}|\d{5}-\d{3,4}|\d{3}[- ]\d\d|\d\d-\d{3}|\d{4} ?[A-Z]{2}|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d]", re.I
)
_CANADIAN_POSTCODE = re.compile(r"[A-Z]\d[A-Z] ?\d[A-Z]\d", re.I)
_NUMBER = re.compile(r"[-+(]?(?:[$€£¥₹]|USD|EUR|GBP|CHF)? ?-?\d[\d,.' ]* ?(?:[$€£¥₹%]|USD|EUR|GBP|CHF|kr)?\)?")
_MONEY = re.compile(r".*[$€£¥₹%A-Za-z].*|[^.,]*[.,]\d+|[^.]*,\d{3}\.\d+|[^,]*\.\d{3},\d+|\d+(,\d{3})+")
_CODE = re.compile(r"(?=.*\d)[\w./#:-]+")
_PLACE_CODE = re.compile(r"[A-Z]{2}")
_ORGANISATION = re.compile(
    r".*(\b(univ|uniw|institu|istitu|college|polytech|hochschule|hospital|laborator|academy|corporation)"
    r"|\b(inc|corp|ltd|limited|llc|llp|plc|gmbh)\b|大学|学院|研究所|医院|公司).*",
    re.I,
)
_STREET = re.compile(
    rf"^\d+\w?,? +[^\W\d].*|.*\w \b({'|'.join({*STREET_WORDS, *STREET_WORDS.values()})})\b.*|\D{{5,}} \d{{1,3}}\w?,.*"
    r"|.*(stra(ss|ß)e|str\.|straat|weg|gasse|laan|gatan|vej) \d.*|.*[路街].*号.*",
    re.I,
)


def _share(pattern: re.Pattern[str], texts: Sequence[str]) -> float:
    return sum(pattern.fullmatch(text) is not None for text in texts) / len(texts)


def _date_kind(texts: Sequence[str]) -> ColumnKind | None:
    """Dates long ago are taken for dates of birth or founding, unless they all fall within a short time."""
    keys = [key for key in date_keys(texts) if key]
    years = [int(key[:4]) for key in keys]
    bare_years = all(len(key) == 4 for key in keys)
    if len(keys) < (0.95 if bare_years else MOST) * len(texts):
        return None
    if bare_years and not 1500 < median(years) <= date.today().year:
        return None
    close_together = len(set(keys)) >= 3 and max(years) - min(years) <= 2
    early = median(years) <= date.today().year - ADULT_YEARS
    return ColumnKind.BIRTH_DATE if early and not close_together else ColumnKind.DATE


def _whole_number_kind(texts: Sequence[str]) -> ColumnKind:
    digits = [text for text in texts if text.isascii() and text.isdigit()]
    numbers, length = np.array([float(text) for text in digits]), median(map(len, digits))
    steps = np.diff(numbers)
    serial = len(set(digits)) == len(digits) > 1 and (
        np.ptp(numbers) < 20 * len(numbers) or (len(steps) > 1 and bool(np.all(steps > 0)))
    )
    in_series = length >= 6 and len(set(digits)) > 1 and np.ptp(numbers) < 20 * len(numbers)
    if serial or in_series:
        return ColumnKind.IDENTIFIER
    if length < 4 or np.mean(numbers % 50 == 0) > 0.5:
        return ColumnKind.NUMBER
    if length <= 6 and np.mean([len(text) == length for text in digits]) >= MOST:
        return ColumnKind.POSTCODE
    return ColumnKind.PHONE if length in (7, 10, 11) else ColumnKind.IDENTIFIER


def _word_kind(texts: Sequence[str], places: float) -> ColumnKind:
    if np.mean([";" in text or "|" in text for text in texts]) >= 0.25:
        return ColumnKind.LIST
    if _share(_STREET, texts) >= 0.6 and median(len(text.split()) for text in texts) <= 14:
        return ColumnKind.ADDRESS
    if places >= 0.6 or (_share(_PLACE_CODE, texts) >= 0.9 and len(set(texts)) > 1):
        return ColumnKind.PLACE
    if _share(_ORGANISATION, texts) >= 0.5 and median(len(text.split()) for text in texts) <= 14:
        return ColumnKind.ORGANISATION
    if np.mean([text.count(",") >= 2 for text in texts]) >= 0.4:
        return ColumnKind.LIST
    if _share(_CODE, texts) >= MOST and median(map(len, texts)) >= 4 and len(set(texts)) > len(texts) / 20:
        return ColumnKind.IDENTIFIER
    short = median(len(text.split()) for text in texts) <= 3
    return ColumnKind.CATEGORY if short and len(set(map(str.lower, texts))) <= MOST_CATEGORIES else ColumnKind.TEXT


def recognise(texts: Sequence[str], places: float) -> ColumnKind:
    """The kind of a column, from a sample of its filled cells in order, and the share of them that name places."""
    if not texts:
        return ColumnKind.TEXT
    if _share(_EMAIL, texts) >= MOST:
        return ColumnKind.EMAIL
    if kind := _date_kind(texts):
        return kind
    numeric = _share(_NUMBER, texts) >= MOST
    if numeric and _share(_MONEY, texts) >= 0.1:
        return ColumnKind.NUMBER
    if np.mean([text.isascii() and text.isdigit() for text in texts]) >= 0.9:
        return _whole_number_kind(texts)
    if _share(_POSTCODE, texts) + _share(_CANADIAN_POSTCODE, texts) >= MOST:
        return ColumnKind.POSTCODE
    if _share(_PHONE, texts) >= MOST:
        return ColumnKind.PHONE
    return ColumnKind.NUMBER if numeric else _word_kind(texts, places)
