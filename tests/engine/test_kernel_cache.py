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
    assert [path.name for path in package.rglob("*.py") if direct.search(path.read_text("utf-8"))] == ["jit.py"]
