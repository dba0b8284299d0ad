"""Invented lists of gifts, of any size, with the true donor of each gift in `gold_entity`.

Donors have the names of the United States' census, so that there are namesakes. Some are couples at one address,
some move, and some marry. Names and values are shortened, mistyped and left out.
"""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from nicknames import NickNamer

STREETS = ["Street", "Avenue", "Road", "Drive", "Lane"]
GIFT_COLUMNS = ["gift", "amount", "paid", "method"]
"""They say nothing about the donor."""
HOME_COLUMNS = ["street", "city", "state", "zip", "phone"]
"""A couple shares them."""


@cache
def _nicknames() -> NickNamer:
    return NickNamer()


@cache
def _census() -> pd.DataFrame:
    """Each name's bearers per 100,000 in the 1990 US Census, whose name files are in the public domain."""
    return pd.read_csv(Path(__file__).with_name("census_names.csv"), keep_default_na=False)


def draw_names(rng: np.random.Generator, field: str, size: int) -> np.ndarray:
    names, weights = _census()["name"].str.title().to_numpy(object), _census()[field].to_numpy(float)
    return rng.choice(names, size, p=weights / weights.sum())


def _text(numbers: np.ndarray) -> np.ndarray:
    return numbers.astype(str).astype(object)


def _homes(rng: np.random.Generator, size: int) -> pd.DataFrame:
    zips = rng.choice(np.arange(10001, 99999), int(3 * size**0.6) + 1, replace=False)
    place = (len(zips) * rng.random(size) ** 2).astype(int)
    cities = draw_names(rng, "surname", len(zips)) + rng.choice(np.array(["ville", " Falls", "ton"], object), len(zips))
    road = draw_names(rng, "surname", size) + " " + rng.choice(np.array(STREETS, object), size)
    return pd.DataFrame(
        {
            "street": _text(rng.integers(1, 4000, size)) + " " + road,
            "city": cities[place // 3],
            "state": np.array(["IL", "WI", "IN", "MI", "OH", "IA"])[place // 3 % 6],
            "zip": _text(zips[place]),
            "phone": _text(200 + place // 3 % 700) + "-" + _text(rng.integers(2_000_000, 9_999_999, size)),
        }
    )


def _mistype(rng: np.random.Generator, texts: np.ndarray, rate: float) -> np.ndarray:
    texts = np.array(texts, object)
    for row in np.flatnonzero(rng.random(len(texts)) < rate):
        text = texts[row]
        at = int(rng.integers(1, max(2, len(text) - 1)))
        texts[row] = text[:at] + text[at + 1 : at + 2] + text[at : at + 1] * int(rng.integers(2)) + text[at + 2 :]
    return texts


def _written_names(rng: np.random.Generator, given: np.ndarray, family: np.ndarray) -> np.ndarray:
    given, style = given.copy(), rng.random(len(given))
    for row in np.flatnonzero(style < 0.1):
        short = min(_nicknames().nicknames_of(given[row]), default=given[row]).title()
        given[row] = short if style[row] < 0.06 else given[row][0] + "."
    given, family = _mistype(rng, given, 0.02), _mistype(rng, family, 0.03)
    return np.where(rng.random(len(given)) < 0.15, family + ", " + given, given + " " + family)


def gifts(size: int, seed: int = 0, couples: float = 0.3, movers: float = 0.12, each: float = 2.5) -> pd.DataFrame:
    """`size` gifts, about `each` from a donor. `couples` and `movers` are shares of the donors."""
    rng, count = np.random.default_rng(seed), max(2, int(size / each))
    number = np.arange(count)
    head = number - (number % 2) * (number < couples * count)
    given = np.where(number % 2, draw_names(rng, "female", count), draw_names(rng, "male", count))
    family = draw_names(rng, "surname", count)[head]
    born = _text(np.datetime64("1935-01-01") + rng.integers(0, 24_000, count))
    email = pd.Series(given + "." + family + _text(rng.integers(1, 999, count)) + "@example.org").str.lower()

    activity = rng.gamma(1.5, size=count)
    donor = rng.choice(count, size, p=activity / activity.sum())
    moved = (rng.random(count) < movers)[head][donor] & (rng.random(size) < 0.5)
    married = ((rng.random(count) < 0.04) & (number % 2 == 1))[donor] & (rng.random(size) < 0.5)
    table = _homes(rng, 2 * count).iloc[head[donor] + count * moved].reset_index(drop=True)
    table = table.assign(born=born[donor], email=email.to_numpy()[donor])
    table["street"] = table["street"].mask(rng.random(size) < 0.3, table["street"].str.replace("Street", "St."))
    for heading, empty in {"street": 0.05, "zip": 0.05, "phone": 0.3, "born": 0.3, "email": 0.35}.items():
        table[heading] = np.where(rng.random(size) < empty, "", _mistype(rng, table[heading].to_numpy(), 0.03))
    surname = np.where(married, draw_names(rng, "surname", count)[donor], family[donor])
    table.insert(0, "mention", _written_names(rng, given[donor], surname))
    return table.assign(
        gift=_text(100_001 + np.arange(size)),
        amount=rng.choice(["10.00", "25.00", "50.00", "100.00", "250.00", "1,000.00"], size),
        paid=_text(np.datetime64("2023-01-01") + rng.integers(0, 900, size)),
        method=rng.choice(["card", "cheque", "transfer"], size),
        gold_entity=_text(donor),
    )
