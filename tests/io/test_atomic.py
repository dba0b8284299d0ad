import errno
import os

import pandas as pd
import pytest

from canon import io
from canon.errors import CanonError


def test_an_earlier_file_is_replaced_only_when_asked(tmp_path):
    path = tmp_path / "new" / "table.csv"
    io.write_table(pd.DataFrame({"a": ["1"]}), path)
    with pytest.raises(CanonError, match="already exists"):
        io.write_table(pd.DataFrame({"a": ["2"]}), path)
    assert path.read_text() == "a\n1\n"
    path.chmod(0o600)
    io.write_table(pd.DataFrame({"a": ["2"]}), path, overwrite=True)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("a\n2\n", 0o600)


def test_a_full_disk_keeps_the_earlier_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "a.txt").write_text("before")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(CanonError, match="the disk is full"):
        io.write_text(path, "after", overwrite=True)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"a.txt": "before"}


def test_an_interrupted_folder_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), io.atomic_folder(tmp_path / "out") as draft:
        (draft / "a").write_text("half")
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


def test_replacing_a_folder_keeps_other_files(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text("old")
    with pytest.raises(CanonError, match="already exists"), io.atomic_folder(tmp_path):
        pass
    with io.atomic_folder(tmp_path, overwrite=True) as draft:
        (draft / "a").write_text("new")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"a": "new", "b": "old"}
