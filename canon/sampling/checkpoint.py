"""Saving chains as plain arrays, so that a resumed run equals an unbroken one."""

import json
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from canon.errors import CanonError
from canon.io import atomic_file
from canon.models.base import Sample
from canon.sampling.chains import Chain, Step

FORMAT_VERSION = 2
_ANEW = "Start the run again instead of resuming it."


def save_checkpoint(path: Path, chains: list[Chain], fingerprint: str) -> None:
    about = [{"rng": chain.rng.bit_generator.state, "steps": chain.steps, "kept": len(chain.kept)} for chain in chains]
    header = json.dumps({"format": FORMAT_VERSION, "fingerprint": fingerprint, "chains": about})
    arrays: dict[str, Any] = {"header": np.frombuffer(header.encode(), np.uint8)}
    for c, chain in enumerate(chains):
        arrays |= {f"{c}.state/{name}": array for name, array in chain.state.items()}
        for k, sample in enumerate(chain.kept):
            arrays |= {f"{c}.{k}/row": sample.row, f"{c}.{k}/cells": sample.cells}
            arrays |= {f"{c}.{k}.parameters/{name}": array for name, array in sample.parameters.items()}
    with atomic_file(path, overwrite=True) as file:
        np.savez(file, allow_pickle=False, **arrays)


def load_checkpoint(path: Path, fingerprint: str) -> list[Chain]:
    parts: dict[str, dict[str, Any]] = defaultdict(dict)
    try:
        with np.load(path, allow_pickle=False) as stored:
            header = json.loads(stored["header"].tobytes())
            for key in stored:
                owner, _, name = key.partition("/")
                parts[owner][name] = stored[key]
    except (zipfile.BadZipFile, ValueError, KeyError, EOFError) as error:
        raise CanonError(f"The checkpoint {path} is damaged. {_ANEW}") from error
    if header["format"] != FORMAT_VERSION:
        raise CanonError(f"The checkpoint {path} was written by another version of Canon. {_ANEW}")
    if header["fingerprint"] != fingerprint:
        raise CanonError(f"The checkpoint {path} belongs to other input or other settings. {_ANEW}")
    chains = []
    for c, about in enumerate(header["chains"]):
        rng = np.random.default_rng(0)
        rng.bit_generator.state = about["rng"]
        kept = [Sample(**parts[f"{c}.{k}"], parameters=parts[f"{c}.{k}.parameters"]) for k in range(about["kept"])]
        chains.append(Chain(rng, parts[f"{c}.state"], [Step(*step) for step in about["steps"]], kept))
    return chains
