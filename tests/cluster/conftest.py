import importlib.util
import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import canon
from canon import io
from canon.cli import main
from canon.paths import APP_FOLDER


class Cluster:
    """A scheduler and workers on loopback, each a process started with Dask's own command."""

    def __init__(self, folder, protocol, environment):
        self.folder, self.protocol, self.processes = folder, protocol, []
        self.environment = os.environ | environment

    def dask(self, *arguments):
        common = "--host", "127.0.0.1", "--protocol", self.protocol, "--no-dashboard"
        command = [sys.executable, "-m", "dask", *arguments, *common, "--dashboard-address", "127.0.0.1:0"]
        with (self.folder / f"{len(self.processes)}.log").open("w") as log:
            self.processes.append(subprocess.Popen(command, env=self.environment, stdout=log, stderr=log))
        return self.processes[-1]

    def start_scheduler(self):
        card = self.folder / "scheduler.json"
        scheduler = self.dask("scheduler", "--port", "0", "--scheduler-file", str(card))
        while not (card.exists() and card.read_text().endswith("}")):
            assert scheduler.poll() is None, (self.folder / "0.log").read_text()
            time.sleep(0.05)
        self.address = json.loads(card.read_text())["address"]

    def add_worker(self):
        return self.dask("worker", self.address, "--nthreads", "1", "--no-nanny", "--local-directory", str(self.folder))

    def kill(self, pid):
        worker = next(process for process in self.processes if process.pid == pid)
        worker.kill()
        worker.wait()


@contextmanager
def running(folder, workers, protocol="tcp", environment=None):
    if importlib.util.find_spec("distributed") is None and not os.environ.get("CI"):
        pytest.skip("needs the dask extra")
    cluster = Cluster(folder, protocol, environment or {})
    try:
        cluster.start_scheduler()
        for _ in range(workers):
            cluster.add_worker()
        yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="session")
def start_cluster():
    return running


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """It ends with the module, because an idle cluster still uses the processor."""
    with running(tmp_path_factory.mktemp("cluster"), 2) as started:
        yield started


@pytest.fixture
def executor(cluster):
    """Two workers, though an earlier test may have killed one."""
    if sum(process.poll() is None for process in cluster.processes) < 3:
        cluster.add_worker()
    with canon.connect(cluster.address) as connected:
        connected.client.wait_for_workers(2, 60)
        yield connected


@pytest.fixture
def command(monkeypatch):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["canon", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code

    return run


def _sample(name):
    folder = APP_FOLDER / "sample_data" / name
    return SimpleNamespace(
        folder=folder,
        mentions=io.read_mentions(folder / "mentions.csv"),
        seeds=io.read_seeds(folder / "seeds.csv"),
        documents=io.read_documents(folder / "documents.jsonl"),
    )


@pytest.fixture(scope="session")
def politics():
    return _sample("politics")


@pytest.fixture(scope="session")
def sports():
    return _sample("sports")


@pytest.fixture(scope="session")
def sheet():
    """Three records of each person. Many people share a name, and every fifth has a new surname in the last record."""
    rng = np.random.default_rng(0)
    given = ["Ada", "Owen", "Petra", "Hugo", "Ilse", "Tobias", "Nora", "Felix", "Clara", "Edmund", "Vera", "Oscar"]
    surnames = [start + end for start in ("Mar", "Hol", "Kes", "Dun", "Bram") for end in ("wick", "ford", "ley", "by")]
    rows = []
    for person in range(250):
        first, (last, later) = rng.choice(given), rng.choice(surnames, 2)
        email, phone = "".join(rng.choice(list("abcdefghij"), 8)) + "@example.org", f"555-{rng.integers(10**6, 10**7)}"
        town = rng.choice(["Leeds", "York", "Bath", "Hull", "Ely", "Derby"])
        for record, surname in enumerate([last, last, last if person % 5 else later]):
            rows.append((f"{first} {surname}", "PER", email, phone, town if record else "", f"p{person}"))
    return pd.DataFrame(rows, columns=["mention", "type", "email", "phone", "town", "gold_entity"], dtype="str")
