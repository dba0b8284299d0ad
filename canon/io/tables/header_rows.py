"""Finding a table's header: below any title, never among the data, and perhaps not there at all."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from canon.io.headers import NAME_HEADINGS, header_key, is_usual_heading

Rows = Sequence[Sequence[str]]
# A number, a date or an e-mail address. A year alone may well be a heading.
VALUE = re.compile(r"(?!(19|20)\d\d$)[-+$€£(]*\d[\d\s.,:/()-]*|\S+@\S+")
MOST_TITLES_OF_A_LIST = 4


def filled(row: Iterable[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def usual_width(rows: Iterable[Sequence[str]]) -> tuple[int, int]:
    """The commonest number of cells among rows that are not empty, and how many rows have it."""
    widths = Counter(len(row) for row in rows if filled(row))
    return max(widths.items(), key=lambda item: item[::-1], default=(0, 0))


def find_header(rows: Rows, expected: Collection[str], header: bool | None) -> int | None:
    """The position of the header among a table's first rows, or None if it has none.

    `expected` holds the keys of the headings that the caller looks for. `header` says whether there is a header.
    If it is None, a row is a header when it has a usual heading, or is written unlike the rows below it.
    """
    if header is False:
        return None
    at, headings = likeliest_header(rows, expected)
    return at if header or headings or not rows or _is_unlike(rows[at], rows[at + 1 :]) else None


def likeliest_header(rows: Rows, expected: Collection[str]) -> tuple[int, int]:
    """The position of the row that would be the header, and how many known headings it has.

    Only a title can stand above a header. So the candidates are the rows down to the first that does not look like
    a title, and the row after the first gap.
    """
    used = [at for at, row in enumerate(rows) if filled(row)]
    if not used:
        return 0, 0
    first = _below_titles(rows, used)
    gaps = [at for at in used[1:] if at - 1 not in used]
    candidates = [first, *(at for at in used if at < first), *(at for at in gaps[:1] if at + 1 in used)]
    is_list = max(map(filled, rows)) == 1
    if is_list:
        candidates += [at for at in used[: MOST_TITLES_OF_A_LIST + 1] if header_key("".join(rows[at])) in _OF_A_LIST]

    def headings(at: int) -> int:
        row, below = rows[at], [other for other in rows[at + 1 :] if other != rows[at]]
        keys = [header_key(cell[:200]) for cell in row]
        wanted = sum(key in expected for key in keys)
        if at != first and filled(row) == 1 and not is_list:
            return wanted
        # A word that comes again in its own column is a value, such as "Donor" in a column of roles.
        usual = sum(
            key not in expected and is_usual_heading(cell) and cell not in _column(below, position)
            for position, (cell, key) in enumerate(zip(row, keys, strict=True))
        )
        values = sum(VALUE.fullmatch(cell.strip()) is not None for cell in row)
        return max(wanted + usual - values, wanted, any(key in NAME_HEADINGS for key in keys[:3]) and usual > 0)

    counts = {at: headings(at) for at in candidates}
    # In a list, a title such as "Donors" can stand above the heading.
    best = max(sorted(counts, reverse=True) if is_list and any(counts.values()) else counts, key=counts.__getitem__)
    return best, counts[best]


_OF_A_LIST = ("mention", "mentions", "name", "names", "fullname")


def _column(rows: Rows, position: int) -> list[str]:
    return [row[position] for row in rows if position < len(row) and row[position].strip()]


def _is_unlike(row: Sequence[str], below: Rows) -> bool:
    """Whether a row is written as a header is: in lower case, with underscores, or in words above numbers."""
    cells = {position: cell.strip() for position, cell in enumerate(row) if cell.strip()}
    if any(VALUE.fullmatch(cell) for cell in cells.values()):
        return False
    if len(cells) > 1 and all(cell.islower() and " " not in cell for cell in cells.values()):
        return True
    for position, cell in cells.items():
        column = [other.strip() for other in _column(below, position)]
        if "_" in cell and not any("_" in other for other in column):
            return True
        if column and cell.islower() and cell.isalpha() and all(other[0].isupper() for other in column):
            return True
        if len(cells) > 1 and column and not re.search(r"\d", cell) and all(map(VALUE.fullmatch, column)):
            return True
    return False


def _below_titles(rows: Rows, used: list[int]) -> int:
    """The position of the first row that does not look like a title. `used` lists the rows that are not empty."""
    width, _ = usual_width(rows)
    counts = [filled(rows[at]) for at in used]
    for place, at in enumerate(used[:-1]):
        count, fullest = counts[place], max(counts[place + 1 :])
        lone = count == 1 and fullest > 1
        padded = len(rows[at]) == width and counts[place + 1] == fullest
        narrow = (len(rows[at]) < width or padded) and 2 * count <= fullest
        # A block of short rows, an empty row, and then a full one.
        gap = next((later for later in range(place + 1, len(used)) if used[later] > used[later - 1] + 1), None)
        set_apart = gap is not None and max(counts[place:gap]) < counts[gap] == fullest and gap < len(used) - 1
        if not (lone or narrow or set_apart or rows[at][0].startswith("# ")):
            return at
    return used[-1] if counts[-1] > 1 else used[0]
