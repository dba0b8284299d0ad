"""What the data says about the seeds. Answers are kept, since a page asks again at every click."""

from functools import lru_cache

import pandas as pd

from canon.workspace.data import Data

MENTIONS_FOR_SUGGESTIONS = 100_000
"""Only frequent names are suggested, and an even sample of this size finds them."""

_Cells = tuple[tuple[str, ...], ...]


def explained(data: Data, seeds: pd.DataFrame) -> list[int | None]:
    """For each row, how many mentions it explains. None for a blank row."""
    filled = (seeds.map(str.strip) != "").any(axis=1).tolist()
    counts = iter(_explained(data, *_frozen(seeds.loc[filled])) if any(filled) else ())
    return [next(counts) if is_filled else None for is_filled in filled]


def suggested(data: Data, seeds: pd.DataFrame) -> pd.DataFrame:
    """Rows that would make good further seeds."""
    return _suggested(data, *_frozen(seeds))


def _frozen(seeds: pd.DataFrame) -> tuple[tuple[str, ...], _Cells]:
    return tuple(seeds.columns), tuple(seeds.itertuples(index=False, name=None))


@lru_cache(maxsize=8)
def _explained(data: Data, columns: tuple[str, ...], rows: _Cells) -> list[int]:
    from canon.models.document.seeds_help import explained_counts

    return explained_counts(data.mentions, pd.DataFrame(list(rows), columns=list(columns), dtype="str"))


@lru_cache(maxsize=8)
def _suggested(data: Data, columns: tuple[str, ...], rows: _Cells) -> pd.DataFrame:
    from canon.models.document.seeds_help import suggest_seeds

    sample = data.mentions.filter(["mention", "type"]).iloc[:: data.size // MENTIONS_FOR_SUGGESTIONS + 1]
    return suggest_seeds(sample, pd.DataFrame(list(rows), columns=list(columns), dtype="str"))
