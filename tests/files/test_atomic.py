from linviz.files.atomic import write_atomically


def test_a_file_that_is_written_over_keeps_its_permissions(tmp_path):
    path = tmp_path / "grades.csv"
    path.write_bytes(b"old")
    path.chmod(0o600)
    private = path.stat().st_mode
    write_atomically(path, b"new")
    assert (path.read_bytes(), path.stat().st_mode) == (b"new", private)
