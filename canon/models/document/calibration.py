"""The features from which a fitted step corrects a group's share of the samples.

Samples know only the links that the graph has. Labels show how often a mention is wrong all the same: because its
entity has another name that looks nothing like it, or because one spelling in one passage means two entities.
"""

import numpy as np

from canon.arrays import Floats, Ints, Ragged, sum_by_pair
from canon.models.base import SUREST_SHARE, log_odds
from canon.models.document.graph import Graph
from canon.models.document.pairs import scaled_count
from canon.models.document.study import Study
from canon.names.parsed import Kind
from canon.names.profiles import IS_KEYED

WIDEST_LOG_ODDS = 12.0


def _strongest(owners: Ints, values: Floats, size: int) -> Floats:
    top = np.full(size, -WIDEST_LOG_ODDS, np.float32)
    np.maximum.at(top, owners, values)
    return np.minimum(top, WIDEST_LOG_ODDS) / 6


def calibration_features(study: Study, graph: Graph, row: Ints, share: Floats) -> Floats:
    """(groups, features) for the consensus `row` of each group, and the share of the samples that agree with it."""
    groups, names, name, rows = study.groups, study.pairs.names, study.scopes.name, int(row.max()) + 1
    size = np.bincount(row, groups.mentions, rows)
    one, other = row[graph.group], row[graph.target]
    within, across = one == other, np.flatnonzero(one != other)
    smaller = np.where(size[one[across]] <= size[other[across]], one[across], other[across])
    names_in_row = np.bincount(sum_by_pair(row, name)[0], minlength=rows)

    owner, word, is_core = Ragged(names.starts, names.word).owners, names.words[names.word], IS_KEYED[names.role]
    unknown = (word["given"] == 0) & (word["surname"] == 0) & (word["ordinary"] == 0)

    def count(flags: np.ndarray) -> Floats:
        return np.bincount(owner, flags, names.size)

    core, letters = count(is_core), count(is_core * (word["end"] - word["first"]))
    of_name = [names.kind == kind for kind in (Kind.PER, Kind.ORG, Kind.LOC)]
    of_name += [core == 0, core == 1, core > 2, np.minimum(letters, 20) / 10, count(~is_core) > 0, names.place >= 0]
    of_name += [count(is_core & unknown) > 0, count(is_core * word["ordinary"]) > 0, count(is_core * word["given"]) > 0]
    of_name.append(scaled_count(study.uses))
    of_row = [
        scaled_count(size),
        size == 1,
        scaled_count(names_in_row),
        _strongest(smaller, graph.log_odds[across], rows),
    ]
    of_row.append(np.bincount(row, (core[name] > 1) & (groups.mentions > 0), rows) > 0)
    of_group = [
        log_odds(share) / 3,
        share > SUREST_SHARE,
        scaled_count(groups.mentions),
        groups.mentions / np.maximum(size[row], 1),
        groups.document < 0,
        study.scopes.recurrence[0],
        _strongest(graph.group[within], graph.log_odds[within], groups.size),
        _strongest(graph.group[across], graph.log_odds[across], groups.size),
    ]
    parts = np.array(of_name, np.float32)[:, name], np.array(of_row, np.float32)[:, row], np.array(of_group, np.float32)
    return np.concatenate(parts).T
