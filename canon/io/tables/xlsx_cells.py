"""What calamine does not tell about the cells of an .xlsx file: number formats, and formulas without a value.

openpyxl would tell both, but it parses all of a workbook's text first, which takes five times as long as the reading.
"""

import io
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from canon.io.tables.cell_types import TEXT_FORMAT, pads_with_zeros

_BARE_FORMULA = re.compile(rb"(</(\w+:)?f>|<(\w+:)?f [^>]*/>)\s*(<(\w+:)?v ?/>|<(\w+:)?v></|</(\w+:)?c>)")
_REFERENCE = re.compile(r"([A-Z]{1,3})(\d{1,7})")


class Cell(NamedTuple):
    row: int  # from 0
    column: int
    number_format: str
    formula: str | None  # only if its value was never stored


def described_cells(archive: ZipFile, title: str, rows: int) -> Iterator[Cell]:
    """The filled cells of a sheet's first `rows`, or of all if it may have zero-padded numbers or bare formulas."""
    from openpyxl.utils import column_index_from_string

    formats, sheet = _number_formats(archive), archive.read(_sheet_path(archive, title))
    whole = any(map(pads_with_zeros, formats.values())) or (b"f>" in sheet and _BARE_FORMULA.search(sheet))
    for _, element in ElementTree.iterparse(io.BytesIO(sheet)):
        if element.tag.endswith("}row"):
            element.clear()
        if not (element.tag.endswith("}c") and len(element) and (place := _REFERENCE.fullmatch(element.get("r", "")))):
            continue
        if (row := int(place[2]) - 1) >= rows and not whole:
            return
        is_text = element.get("t") in ("s", "str", "inlineStr")  # "str" is a formula's text, which may be empty
        formula = None if is_text or element.findtext("{*}v") else element.findtext("{*}f")
        number_format = TEXT_FORMAT if is_text else formats.get(element.get("s", "0"), "General")
        yield Cell(
            row, column_index_from_string(place[1]) - 1, number_format, None if formula is None else f"={formula}"
        )


def _sheet_path(archive: ZipFile, title: str) -> str:
    workbook, links = (
        ElementTree.fromstring(archive.read(f"xl/{name}")) for name in ("workbook.xml", "_rels/workbook.xml.rels")
    )
    sheets = {sheet.get("name"): sheet for sheet in workbook.iterfind("{*}sheets/{*}sheet")}
    ids = {name.rpartition("}")[2]: value for name, value in sheets[title].items()}
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    return posixpath.normpath(posixpath.join("/xl", targets[ids["id"]])).lstrip("/")


def _number_formats(archive: ZipFile) -> dict[str, str]:
    """The number format of each cell style, by the style's number."""
    from openpyxl.styles.numbers import BUILTIN_FORMATS

    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes: dict[str | None, str] = {str(number): code for number, code in BUILTIN_FORMATS.items()}
    codes |= {own.get("numFmtId"): own.get("formatCode", "General") for own in styles.iterfind("{*}numFmts/{*}numFmt")}
    used = styles.iterfind("{*}cellXfs/{*}xf")
    return {str(number): codes.get(style.get("numFmtId"), "General") for number, style in enumerate(used)}
