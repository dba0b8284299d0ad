"""Saving and loading taggers. A model is a folder of model.json and arrays.npz, and holds nothing pickled."""

import hashlib
import json
from dataclasses import asdict
from functools import cache
from io import BytesIO
from pathlib import Path, PurePosixPath

import numpy as np

from canon.errors import CanonError, InputError
from canon.io.archives import open_zip
from canon.io.atomic import atomic_folder
from canon.io.sources import Source, Upload, name_of
from canon.tagging.nominal.heads import HeadList
from canon.tagging.nominal.lexicon import DATA, Lexicon, Vectors
from canon.tagging.nominal.network import Network
from canon.tagging.nominal.settings import CLASSES, TaggerSettings
from canon.tagging.nominal.tagger import Tagger

FORMAT_VERSION = 1
DEFAULT_MODEL = DATA / "model"
DESCRIPTION, ARRAYS = "model.json", "arrays.npz"
NETWORK = "network_"


def save_tagger(tagger: Tagger, folder: str | Path, *, overwrite: bool = False) -> None:
    """Write a tagger with its dictionary, so that the folder is all that tagging needs."""
    lexicon, arrays = tagger.lexicon, BytesIO()
    np.savez_compressed(
        arrays,
        allow_pickle=False,
        keys=tagger.keys,
        weights=np.ascontiguousarray(tagger.weights.T),
        bias=tagger.bias,
        word_keys=lexicon.keys,
        word_categories=lexicon.categories,
        word_clusters=lexicon.clusters,
        name_likeness=lexicon.name_likeness,
        **{f"vector_{name}": array for name, array in lexicon.vectors._asdict().items()},
        **{NETWORK + name: array for name, array in (tagger.network.arrays if tagger.network else {}).items()},
    )
    description = {
        "format_version": FORMAT_VERSION,
        "classes": CLASSES,
        "settings": asdict(tagger.settings),
        "threshold": tagger.threshold,
        "about": tagger.about,
        "arrays_sha256": hashlib.sha256(arrays.getvalue()).hexdigest(),
        "categories": lexicon.category_names,
        "heads": tagger.heads.records,
    }
    with atomic_folder(folder, overwrite=overwrite) as draft:
        (draft / ARRAYS).write_bytes(arrays.getvalue())
        (draft / DESCRIPTION).write_text(json.dumps(description, ensure_ascii=False) + "\n", encoding="utf-8")


def load_tagger(folder: Source | None = None) -> Tagger:
    """The tagger saved in a folder or in a zip file of one. Without either, the default that comes with Canon."""
    return _default_tagger() if folder is None else _read(folder)


@cache
def _default_tagger() -> Tagger:
    return _read(DEFAULT_MODEL)


def model_files(source: Source) -> dict[str, bytes]:
    """The contents of a model's two files by name, from its folder or a zip file."""
    if isinstance(source, Upload) or Path(source).expanduser().is_file():
        with open_zip(source) as archive:
            # A zip of the model's folder has the folder's name before each file.
            paths = [path for path in archive.namelist() if PurePosixPath(path).name in (DESCRIPTION, ARRAYS)]
            files = {PurePosixPath(path).name: archive.read(path) for path in paths}
        if len(files) < len(paths):
            raise InputError(f"{name_of(source)} holds several taggers. Put each in a zip file of its own.")
    else:
        folder = Path(source).expanduser()
        files = {name: (folder / name).read_bytes() for name in (DESCRIPTION, ARRAYS) if (folder / name).is_file()}
    if missing := [name for name in (DESCRIPTION, ARRAYS) if name not in files]:
        raise InputError(
            f"There is no tagger in {name_of(source)}: it has no {missing[0]}. "
            "Give a folder from `canon train`, or a zip file from the Train page."
        )
    return files


def _read(source: Source) -> Tagger:
    files, place = model_files(source), name_of(source)
    try:
        description = json.loads(files[DESCRIPTION])
        if (version := description["format_version"]) > FORMAT_VERSION:
            raise CanonError(
                f"The tagger in {place} was saved by a newer Canon (format {version}; this one reads format "
                f"{FORMAT_VERSION}). Upgrade Canon to use it."
            )
        data = files[ARRAYS]
        if hashlib.sha256(data).hexdigest() != description["arrays_sha256"]:
            raise ValueError(f"{ARRAYS} does not match {DESCRIPTION}")
        with np.load(BytesIO(data), allow_pickle=False) as arrays:
            words = arrays["word_keys"], arrays["word_categories"], arrays["word_clusters"]
            vectors = Vectors(*(arrays[f"vector_{name}"] for name in Vectors._fields))
            network = {name.removeprefix(NETWORK): arrays[name] for name in arrays if name.startswith(NETWORK)}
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
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"The tagger in {place} is damaged ({error}). Copy it again, or train it anew.") from error
