"""Writing a posterior out as the frames of a result."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from canon.arrays import Floats, Ints, first_by, lookup, sum_by_pair
from canon.models.base import Sample
from canon.names.words import number
from canon.results.naming import display_names, entity_ids
from canon.results.result import Result, fill
from canon.sampling.posterior import Posterior, Shares
from canon.sampling.problem import Problem
from canon.threads import meanwhile

DECIMALS = 4


class Names:
    """Texts to pick by number, where -1 picks ""."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.array = pd.array([*texts, ""], dtype="str")

    def __getitem__(self, places: Ints) -> Any:
        return self.array.take(places)


def _column_names(problem: Problem, width: int) -> list[str]:
    return list(problem.model.columns[:width])


def _table(problem: Problem, ids: Sequence[str], row: Ints, cells: Ints, order: Ints) -> pd.DataFrame:
    values = Names(problem.values)
    columns = zip(_column_names(problem, cells.shape[1]), cells[order].T, strict=True)
    return pd.DataFrame(
        {
            "entity": Names(ids)[order],
            **{name: values[column] for name, column in columns},
            "display_name": Names(display_names(problem.corpus, row, len(ids)))[order],
            "mention_count": _counts(row, len(ids))[order],
        }
    )


def _counts(row: Ints, size: int) -> Ints:
    return np.bincount(row + 1, minlength=size + 1)[1:]


def _most_mentioned_first(row: Ints, size: int) -> Ints:
    return np.lexsort([first_by(row + 1, size + 1)[1:], -_counts(row, size)])


def sample_table(problem: Problem, sample: Sample) -> pd.DataFrame:
    """One sample's table, with each row's id taken from its seed or its first mention."""
    seeds = len(problem.corpus.seeds.rows)
    row = lookup(sample.row, problem.model.group)
    first = first_by(row + 1, len(sample.cells) + 1)[1:]
    order = _most_mentioned_first(row, len(first))
    ids = [f"seed {r + 1}" if r < seeds else f"row {mention + 1}" for r, mention in enumerate(first.tolist())]
    return _table(problem, ids, row, sample.cells, order[(first[order] >= 0) | (order < seeds)])


def with_entities(mentions: pd.DataFrame, entity: Any, probability: Floats) -> pd.DataFrame:
    renamed = {}
    for clash in {"entity", "probability"}.intersection(mentions.columns):
        renamed[clash] = clash
        while renamed[clash] in mentions.columns:
            renamed[clash] = f"input_{renamed[clash]}"
    frame = mentions.rename(columns=renamed).reset_index(drop=True)
    frame.attrs = {}
    return frame.assign(entity=entity, probability=probability)


def _options(problem: Problem, posterior: Posterior, consensus: Sample, ids: Names) -> pd.DataFrame:
    group, row, share = posterior.options()
    groups = np.arange(len(consensus.row))
    asked = np.append(group, groups).astype(np.int32), np.append(row, np.full(len(groups), -1)).astype(np.int32)
    terms = problem.model.evidence(consensus, *asked)
    against_new = terms[: len(group)] - terms[len(group) :][group]
    return pd.DataFrame(
        {"group": group, "entity": ids[row], "probability": share.round(DECIMALS)}
        | dict(zip(problem.model.terms, against_new.round(DECIMALS).T, strict=True))
    )


def _pairs(shares: Shares, ids: Names) -> pd.DataFrame:
    row, other, share = shares.where(shares.value >= 0)
    return pd.DataFrame({"entity": ids[row], "other": ids[other], "probability": share.round(DECIMALS)})


def summarise(
    problem: Problem, posterior: Posterior, previous: Result | None, trace: pd.DataFrame, info: dict[str, Any]
) -> Result:
    seeds, group, size, width = problem.corpus.seeds, problem.model.group, posterior.size, posterior.width
    row = lookup(posterior.row, group)
    order = _most_mentioned_first(row, size)
    id_list, next_entity = entity_ids(row, order, seeds.ids, previous)
    ids, columns, rank = Names(id_list), Names(_column_names(problem, width)), np.argsort(order)
    text_of, texts = number(problem.values)
    consensus = posterior.consensus
    options = meanwhile(_options, problem, posterior, consensus, ids)

    def by_cell(rows: Ints, column: Ints, value: Ints, amount: Ints | Floats) -> tuple[pd.DataFrame, Floats]:
        """Add up the amounts of each cell's values, in the table's order and the largest first."""
        cell, text, total = sum_by_pair(rank[rows] * width + column, text_of[value], amount)
        ranked = np.lexsort([-total, cell])
        cell, text = cell[ranked], text[ranked]
        named = {"entity": ids[order[cell // width]], "column": columns[cell % width], "value": Names(texts)[text]}
        return pd.DataFrame(named), total[ranked]

    filled = posterior.cells.where(posterior.cells.value >= 0)
    cells, share = by_cell(filled.item // width, filled.item % width, filled.value, filled.share)
    cells["probability"] = share.round(DECIMALS)
    parts = problem.model.parts(consensus)
    variants, count = by_cell(posterior.row[parts.group], parts.column, parts.value, problem.weight[parts.group])
    variants["mention_count"] = count.astype(np.int64)

    disputed = np.bincount(posterior.row, (1 - posterior.agreement) * problem.weight, size)
    agreement = 1 - disputed / np.maximum(_counts(row, size), 1)
    seed_rows = [(id_, *cells_) for id_, cells_ in zip(id_list, seeds.rows, strict=False)]
    probability = np.append(posterior.probability.round(DECIMALS), np.nan)[group]
    return Result(
        table=fill(_table(problem, id_list, row, consensus.cells, order), cells, info["threshold"]),
        mentions=with_entities(problem.mentions, ids[row], probability),
        cells=cells,
        variants=variants,
        group=group,
        options=options.result(),
        near_duplicates=_pairs(posterior.near_duplicates(), ids),
        links=_pairs(posterior.links, ids),
        trace=trace,
        agreement=pd.DataFrame({"entity": ids[order], "agreement": agreement[order].round(DECIMALS)}),
        seeds=pd.DataFrame(seed_rows, columns=["entity", *seeds.columns], dtype="str"),
        info=info
        | {"chain_agreement": round(1 - disputed.sum() / problem.weight.sum(), DECIMALS), "next_entity": next_entity},
    )
