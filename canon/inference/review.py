"""The review queue: same-or-different questions, ordered by how many mentions an answer is expected to put right."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from canon.arrays import Ints
from canon.inference.corrections import rows_apart
from canon.inference.decisions import Decision, keep_apart, merge_rows, move_mentions, split_row, standing
from canon.inference.questions import WHOLE, Doubts
from canon.inference.reassign import Assignment
from canon.inference.result import Result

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
        key: The same for this question in any result, while its sides start at the same mentions.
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
    rows = Assignment.of(result)
    doubts, rules = Doubts(result, rows), list(standing(decisions))
    apart = rows_apart(rows, rules)
    known = DisjointSet(range(len(doubts.unit_size)))
    for rule in rules:
        if not rule.decision.separates:
            for side in rule.sides[1:]:
                if min(a := doubts.unit[rule.sides[0][0]], b := doubts.unit[side[0]]) >= 0:
                    known.merge(a, b)
    found = doubts.candidates()
    size = np.where(found["unit"] == WHOLE, doubts.row_size[found["row"]], doubts.unit_size[found["unit"]])
    together = found["row"] == found["other"]
    other = doubts.row_size[found["other"]] - size * together
    found["worth"] = np.where(together, 1 - found["same"], found["same"]) * size * other / np.maximum(size + other, 1)
    seen, queue = set(skipped), []
    for c in found[found["worth"] > 0].sort_values("worth", ascending=False, kind="stable").itertuples():
        if len(queue) >= limit:
            break
        if (c.row, c.other) in apart or (c.row == c.other and known.connected(c.unit, doubts.main[c.row])):
            continue
        left = doubts.row == c.row if c.unit == WHOLE else doubts.unit == c.unit
        sides = np.flatnonzero(left), np.flatnonzero((doubts.row == c.other) & ~left)
        key = "-".join(map(str, sorted(side[0] for side in sides)))
        if key not in seen:
            seen.add(key)
            pair = _side(result, c.row, sides[0]), _side(result, c.other, sides[1])
            queue.append(Question(key, *pair, c.same, min(map(len, sides)), c.reason))
    return queue


def answer(result: Result, question: Question, same: bool) -> Decision:
    """The decision that this answer amounts to."""
    left, right = question.left, question.right
    whole = len(left.mentions) == (result.mentions["entity"] == left.entity).sum()
    if same:
        if whole:
            return merge_rows(result, [right.entity, left.entity])
        return move_mentions(result, left.mentions, right.entity)
    if question.together:
        return split_row(result, left.mentions)
    return keep_apart(result, left.entity, right.entity, None if whole else left.mentions)


def _side(result: Result, row: int, mentions: Ints) -> Side:
    entity, name, count = result.table[["entity", "display_name", "mention_count"]].iloc[row]
    spellings = result.mentions["mention"].iloc[mentions].value_counts()
    label = name if len(mentions) == count else spellings.index[0]
    examples = mentions[np.unique(np.linspace(0, len(mentions) - 1, EXAMPLES).astype(int))]
    return Side(entity, label, mentions, examples.tolist(), list(zip(spellings.index, spellings.tolist(), strict=True)))
