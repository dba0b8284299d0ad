"""Dates in their usual spellings, read into one form: 19500302, or 195003 and 1950 where a part is left out."""

import re
from collections.abc import Sequence
from datetime import date

from canon.names.words import fold

TIME_OF_DAY = r"(?i)[T ,]+\d{1,2}:\d\d(:\d\d(\.\d+)?)? ?([ap]\.?m\.?)? ?(Z|UTC|GMT|[+-]\d\d:?\d\d)?$"
_MONTH_STARTS = (
    "jan ene gen",
    "feb fev",
    "mar maa mrt maer mrz",
    "apr avr abr",
    "may mai mei mag",
    "jun juin giu",
    "jul juil lug",
    "aug aou ago",
    "sep set",
    "oct okt ott out",
    "nov",
    "dec dez dic",
)
"""How the months begin in English, French, German, Spanish, Italian, Portuguese and Dutch."""
_MONTHS = {start: month for month, starts in enumerate(_MONTH_STARTS, 1) for start in starts.split()}
_FILLER = re.compile(r"st|nd|rd|th|er|of|de|ca?|circa|[年月日]|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?")
_PIECE = re.compile(r"[0-9]+|[^\W\d_]+")
_LONGEST = 40
_YEARS = range(1000, 2200)


def _pieces(text: str) -> tuple[list[str], int]:
    """The numbers in a text, and the month that it names (0 if none). A word of any other kind gives no numbers."""
    numbers, month = [], 0
    for piece in _PIECE.findall(text) if len(text) <= _LONGEST else []:
        word = fold(piece)
        if piece.isascii() and piece.isdigit():
            numbers.append(piece)
        elif named := _MONTHS.get(word[:4]) or _MONTHS.get(word[:3]):
            month = named
        elif not _FILLER.fullmatch(word):
            return [], 0
    if len(numbers) == 1 and len(digits := numbers[0]) == 8:
        year_first = int(digits[:4]) in _YEARS and int(digits[4:6]) <= 12
        numbers = [digits[:4], digits[4:6], digits[6:]] if year_first else [digits[:2], digits[2:4], digits[4:]]
    return numbers, month


def _key(numbers: list[str], month: int, day_first: bool) -> str:
    if not numbers or len(numbers) + bool(month) > 3 or any(len(number) not in (1, 2, 4) for number in numbers):
        return ""
    year_first = len(numbers[0]) == 4
    written, rest = (numbers[0], numbers[1:]) if year_first else (numbers[-1], numbers[:-1])
    year = int(written)
    if len(written) == 2 and len(numbers) + bool(month) == 3:
        year += 2000 if 2000 + year <= date.today().year else 1900
    parts = [month] * bool(month) + [int(number) for number in rest]
    if len(rest) == 2 and ((day_first and not year_first and parts[1] <= 12) or parts[0] > 12):
        parts.reverse()
    if year not in _YEARS or any(part > most for part, most in zip(parts, (12, 31), strict=False)):
        return ""
    return str(year) + "".join(f"{part:02}" for part in parts if part)


def date_keys(texts: Sequence[str]) -> list[str]:
    """Each text as a date, or "" if it is none. The clear cases decide whether 02/03/1950 has its day first."""
    pieces = [_pieces(text) for text in texts]
    year_last = [numbers for numbers, _ in pieces if len(numbers) == 3 and len(numbers[0]) <= 2]
    votes = sum((int(numbers[0]) > 12) - (int(numbers[1]) > 12) for numbers in year_last)
    day_first = votes > 0 or (votes == 0 and any(re.match(r"\d\d?\.\d", text) for text in texts))
    return [_key(numbers, month, day_first) for numbers, month in pieces]
