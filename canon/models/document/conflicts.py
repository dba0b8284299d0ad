"""Parts of a name that one entity has only one of. Links compare two names at a time; these cells bind a whole row."""

import numpy as np
import pandas as pd

from canon.arrays import Ints, Ragged, first_by
from canon.models.document.sampler import VALUE, Cells
from canon.names.parsed import Role
from canon.names.profiles import ADDRESSES, Profiles

LOG_CONFLICT = -5.0
"""The log weight of each group that disagrees with the rest of its row."""
MIDDLE_INITIAL = 2
"""Its place among the `conflict_keys`."""
_MARRIED = np.array([{"mrs": 1, "miss": -1}.get(address, 0) for address in ("", *ADDRESSES)])


def conflict_keys(names: Profiles) -> Ints:
    """(5, names) the sex and the marriage that a salutation gives, the middle initial, the suffix and the number.

    A name that lacks one has 0.
    """
    owner, word = Ragged(names.starts, names.word).owners, names.words[names.word]
    keys = [
        (Role.SALUTATION, np.where(np.abs(names.sex) > 0.95, np.sign(names.sex), 0).astype(np.int64)[owner]),
        (Role.SALUTATION, _MARRIED[names.address][owner]),
        (Role.MIDDLE, names.letters[word["first"]]),
        (Role.SUFFIX, word["hash"]),
        (Role.NUMBER, word["hash"]),
    ]
    found = np.zeros((len(keys), names.size), np.int64)
    for own, (role, key) in zip(found, keys, strict=True):
        tokens = np.flatnonzero((names.role == role) & (key != 0))
        token = first_by(owner[tokens], names.size, tokens)
        own[token >= 0] = key[token[token >= 0]]
    return found


def conflict_cells(names: Profiles, name: Ints) -> Cells:
    """A cell for each of the `conflict_keys` in which names differ."""
    holders: list[Ints] = []
    shown: list[Ints] = []
    columns: list[int] = []
    for column, key in enumerate(conflict_keys(names)):
        value, distinct = pd.factorize(key[key != 0])
        if len(distinct) > 1:
            holders.append(np.flatnonzero(key))
            shown.append(len(columns) + value)
            columns += [column] * len(distinct)
    values = np.zeros(len(columns), VALUE)
    values["column"], values["log_miss"] = columns, LOG_CONFLICT
    none = np.empty(0, np.int64)
    by_name = Ragged.from_pairs(np.concatenate([none, *holders]), np.concatenate([none, *shown]), names.size)
    return Cells(*by_name.take(name), values)
