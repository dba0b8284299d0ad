"""Weighing each candidate name again, with what the network made of the same name elsewhere.

"Varnex" alone may be anything, but not in a text that also says "Varnex Corp.". The second pass is a multinomial
logistic regression over a candidate's labels and "no name", whose few weights are shared by all labels.
"""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from canon.names.words import fold, number
from canon.tagging.engine.network import softmax

FEATURES = (
    "network",
    "no name",
    "name in the document",
    "no name in the document",
    "name in other documents",
    "no name in other documents",
    "part of a person's name",
    "part of another name",
    "other entries of the list",
)
# How many neutral mentions are counted with the real ones, so that one mention is not taken for certainty.
PSEUDO_COUNT = 0.5
LEAST_PROBABILITY = 1e-4
_PART = re.compile(r"[^\s·•‧・]+")


def _group_sums(groups: NDArray, values: NDArray) -> NDArray:
    """For each row, the sum of the rows of its group."""
    codes = np.unique(groups, return_inverse=True)[1]
    return np.column_stack([np.bincount(codes, column) for column in values.T])[codes]


def _mean(sums: NDArray) -> NDArray:
    return sums / (sums.sum(axis=1, keepdims=True) + PSEUDO_COUNT)


def _longer_names(document: NDArray, parts: Sequence[tuple[str, ...]], probabilities: NDArray) -> NDArray:
    """For each one-word candidate, each label's best probability among its document's names that begin or end so."""
    places = list(enumerate(zip(document.tolist(), parts, strict=True)))
    ends = [(at, (text, word)) for at, (text, name) in places if len(name) > 1 for word in (name[0], name[-1])]
    slots = {key: slot for slot, key in enumerate(dict.fromkeys(key for _, key in ends), 1)}
    best = np.zeros((len(slots) + 1, probabilities.shape[1]))
    np.maximum.at(best, np.array([slots[key] for _, key in ends], int), probabilities[[at for at, _ in ends]])
    return best[[slots.get((text, name[0]), 0) if len(name) == 1 else 0 for _, (text, name) in places]]


def _other_entries(document: NDArray, probabilities: NDArray, is_line: NDArray) -> NDArray:
    """For each candidate that fills a line, the mean probabilities of its document's other such candidates.

    They are squared, so that a list of mixed types says little.
    """
    entries = probabilities * is_line[:, None]
    return _mean(_group_sums(document, entries) - entries) ** 2 * is_line[:, None]


def evidence(document: NDArray, names: Sequence[str], probabilities: NDArray, is_line: NDArray) -> NDArray:
    """The FEATURES of candidates, shaped (candidates, labels + 1, features). PER is the first label, none the last.

    `is_line` marks the candidates that fill a line, as the entries of a list do.
    """
    codes, distinct = number(list(names))
    split = [tuple(map(fold, _PART.findall(name))) for name in distinct]
    spelling = number([" ".join(name) for name in split])[0][codes]
    own = np.column_stack([probabilities, (1 - probabilities.sum(axis=1)).clip(0)])
    in_document = _group_sums(document.astype(np.int64) * len(distinct) + spelling, own)
    here, elsewhere = _mean(in_document - own), _mean(_group_sums(spelling, own) - in_document)
    longer = _longer_names(document, [split[code] for code in codes], own)
    classes = np.arange(own.shape[1])
    is_person, is_none = classes == 0, classes == classes[-1]
    columns = [
        np.log(own.clip(LEAST_PROBABILITY)),
        np.broadcast_to(is_none, own.shape),
        *(shares * chosen for shares in (here, elsewhere) for chosen in (~is_none, is_none)),
        longer * is_person,
        longer * (~is_person & ~is_none),
        _other_entries(document, own, is_line) * ~is_none,
    ]
    return np.stack(columns, axis=2, dtype=np.float32)


def weigh(features: NDArray, weights: Mapping[str, float]) -> NDArray:
    """Each candidate's probability of each label and, last, of being no name."""
    return softmax(features @ np.array([weights[name] for name in FEATURES]))[0]


def fit_weights(features: NDArray, truth: NDArray) -> dict[str, float]:
    """The weights of greatest likelihood, given each candidate's true class."""
    from scipy.optimize import minimize

    def loss(weights: NDArray) -> float:
        scores = features @ weights
        return float((softmax(scores)[1] - scores[np.arange(len(truth)), truth]).sum() + weights @ weights / 2)

    return dict(zip(FEATURES, minimize(loss, np.eye(len(FEATURES))[0]).x.round(2).tolist(), strict=True))
