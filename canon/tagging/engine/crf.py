"""A conditional random field over BIOES tags, which turns the scores of tokens into probabilities of whole spans.

Tag 0 is outside any span. Each label then has four tags: begin, inside, end and single. The transitions have no
weights: they only rule out the sequences of tags that spell no spans. Between two tokens, the state is 0 if no span is
open, and otherwise 1 plus the open span's label. `closes` marks the last token of each sentence.
"""

import numpy as np
from numpy.typing import NDArray

from canon.jit import njit

BEGIN, INSIDE, END, SINGLE = 1, 2, 3, 4
# A span with less probability than this is no candidate.
LEAST_PROBABILITY = 0.01
LOWEST_SCORE = -60.0


def tag_count(labels: int) -> int:
    return 1 + 4 * labels


def write_tags(tags: NDArray, first: int, last: int, label: int) -> None:
    """Mark the tokens from `first` to `last` as one span."""
    tags[first : last + 1] = 4 * label + INSIDE
    tags[first], tags[last] = 4 * label + BEGIN, 4 * label + (END if first < last else SINGLE)


@njit(cache=True, nogil=True)
def _forward_backward(emissions: NDArray, closes: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """The forward and backward weights, shaped (tokens + 1, states), and each tag's marginal, shaped as `emissions`.

    `emissions` is rescaled in place, so that the product of the weights along a path is a probability.
    """
    size, labels = len(emissions), emissions.shape[1] // 4
    forward, backward = np.zeros((size + 1, labels + 1)), np.zeros((size + 1, labels + 1))
    forward[0, 0] = 1
    for t in range(size):
        before, after, tags = forward[t], forward[t + 1], emissions[t]
        after[0] = before[0] * tags[0]
        for label in range(labels):
            after[0] += before[0] * tags[4 * label + SINGLE] + before[label + 1] * tags[4 * label + END]
            if not closes[t]:
                after[label + 1] = before[0] * tags[4 * label + BEGIN] + before[label + 1] * tags[4 * label + INSIDE]
        total = after.sum()
        after /= total
        tags /= total
    marginals = np.zeros(emissions.shape)
    for t in range(size - 1, -1, -1):
        before, after, tags = backward[t], backward[t + 1], emissions[t]
        if closes[t]:
            after[:] = 0
            after[0] = 1
        before[0] = tags[0] * after[0]
        marginals[t, 0] = forward[t, 0] * before[0]
        for label in range(labels):
            begin, inside = tags[4 * label + BEGIN] * after[label + 1], tags[4 * label + INSIDE] * after[label + 1]
            end, single = tags[4 * label + END] * after[0], tags[4 * label + SINGLE] * after[0]
            before[0] += begin + single
            before[label + 1] = inside + end
            marginals[t, 4 * label + BEGIN] = forward[t, 0] * begin
            marginals[t, 4 * label + SINGLE] = forward[t, 0] * single
            marginals[t, 4 * label + INSIDE] = forward[t, label + 1] * inside
            marginals[t, 4 * label + END] = forward[t, label + 1] * end
    return forward, backward, marginals


@njit(cache=True, nogil=True)
def _likely_spans(emissions: NDArray, forward: NDArray, backward: NDArray) -> NDArray:
    """Rows of first token, last token and probability, for each span that reaches LEAST_PROBABILITY in any labels."""
    labels, rows = emissions.shape[1] // 4, []
    opened = np.zeros(labels)
    for first in range(len(emissions)):
        for last in range(first, len(emissions)):
            closed = still_open = 0.0
            for label in range(labels):
                weight = forward[first, 0] if last == first else opened[label]
                closed += weight * emissions[last, 4 * label + (SINGLE if last == first else END)]
                opened[label] = weight * emissions[last, 4 * label + (BEGIN if last == first else INSIDE)]
                still_open += opened[label] * backward[last + 1, label + 1]
            if closed * backward[last + 1, 0] >= LEAST_PROBABILITY:
                rows.append((float(first), float(last), closed * backward[last + 1, 0]))
            if still_open < LEAST_PROBABILITY:
                break
    spans = np.zeros((len(rows), 3))
    for at, row in enumerate(rows):
        spans[at, 0], spans[at, 1], spans[at, 2] = row
    return spans


def _emissions(scores: NDArray) -> NDArray:
    return np.exp((scores - scores.max(axis=1, keepdims=True)).clip(LOWEST_SCORE), dtype=float)


def tag_marginals(scores: NDArray, closes: NDArray) -> NDArray:
    """Each token's probability of each tag."""
    return _forward_backward(_emissions(scores), closes)[2]


def best_spans(scores: NDArray, closes: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """The first and last tokens of the likely spans that no likelier one overlaps, and each label's probability.

    A label's probability is its mean over the span's tokens, so doubt about an edge does not count as doubt about
    the whole span.
    """
    emissions = _emissions(scores)
    forward, backward, marginals = _forward_backward(emissions, closes)
    spans = _likely_spans(emissions, forward, backward)
    by_label = marginals[:, 1:].reshape(len(marginals), -1, 4).sum(axis=2)
    taken, chosen = bytearray(len(scores)), []
    for first, last, exact in spans[np.argsort(-spans[:, 2], kind="stable")].tolist():
        first, end = int(first), int(last) + 1
        if not any(taken[first:end]):
            probabilities = by_label[first:end].sum(axis=0) / (end - first)
            # What is left of a longer span that lost has that span's probability, and hardly any of its own.
            if (total := probabilities.sum()) > 0.5 or exact > total / 4:
                taken[first:end] = b"\1" * (end - first)
                chosen.append((first, end - 1, *probabilities))
    table = np.array(sorted(chosen)).reshape(-1, 2 + by_label.shape[1])
    return table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2:]


class SequenceLoss:
    """The negative log-likelihood of each sentence's tags, for `Descent`, whose spans are then single tokens."""

    def __init__(self, tags: NDArray, closes: NDArray) -> None:
        self.tags, self.closes = tags, closes

    def weights(self, random: np.random.Generator) -> NDArray:
        return np.ones(len(self.tags), np.float32)

    def gradient(self, scores: NDArray, spans: NDArray) -> NDArray:
        gradient = tag_marginals(scores, self.closes[spans])
        gradient[np.arange(len(spans)), self.tags[spans]] -= 1
        # Tiny values would become denormal numbers, which slow the matrix products many times over.
        return np.where(abs(gradient) < 1e-7, 0, gradient).astype(np.float32)
