"""What commands share in talking to the terminal: notes, and Ctrl-C."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

from canon.jit import compiling

STOPPED = 130


def tell(*notes: str) -> None:
    """Remarks go to standard error, so that a command's output can be piped."""
    for note in notes:
        print(note, file=sys.stderr)


def announce_compiling() -> None:
    """At a terminal, say why a command is silent for so long, if it has to compile."""

    def announce() -> None:
        compiling.active.wait()
        tell(f"{compiling.MESSAGE}.")
        while compiling.active.wait():  # a lone kernel may come before the batch that takes the time
            if progress := compiling.progress():
                print(progress, end="\r", file=sys.stderr, flush=True)
            time.sleep(compiling.SECONDS_BETWEEN_LOOKS)

    if sys.stderr.isatty():
        Thread(target=announce, daemon=True).start()


@contextmanager
def stop_request() -> Iterator[Event]:
    """Ctrl-C sets the event, so that the work can stop where it has something to keep."""
    stop = Event()
    before = signal.signal(signal.SIGINT, lambda *_: stop.set())
    try:
        yield stop
    finally:
        signal.signal(signal.SIGINT, before)


@contextmanager
def stopping_at_once() -> Iterator[None]:
    """For work that writes nothing. An ordinary exit would wait until its threads had finished."""
    try:
        yield
    except KeyboardInterrupt:
        tell("Stopped. Nothing was written.")
        sys.stdout.flush()
        os._exit(STOPPED)


@contextmanager
def step_progress() -> Iterator[Callable[[str, float], None]]:
    """A bar for training, which is told each step's name and the share that is done. Ctrl-C stops at once."""
    from tqdm import tqdm

    with stopping_at_once(), tqdm(total=1.0, leave=False, disable=None, bar_format="{desc} {bar} {elapsed}") as bar:

        def show(step: str, share: float) -> None:
            bar.set_description_str(step, refresh=False)
            bar.update(share - bar.n)

        yield show
