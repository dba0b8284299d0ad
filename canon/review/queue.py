"""The review queue: same-or-different questions, ordered by how many mentions an answer is expected to put right."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, permutations

import numpy as np

from canon.arrays import Ints
from canon.results.corrections import joined, rows_apart
from canon.results.decisions import Decision, keep_apart, merge_rows, move_mentions, split_row
from canon.results.edits import Assignment
from canon.results.result import Result
from canon.results.rules import standing
from canon.review.answers import learned_weights
from canon.review.questions import REASONS, UNRELATED, Doubts

EXAMPLES = 3


@dataclass(frozen=True, eq=False)
class Side:
    """A row, or a part of one.

    Attributes:
        entity: The row's id.
        label: The row's name, or the part's commonest spelling.
        mentions: Positions.
        examples: A few of them, to show in context.
        spellings: Text and count, the commonest first.
    """

    entity: str
    label: str
    mentions: Ints
    examples: list[int]
    spellings: list[tuple[str, int]]


@dataclass(frozen=True, eq=False)
class Question:
    """Do `left` and `right` name the same entity?

    Attributes:
        key: The same for this question in any result, while its sides stay as they are.
        probability: An estimate that they do, from the posterior and from the look of the two sides.
        settles: The mentions of the smaller side.
        reason: Why it is asked.
    """

    key: str
    left: Side
    right: Side
    probability: float
    settles: int
    reason: str

    @property
    def together(self) -> bool:
        """Whether the sides share a row now."""
        return self.left.entity == self.right.entity


def review_queue(
    result: Result, decisions: Sequence[Decision] = (), *, limit: int = 50, skipped: Iterable[str] = ()
) -> list[Question]:
    """The best questions about a result that shows `decisions`. None is answered by those, or has a skipped key."""
    return list(islice(questions(result, decisions, skipped), limit))


def questions(
    result: Result, decisions: Sequence[Decision], skipped: Iterable[str], shuffle: np.random.Generator | None = None
) -> Iterator[Question]:
    """Every open question, the best first, or in random order."""
    if not (result.table_row >= 0).any():
        return
    decisions = joined(result.decisions, decisions)
    rows, rules = Assignment.of(result.state), list(standing(decisions))
    rank = result.frames.rank
    apart = {(int(rank[one]), int(rank[other])) for one, other in rows_apart(rows, rules)}
    doubts = Doubts(result)
    for rule in rules:
        rows.certain[rule.placed] = True
        if rule.decision.kind == "merge":
            rows.certain[np.concatenate(rule.sides)] = True
    # The first mention of a side is of the spelling that the user had in mind.
    judged = [pair for rule in rules for pair in permutations((side[0] for side in rule.sides), 2)]
    ones, others = np.array(judged, np.int64).reshape(-1, 2).T
    found, seen = doubts.candidates(learned_weights(result, decisions)), set(skipped)
    for candidate in (found.sample(frac=1, random_state=shuffle) if shuffle else found).itertuples():
        left = doubts.mentions(candidate.side, candidate.reason)
        right = (result.table_row == candidate.other) & ~left
        sides = np.flatnonzero(left), np.flatnonzero(right)
        if len(sides[0]) == np.count_nonzero(result.table_row == candidate.row):
            settled = (candidate.row, candidate.other) in apart
        else:
            settled = candidate.reason != UNRELATED and rows.certain[sides[0]].mean() > 0.5
        key = "-".join(f"{side[0]}+{len(side)}" for side in sorted(sides, key=lambda side: side[0]))
        if not (settled or key in seen or (left[ones] & right[others]).any()):
            seen.add(key)
            pair = _side(result, candidate.row, sides[0]), _side(result, candidate.other, sides[1])
            yield Question(key, *pair, float(candidate.same), min(map(len, sides)), REASONS[candidate.reason])


def answer(result: Result, question: Question, same: bool) -> Decision:
    """The decision that this answer amounts to."""
    left, right = question.left, question.right
    whole = len(left.mentions) == (result.mentions["entity"] == left.entity).sum()
    if same:
        if whole:
            return merge_rows(result, [right.entity, left.entity])
        return move_mentions(result, left.mentions, right.entity)
    if question.together:
        return split_row(result, left.mentions, alone=False)
    return keep_apart(result, left.entity, right.entity, None if whole else left.mentions)


def _side(result: Result, row: int, mentions: Ints) -> Side:
    entity, name, count = result.table[["entity", "display_name", "mention_count"]].iloc[row]
    spellings = result.mentions["mention"].iloc[mentions].value_counts()
    label = name if len(mentions) == count else spellings.index[0]
    examples = mentions[np.unique(np.linspace(0, len(mentions) - 1, EXAMPLES).astype(int))]
    return Side(entity, label, mentions, examples.tolist(), list(zip(spellings.index, spellings.tolist(), strict=True)))
