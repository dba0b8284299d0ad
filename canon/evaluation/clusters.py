"""Scoring the rows that mentions were given against their gold ids."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from canon.arrays import Flags, Floats, Ints, best_by
from canon.corpus.frames import as_text, place
from canon.errors import InputError
from canon.evaluation.assignment import assign
from canon.names.words import fold

GOLD_COLUMN = "gold_entity"
RESAMPLES = 1_000
MOST_BLOCKS = 2_000
"""More documents than this are resampled in random blocks, which has the same variance."""
BINS = 10


def has_gold(mentions: pd.DataFrame) -> bool:
    return GOLD_COLUMN in mentions and bool((as_text(mentions[GOLD_COLUMN]).str.strip() != "").any())


def gold_ids(gold: pd.DataFrame | pd.Series, mentions: pd.DataFrame) -> pd.Series:
    """Each mention's gold id, or "" if it is unknown. `gold` is the ids, or a table with a `gold_entity` column."""
    frame = gold if isinstance(gold, pd.DataFrame) else pd.Series(gold).to_frame(GOLD_COLUMN)
    where = place(frame, "the gold table")
    if GOLD_COLUMN not in frame:
        raise InputError(f"{where} has no “{GOLD_COLUMN}” column. Add one with each mention's true id.")
    if len(frame) != len(mentions):
        raise InputError(
            f"{where} has {len(frame):,} rows, but the run has {len(mentions):,} mentions. "
            "Give one row for each mention, in the same order."
        )
    if "mention" in frame:
        given, run = (as_text(table["mention"]).str.strip().array for table in (frame, mentions))
        differing = (at for at in np.flatnonzero(given != run) if _plain(given[at]) != _plain(run[at]))
        if (first := next(differing, None)) is not None:
            raise InputError(
                f"{where}, row {frame.index[first]}: the mention is “{given[first]}”, but the run has “{run[first]}” "
                "there. Keep the rows in the order of the run's input."
            )
    ids = as_text(frame[GOLD_COLUMN]).str.strip().reset_index(drop=True)
    if not (ids != "").any():
        raise InputError(f"{where} has no gold ids. Fill in “{GOLD_COLUMN}” for at least some mentions.")
    return ids


def _plain(mention: str) -> str:
    """What is left of a mention after a trip through a spreadsheet."""
    return "".join(filter(str.isalnum, fold(mention)))


def _codes(values: pd.Series) -> Ints:
    """A number for each value, and one of its own for each blank."""
    codes = values.factorize()[0]
    return pd.factorize(np.where(values == "", -1 - np.arange(len(codes)), codes))[0]


@dataclass(frozen=True)
class Overlap:
    """How mentions with a gold id fall into rows. A piece is the mentions of one gold entity in one row."""

    mentions: pd.DataFrame  # indexed by position, with `gold`
    piece: Ints  # (mentions,) numbered in order of appearance
    gold: Ints  # (pieces,)
    row: Ints  # (pieces,) a mention with no row has one of its own
    size: Ints  # (pieces,)

    @classmethod
    def of(cls, mentions: pd.DataFrame) -> "Overlap":
        gold, row = _codes(mentions["gold"]), _codes(mentions["entity"])
        piece, keys = pd.factorize(gold << 32 | row)
        return cls(mentions, piece, keys >> 32, keys & 0xFFFFFFFF, np.bincount(piece))

    @cached_property
    def gold_size(self) -> Floats:
        """(pieces,) the mentions of each piece's gold entity."""
        return np.bincount(self.gold, self.size)[self.gold].astype(np.float64)

    @cached_property
    def row_size(self) -> Floats:
        return np.bincount(self.row, self.size)[self.row].astype(np.float64)

    @cached_property
    def main_of_gold(self) -> Ints:
        """(pieces,) the largest piece of each piece's gold entity."""
        return best_by(self.gold, self.size, len(self.size))[self.gold]

    @cached_property
    def main_of_row(self) -> Ints:
        return best_by(self.row, self.size, len(self.size))[self.row]

    @cached_property
    def right(self) -> Flags:
        """(pieces,) whether the piece is the largest of both its row and its gold entity."""
        own = np.arange(len(self.size))
        return (self.main_of_gold == own) & (self.main_of_row == own)

    def scores(
        self, solver: str = "scipy", *, intervals: bool = True
    ) -> tuple[dict[str, float], dict[str, list[float]]]:
        """Every score, and the 95% interval of those that are ratios of sums over mentions."""
        terms = self._terms(solver)
        totals = {name: self.size @ term for name, term in terms.items()}
        scores = {name: float(value) for name, value in _ratios(totals).items()} | self._calibration()
        scores |= {"mentions": len(self.piece), "gold_entities": int(self.gold.max()) + 1}
        return scores, self._intervals(terms) if intervals else {}

    def _terms(self, solver: str) -> dict[str, Floats]:
        """What one mention of each piece adds to each sum."""

        def aligned(weights: Floats) -> Floats:
            chosen = np.zeros(len(weights))
            chosen[assign(sparse.coo_array((weights, (self.gold, self.row))), solver)] = 1
            return chosen

        dice = 2 / (self.gold_size + self.row_size)
        return {
            "mentions": np.ones(len(self.size)),
            "precision": self.size / self.row_size,
            "recall": self.size / self.gold_size,
            "right_pairs": self.size - 1.0,
            "row_pairs": self.row_size - 1,
            "gold_pairs": self.gold_size - 1,
            "aligned": aligned(self.size.astype(np.float64)),
            "aligned_entities": aligned(self.size * dice) * dice,
            "rows": 1 / self.row_size,
            "entities": 1 / self.gold_size,
            "right": self.right.astype(np.float64),
        }

    def _intervals(self, terms: dict[str, Floats]) -> dict[str, list[float]]:
        """Documents are resampled with each mention's terms fixed: clustering a resample anew would bias B-cubed."""
        given = "doc_id" in self.mentions
        document = _codes(as_text(self.mentions["doc_id"]).str.strip()) if given else np.arange(len(self.piece))
        rng = np.random.default_rng(0)
        count = min(document.max() + 1, MOST_BLOCKS)
        if count < 2:
            return {}
        block = rng.permutation(document.max() + 1)[document] % count
        draws = rng.multinomial(count, np.full(count, 1 / count), RESAMPLES).astype(np.float64)
        totals = {name: draws @ np.bincount(block, term[self.piece], count) for name, term in terms.items()}
        return {name: np.quantile(values, [0.025, 0.975]).tolist() for name, values in _ratios(totals).items()}

    @cached_property
    def probability(self) -> Floats | None:
        """The stated chance that each mention is in the right row: 0 if it has none."""
        if "probability" not in self.mentions:
            return None
        return pd.to_numeric(self.mentions["probability"], errors="coerce").fillna(0).clip(0, 1).to_numpy(np.float64)

    @cached_property
    def bins(self) -> Ints:
        """Which tenth each mention's probability is in."""
        stated = np.zeros(len(self.piece)) if self.probability is None else self.probability
        return np.minimum(stated * BINS, BINS - 1).astype(np.int64)

    @cached_property
    def reliability(self) -> pd.DataFrame:
        """`bin`, `stated`, `observed`, `mentions`: how often mentions of each probability are in the right row."""
        frame = pd.DataFrame({"bin": self.bins, "stated": self.probability, "observed": self.right[self.piece]})
        bins = frame.dropna().astype({"stated": float}).groupby("bin")
        return bins.mean().assign(mentions=bins.size()).reset_index()

    def _calibration(self) -> dict[str, float]:
        if self.probability is None:
            return {}
        bins, wrong = self.reliability, ~self.right[self.piece]
        least_sure = np.argsort(self.probability, kind="stable")[: len(wrong) // 10]
        return {
            "calibration_error": float(np.average(abs(bins["stated"] - bins["observed"]), weights=bins["mentions"])),
            "brier_score": float(np.mean((self.probability - ~wrong) ** 2)),
            "errors_in_least_sure_tenth": float(wrong[least_sure].sum() / wrong.sum()) if wrong.any() else 1.0,
        }


def _ratios(totals: Mapping[str, Floats]) -> dict[str, Floats]:
    def ratio(top: Floats, bottom: Floats, otherwise: float = 1.0) -> Floats:
        return np.where(bottom > 0, np.minimum(top / np.where(bottom > 0, bottom, 1), 1), otherwise)

    fractions = {
        "b3": ("precision", "mentions", "recall", "mentions"),
        "pairwise": ("right_pairs", "row_pairs", "right_pairs", "gold_pairs"),
        "ceaf_e": ("aligned_entities", "rows", "aligned_entities", "entities"),
    }
    scores: dict[str, Floats] = {}
    for name, keys in fractions.items():
        precision, recall = ratio(totals[keys[0]], totals[keys[1]]), ratio(totals[keys[2]], totals[keys[3]])
        f1 = ratio(2 * precision * recall, precision + recall, 0.0)
        scores |= {f"{name}_precision": precision, f"{name}_recall": recall, f"{name}_f1": f1}
    return scores | {
        "ceaf_m": totals["aligned"] / totals["mentions"],
        "link_accuracy": totals["right"] / totals["mentions"],
    }


def overlap(mentions: pd.DataFrame, gold: pd.Series) -> Overlap:
    """`mentions` has an `entity` column, and `gold` comes from `gold_ids`. Mentions with no gold id are left out."""
    kept = mentions[mentions.columns.intersection(["mention", "entity", "probability", "doc_id", "type"])]
    frame = kept.reset_index(drop=True).assign(gold=gold.array, entity=as_text(mentions["entity"]).array)
    return Overlap.of(frame[frame["gold"] != ""])
