"""Invented sheets that tempt a model into sure mistakes. Each maker takes a number of rows and a seed."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from invented_sheets import HOME_COLUMNS, draw_names, gifts

OWN_COLUMNS = ["born", "email"]
TRADES = ["Cement", "Logistics", "Foods", "Textiles", "Mining", "Shipping", "Motors", "Insurance", "Timber", "Media"]
LEGAL_FORMS = ["Ltd", "Limited", "Ltd.", ""]
COUNTRIES = ["Kenya", "Peru", "Germany", "India", "Canada", "Brazil", "Norway", "Vietnam"]


def _donors(size: int, seed: int, columns: list[str], **options: float) -> pd.DataFrame:
    return gifts(size, seed, **options)[["mention", *columns, "gold_entity"]]


def _donor(sheet: pd.DataFrame) -> np.ndarray:
    return sheet["gold_entity"].astype(int).to_numpy()


def namesakes(size: int, seed: int, columns: list[str], each: float = 2.5) -> pd.DataFrame:
    """About three donors have each name."""
    sheet, rng = _donors(size, seed, columns, couples=0, each=each), np.random.default_rng(seed)
    side = max(1, round((size / each / 3) ** 0.5))
    given, family = (rng.choice(draw_names(rng, field, side), size) for field in ("female", "surname"))
    return sheet.assign(mention=(given + " " + family)[_donor(sheet)])


def once_each(make: Callable[[int, int], pd.DataFrame], size: int, seed: int) -> pd.DataFrame:
    return make(3 * size, seed).drop_duplicates("gold_entity")


def relatives(size: int, seed: int, shared: str) -> pd.DataFrame:
    """A third of the donors share a home with a twin (`shared` is "born") or with a parent of their name."""
    sheet = _donors(size, seed, [*HOME_COLUMNS, *OWN_COLUMNS], couples=0.35, movers=0)
    donor = _donor(sheet)
    first = sheet[sheet[shared] != ""].groupby("gold_entity")[shared].first()
    theirs = pd.Series((donor - 1).astype(str)).map(first)
    is_second = (donor % 2 == 1) & (donor < 0.35 * size / 2.5) & theirs.notna() & (sheet[shared] != "")
    return sheet.assign(**{shared: sheet[shared].mask(is_second, theirs)})


def one_regular(size: int, seed: int) -> pd.DataFrame:
    """One donor makes half of the gifts."""
    sheet = _donors(size // 2 + 2, seed, [*HOME_COLUMNS, *OWN_COLUMNS])
    regular = sheet[sheet["gold_entity"] == sheet["gold_entity"].mode()[0]]
    return pd.concat([sheet, regular.sample(size // 2, replace=True, random_state=seed)])


def overwritten(size: int, seed: int, share: float, cells: dict[str, str], by_donor: bool = False) -> pd.DataFrame:
    """A share of the cells, or of the donors, have a value that says nothing of the donor."""
    sheet, rng = _donors(size, seed, list(cells)), np.random.default_rng(seed)
    chosen = rng.random(size)[_donor(sheet) if by_donor else np.arange(size)] < share
    return sheet.assign(**{heading: sheet[heading].mask(chosen, text) for heading, text in cells.items()})


def offices(size: int, seed: int) -> pd.DataFrame:
    """About five colleagues give their office's address, phone and e-mail."""
    sheet = _donors(size, seed, [], couples=0)
    homes = gifts(3 * size, seed + 1, couples=0).replace("", None).dropna().drop_duplicates("gold_entity")
    office = homes.iloc[_donor(sheet) // 5 % len(homes)].reset_index(drop=True)
    return sheet.assign(
        street=office["street"], phone=office["phone"], email="info@" + office["email"].str[:-12] + ".com"
    )


def firms(size: int, seed: int, columns: list[str]) -> pd.DataFrame:
    """Firms of which some share a founder's name, a registered office or, in two countries, a whole name."""
    sheet, rng = gifts(size, seed, couples=0.3, movers=0.08), np.random.default_rng(seed)
    firm, count = _donor(sheet), max(2, int(size / 2.5))
    founder = rng.choice(draw_names(rng, "surname", count), count)
    name = founder + " " + rng.choice(np.array(TRADES, object), count)
    written = pd.Series(name[firm] + " " + rng.choice(np.array(LEGAL_FORMS, object), size)).str.strip()
    sheet["mention"] = written.mask(rng.random(size) < 0.2, written.str.upper())
    sheet["country"] = rng.choice(COUNTRIES, count)[firm]
    sheet["number"] = np.where(rng.random(size) < 0.4, "", rng.integers(10**7, 10**8, count).astype(str)[firm])
    return sheet[["mention", *columns, "gold_entity"]]


def authors(size: int, seed: int) -> pd.DataFrame:
    """Namesakes with an institute, which a fifth of them change, and co-authors."""
    sheet, rng = namesakes(size, seed, [], each=4), np.random.default_rng(seed)
    author, institutes = _donor(sheet), draw_names(rng, "surname", 60) + " University"
    moved = (rng.random(size) < 0.2)[author] & (rng.random(size) < 0.5)
    circles = (draw_names(rng, "male", 6 * size) + " " + draw_names(rng, "surname", 6 * size)).reshape(size, 6)
    return sheet.assign(
        institute=np.where(rng.random(size) < 0.2, "", rng.choice(institutes, (2, size))[moved.astype(int), author]),
        coauthors=["; ".join(rng.choice(circles[own], rng.integers(1, 4), replace=False)) for own in author],
    )


_ALL = [*HOME_COLUMNS, *OWN_COLUMNS]
SHEETS: dict[str, Callable[[int, int], pd.DataFrame]] = {
    "donors": partial(_donors, columns=_ALL),
    "donors, home only": partial(_donors, columns=HOME_COLUMNS),
    "donors, state only": partial(_donors, columns=["state"]),
    "donors, city only": partial(_donors, columns=["city"]),
    "donors, e-mail only": partial(_donors, columns=["email"]),
    "donors who often move": partial(_donors, columns=HOME_COLUMNS, movers=0.6),
    "couples": partial(_donors, columns=["street", "zip", "phone"], couples=1),
    "each donor once": partial(once_each, partial(_donors, columns=_ALL)),
    "namesakes": partial(namesakes, columns=_ALL),
    "namesakes, e-mail and phone": partial(namesakes, columns=["email", "phone"]),
    "namesakes, home only": partial(namesakes, columns=["street", "zip"]),
    "namesakes, born only": partial(namesakes, columns=["born"]),
    "each namesake once": partial(once_each, partial(namesakes, columns=_ALL, each=1)),
    "twins": partial(relatives, shared="born"),
    "parent and child of one name": partial(relatives, shared="mention"),
    "one regular donor": one_regular,
    "mostly blank": partial(overwritten, share=0.85, cells=dict.fromkeys(["born", "email", "street"], "")),
    "placeholders": partial(
        overwritten, share=0.3, cells={"born": "1900-01-01", "email": "none@none.com", "phone": "999-999-9999"}
    ),
    "offices": offices,
    "firms": partial(firms, columns=["street", "phone", "country", "number"]),
    "firms, address only": partial(firms, columns=["street", "zip"]),
    "authors": authors,
}
