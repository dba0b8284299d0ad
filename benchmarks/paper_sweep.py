"""Time the paper model's indexed sweep against a plain compiled sweep that weighs every row.

    python benchmarks/paper_sweep.py DATA_FOLDER [DATA_FOLDER ...] [--sweeps 20]

Each folder holds mentions.csv and seeds.csv. Both sweeps start from the same burnt-in table and take turns,
and the times are medians of CPU time. The plain sweep gets every easy advantage: no transitions, a dense table
of context counts, and no context for a row whose name weight is negligible. It follows the printed updates,
so it also skips the Metropolis-Hastings step, the cell swaps and the log density that the indexed sweep pays for.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from numba import njit

from canon.arrays import Floats, Ints, Ragged
from canon.corpus.encoding import encode
from canon.models.constraints import bundle_constraints
from canon.models.paper.arrays import Contexts, Names, Table, Weights
from canon.models.paper.kernels import LEAN
from canon.models.paper.model import PaperModel, table_of, weights_of
from canon.models.paper.settings import PaperSettings

BURN_IN = 60
CUTOFF = 1e-12


@njit(**LEAN)
def count(n: Names, x: Contexts, t: Table, around: Ints, m: int, step: int) -> None:
    row = t.row[m]
    t.size[row] += step
    for k in range(x.starts[m], x.starts[m + 1]):
        around[x.word[k], row] += step
        t.context_size[row] += step
    for k in range(n.starts[m], n.starts[m + 1]):
        if not t.noisy[k]:
            c = t.column[k]
            t.claims[row, c] += step
            if t.claims[row, c] == max(step, 0):
                t.cell[row, c] = n.word[k] if step > 0 else -1
                t.lexicon[n.word[k], c] += step
                t.filled[c] += step


@njit(error_model="numpy")
def plain_sweep(n: Names, x: Contexts, t: Table, p: Weights, around: Ints, u: Floats, draws: Floats) -> None:
    columns, rows = len(n.alpha), around.shape[1]
    weight, fresh, options = np.empty(rows), np.empty(columns), np.empty(columns)
    top = t.marks[1]
    for m in range(len(t.row)):
        count(n, x, t, around, m, -1)
        opened = False
        for row in range(top + 1):
            weight[row] = t.size[row] if t.size[row] or opened else p.tau
            opened |= t.size[row] == 0
        for k in range(n.starts[m], n.starts[m + 1]):
            word, choice = n.word[k], p.choice[n.pattern[k]]
            for c in range(columns):
                fresh[c] = choice[c] * (t.lexicon[word, c] + n.alpha[c] * n.base) / (t.filled[c] + n.alpha[c])
            for row in range(top + 1):
                total = n.noise[k]
                for c in range(columns):
                    total += choice[c] if t.cell[row, c] == word else fresh[c] if t.cell[row, c] < 0 else 0.0
                weight[row] *= total
        floor, total = CUTOFF * weight[: top + 1].max(), 0.0
        for row in range(top + 1):
            if weight[row] > floor:
                above, below = weight[row], 1.0
                for k in range(x.starts[m], x.starts[m + 1]):
                    above *= around[x.word[k], row] + x.pseudo
                    below *= t.context_size[row] + x.pseudo_total
                total += above / below
            weight[row] = total
        row = t.row[m] = np.searchsorted(weight[: top + 1], u[m] * total)
        top = min(max(top, row + 1), rows - 1)
        for k in range(n.starts[m], n.starts[m + 1]):
            word, choice, total = n.word[k], p.choice[n.pattern[k]], 0.0
            for c in range(columns):
                new = (t.lexicon[word, c] + n.alpha[c] * n.base) / (t.filled[c] + n.alpha[c])
                total += choice[c] * (1.0 if t.cell[row, c] == word else new if t.cell[row, c] < 0 else n.noise[k])
                options[c] = total
            c = t.column[k] = np.searchsorted(options, draws[k] * total)
            t.noisy[k] = t.cell[row, c] >= 0 and t.cell[row, c] != word
            if not t.noisy[k]:
                t.cell[row, c] = word
        count(n, x, t, around, m, 1)


def measure(folder: Path, sweeps: int) -> None:
    mentions, seeds = (
        pd.read_csv(folder / name, dtype=str, keep_default_na=False) for name in ("mentions.csv", "seeds.csv")
    )
    corpus, settings = encode(mentions, seeds), PaperSettings()
    model = PaperModel(corpus, bundle_constraints([], list(mentions["mention"]), corpus.seeds.columns), settings)
    rng, schedule, x = np.random.default_rng(0), settings.schedule(None), model.contexts
    state = model.start(rng)
    for number in range(1, BURN_IN + 1):
        model.sweep(state, rng, number, schedule)

    times = []
    for number in range(BURN_IN + 1, BURN_IN + sweeps + 1):
        copy = table_of({name: array.copy() for name, array in state.items()})
        around = np.zeros((len(x.region) - 1, min(2 * copy.marks[1], len(copy.size))), np.int32)
        np.add.at(around, (x.word, copy.row[Ragged(x.starts, x.word).owners]), 1)
        draws = rng.random(len(copy.row)), rng.random(len(copy.column))
        start = time.process_time()
        plain_sweep(model.names, x, copy, weights_of(state), around, *draws)
        middle = time.process_time()
        _, rows = model.sweep(state, rng, number, schedule)
        times.append((middle - start, time.process_time() - middle))
    plain, indexed = np.median(times, axis=0) * 1000
    print(
        f"{folder.name}: {len(mentions):,} mentions, {rows:,} rows, "
        f"plain {plain:.1f} ms, indexed {indexed:.1f} ms, {plain / indexed:.1f} times as fast"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--sweeps", type=int, default=20)
    arguments = parser.parse_args()
    for path in arguments.folders:
        measure(path, arguments.sweeps)
