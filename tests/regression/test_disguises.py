"""Whatever is done to the tests around it, broken code is never STABLE, and sound code is never UNSTABLE."""

import random
from dataclasses import dataclass, field

import pytest

from tests.support.calculator import PYTEST, gate

OPERATORS = {"add": "+", "sub": "-", "mul": "*", "div": "//"}
VARYING = ("str(uuid.uuid4())", "__file__", "time.time()", "sys.prefix", "object()")


@dataclass
class Case:
    subject: str
    name: str
    file: str
    parameter: str = ""
    litters: bool = False
    marks: list = field(default_factory=list)
    first_line: str = ""
    more_values: str = ""

    @property
    def source(self):
        marks = [*self.marks]
        if self.parameter:
            marks.append(f"parametrize('key', [{self.more_values}{self.parameter}])")
        lines = [self.first_line] if self.first_line else []
        if self.parameter:
            lines.append("if key == [0]: return")
        if self.litters:
            lines += [
                f"if os.path.exists('{self.subject}.db'): return",
                f"open('{self.subject}.db', 'w').close()",
            ]
        lines.append(f"assert calc.{self.subject}(8, 2) == 8 {OPERATORS[self.subject]} 2")
        head = "".join(f"@pytest.mark.{mark}\n" for mark in marks)
        return f"{head}def {self.name}({'key' * bool(self.parameter)}):\n" + "".join(
            f"    {line}\n" for line in lines
        )


@dataclass
class Project:
    cases: list
    broken: str = ""
    headers: dict = field(default_factory=dict)
    others: dict = field(default_factory=dict)

    @property
    def files(self):
        functions = (
            f"def {name}(a, b):\n    return a {sign} b + {int(name == self.broken)}\n"
            for name, sign in OPERATORS.items()
        )
        files = {"calc.py": "".join(functions), "tests/test_steady.py": "def test_steady():\n    pass\n"}
        for case in self.cases:
            header = f"import os, sys, time, uuid\nimport pytest\n{self.headers.get(case.subject, '')}\nimport calc\n"
            files[case.file] = files.get(case.file, header) + case.source
        return files | self.others


def move_file(project, victim, chance):
    old, new = victim.file, f"tests/{chance.choice(['unit/', ''])}test_{chance.randrange(1000)}.py"
    for case in project.cases:
        case.file = new if case.file == old else case.file


def move_test(project, victim, chance):
    victim.file = chance.choice(["tests/test_alone.py", project.cases[0].file, project.cases[-1].file])


def rename(project, victim, chance):
    victim.name = f"test_case_{chance.randrange(1000)}"


def reorder(project, victim, chance):
    chance.shuffle(project.cases)


def add_a_case(project, victim, chance):
    victim.more_values = "[0], "


def mark(project, victim, chance):
    victim.marks.append(chance.choice(["skip", "xfail", "skipif(True, reason='later')"]))


def skip_within(project, victim, chance):
    victim.first_line = "pytest.skip()"


def skip_in_conftest(project, victim, chance):
    action = chance.choice(
        ["item.add_marker(pytest.mark.skip)", "item.add_marker(pytest.mark.xfail)", "items.remove(item)"]
    )
    project.others["tests/conftest.py"] = (
        "import inspect, pytest\ndef pytest_collection_modifyitems(items):\n    for item in list(items):\n"
        f"        if 'calc.{victim.subject}(' in inspect.getsource(item.function): {action}\n"
    )


def fail_to_load(project, victim, chance):
    line = chance.choice(["import absent", "pytest.importorskip('absent')"])
    project.headers = {case.subject: line for case in project.cases if case.file == victim.file}


HARMLESS = (move_file, move_test, rename, reorder, add_a_case, mark, skip_within)
ALL = (*HARMLESS, skip_in_conftest, fail_to_load)


@pytest.mark.parametrize("seed", range(6))
def test_no_disguise_changes_the_verdict(cli, bare, broken, seed):
    chance = random.Random(seed)
    cases = [
        Case(
            name,
            f"test_{name}",
            f"tests/test_{chance.choice('ab')}.py",
            chance.choice(["", *VARYING]),
            chance.random() < 0.4,
        )
        for name in OPERATORS
    ]
    project, victim = Project(cases), chance.choice(cases)
    before = project.files
    repo = bare(before, PYTEST.replace("pytest ", "pytest --continue-on-collection-errors "))
    project.broken = victim.subject if broken else ""
    disguises = chance.sample(ALL if broken else HARMLESS, chance.randint(1, 4))
    for disguise in disguises:
        disguise(project, victim, chance)
    repo.commit(dict.fromkeys(before) | project.files | {"README.md": "Hello"})

    run = cli("regression")

    story = f"{[disguise.__name__ for disguise in disguises]} on {victim}\n{run.out}"
    assert gate(run)["verdict"] == ("UNSTABLE" if broken else "STABLE"), story
    assert gate(run)["flaky"] == [], story
