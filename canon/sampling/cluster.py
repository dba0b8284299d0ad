"""An executor on a dask.distributed cluster, with the dask extra."""

import logging
import os
import pickle
import tempfile
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cached_property
from importlib.metadata import version
from typing import Any

import dask.config
from distributed import Client, KilledWorker, LocalCluster, Security
from distributed.client import FutureCancelledError
from distributed.comm import CommClosedError

from canon.errors import CanonError, InputError
from canon.sampling.remote import Remote

SECONDS_TO_CONNECT = 10
SECONDS_FOR_A_WORKER = 60
_NO_PAGES: dict[str, Any] = {f"distributed.{node}.http.routes": [] for node in ("scheduler", "worker")}


class _Parcel:
    """A value that travels as bytes. Dask would hand out arrays that are unaligned, for which numba compiles anew."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    @classmethod
    def of(cls, value: Any) -> "_Parcel":
        return cls(pickle.dumps(value))

    @cached_property
    def value(self) -> Any:
        return pickle.loads(self.data)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Parcel, (self.data,)

    def __sizeof__(self) -> int:
        return 2 * len(self.data)


class _Handle:
    def __init__(self, future: Any) -> None:
        self.future = future


def _perform(order: bytes, shared: dict[int, _Parcel]) -> bytes:
    """Each attempt unpacks its own arguments, so a task that is run again starts from the same ones."""
    function, arguments, named = pickle.loads(order)
    arguments = [shared[i].value if i in shared else argument for i, argument in enumerate(arguments)]
    return pickle.dumps(function(*arguments, **named))


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments)


def _explained(error: BaseException) -> BaseException:
    if isinstance(error, KilledWorker):
        return CanonError(
            "Several workers died on one task, most likely for lack of memory. "
            "Give them more, or make the blocks smaller (--block-size)."
        )
    if isinstance(error, FutureCancelledError | CommClosedError):
        return CanonError("The connection to the scheduler was lost. Check that it is running, and try again.")
    return error


class Cluster(Remote):
    """Runs tasks through a `distributed.Client`. The tasks of a worker that dies are run again by the others."""

    def __init__(self, client: Client) -> None:
        self.client = client
        warnings.filterwarnings("ignore", "Sending large graph")

    def _task(self, name: str, function: Callable[..., Any], *arguments: Any) -> Any:
        if self.client.status != "running":
            raise _explained(CommClosedError())
        return self.client.submit(function, *arguments, key=f"{name}-{uuid.uuid4().hex}")

    def share(self, value: Any) -> Any:
        # Unlike scattered data, a task's result can be made again when the worker that held it is lost.
        return _Handle(self._task("shared", _Parcel, _Parcel.of(value).data))

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        shared = {i: argument.future for i, argument in enumerate(args) if isinstance(argument, _Handle)}
        order = pickle.dumps((fn, [None if i in shared else argument for i, argument in enumerate(args)], kwargs))
        task = self._task(getattr(fn, "__name__", "task").strip("_"), _perform, order, shared)
        outcome: Future[Any] = Future()

        def settle(task: Any) -> None:
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(pickle.loads(task.result()))
                except BaseException as error:
                    outcome.set_exception(_explained(error))

        task.add_done_callback(settle)
        outcome.add_done_callback(lambda _: task.release())
        return outcome

    def map(self, fn: Callable[..., Any], *iterables: Iterable[Any], **options: Any) -> Iterator[Any]:
        """The function, with whatever is bound to it, is sent once."""
        handle = self.share(fn)
        calls = list(zip(*iterables, strict=False))
        return super().map(_call, [handle] * len(calls), *zip(*calls, strict=True), **options)


def _security(address: str) -> Security:
    if not address.startswith("tls://"):
        return Security()
    security = Security(require_encryption=True)
    tls = security.get_tls_config_for_role("client")
    files = {"CA_FILE": tls["ca_file"], "CLIENT__CERT": tls["cert"]}
    if missing := [f"DASK_DISTRIBUTED__COMM__TLS__{name}" for name, path in files.items() if not path]:
        raise InputError(
            f"The scheduler {address} needs certificates. Set {' and '.join(missing)} "
            "(and DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY), or name them in Dask's configuration file."
        )
    try:
        security.get_connection_args("client")
    except OSError as error:
        named = ", ".join(map(str, filter(None, [*files.values(), tls["key"]])))
        raise InputError(f"The TLS files cannot be read ({error.strerror}). Check each of: {named}.") from error
    return security


def _check_workers(client: Client, address: str) -> None:
    try:
        client.wait_for_workers(1, SECONDS_FOR_A_WORKER)
    except TimeoutError:
        raise CanonError(f"The scheduler {address} has no workers. Start some with `dask worker`.") from None
    own = version("canon-entities")
    found = client.run(version, "canon-entities", on_error="return")
    if wrong := [worker for worker, theirs in found.items() if theirs != own]:
        raise InputError(f"The worker {worker} does not have Canon {own}. Install it there." for worker in wrong)


@contextmanager
def join(address: str) -> Iterator[Cluster]:
    """Use a running cluster. `address` comes from `checked_address`."""
    security = _security(address)
    try:
        # All traffic goes through the scheduler, whose address is the only one that was checked.
        client = Client(
            address, security=security, timeout=SECONDS_TO_CONNECT, set_as_default=False, direct_to_workers=False
        )
    except (OSError, CommClosedError) as error:
        trust = ", and that one authority signed its certificate and yours" * address.startswith("tls")
        raise CanonError(f"No scheduler answers at {address}. Check that it is running there{trust}.") from error
    with client:
        _check_workers(client, address)
        yield Cluster(client)


@contextmanager
def start(workers: int | None = None, memory_limit: str = "auto") -> Iterator[Cluster]:
    """Start a cluster on this machine: on loopback, with no web pages, and with a key that no other user has."""
    with (
        dask.config.set(_NO_PAGES),
        tempfile.TemporaryDirectory() as scratch,
        LocalCluster(
            n_workers=workers or os.cpu_count(),
            threads_per_worker=1,
            memory_limit=memory_limit,
            host="127.0.0.1",
            protocol="tls",
            security=Security.temporary(),
            scheduler_port=0,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            local_directory=scratch,
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield Cluster(client)
