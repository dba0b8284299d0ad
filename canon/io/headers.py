"""Column names: matching them however they are typed, and finding the header below a title."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

MENTION_COLUMNS = ("doc_id", "start", "end", "mention", "type", "left", "right")
# What people write above a plain list of names.
LIST_HEADINGS = (
    "mention",
    "mentions",
    "name",
    "names",
    "fullname",
    "person",
    "people",
    "company",
    "companies",
    "organisation",
    "organization",
    "姓名",
    "名称",
)


def header_key(name: str) -> str:
    """`Doc ID`, `doc-id` and `DOC_ID ` all have the key `docid`."""
    return re.sub(r"[\W_]+", "", name).casefold()


def find_column(columns: Iterable[str], *names: str) -> str | None:
    """The column that is spelt as one of `names`, or else has its key. Earlier names win."""
    columns = list(columns)
    for name in names:
        if name in columns:
            return name
        for column in columns:
            if header_key(column) and header_key(column) == header_key(name):
                return column
    return None


def filled(row: Iterable[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def usual_width(rows: Iterable[Sequence[str]]) -> tuple[int, int]:
    """The commonest number of cells among rows that are not empty, and how many rows have it."""
    widths = Counter(len(row) for row in rows if filled(row))
    return max(widths.items(), key=lambda item: item[::-1], default=(0, 0))


def named_header(rows: Sequence[Sequence[str]], expected: Collection[str]) -> int | None:
    """The position of the row that holds one of the `expected` keys and is not itself a title."""
    found = [at for at, row in enumerate(rows) if any(len(c) < 40 and header_key(c) in expected for c in row)]
    if not found:
        return None
    if filled(rows[found[0]]) == 1:
        return next((at for at in found[1:] if filled(rows[at]) > 1 and at <= likely_header(rows)), found[0])
    return found[0]


def likely_header(rows: Sequence[Sequence[str]]) -> int:
    """The position of the first row that does not look like a title."""
    used = [at for at, row in enumerate(rows) if filled(row)]
    if not used:
        return 0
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
