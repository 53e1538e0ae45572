import os

import pytest

from autoresearch.regression.dimensions import checkout


def test_only_regular_files_in_the_tree_are_found(sides):
    outside, side = sides({"secret": "s"}, {"a/file": "x", ".git/config": "x"})
    links = {
        "inner": "a/file",
        "out": outside.tree / "secret",
        "folder": outside.tree,
        "loop": "loop",
        "past-loop": "loop/../folder/secret",
        "gone": "none",
    }
    for name, target in links.items():
        (side.tree / name).symlink_to(target)
    os.mkfifo(side.tree / "pipe")
    assert list(checkout.find(side.tree, ("*",))) == ["a/file", "inner"]
    assert checkout.find(side.tree, ("*",), "folder") == checkout.find(side.tree, ("*",), "../base") == {}


def test_a_large_file_is_not_read(tmp_path):
    (tmp_path / "large").write_bytes(bytes(1_000_001))
    with pytest.raises(OSError, match="larger than 1 MB"):
        checkout.read(tmp_path / "large", 1)
