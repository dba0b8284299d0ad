"""Saving and loading finders."""

from functools import cache
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from canon.io.files.sources import Source
from canon.tagging.engine.network import Network
from canon.tagging.engine.store import ModelFormat, prefixed, with_prefix
from canon.tagging.finders.finder import Finder
from canon.tagging.finders.vocabulary import DATA

FORMAT = ModelFormat(
    "finder",
    1,
    "Give a folder from `canon train-finder`, or a zip file from the Train page. "
    "For a spaCy or Hugging Face model, choose the finder of that name.",
)
DEFAULT_MODEL = DATA / "model"


def save_finder(finder: Finder, folder: str | Path, *, overwrite: bool = False) -> None:
    """Write a finder's networks. The word vectors that they read stay in the package."""
    arrays: dict[str, NDArray] = {}
    for language, network in finder.networks.items():
        arrays |= prefixed(language, network.arrays)
    description = {
        "labels": finder.labels,
        "languages": list(finder.networks),
        "weights": finder.weights,
        "about": finder.about,
    }
    FORMAT.save(description, arrays, folder, overwrite)


def load_finder(folder: Source | None = None) -> Finder:
    """The finder saved in a folder or in a zip file of one. Without either, the one that comes with Canon."""
    return _default_finder() if folder is None else FORMAT.load(folder, _build)


@cache
def _default_finder() -> Finder:
    return FORMAT.load(DEFAULT_MODEL, _build)


def _build(description: dict[str, Any], arrays: dict[str, NDArray]) -> Finder:
    networks = {language: Network(with_prefix(language, arrays)) for language in description["languages"]}
    return Finder(tuple(description["labels"]), networks, description["weights"], description["about"])
