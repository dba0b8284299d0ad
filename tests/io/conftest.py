import io as streams

import openpyxl
import pytest

from canon import io


@pytest.fixture
def workbook():
    """`workbook(Sheet=rows)` is an uploaded .xlsx file. `change` may edit the workbook before it is saved."""

    def make(change=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        if change:
            change(book)
        book.save(file := streams.BytesIO())
        return io.Upload("book.xlsx", file.getvalue())

    return make
