"""Trimming the fixed cost of a command. These change the whole process, so only the CLI does them."""

import ctypes
import gc
import os
import platform
import sys

# The numbers of three settings of glibc's `mallopt`.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def _reuse_freed_memory() -> None:
    """Give NumPy, Arrow and all threads one heap, and keep freed memory in it for the next array.

    Otherwise each holds on to memory that the others cannot use, and the system has to clear new pages for most arrays.
    """
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(_M_ARENA_MAX, 1)
    mallopt(_M_MMAP_THRESHOLD, 32 << 20)  # the largest value that every version accepts
    mallopt(_M_TRIM_THRESHOLD, 256 << 20)
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")


def set_up_process() -> None:
    """Call it before NumPy is imported."""
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    # Canon's matrices are small, and the library's idle threads would spin on the cores that Canon's own need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        _reuse_freed_memory()


def start_quickly() -> None:
    """Load numba, and meanwhile the word lists, for a command that is about to compare names."""
    if "scipy.linalg" in sys.modules:
        return
    import numpy as np

    from canon.names.lexicon import word_table
    from canon.parallel import meanwhile

    meanwhile(word_table)
    gc.freeze()  # spares a collection of all that has been imported so far
    from canon.sampling.tally import tally

    # numba's first call imports scipy.linalg only to learn whether BLAS exists. No kernel of ours uses it.
    sys.modules["scipy.linalg"] = None  # type: ignore[assignment]
    try:
        tally(np.zeros((1, 1), np.int32))
    finally:
        del sys.modules["scipy.linalg"]
    gc.freeze()
