"""Trimming the fixed cost of a command that samples. These change the whole process, so only the CLI does them."""

import sys


def start_quickly() -> None:
    if "scipy.linalg" in sys.modules:
        return
    import numpy as np

    from canon.sampling.tally import tally

    # numba's first call imports scipy.linalg only to learn whether BLAS exists. No kernel of ours uses it.
    sys.modules["scipy.linalg"] = None  # type: ignore[assignment]
    try:
        tally(np.zeros((1, 1), np.int32))
    finally:
        del sys.modules["scipy.linalg"]
