import sys

import pytest

from autoresearch.regression.dimensions import python_api
from autoresearch.regression.dimensions.api_contract import measure
from autoresearch.settings.regression import ApiContract

PYTHON = ApiContract(python="src/shop")
COMMAND = ApiContract(command="cat api.txt")
TOTAL = "def total(items, tax=0): ..."


def shop(cart, init=""):
    return {"src/shop/__init__.py": init, "src/shop/cart.py": cart}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("", "was removed"),
        ("total = 1", "changed from function to attribute"),
        ("def total(items): ...", "lost the parameter tax"),
        ("def total(items, tax): ...", "now requires tax"),
        ("def total(items, tax=0, *, unit): ...", "now requires unit"),
        ("def total(items, unit=1, tax=0): ...", "takes tax in another position"),
        ("def total(items, *, tax=0): ...", "now takes tax as keyword-only"),
        ("def total(items, tax=1): ...", "changed the default of tax from 0 to 1"),
    ],
)
def test_python_breaks(sides, source, expected):
    assert measure(PYTHON, *sides(shop(TOTAL), shop(source))).breaks == (f"shop.cart.total {expected}.",)


def test_compatible_python_changes_and_no_code_is_run(sides, tmp_path):
    before = shop(
        "import os\nLIMIT = 1\ndef _helper(): ...\ndef total(items) -> int: ...", "__version__ = '1'"
    )
    after = shop(f"LIMIT = 2\n{TOTAL}", f"__version__ = '2'\nopen({str(tmp_path / 'ran')!r}, 'w')")
    result = measure(PYTHON, *sides(before, after))
    assert (result.breaks, result.summary) == ((), "No breaks; compared 2 public names in src/shop.")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "init",
    ["from .cart import total", "from shop.cart import *", "from .cart import total\n__all__ = ['total']"],
)
def test_a_dropped_export_is_a_break(sides, init):
    assert measure(PYTHON, *sides(shop(TOTAL, init), shop(TOTAL))).breaks == ("shop.total was removed.",)


def test_a_function_may_move_if_its_old_name_still_works(sides):
    moved = shop("from ._sums import total") | {"src/shop/_sums.py": TOTAL}
    result = measure(PYTHON, *sides(shop(TOTAL), moved))
    assert result.ran and not result.breaks


def test_a_package_that_links_out_of_the_tree_is_gone(sides):
    base, candidate = sides(shop(TOTAL), {})
    (candidate.tree / "src").symlink_to(base.tree / "src")
    assert measure(PYTHON, base, candidate).breaks == ("The package src/shop was removed.",)


@pytest.mark.parametrize(
    ("before", "after"),
    [({}, shop(TOTAL)), (shop(""), shop("")), (shop("def ("), shop("")), (shop(TOTAL), shop("def ("))],
)
def test_python_that_cannot_be_compared(sides, before, after):
    result = measure(PYTHON, *sides(before, after))
    assert (result.unavailable, result.ran) == (True, False)


def test_without_griffe(sides, monkeypatch):
    monkeypatch.delitem(sys.modules, python_api.__name__)
    monkeypatch.setitem(sys.modules, "griffe", None)
    result = measure(PYTHON, *sides(shop(TOTAL), shop(TOTAL)))
    assert result.unavailable and "[api]" in result.summary


def test_a_line_that_only_the_base_prints_is_a_break(sides):
    result = measure(COMMAND, *sides({"api.txt": "a\nb\n\nc\n"}, {"api.txt": "d\nc\r\na"}))
    assert result.breaks == ("The interface no longer has: b",)


@pytest.mark.parametrize("settings", [COMMAND, ApiContract(), ApiContract(openapi="*.yaml")])
def test_nothing_to_compare(sides, settings):
    assert measure(settings, *sides({"api.txt": "\n"}, {})).unavailable


def test_a_check_that_cannot_be_made_does_not_hide_a_break(sides):
    result = measure(COMMAND.but(python=("none",)), *sides({"api.txt": "a"}, {}))
    assert result.ran and "status 1 on the change" in result.breaks[0]
    assert "none is not a package" in result.summary
