from autoresearch.folders import write_cache_file


def test_a_cache_file_is_private_and_replaced_whole(tmp_path):
    file = tmp_path / "answers" / "a.json"
    for data in (b"the first, longer text", b"second"):
        write_cache_file(file, data)
    assert [(path.name, path.read_bytes()) for path in file.parent.iterdir()] == [("a.json", b"second")]
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)


def test_a_cache_file_that_cannot_be_written_leaves_nothing(tmp_path):
    (tmp_path / "taken").mkdir()
    write_cache_file(tmp_path / "taken", b"text")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]
