"""Build vectors.npz, the word and character vectors that the tagger's network starts from.

    pip install spacy huggingface_hub safetensors
    micromamba create -p VECTORS --no-deps -c conda-forge spacy-model-zh_core_web_md
    python scripts/build_vectors.py VECTORS

The words are those of clusters.tsv. canon/tagging/nominal/data/NOTICE.md credits the sources.
"""

import sys
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file
from spacy.vocab import Vocab

from canon.tagging.nominal.lexicon import CHARACTERS, DATA, VECTOR_STEPS, shipped_table
from canon.tagging.nominal.text import fold

BERT = "google-bert/bert-base-chinese"
DIMENSIONS = 64


def reduced(vectors: NDArray) -> NDArray:
    """The leading principal components as small integers, below a row of zeros for whatever has no vector."""
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)
    vectors -= vectors.mean(axis=0)
    vectors = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -DIMENSIONS:]
    vectors *= VECTOR_STEPS / 2 / vectors.std(axis=1, keepdims=True)
    return np.vstack([np.zeros(DIMENSIONS), vectors.round()]).astype(np.int8)


def is_plain(token: str) -> bool:
    """Whether a token is one character that can stand in folded text."""
    return len(token) == 1 and ord(token) < CHARACTERS and fold(token) == token


def main() -> None:
    vocabulary = Vocab().from_disk(next(Path(sys.argv[1]).rglob("key2row")).parent)
    words = sorted(shipped_table("clusters.tsv"))
    rows = np.array([vocabulary.vectors.key2row[vocabulary.strings[word]] + 1 for word in words], np.uint16)

    tokens = Path(hf_hub_download(BERT, "vocab.txt")).read_text(encoding="utf-8").split("\n")
    embeddings = load_file(hf_hub_download(BERT, "model.safetensors"))["bert.embeddings.word_embeddings.weight"]
    characters = {token: row for row, token in enumerate(tokens) if is_plain(token)}
    np.savez_compressed(
        DATA / "vectors.npz",
        word_rows=rows,
        words=reduced(np.asarray(vocabulary.vectors.data)),
        character_codes=np.array([ord(character) for character in characters], np.uint32),
        characters=reduced(embeddings[list(characters.values())]),
    )


if __name__ == "__main__":
    main()
