"""The weighted links between groups that the sampler draws from, and the evidence behind each."""

from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from math import log

import numpy as np

from canon.arrays import Floats, Ints, Ragged, first_by
from canon.models.constraints import Bundles
from canon.models.document.grouping import Groups
from canon.models.document.network import FACTORS, IN_FACTOR, Network
from canon.models.document.options import list_options, split_names
from canon.models.document.sampler import Links
from canon.models.document.study import Study
from canon.parallel import map_in_threads

FULL_GRAPH = 50_000
"""Up to this many groups, the graph is as fine as the bounds below allow. Past it, it coarsens to save time."""
MOST_TARGETS = (2, 8)
"""An option of many groups is spread over this many of them."""
EARLY_BIAS = 6
"""The power by which an option's targets crowd towards its first groups. These are the surest, and short chains of
links keep one stray group from taking many others with it."""
LEAST_SHARE = (4e-2, 1e-6)
"""Options that hold less of a group's probability are dropped."""
_NAMESAKE_POWER = np.array([1, 0.5, 0.25, 0], np.float32)
"""For the corpus, a broad topic, a narrow topic and a passage: the power of `namesakes` that divides a link's odds."""
LOG_SEED_ODDS = 2.0
"""A user types a seed because the corpus names it, so links with a seed are likelier than their names say."""


@dataclass(frozen=True)
class Graph:
    """Group `group[i]` may link to the earlier group `target[i]`. Links are in order of group."""

    group: Ints
    target: Ints
    log_odds: Floats  # against starting a row
    option: Ints  # places in `terms`
    terms: Floats  # (options, factors) the parts of the log odds of each option as a whole
    shared_factor: int = FACTORS.index("popularity")  # takes what comes of how many groups of an option a row holds

    def links(self, groups: Groups, bundles: Bundles) -> Links:
        """Add the link that starts a row, and normalise. The groups of a bundle link only to its first."""
        bundled = np.flatnonzero(groups.bundle >= 0)
        head = first_by(groups.bundle[bundled], bundles.size, bundled)
        only = np.full(groups.size, -1, np.int32)
        only[bundled] = head[groups.bundle[bundled]]
        only[head] = -1
        free = np.flatnonzero(only[self.group] < 0)
        lengths = np.bincount(self.group[free], minlength=groups.size) + 1
        starts = np.append(0, np.cumsum(lengths))
        target, odds = np.repeat(only, lengths), np.ones(starts[-1], np.float32)
        places = np.arange(len(free)) + self.group[free]  # a group's own links come before the one that starts a row
        target[places], odds[places] = self.target[free], np.exp(np.minimum(self.log_odds[free], 60))
        odds /= np.repeat(np.add.reduceat(odds, starts[:-1]), lengths)
        barred = head[np.concatenate([bundles.apart, bundles.apart[:, ::-1]])]
        return Links(starts, target, odds, groups.is_seed, *Ragged.from_pairs(barred[:, 0], barred[:, 1], groups.size))


def _likely_options(
    study: Study, network: Network, namesakes: float, names: tuple[int, int]
) -> tuple[np.ndarray, Floats]:
    """The options of a run of names that are likely enough to keep, and their terms."""
    features, options, situation = list_options(study.scopes, study.pairs, *names)
    situation *= network(features)[options["pair"]]
    terms = situation @ IN_FACTOR
    terms[:, FACTORS.index("popularity")] -= log(namesakes) * _NAMESAKE_POWER[options["first"] // study.groups.size]
    odds = np.exp(np.minimum(terms @ np.ones(len(FACTORS), np.float32), 60))
    group = options["group"] - study.scopes.name_starts[names[0]]
    least = max(LEAST_SHARE[1], LEAST_SHARE[0] * (1 - FULL_GRAPH / study.groups.size) ** 3)
    kept = np.flatnonzero(odds > least * (1 + np.bincount(group, odds))[group])
    return options.take(kept), terms.take(kept, axis=0)


def _link_names(study: Study, network: Network, namesakes: float, names: tuple[int, int]) -> Graph:
    """The links of the groups of a run of names."""
    options, terms = _likely_options(study, network, namesakes, names)
    most = int(np.clip(MOST_TARGETS[1] * FULL_GRAPH // study.groups.size, *MOST_TARGETS))
    taken = np.minimum(options["count"], most)
    option = np.repeat(np.arange(len(options), dtype=np.int32), taken)
    group, first, count = (options[field][option] for field in ("group", "first", "count"))
    # The targets begin at a place that differs from group to group.
    turn = np.arange(len(option)) - (np.cumsum(taken) - taken)[option]
    phase = group * 0.6180339887 % 1
    place = np.maximum(((turn + phase) / taken[option]) ** EARLY_BIAS * count, turn)
    target = study.scopes.members[first + place.astype(np.int64)]
    log_odds = (terms.sum(axis=1) - np.log(taken, dtype=np.float32))[option]
    log_odds[study.groups.is_seed[group] | study.groups.is_seed[target]] += LOG_SEED_ODDS
    return Graph(group, target, log_odds, option, terms)


def build_graph(study: Study, network: Network, namesakes: float) -> Graph:
    """`namesakes` divides the odds of links between subjects, and less so of those within one."""
    parts = map_in_threads(partial(_link_names, study, network, namesakes), split_names(study.scopes, study.pairs))
    earlier_options = accumulate((len(part.terms) for part in parts), initial=0)
    columns = [
        (part.group, part.target, part.log_odds, part.option + earlier, part.terms)
        for part, earlier in zip(parts, earlier_options, strict=False)
    ]
    group, target, log_odds, option, terms = map(np.concatenate, zip(*columns, strict=True))
    return Graph(group, target, log_odds, option, terms)
