"""The index of a long list, kept in a file so that the list is indexed only once."""

import hashlib
import zipfile
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from canon.errors import CanonError
from canon.io.files.atomic import atomic_file
from canon.models.fitted import FittedModel

FEWEST_NAMES = 50_000
"""A shorter list is indexed in about a second, and needs no file."""
SUFFIX = ".canon-index"


def model_of_list(names: pd.DataFrame, path: Path | None) -> FittedModel:
    """The model of `spelling`, `type` and `row`. The file is used only if this release made it from the same names."""

    def fit() -> FittedModel:
        once = np.ones(len(names), np.int32)
        return FittedModel.of(names["spelling"].tolist(), names["type"].tolist(), names["row"].to_numpy(), once)

    if path is None or len(names) < FEWEST_NAMES:
        return fit()
    lines = pd.util.hash_pandas_object(names, index=False, categorize=False).to_numpy()
    digest = hashlib.sha256(version("canon-entities").encode() + lines.tobytes()).hexdigest()
    with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile), np.load(path) as arrays:
        if str(arrays["digest"]) == digest:
            return FittedModel.from_arrays(arrays)
    model = fit()
    # A folder that cannot be written to only costs the time of indexing again.
    with suppress(OSError, CanonError), atomic_file(path, overwrite=True) as file:
        np.savez(file, allow_pickle=False, digest=digest, **model.to_arrays())
    return model
