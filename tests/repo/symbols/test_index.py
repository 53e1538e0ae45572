import zlib
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest

from autoresearch.repo.symbols import index
from autoresearch.repo.symbols.index import SymbolIndex
from autoresearch.repo.symbols.outline import outline_of
from autoresearch.repo.symbols.values import Outline

TEXT = "def total(): return rate()\n"
OUTLINE = outline_of("a.py", TEXT)


def read() -> str:
    return TEXT


def unread() -> str:
    raise AssertionError("the file should not have been read")


def test_content_is_parsed_once_whatever_its_path():
    symbols = SymbolIndex(None)
    assert symbols.outline("a.py", "blob", read) == symbols.outline("b.py", "blob", unread) == OUTLINE
    assert symbols.outline("a.md", "blob", unread) == Outline()


def test_a_later_run_takes_it_from_disk(tmp_path):
    SymbolIndex(tmp_path).outline("a.py", "blob", read)
    later = SymbolIndex(tmp_path)
    assert later.outline("a.py", "blob", unread) == OUTLINE


def test_another_language_blob_or_format_is_parsed_afresh(tmp_path, monkeypatch):
    symbols, read = SymbolIndex(tmp_path), Mock(return_value=TEXT)
    for path, blob in [("a.py", "one"), ("a.rb", "one"), ("a.py", "two")]:
        symbols.outline(path, blob, read)
    monkeypatch.setattr(index, "FORMAT", index.FORMAT + 1)
    symbols.outline("a.py", "one", read)
    assert read.call_count == 4


@pytest.mark.parametrize("damage", [b"", b"{}", zlib.compress(b"{}")[:-2], zlib.compress(b'{"flows": 1}')])
def test_a_damaged_entry_is_rebuilt(tmp_path, damage):
    SymbolIndex(tmp_path).outline("a.py", "blob", read)
    (entry,) = tmp_path.glob("*/*")
    entry.write_bytes(damage)
    assert SymbolIndex(tmp_path).outline("a.py", "blob", read) == OUTLINE
    assert SymbolIndex(tmp_path).outline("a.py", "blob", unread) == OUTLINE


def test_an_unwritable_folder_is_not_an_error(tmp_path):
    (tmp_path / "file").touch()
    assert SymbolIndex(tmp_path / "file" / "cache").outline("a.py", "blob", read) == OUTLINE


def test_the_least_recently_used_outline_is_forgotten(monkeypatch):
    monkeypatch.setattr(index, "MOST_IN_MEMORY", 8)  # two of these outlines
    symbols, read = SymbolIndex(None), Mock(return_value=TEXT)
    for blob in ["one", "two", "one", "three", "one"]:
        symbols.outline("a.py", blob, read)
    assert read.call_count == 3
    symbols.outline("a.py", "two", read)
    assert read.call_count == 4


def test_threads_share_an_index(tmp_path):
    symbols = SymbolIndex(tmp_path)

    def name_in(number: int) -> str:
        return symbols.outline("a.py", str(number), lambda: f"def f{number}(): pass").definitions[0].name

    numbers = [number // 4 for number in range(400)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(name_in, numbers)) == [f"f{number}" for number in numbers]
    assert len(list(tmp_path.glob("*/*"))) == 100
