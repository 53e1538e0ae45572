import io

import pytest
from rich.console import Console

from autoresearch.domain.results import Result, Review
from autoresearch.reports import terminal
from autoresearch.settings.schema import Settings
from tests.support.findings import finding

COMMAND = "python -m timeit -s 'import shop' 'shop.total(3000)' | " * 4 + "cut -d' '  -f6"
PATH = "src/" + "deeply/nested/" * 9 + "module.py"
WIDTHS = pytest.mark.parametrize("width", [10, 40, 80, 200])


def shown(width, **fields):
    review = Review("a" * 40, "b" * 40, Settings(), {}, Result.FAIL, findings=(finding(**fields),))
    console = Console(file=io.StringIO(), width=width, color_system=None)
    terminal.show(review, console)
    return console.file.getvalue()


@WIDTHS
@pytest.mark.parametrize("whole", [f"{PATH}:120", f"(`{COMMAND}`),", "``echo `date` and  more words``"])
def test_a_command_or_location_in_a_sentence_stays_on_one_line(width, whole):
    text = shown(width, description=f"See {whole} for it.", recommendation=f"Then try {whole}")
    assert text.count(whole) == 2


@WIDTHS
def test_a_block_of_code_can_be_pasted(width):
    block = f"python - <<'EOF'\nif x:\n    {COMMAND}\n\nEOF\n"
    text = shown(width, recommendation=f"Run:\n```sh\n{block}```\n{'word ' * 60}\n\n    {COMMAND} -")
    assert f"\n{block}" in text and f"{COMMAND} -\n" in text
    assert "word " * 30 not in text


@WIDTHS
def test_the_faulty_code_and_its_replacement_are_whole(width):
    place = {"path": PATH, "line": 7, "end_line": 7, "code": f"run({COMMAND})"}
    text = shown(width, place=place, replacement=f"check({COMMAND})", committable=True, evidence="verified")
    assert all(whole in text for whole in (f"{PATH}:7", f"run({COMMAND})\n", f"check({COMMAND})\n"))


def test_prose_still_fits_and_wrapping_starts_no_workflow_command():
    lines = shown(40, description="A lone ` and " + "then ::error::x " * 30).split("\n")
    prose = [line for line in lines if "error" in line]
    assert len(prose) > 10 and max(map(len, prose)) <= 41
    assert not any(line.lstrip().startswith("::") for line in lines)
