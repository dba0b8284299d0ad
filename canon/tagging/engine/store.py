"""Saving and loading models. A model is a folder of model.json and arrays.npz, and holds nothing pickled."""

import hashlib
import json
from collections.abc import Callable, Mapping
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from canon.errors import CanonError, InputError
from canon.io.files.archives import open_zip
from canon.io.files.atomic import atomic_folder
from canon.io.files.sources import Source, Upload, name_of

DESCRIPTION, ARRAYS = "model.json", "arrays.npz"
Model = TypeVar("Model")


class ModelFormat(NamedTuple):
    """A kind of model, its newest format, and the sentence that tells a user where to get one."""

    kind: str
    version: int
    remedy: str

    def save(
        self, description: Mapping[str, Any], arrays: Mapping[str, NDArray], folder: str | Path, overwrite: bool
    ) -> None:
        data = BytesIO()
        np.savez_compressed(data, allow_pickle=False, **arrays)
        checksum = hashlib.sha256(data.getvalue()).hexdigest()
        header = {"kind": self.kind, "format_version": self.version, "arrays_sha256": checksum, **description}
        with atomic_folder(folder, overwrite=overwrite) as draft:
            (draft / ARRAYS).write_bytes(data.getvalue())
            (draft / DESCRIPTION).write_text(json.dumps(header, ensure_ascii=False) + "\n", encoding="utf-8")

    def files(self, source: Source) -> dict[str, bytes]:
        """The contents of a model's two files by name, from its folder or a zip file."""
        if isinstance(source, Upload) or Path(source).expanduser().is_file():
            with open_zip(source) as archive:
                # A zip of the model's folder has the folder's name before each file.
                paths = [path for path in archive.namelist() if PurePosixPath(path).name in (DESCRIPTION, ARRAYS)]
                files = {PurePosixPath(path).name: archive.read(path) for path in paths}
            if len(files) < len(paths):
                raise InputError(f"{name_of(source)} holds several {self.kind}s. Put each in a zip file of its own.")
        else:
            folder = Path(source).expanduser()
            files = {name: (folder / name).read_bytes() for name in (DESCRIPTION, ARRAYS) if (folder / name).is_file()}
        if missing := [name for name in (DESCRIPTION, ARRAYS) if name not in files]:
            raise InputError(f"There is no {self.kind} in {name_of(source)}: it has no {missing[0]}. {self.remedy}")
        return files

    def load(self, source: Source, build: Callable[[dict[str, Any], dict[str, NDArray]], Model]) -> Model:
        """Check the files, and give their description and arrays to `build`."""
        files, place = self.files(source), name_of(source)
        try:
            description = json.loads(files[DESCRIPTION])
            version = description["format_version"]
            # The taggers of Canon 1.0 do not name their kind.
            if (kind := description.get("kind", "tagger")) != self.kind:
                raise InputError(f"{place} holds a {kind}, not a {self.kind}. {self.remedy}")
            if version > self.version:
                raise CanonError(
                    f"The {kind} in {place} was saved by a newer Canon (format {version}; this one reads format "
                    f"{self.version}). Upgrade Canon to use it."
                )
            if hashlib.sha256(files[ARRAYS]).hexdigest() != description["arrays_sha256"]:
                raise ValueError(f"{ARRAYS} does not match {DESCRIPTION}")
            with np.load(BytesIO(files[ARRAYS]), allow_pickle=False) as arrays:
                return build(description, dict(arrays))
        except CanonError:
            raise
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"The {self.kind} in {place} is damaged ({error}). Copy it again, or train it anew."
            ) from error


def prefixed(prefix: str, arrays: Mapping[str, NDArray]) -> dict[str, NDArray]:
    return {f"{prefix}_{name}": array for name, array in arrays.items()}


def with_prefix(prefix: str, arrays: Mapping[str, NDArray]) -> dict[str, NDArray]:
    """The arrays that `prefixed` named, under their own names."""
    return {name.removeprefix(f"{prefix}_"): array for name, array in arrays.items() if name.startswith(f"{prefix}_")}
