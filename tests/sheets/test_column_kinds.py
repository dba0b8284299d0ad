"""Recognising a column from its values, and bringing the spellings of a value together."""

import pandas as pd
import pytest

from canon.corpus.column_kinds import ColumnKind as Kind
from canon.corpus.columns import read_column
from canon.corpus.dates import date_keys


def column(cells):
    return read_column("x", pd.Series(cells))


@pytest.mark.parametrize(
    ("kind", "cells"),
    [
        (Kind.BIRTH_DATE, ["1961-07-04", "9 Nov 1932", "n/a"]),
        (Kind.BIRTH_DATE, ["1961", "1932", "1987"]),
        (Kind.DATE, ["2025-07-04 10:15:00", "2026-01-09 08:00:00"]),
        (Kind.DATE, ["1911-02-01", "1911-03-17", "1912-01-05"]),
        (Kind.EMAIL, ["a@example.org", "", "b.c@example.com"]),
        (Kind.PHONE, ["+44 20 7946 0958", "(020) 7946 0321"]),
        (Kind.POSTCODE, ["EH6 7DR", "sw1a 2hr"]),
        (Kind.POSTCODE, ["94110", "02139-4307", "94110"]),
        (Kind.POSTCODE, [94110.0, None, 60614.0, 94110.0]),
        (Kind.ADDRESS, ["14 Quay Street", "Lindenstraße 9", "PO Box 12"]),
        (Kind.PLACE, ["Kenya", "Peru", "Ohio"]),
        (Kind.IDENTIFIER, ["48211", "48212", "48215"]),
        (Kind.IDENTIFIER, ["AB-2291", "AB-9034"]),
        (Kind.NUMBER, ["$1,200.00", "35.50", "7"]),
        (Kind.NUMBER, ["1000", "2500", "1000"]),
        (Kind.CATEGORY, ["male", "female", "male"]),
        (Kind.LIST, ["rope; sail", "tar", "sail; oar; tar"]),
        (Kind.ORGANISATION, ["University of Kell", "The Wren Institute for Tides", "Vox Mills Ltd"]),
        (Kind.PLACE, ["BR", "FR", "BR"]),
        (Kind.TEXT, ["Asked to be called in the evening", "Met at the spring fair"]),
    ],
)
def test_kinds(kind, cells):
    assert column(cells).kind == kind


@pytest.mark.parametrize(
    "cells",
    [
        ["1961-07-24", "24 July 1961", "July 24th, 1961", "24.07.1961", "7/24/61", "19610724", "1961年7月24日"],
        ["1961-07-24T00:00:00", "24 juillet 1961", "Mon, 24 Jul 1961"],
        ["+1 (415) 555-0117", "415.555.0117", "4155550117", "415-555-0117 ext. 4"],
        ["Ola@Example.org", " ola@example.org"],
        ["02139", "02139-4307", "2139"],
        ["14 North Quay Street", "14 N. QUAY ST", "14 n quay st."],
        ["rope; Sail", "ROPE;sail"],
    ],
)
def test_spellings_of_one_value(cells):
    assert column(cells).value.tolist() == [0] * len(cells)


def test_the_clear_dates_decide_the_order_of_day_and_month():
    assert date_keys(["02/03/1950", "25/12/1961"])[0] == "19500302"
    assert date_keys(["02/03/1950", "12/25/1961"])[0] == "19500203"


def test_placeholders_are_empty():
    assert column(["N/A", "-", None, "unknown", "000-000-0000", "415 555 0117"]).value.tolist() == [-1] * 5 + [0]


def test_the_commonest_spelling_is_shown():
    assert column(["14 QUAY ST", "14 Quay Street", "14 Quay Street"]).shown.to_pylist() == ["14 Quay Street"]
