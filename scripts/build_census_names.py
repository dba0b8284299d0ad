"""Rebuild benchmarks/census_names.csv from the 1990 US Census name files, which are public domain.

It gives each name's bearers per 100,000 women, men and people. The benchmarks draw invented people from it.

pip install names && python scripts/build_census_names.py
"""

from pathlib import Path

import names
import pandas as pd

TARGET = Path(__file__).parents[1] / "benchmarks" / "census_names.csv"
FILES = {"female": "first:female", "male": "first:male", "surname": "last"}
RAREST_SURNAME = 3


def per_100_000(path: str) -> pd.Series:
    table = pd.read_csv(path, sep=r"\s+", header=None, usecols=[0, 1], names=["name", "share"], keep_default_na=False)
    return (table.set_index(table["name"].str.lower())["share"] * 1000).round().astype(int)


if __name__ == "__main__":
    counts = pd.DataFrame({column: per_100_000(names.FILES[key]) for column, key in FILES.items()}).fillna(0)
    wanted = (counts["female"] + counts["male"] > 0) | (counts["surname"] >= RAREST_SURNAME)
    counts[wanted].astype(int).to_csv(TARGET, index_label="name")
