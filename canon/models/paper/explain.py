"""Why a mention sits in its row, worked out on a finished table."""

import numpy as np
from scipy.special import gammaln

from canon.arrays import Floats, Ints, Ragged, pair_keys
from canon.models.base import Parts, Sample
from canon.models.paper.arrays import Contexts, Names

TERMS = ("name", "document", "popularity", "context")

BATCH = 50_000
"""Pairs weighed at once, which bounds memory."""


class _Counts:
    """How often each pair of numbers occurs."""

    def __init__(self, left: Ints, right: Ints) -> None:
        keys, counts = np.unique(pair_keys(left[left >= 0], right[left >= 0]), return_counts=True)
        self.keys, self.counts = np.append(keys, np.iinfo(np.int64).max), np.append(counts, 0)

    def of(self, left: Ints, right: Ints) -> Ints:
        keys = pair_keys(left, right)
        at = np.searchsorted(self.keys, keys)
        return self.counts[at] * (self.keys[at] == keys)


def _cells(names: Names, table: Sample) -> Ints:
    """The table's cells in all of the model's columns, then an empty row, which row -1 finds."""
    cells = np.full((len(table.cells) + 1, len(names.alpha)), -1, np.int32)
    cells[:-1, : table.cells.shape[1]] = table.cells
    return np.where(cells < round(1 / names.base), cells, -1)  # A value that a user typed is no word of the model's.


class _Weigher:
    """The counts of a table, from which any one group can be left out."""

    def __init__(self, names: Names, contexts: Contexts, group: Ints, table: Sample) -> None:
        self.names, self.contexts, self.table = names, contexts, table
        self.tokens, self.around = Ragged(names.starts, names.word), Ragged(contexts.starts, contexts.word)
        self.members = Ragged.from_pairs(group, np.arange(len(group)), len(table.row))
        self.cells = _cells(names, table)
        row, rows = table.row[group], len(self.cells)
        self.size = np.bincount(row[row >= 0], minlength=rows) + (np.arange(rows) < names.seeds)
        self.context_size = np.bincount(row[row >= 0], self.around.lengths[row >= 0], rows)
        self.group_context_size = np.bincount(group, self.around.lengths, len(table.row))
        self.row_words, self.group_words = (_Counts(of[self.tokens.owners], names.word) for of in (row, group))
        self.row_around, self.group_around = (_Counts(of[self.around.owners], contexts.word) for of in (row, group))
        held = self.cells >= 0
        self.lexicon = np.zeros((round(1 / names.base), len(names.alpha)))
        np.add.at(self.lexicon, (self.cells[held], np.nonzero(held)[1]), 1)
        self.filled = held.sum(axis=0)
        self.seeded = np.zeros(self.cells.shape, np.bool_)
        self.seeded[: names.seeds] = names.seed_cells >= 0

    def weigh(self, groups: Ints, rows: Ints) -> Floats:
        homes, members = self.table.row[groups], self.members.take(groups)
        own = (homes == rows) & (rows >= 0)
        others = self.size[rows] - own * members.lengths
        terms = np.zeros((len(groups), len(TERMS)))
        opening = np.where(others > 0, -gammaln(np.maximum(others, 1)), np.log(self.table.parameters["tau"][0]))
        terms[:, TERMS.index("popularity")] = gammaln(others + members.lengths) + opening
        pair, mentions = members.owners, members.values
        name = self._name(mentions, groups[pair], homes[pair], rows[pair])
        terms[:, TERMS.index("name")] = np.bincount(pair, name, len(groups))
        context = self._context(mentions, groups[pair], own[pair], rows[pair])
        terms[:, TERMS.index("context")] = np.bincount(pair, context, len(groups))
        return terms

    def _name(self, mentions: Ints, groups: Ints, homes: Ints, rows: Ints) -> Floats:
        """The forward algorithm over each mention's words, without the cells that only its group fills."""
        names, parameters, home = self.names, self.table.parameters, self.cells[homes]
        mine = self.group_words.of(groups[:, None], home)
        freed = (mine > 0) & (mine == self.row_words.of(homes[:, None], home)) & ~self.seeded[homes]
        cells = np.where(freed & (homes == rows)[:, None], -1, self.cells[rows])
        lengths, log = self.tokens.lengths[mentions], np.zeros(len(mentions))
        forward = np.ones(cells.shape)
        for i in range(lengths.max(initial=0)):
            live = np.flatnonzero(lengths > i)
            k = names.starts[mentions[live]] + i
            word = names.word[k, None]
            count = self.lexicon[names.word[k]] - (freed[live] & (home[live] == word))
            fresh = (count + names.alpha * names.base) / (self.filled - freed[live] + names.alpha)
            read = np.where(cells[live] < 0, fresh, cells[live] == word) + names.noise[k, None].clip(1e-40)
            step = parameters["choice"][names.pattern[k]] * read
            if i:
                step *= forward[live] @ parameters["transition"]
            total = step.sum(axis=1)
            forward[live] = step / total[:, None]
            log[live] += np.log(total)
        return log

    def _context(self, mentions: Ints, groups: Ints, own: Ints, rows: Ints) -> Floats:
        x, around = self.contexts, self.around.take(mentions)
        i, word = around.owners, around.values
        count = self.row_around.of(rows[i], word) - own[i] * self.group_around.of(groups[i], word)
        total = (self.context_size[rows] - own * self.group_context_size[groups])[i]
        above = count + x.before[self.around.places(mentions)] + x.pseudo
        below = total + np.arange(len(i)) - around.starts[i] + x.pseudo_total
        return np.bincount(i, np.log(above / below), len(mentions)).astype(np.float64)


def evidence(names: Names, contexts: Contexts, group: Ints, table: Sample, groups: Ints, rows: Ints) -> Floats:
    """The terms of the row update. The mentions of a bundle are weighed one by one, and their terms added."""
    weigher = _Weigher(names, contexts, group, table)
    batches = [weigher.weigh(groups[i : i + BATCH], rows[i : i + BATCH]) for i in range(0, len(groups), BATCH)]
    return np.concatenate([np.zeros((0, len(TERMS))), *batches])


def parts(names: Names, group: Ints, table: Sample) -> Parts:
    """Each word goes to the likeliest cell that holds it, or else to the likeliest empty one, or else by shape."""
    owner = group[Ragged(names.starts, names.word).owners]
    shown = table.cells.shape[1]
    cells = _cells(names, table)[table.row[owner], :shown]
    choice = table.parameters["choice"][names.pattern, :shown]
    column = np.where(cells == names.word[:, None], 1 + choice, choice * np.where(cells < 0, 1, 1e-3)).argmax(axis=1)
    words = round(1 / names.base)
    keys = np.unique((owner.astype(np.int64) * shown + column) * words + names.word)
    return Parts(*(part.astype(np.int32) for part in (keys // words // shown, keys // words % shown, keys % words)))
