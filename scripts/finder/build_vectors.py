"""Build vectors.npz, the vectors of English words and word pieces that the finder's network starts from.

    pip install spacy wordfreq scikit-learn huggingface_hub safetensors
    micromamba create -p VECTORS --no-deps -c conda-forge spacy-model-en_core_web_lg
    python scripts/finder/build_vectors.py VECTORS

canon/tagging/finders/data/NOTICE.md credits the sources.
"""

import re
import sys
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors import safe_open
from sklearn.cluster import MiniBatchKMeans
from spacy.vocab import Vocab
from wordfreq import top_n_list

from canon.tagging.finders.vocabulary import VECTORS

BERT = "dslim/bert-base-NER"
DIMENSIONS, MOST_WORDS, CLUSTERS = 96, 160_000, 400
# The spread of the stored integers. A smaller one compresses better and rounds more coarsely.
SPREAD = 3
TOKEN = re.compile(r"[^\W\d_]+(?:['&][^\W\d_]+)?|(?:[a-z]\.){2,}|0+|'[a-z]+|\S")


def reduced(vectors: NDArray) -> NDArray:
    """The leading principal components, as small integers."""
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)
    vectors -= vectors.mean(axis=0)
    variances, axes = np.linalg.eigh(vectors.T @ vectors)
    # The first few components say little but how common a word is, so they are scaled down.
    vectors = vectors @ (axes / variances.clip(1e-6) ** 0.25)[:, -DIMENSIONS:]
    return (vectors * SPREAD / vectors.std(axis=1, keepdims=True)).round().astype(np.int8)


def main() -> None:
    source = Vocab().from_disk(next(Path(sys.argv[1]).rglob("key2row")).parent)
    rows = {source.strings[key].lower(): row for key, row in source.vectors.key2row.items()}
    rows = {word: row for word, row in rows.items() if TOKEN.fullmatch(word)}
    marks = sorted(word for word in rows if not word.isalpha() and len(word) <= 6)
    common = [word for word in top_n_list("en", 10**6, wordlist="large") if word in rows]
    words = sorted(list(dict.fromkeys([*marks, *common]))[:MOST_WORDS])
    word_table = reduced(np.asarray(source.vectors.data)[[rows[word] for word in words]])
    clusters = MiniBatchKMeans(CLUSTERS, n_init=1, random_state=0).fit_predict(word_table.astype(np.float32))

    tokens = Path(hf_hub_download(BERT, "vocab.txt")).read_text(encoding="utf-8").split("\n")
    pieces = {token: row for row, token in enumerate(tokens) if token and not re.fullmatch(r"\[\w+\]", token)}
    with safe_open(hf_hub_download(BERT, "model.safetensors"), "numpy") as weights:
        piece_table = reduced(weights.get_tensor("bert.embeddings.word_embeddings.weight")[list(pieces.values())])
    np.savez_compressed(
        VECTORS,
        words=np.frombuffer("\n".join(words).encode(), np.uint8),
        pieces=np.frombuffer("\n".join(pieces).encode(), np.uint8),
        table=np.vstack([np.zeros((1, DIMENSIONS), np.int8), word_table, piece_table]),
        clusters=np.append(0, clusters + 1).astype(np.uint16),
    )


if __name__ == "__main__":
    main()
