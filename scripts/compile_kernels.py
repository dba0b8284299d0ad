"""Fill numba's cache by running each feature that has kernels on a sample.

python scripts/compile_kernels.py [document] [paper] [sheet] [finder]
"""

import sys
from functools import partial

import canon
from canon import io
from canon.paths import APP_FOLDER
from canon.sampling.settings import model_settings

SAMPLES = APP_FOLDER / "sample_data"


def run_on_text(model: str) -> None:
    canon.infer(
        io.read_mentions(SAMPLES / "sports" / "mentions.csv"),
        io.read_seeds(SAMPLES / "sports" / "seeds.csv"),
        documents=io.read_documents(SAMPLES / "sports" / "documents.jsonl"),
        settings=canon.Settings(model=model_settings(model), sweeps=10),
    )


def run_on_a_sheet() -> None:
    canon.infer(io.read_mentions(SAMPLES / "donors" / "donors.csv"), settings=canon.Settings(sweeps=10))


def find_names() -> None:
    canon.find_mentions(io.read_documents(SAMPLES / "sports" / "documents.jsonl").head(2))


FEATURES = {
    "document": partial(run_on_text, "document"),
    "paper": partial(run_on_text, "paper"),
    "sheet": run_on_a_sheet,
    "finder": find_names,
}

if __name__ == "__main__":
    for feature in sys.argv[1:] or FEATURES:
        FEATURES[feature]()
