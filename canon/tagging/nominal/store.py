"""Saving and loading nominal taggers."""

from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from canon.io.files.sources import Source
from canon.tagging.engine.network import Network
from canon.tagging.engine.store import ModelFormat, prefixed, with_prefix
from canon.tagging.nominal.heads import HeadList
from canon.tagging.nominal.lexicon import DATA, Lexicon, Vectors
from canon.tagging.nominal.settings import CLASSES, TaggerSettings
from canon.tagging.nominal.tagger import Tagger

FORMAT = ModelFormat("tagger", 1, "Give a folder from `canon train`, or a zip file from the Train page.")
DEFAULT_MODEL = DATA / "model"


def save_tagger(tagger: Tagger, folder: str | Path, *, overwrite: bool = False) -> None:
    """Write a tagger with its dictionary, so that the folder is all that tagging needs."""
    lexicon = tagger.lexicon
    arrays = {
        "keys": tagger.keys,
        "weights": np.ascontiguousarray(tagger.weights.T),
        "bias": tagger.bias,
        "word_keys": lexicon.keys,
        "word_categories": lexicon.categories,
        "word_clusters": lexicon.clusters,
        "name_likeness": lexicon.name_likeness,
        **prefixed("vector", lexicon.vectors._asdict()),
        **prefixed("network", tagger.network.arrays if tagger.network else {}),
    }
    description = {
        "classes": CLASSES,
        "settings": asdict(tagger.settings),
        "threshold": tagger.threshold,
        "about": tagger.about,
        "categories": lexicon.category_names,
        "heads": tagger.heads.records,
    }
    FORMAT.save(description, arrays, folder, overwrite)


def load_tagger(folder: Source | None = None) -> Tagger:
    """The tagger saved in a folder or in a zip file of one. Without either, the default that comes with Canon."""
    return _default_tagger() if folder is None else FORMAT.load(folder, _build)


@cache
def _default_tagger() -> Tagger:
    return FORMAT.load(DEFAULT_MODEL, _build)


def _build(description: dict[str, Any], arrays: dict[str, NDArray]) -> Tagger:
    words = arrays["word_keys"], arrays["word_categories"], arrays["word_clusters"]
    vectors, network = Vectors(**with_prefix("vector", arrays)), with_prefix("network", arrays)
    threshold = description["threshold"]
    return Tagger(
        TaggerSettings(**description["settings"]),
        Lexicon(*words, description["categories"], arrays["name_likeness"], vectors),
        HeadList(description["heads"]),
        arrays["keys"],
        arrays["weights"].T,
        arrays["bias"],
        Network(network) if network else None,
        None if threshold is None else float(threshold),
        description["about"],
    )
