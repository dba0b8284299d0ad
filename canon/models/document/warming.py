"""Compiling the document model's kernels side by side, before the first run after installing.

numba compiles one kernel at a time in a process. So each function below calls a few kernels on a tiny corpus, with the
types that a run gives them, and needs none of the other kernels. The functions run in processes of their own.
"""

import numpy as np
import pandas as pd

from canon.corpus.encoding import Corpus, encode
from canon.jit.precompiling import compile_side_by_side
from canon.models.constraints import Bundles, bundle_constraints
from canon.models.document import cell_kernel, options, sampler, topic_kernels
from canon.models.document.cells import Reading, read_corpus
from canon.models.document.chain import LinkModel
from canon.models.document.conflicts import conflict_cells
from canon.models.document.graph import Graph
from canon.models.document.grouping import make_groups
from canon.models.document.study import study_corpus
from canon.names import compare, index
from canon.names.profiles import profile


def _tiny_corpus() -> tuple[Corpus, Bundles, Reading]:
    names = ["Ada Kell", "Ms. Kell", "Ada Kell", "Mr. Roy"]
    corpus = encode(pd.DataFrame({"mention": names, "doc_id": ["1", "1", "2", "2"]}))
    return corpus, bundle_constraints([], names, corpus.seeds.columns), read_corpus(corpus)


def search_names() -> None:
    corpus, bundles, reading = _tiny_corpus()
    study = study_corpus(corpus, bundles, reading.parser, reading.names, context=True)
    options.list_options(study.scopes, study.pairs, 0, 0)  # for no names, so that none are compared


def compare_names() -> None:
    names, first = profile(_tiny_corpus()[2].names), np.zeros(1, np.int32)
    compare.compare(names, first, names, first)


def draw_samples() -> None:
    corpus, bundles, reading = _tiny_corpus()
    groups, none = make_groups(corpus, bundles), np.empty(0, np.int32)
    unlinked = Graph(none, none, np.empty(0, np.float32), none, np.empty((0, 0), np.float32))
    model = LinkModel(reading, groups, unlinked, conflict_cells(profile(reading.names), groups.spelling), bundles)
    model.completed(model.sample(model.start(np.random.default_rng(0))))


TASKS = {
    search_names: [index, topic_kernels, options],
    compare_names: [compare],
    draw_samples: [sampler, cell_kernel],
}


def compile_kernels() -> None:
    """Compile what the cache lacks. It returns at once if that is nothing."""
    compile_side_by_side(TASKS)
