"""What the data says about the seeds. Answers are kept, since a page asks again at every click."""

from collections import deque
from functools import lru_cache

import pandas as pd

from canon.workspace.data import Data

MENTIONS_FOR_SUGGESTIONS = 100_000
"""Only frequent names are suggested, and an even sample of this size finds them."""

_Cells = tuple[tuple[str, ...], ...]
_recent: deque[tuple[tuple[Data, tuple[str, ...], _Cells], pd.DataFrame]] = deque(maxlen=8)


def explained(data: Data, seeds: pd.DataFrame) -> list[int | None]:
    """For each row, how many mentions it explains. None for a blank row."""
    filled = (seeds.map(str.strip) != "").any(axis=1).tolist()
    counts = iter(_explained(data, *_frozen(seeds.loc[filled])) if any(filled) else ())
    return [next(counts) if is_filled else None for is_filled in filled]


def suggested(data: Data, seeds: pd.DataFrame) -> pd.DataFrame:
    """Rows that would make good further seeds. When one of them has just been taken, the others stay as they were."""
    columns, rows = _frozen(seeds)
    for earlier, offered in list(_recent):
        if earlier == (data, columns, rows):
            return offered
        if rows and earlier == (data, columns, rows[:-1]):
            taken = (offered.reindex(columns=list(columns), fill_value="") == list(rows[-1])).all(axis=1)
            if taken.any() and not taken.all():
                found = offered[~taken]
                break
    else:
        found = _suggest(data, seeds)
    _recent.appendleft(((data, columns, rows), found))
    return found


def _frozen(seeds: pd.DataFrame) -> tuple[tuple[str, ...], _Cells]:
    return tuple(seeds.columns), tuple(seeds.itertuples(index=False, name=None))


@lru_cache(maxsize=8)
def _explained(data: Data, columns: tuple[str, ...], rows: _Cells) -> list[int]:
    from canon.review.seed_advice import explained_counts

    return explained_counts(data.mentions, pd.DataFrame(list(rows), columns=list(columns), dtype="str"))


def _suggest(data: Data, seeds: pd.DataFrame) -> pd.DataFrame:
    from canon.review.seed_advice import suggest_seeds

    sample = data.mentions.filter(["mention", "type"]).iloc[:: data.size // MENTIONS_FOR_SUGGESTIONS + 1]
    return suggest_seeds(sample, seeds)
