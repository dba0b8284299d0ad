"""Filling numba's cache from several processes at once. Whatever fails here is compiled when it is first called."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import ModuleType

from canon.jit import compiling
from canon.jit.cache import cached_kernels, is_compiled, mark_compiled

Task = Callable[[], None]

# Compiling makes many objects and little garbage. numba imports scipy.linalg only to learn whether BLAS exists.
_PROGRAM = "import gc, sys; gc.disable(); sys.modules['scipy.linalg'] = None; from {0} import {1}; {1}()"


@contextmanager
def _in_a_process(task: Task) -> Iterator[subprocess.Popen[bytes]]:
    command = [sys.executable, "-P", "-c", _PROGRAM.format(task.__module__, task.__name__)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    silent = subprocess.DEVNULL
    with subprocess.Popen(command, env=environment, stdin=silent, stdout=silent, stderr=silent) as process:
        try:
            yield process
        finally:
            process.kill()


def compile_side_by_side(tasks: Mapping[Task, Sequence[ModuleType]]) -> None:
    """Run the tasks whose modules have kernels to compile: the first in this process, and the others in their own.

    A task is a function at the top level of its module, which calls every cached kernel of the modules that it lists.
    """
    kernels = {task: [own for module in modules for own in cached_kernels(module)] for task, modules in tasks.items()}
    every = [kernel for own in kernels.values() for kernel in own]

    def due() -> list[Task]:
        return [task for task, own in kernels.items() if not all(map(is_compiled, own))]

    if not due():
        return
    from filelock import FileLock

    # The lock makes a second process wait for the first one's work, and not repeat it.
    lock = FileLock(Path(every[0].stats.cache_path, "compiling.lock"))
    progress = compiling.batch(lambda: (sum(map(is_compiled, every)), len(every)))
    with progress, suppress(OSError), lock, ExitStack() as stack:
        waiting = due()
        processes = [stack.enter_context(_in_a_process(task)) for task in waiting[1:]]
        for task in waiting[:1]:
            task()
        for task, process in zip(waiting, [None, *processes], strict=False):
            if process is None or process.wait() == 0:
                mark_compiled(kernels[task])
