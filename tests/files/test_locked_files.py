"""Windows lets no program replace a file that Excel holds open."""

from pathlib import Path

import pytest

from linviz.base.notices import Refusal
from linviz.files.atomic import write_atomically


def test_writing_over_a_locked_file_names_the_lock_and_loses_nothing(tmp_path, monkeypatch):
    def locked(*_):
        error = PermissionError()
        error.winerror = 5
        raise error

    path = tmp_path / "predictions.csv"
    path.write_bytes(b"old")
    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(Refusal, match="open in Excel"):
        write_atomically(path, b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
