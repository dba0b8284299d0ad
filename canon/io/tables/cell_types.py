"""Numbers and dates, which Canon holds as text, as a spreadsheet holds them."""

import datetime
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

TEXT_FORMAT = "@"
MOST_DIGITS = 15  # a spreadsheet rounds a longer number
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?(e[+-]\d\d)?", re.ASCII)
_DECIMAL_COMMA = re.compile(r"-?(0|[1-9]\d{0,12})(,\d\d?)?", re.ASCII)  # 1,500 might be a thousand and a half
_DATE = re.compile(r"(19|[2-9]\d)\d\d-\d\d-\d\d( \d\d:\d\d:\d\d(\.\d+)?)?", re.ASCII)  # Excel has none before 1900
_TIME = re.compile(r"\d\d:\d\d:\d\d", re.ASCII)


def pads_with_zeros(number_format: str) -> bool:
    return re.fullmatch(r'0[0 \\"-]*0', number_format) is not None


def padded(text: str, number_format: str) -> str:
    """A whole number as a format of zeros shows it: 7 under 000 is 007, and 21340001 under 00000-0000 is 02134-0001."""
    if not (text.isdecimal() and pads_with_zeros(number_format)):
        return text
    pattern = re.sub(r'[\\"]', "", number_format)
    places = pattern.count("0")
    digits = iter(text.zfill(places)[-places:])
    return text[:-places] + "".join(next(digits) if mark == "0" else mark for mark in pattern)


def typed_cells(cells: Sequence[str], number_format: str | None) -> tuple[list[Any], str | None]:
    """A column's cells as numbers and dates where they were such, and the number format that shows them.

    `number_format` is the one that the column had in its workbook. A column that had none is converted only if all
    of its cells can be, so that ids with leading zeros stay text.
    """
    if number_format == TEXT_FORMAT:
        return list(cells), None
    if number_format is not None:
        return [_typed(cell, number_format) for cell in cells], number_format
    given = [cell for cell in cells if cell]
    if all(map(_DECIMAL_COMMA.fullmatch, given)):
        cells = [cell.replace(",", ".") for cell in cells]
    values = [_typed(cell, "") for cell in cells]
    too_long = any(
        isinstance(value, float) and len(cell) > MOST_DIGITS + 1 for value, cell in zip(values, cells, strict=True)
    )
    if too_long or any(isinstance(value, str) and value for value in values):
        return list(cells), None
    decimals = {len(cell.partition(".")[2]) for cell in cells if _NUMBER.fullmatch(cell)}
    return values, ("0." + "0" * max(decimals)).removesuffix(".") if len(decimals) == 1 else None


def _typed(cell: str, number_format: str) -> Any:
    digits = re.sub("[ -]", "", cell)
    if (
        "00" in number_format
        and digits.isdecimal()
        and len(digits) <= MOST_DIGITS
        and padded(str(int(digits)), number_format) == cell
    ):
        return int(digits)
    if _NUMBER.fullmatch(cell):
        if not cell.lstrip("-").isdecimal():
            return float(cell)
        return int(cell) if len(cell) <= MOST_DIGITS else cell
    with suppress(ValueError):  # such as 30 February
        if _DATE.fullmatch(cell):
            return datetime.datetime.fromisoformat(cell) if " " in cell else datetime.date.fromisoformat(cell)
        if _TIME.fullmatch(cell):
            return datetime.time.fromisoformat(cell)
    return {"true": True, "false": False}.get(cell, cell) if number_format else cell
