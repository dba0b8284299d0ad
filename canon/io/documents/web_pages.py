"""HTML: the text that a browser would show, and the cells of a table."""

import re
from typing import Any

from canon.io.files import limits
from canon.io.tables import frames

HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_START = re.compile(rb"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*<(!doctype html|html|head|body|meta|table)\b", re.I | re.S)
_UNSEEN = ["script", "style", "template", "noscript", "svg", "select", "iframe"]
_PARAGRAPHS = (
    "address, article, aside, blockquote, caption, dd, div, dt, figcaption, footer, h1, h2, h3, h4, h5, h6, header, "
    "hr, li, main, nav, p, pre, section, td, th"
)
_BREAK = "\u2028"  # stands for a line break while the white space of the source is collapsed


def starts_as_html(start: bytes) -> bool:
    """`start` is the first bytes of a file, without a byte-order mark or the zeros of UTF-16."""
    return _START.match(start) is not None


def _parsed(html: str) -> Any:
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(html)
    page.strip_tags(_UNSEEN)
    for node in page.css("br"):
        node.insert_before(_BREAK)
    return page


def _shown(text: str) -> str:
    lines = "\n".join(" ".join(line.split()) for line in text.split(_BREAK))
    return re.sub(r"\n{3,}", "\n\n", lines).strip()


def page_text(html: str) -> str:
    """The text of a page's body, with an empty line between paragraphs."""
    page = _parsed(html)
    for node in page.css(_PARAGRAPHS):
        node.insert_before(2 * _BREAK)
        node.insert_after(2 * _BREAK)
    return _shown(page.body.text()) if page.body else ""


def table_rows(name: str, html: str) -> list[list[str]]:
    """The cells of the page's longest table. A cell that spans rows is repeated in each."""
    tables: dict[int, list[Any]] = {}
    for row in _parsed(html).css("tr"):
        table = row.parent if row.parent.tag == "table" else row.parent.parent
        tables.setdefault(table.mem_id, []).append(row)
    rows: list[list[str]] = []
    spanning: dict[int, tuple[int, str]] = {}  # by column: the last row that a cell reaches, and its text
    width = 0
    longest: list[Any] = max(tables.values(), key=len, default=[])
    for at, row in enumerate(longest):
        cells = {column: text for column, (last, text) in spanning.items() if last >= at}
        column = 0
        for cell in (node for node in row.iter() if node.tag in ("td", "th")):
            while column in cells:
                column += 1
            cells[column] = _shown(cell.text())
            spanning[column] = at + _span(cell, "rowspan") - 1, cells[column]
            column += min(_span(cell, "colspan"), limits.MOST_COLUMNS)
        width = max(width, max(cells, default=-1) + 1)
        frames.check_size(name, width, at + 1)
        rows.append([cells.get(column, "") for column in range(width)])
    return [row + [""] * (width - len(row)) for row in rows]


def _span(cell: Any, attribute: str) -> int:
    value = (cell.attributes.get(attribute) or "").strip()
    return max(int(value[:9]), 1) if value.isdecimal() else 1
