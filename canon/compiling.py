"""Whether this process is compiling a kernel. It stands apart from `canon.jit`, which is slow to import."""

from threading import Event

MESSAGE = "Compiling. This happens once after installing, and can take a minute"

active = Event()
