"""The features from which a fitted step corrects a group's share of the samples.

Samples know only the links that the graph has. Labels show how often a mention is wrong all the same: because its
entity has another name that looks nothing like it, or because one spelling in one passage means two entities.
"""

import numpy as np

from canon.arrays import Floats, Ints, Ragged, first_by, sum_by_pair
from canon.models.base import SUREST_SHARE, log_odds
from canon.models.document.graph import Graph
from canon.models.document.pairs import scaled_count
from canon.models.document.study import Study
from canon.names.parsed import Kind, Role
from canon.names.profiles import ADDRESSES, IS_KEYED

WIDEST_LOG_ODDS = 12.0


def _strongest(owners: Ints, values: Floats, size: int) -> Floats:
    top = np.full(size, -WIDEST_LOG_ODDS, np.float32)
    np.maximum.at(top, owners, values)
    return np.minimum(top, WIDEST_LOG_ODDS) / 6


def _of_names(study: Study) -> list[np.ndarray]:
    names = study.pairs.names
    owner, word, is_core = Ragged(names.starts, names.word).owners, names.words[names.word], IS_KEYED[names.role]

    def count(flags: np.ndarray) -> Floats:
        return np.bincount(owner, flags, names.size).astype(np.float64)

    core, letters = count(is_core), count(is_core * (word["end"] - word["first"]))
    unknown = count(is_core & (word["given"] == 0) & (word["surname"] == 0) & (word["ordinary"] == 0)) > 0
    return [
        *(names.kind == kind for kind in (Kind.PER, Kind.ORG, Kind.LOC)),
        *(core == 0, core == 1, core > 2, np.minimum(letters, 20) / 10, count(~is_core) > 0, names.place >= 0),
        *(unknown, unknown * study.noise, count(is_core * word["ordinary"]) > 0, names.sex > 0.5),
        scaled_count(study.uses),
        *(count(names.role == role) > 0 for role in (Role.SALUTATION, Role.OFFICE, Role.ASIDE)),
        *(names.address == 1 + ADDRESSES.index(address) for address in ("mrs", "miss")),  # a marriage changes the name
    ]


def _of_rows(study: Study, graph: Graph, row: Ints, size: Floats) -> list[np.ndarray]:
    names, name, rows = study.pairs.names, study.scopes.name, len(size)
    is_first = np.arange(len(row)) == first_by(row, rows)[row]
    across = np.flatnonzero((row[graph.group] != row[graph.target]) & is_first[graph.group])  # these would merge rows
    one, other = row[graph.group[across]], row[graph.target[across]]
    smaller = np.where(size[one] <= size[other], one, other)
    holder, held, _ = sum_by_pair(row, name)
    tokens = Ragged(names.starts, names.role).take(held)
    has_given, has_surname = (
        np.bincount(holder[tokens.owners], tokens.values == role, rows) > 0 for role in (Role.GIVEN, Role.FAMILY)
    )
    return [
        *(has_given, has_surname, has_given & has_surname, scaled_count(size), size == 1),
        scaled_count(np.bincount(holder, minlength=rows)),
        scaled_count(np.bincount(row)),
        _strongest(smaller, graph.log_odds[across], rows),
    ]


def calibration_features(study: Study, graph: Graph, row: Ints, share: Floats) -> Floats:
    """(groups, features) for the consensus `row` of each group, and the share of the samples that agree with it."""
    groups, name = study.groups, study.scopes.name
    size = np.bincount(row, groups.mentions).astype(np.float64)
    within = row[graph.group] == row[graph.target]
    # Of two rows that are really one, only the smaller is wrong.
    circle = groups.passage * len(Kind) + study.pairs.names.kind[name]
    largest = np.zeros(int(circle.max()) + 1)
    np.maximum.at(largest, circle, size[row])
    of_groups = [
        log_odds(share) / 3,
        scaled_count(groups.mentions),
        groups.mentions / np.maximum(size[row], 1),
        scaled_count(largest[circle] / np.maximum(size[row], 1)),
        scaled_count(np.bincount(circle)[circle]),
        groups.document < 0,
        np.full(groups.size, study.noise),
        *study.scopes.recurrence[:2],
        _strongest(graph.group[within], graph.log_odds[within], groups.size),
        _strongest(graph.group[~within], graph.log_odds[~within], groups.size),
    ]
    # Each feature is written as one line, which is quicker than filling a column.
    columns = [(own, name) for own in _of_names(study)] + [(own, row) for own in _of_rows(study, graph, row, size)]
    features = np.empty((len(columns) + len(of_groups), groups.size), np.float32)
    for line, (values, owner) in zip(features, columns, strict=False):
        np.take(values.astype(np.float32), owner, out=line, mode="wrap")  # the default mode copies
    np.stack(of_groups, out=features[len(columns) :], casting="unsafe")
    return features.T


def calibrated(share: Floats, output: Floats) -> Floats:
    """The probability that a group is placed rightly: its share, times the chance that the samples missed nothing."""
    return np.clip(share, 1 - SUREST_SHARE, SUREST_SHARE) / (1 + np.exp(-output))
