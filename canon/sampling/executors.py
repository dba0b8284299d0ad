"""Where work runs. Everything that can use a cluster takes a standard executor, and `connect` makes one."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from ipaddress import ip_address
from urllib.parse import urlsplit

from canon.errors import InputError, MissingExtraError

LOCAL = "local"
USUAL_PORT = 8786


@contextmanager
def or_threads(executor: Executor | None, most: int | None = None) -> Iterator[Executor]:
    """The executor, or else a thread for each core."""
    if executor is not None:
        yield executor
        return
    cores = os.cpu_count() or 1
    with ThreadPoolExecutor(min(most or cores, cores)) as threads:
        yield threads


def _is_loopback(host: str) -> bool:
    """No name is looked up: what a name points to can change between the check and the connection."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return False


def checked_address(address: str) -> str:
    """A scheduler's address in full. One that would send data to another host unprotected is refused."""
    typed = address.strip()
    if typed.lower() == LOCAL:
        return LOCAL
    try:
        parts = urlsplit(typed if "://" in typed else f"tcp://{typed}")
        host, port = parts.hostname, parts.port or USUAL_PORT
        sound = parts.scheme in ("tcp", "tls") and "@" not in parts.netloc and parts.path in ("", "/")
    except ValueError:
        host, sound = None, False
    if not host or not sound or parts.query or parts.fragment or any(map(str.isspace, host)):
        raise InputError(
            f"“{typed}” is not a scheduler's address. Write it as tls://HOST:8786, "
            f"as tcp://127.0.0.1:8786 for a scheduler on this machine, or as {LOCAL}."
        )
    host = "127.0.0.1" if host == "localhost" else host
    place = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    if parts.scheme != "tls" and not _is_loopback(host):
        raise InputError(
            f"The scheduler {typed} is on another host, so it needs TLS: without it, anyone on the network can read "
            f"your text and run code on the cluster. Start it with certificates, and name it as tls://{place}."
        )
    return f"{parts.scheme}://{place}"


@contextmanager
def connect(scheduler: str | None) -> Iterator[Executor | None]:
    """An executor on a Dask cluster, for the `executor` argument of Canon's functions.

    Args:
        scheduler: `tls://HOST:PORT`, with the certificates in Dask's configuration; `tcp://127.0.0.1:PORT`;
            or "local", to start a worker process for each core. With none, this yields None: no cluster.

    Raises:
        CanonError: If the address is unsafe, or no cluster that can run Canon answers there.
    """
    if not scheduler:
        yield None
        return
    address = checked_address(scheduler)
    try:
        from canon.sampling import cluster
    except ModuleNotFoundError as error:
        raise MissingExtraError("A cluster", "dask") from error
    with cluster.start() if address == LOCAL else cluster.join(address) as executor:
        yield executor
