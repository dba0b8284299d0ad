"""Compiling kernels with numba. Declare every kernel with `njit` or `step` from here.

numba is slow to import, so it loads when one of those names is first used, and not with `canon.jit.compiling`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
