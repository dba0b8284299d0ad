"""numba's `njit`, with a cache that can never keep a kernel from running. Every kernel is declared with it.

numba fails if it finds no folder to write to, and it loads a damaged cache file without checking, which may crash the
process. So a checksum is saved beside each file, and a file that does not match is deleted and compiled again.
"""

import os
import stat
import sys
import tempfile
import threading
import zlib
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
from numba.core import event

from canon.jit import compiling

_CACHE_FILES = "*.nb[ic]"
_cache_folders: set[Path] = set()
_cached_kernels: dict[str, list[Any]] = defaultdict(list)


def njit(function: Callable[..., Any] | None = None, *, cache: bool = False, **options: Any) -> Any:
    """Use it as `@njit` or `@njit(cache=True, ...)`. The options are numba's."""
    if function is None:
        return partial(njit, cache=cache, **options)
    if not cache or numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return numba.njit(**options)(function)
    kernel = _cached(function, options) or _cached_in_temporary_folder(function, options)
    if kernel is None:
        return numba.njit(**options)(function)
    if (folder := Path(kernel.stats.cache_path)) not in _cache_folders:
        _delete_damaged_files(folder)
        _cache_folders.add(folder)
    _cached_kernels[function.__module__].append(kernel)
    return kernel


step: Any = njit(nogil=True, error_model="numpy", _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""Declares a function that only kernels call and that allocates nothing. It counts no references to its arrays, which
would take most of its time, and has no entry point for Python, which would be slow to compile."""

inlined_step: Any = partial(step, forceinline=True)
"""Declares a `step` that is compiled into its callers. A call copies every tuple of arrays that it passes, which takes
longer than a small function's own work. Inlining makes compiling slower, so keep it for the innermost loops."""


def cached_kernels(module: ModuleType) -> list[Any]:
    """The module's kernels that have a place in the cache."""
    return _cached_kernels[module.__name__]


def _index_files(kernel: Any) -> list[Path]:
    module, python = kernel.__module__.rpartition(".")[2], f"py{sys.version_info.major}{sys.version_info.minor}"
    return list(Path(kernel.stats.cache_path).glob(f"{module}.{kernel.__name__}-*.{python}*.nbi"))


def is_compiled(kernel: Any) -> bool:
    """Whether this process has the kernel, or the cache has an entry for it that is no older than its source."""
    if kernel.signatures:
        return True
    with suppress(OSError):
        changed = Path(kernel.py_func.__code__.co_filename).stat().st_mtime
        return any(file.stat().st_mtime >= changed for file in _index_files(kernel))
    return False


def mark_compiled(kernels: list[Any]) -> None:
    """Renew the date on the entries of kernels that have just run, as numba does not if it could use them."""
    for kernel in kernels:
        for file in _index_files(kernel):
            file.touch()


def _cached(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    """The kernel, or None if numba can write to none of its cache folders."""
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:
        return None


def _cached_in_temporary_folder(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    """The cache holds code, so the folder is used only if it is this user's and nobody else may write to it."""
    if not hasattr(os, "getuid"):
        return None
    try:
        folder = Path(tempfile.gettempdir(), f"canon-kernels-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        found = folder.lstat()
    except OSError:
        return None
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        return None
    config: Any = numba.config
    usual, config.CACHE_DIR = config.CACHE_DIR, str(folder)
    try:
        return _cached(function, options)
    finally:
        config.CACHE_DIR = usual


def _checksum(file: Path) -> bytes:
    return b"%08x" % zlib.crc32(file.read_bytes())


def _checksum_file(file: Path) -> Path:
    return file.with_name(f"{file.name}.crc")


def _is_intact(file: Path) -> bool:
    try:
        return _checksum_file(file).read_bytes() == _checksum(file)
    except OSError:
        return False


def _delete_damaged_files(folder: Path) -> None:
    for file in folder.glob(_CACHE_FILES):
        if not _is_intact(file):
            with suppress(OSError):
                file.unlink()


def _save_checksums(folder: Path) -> None:
    for file in folder.glob(_CACHE_FILES):
        if not _is_intact(file):
            with suppress(OSError):
                _checksum_file(file).write_bytes(_checksum(file))


class _Work(threading.local):
    """How often this thread holds numba's compiler lock, and whether it has compiled since it first took it."""

    depth = 0
    has_compiled = False


_work = _Work()


class _CompileListener(event.Listener):
    """numba sends this event only if the cache does not have the kernel."""

    def on_start(self, event: event.Event) -> None:
        _work.has_compiled = True
        compiling.active.set()

    def on_end(self, event: event.Event) -> None:
        pass


class _LockListener(event.Listener):
    """numba writes its cache after the compile event has ended, and before it releases the lock."""

    def on_start(self, event: event.Event) -> None:
        _work.depth += 1

    def on_end(self, event: event.Event) -> None:
        _work.depth = max(_work.depth - 1, 0)
        if _work.has_compiled and not _work.depth:
            _work.has_compiled = False
            compiling.end()
            for folder in list(_cache_folders):
                _save_checksums(folder)


event.register("numba:compile", _CompileListener())
event.register("numba:compiler_lock", _LockListener())
