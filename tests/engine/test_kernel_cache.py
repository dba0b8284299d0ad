"""A kernel runs whatever has happened to numba's cache."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import canon

KERNEL = """
from canon.jit import njit

@njit(cache=True)
def double(number):
    return 2 * number

print(double(21), "loaded" if double.stats.cache_hits else "compiled")
"""


@pytest.fixture
def call(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL)
    (tmp_path / "temporary").mkdir()
    nowhere = str(tmp_path / "kernel.py" / "home")  # No folder can be made under a file, even by root.
    places = {"HOME": nowhere, "XDG_CACHE_HOME": nowhere, "NUMBA_CACHE_DIR": "", "TMPDIR": str(tmp_path / "temporary")}

    def run():
        command = [sys.executable, tmp_path / "kernel.py"]
        done = subprocess.run(command, env=os.environ | places, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run


def test_a_damaged_cache_is_compiled_again(tmp_path, call):
    assert call() == "42 compiled"
    (index,), (code,) = (tmp_path.glob(f"__pycache__/*.{ending}") for ending in ("nbi", "nbc"))
    index.write_bytes(b"")
    assert call() == "42 compiled"
    whole = code.read_bytes()
    code.write_bytes(whole[:200] + bytes(600) + whole[800:])
    assert call() == "42 compiled"
    assert call() == "42 loaded"


def test_a_read_only_install_without_a_home_caches_in_a_private_folder_or_not_at_all(tmp_path, call):
    (tmp_path / "__pycache__").touch()
    assert [call(), call()] == ["42 compiled", "42 loaded"]
    (folder,) = (tmp_path / "temporary").iterdir()
    folder.chmod(0o777)
    assert call() == "42 compiled"


def test_no_module_declares_kernels_with_numba_itself():
    package = Path(canon.__file__).parent
    decorator = r"(n?jit|(gu)?vectorize|cfunc)\b"
    direct = re.compile(rf"^\s*from numba import .*\b{decorator}|\bnumba\.{decorator}", re.MULTILINE)
    assert [path.name for path in package.rglob("*.py") if direct.search(path.read_text("utf-8"))] == ["cache.py"]


TASK = """
import os
from pathlib import Path
from canon.jit import njit

@njit(cache=True)
def double(number):
    return 2 * number

def task():
    with Path(__file__).with_name("calls").open("a") as calls:
        print(__name__, os.getpid(), file=calls)
    double(21)
"""
BOTH = """
import one, other
from canon.jit.precompiling import compile_side_by_side

compile_side_by_side({one.task: [one], other.task: [other]})
print(other.double(21), "loaded" if other.double.stats.cache_hits else "compiled")
"""


def test_tasks_compile_in_processes_of_their_own_and_only_when_their_source_is_new(tmp_path, call):
    def calls():
        return [line.split() for line in (tmp_path / "calls").read_text().splitlines()]

    for name, text in {"one": TASK, "other": TASK, "kernel": BOTH}.items():
        (tmp_path / f"{name}.py").write_text(text)
    assert call() == "42 loaded"
    assert len(dict(calls())) == len(set(dict(calls()).values())) == 2
    (tmp_path / "other.py").touch()
    assert [call(), call()] == ["42 loaded", "42 loaded"]
    assert [name for name, _ in calls()[2:]] == ["other"]


def test_a_kernel_whose_task_fails_is_compiled_when_it_is_called(tmp_path, call):
    for name, text in {"one": TASK, "other": TASK.replace("    double(21)", "    os._exit(1)"), "kernel": BOTH}.items():
        (tmp_path / f"{name}.py").write_text(text)
    assert call() == "42 compiled"


WARM_THEN_RUN = """
import canon
from canon import io
from canon.jit.cache import cached_kernels
from canon.paths import APP_FOLDER
from canon.models.document.warming import TASKS

def signatures():
    return [len(kernel.signatures) for modules in TASKS.values() for own in modules for kernel in cached_kernels(own)]

for task in TASKS:
    task()
print(*set(signatures()))
sample = APP_FOLDER / "sample_data" / "sports"
mentions, seeds = io.read_mentions(sample / "mentions.csv"), io.read_seeds(sample / "seeds.csv")
canon.infer(mentions, seeds, documents=io.read_documents(sample / "documents.jsonl"))
print(*set(signatures()))
"""


def test_warming_calls_each_kernel_with_the_types_that_a_run_gives_it():
    assert subprocess.check_output([sys.executable, "-c", WARM_THEN_RUN], text=True).split() == ["1", "1"]
