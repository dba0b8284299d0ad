"""Fill numba's cache for one model by running it briefly on a sample.

python scripts/compile_kernels.py document|paper
"""

import sys

import canon
from canon import io
from canon.paths import APP_FOLDER
from canon.sampling.settings import model_settings

if __name__ == "__main__":
    sample = APP_FOLDER / "sample_data" / "sports"
    canon.infer(
        io.read_mentions(sample / "mentions.csv"),
        io.read_seeds(sample / "seeds.csv"),
        documents=io.read_documents(sample / "documents.jsonl"),
        settings=canon.Settings(model=model_settings(sys.argv[1]), sweeps=10, chains=1),
    )
