"""A run for a worker to do, which waits at its first table until it is stopped, however fast the machine is."""

import time
from pathlib import Path

from canon.workspace.runs import perform_run


def held_run(job, **arguments):
    report = job.report

    def report_and_wait(message, fraction=None, **detail):
        report(message, fraction, **detail)
        while detail and not job.stopping:
            time.sleep(0.01)

    job.report = report_and_wait
    perform_run(job, **arguments)


def deaf_job(job):
    """Work that never looks whether it should stop."""
    job.report("Busy")
    while True:
        time.sleep(1)


def compile_until_released(flag):
    """A warm-up that stays inside numba's compiler until the file `flag` exists."""
    from numba.extending import overload

    from canon.jit import njit

    def slow():
        pass

    @overload(slow)
    def compile_slow():
        while not Path(flag).exists():
            time.sleep(0.01)
        return lambda: None

    njit(lambda: slow())()
