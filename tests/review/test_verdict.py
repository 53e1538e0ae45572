import itertools

import pytest

from autoresearch.domain.results import Check, GateResult, Level, Result
from autoresearch.review.verdict import Coverage, Policy, decide

LETTERS = {"P": Result.PASS, "F": Result.FAIL, "I": Result.INCOMPLETE, "S": Result.SKIPPED}
# Rows are predict's result and columns security's, each in the order P, F, I, S; by regression's result.
EXPECTED = {
    "P": ["PFIP", "FFFF", "IFII", "PFIP"],
    "F": ["FFFF", "FFFF", "FFFF", "FFFF"],
    "I": ["IFII", "FFFF", "IFII", "IFII"],
    "S": ["PFIP", "FFFF", "IFII", "PFIP"],
}


def ship(gates, checks):
    verdict = decide([], Coverage(reported=gates, checks=checks), None, Policy(["ship"]))
    assert verdict.result is verdict.gates["ship"].result
    return verdict


def test_every_combination_of_gate_results():
    for predict, security, regression in itertools.product(LETTERS, repeat=3):
        gates = {
            "predict": GateResult(LETTERS[predict], ""),
            "security": GateResult(LETTERS[security], ""),
            "regression": GateResult(LETTERS[regression], ""),
        }
        expected = EXPECTED[regression]["PFIS".index(predict)]["PFIS".index(security)]
        assert ship(gates, [Check("tests", Level.WARNING)]).result is LETTERS[expected], gates
        assert ship(gates, [Check("markers", Level.BLOCKER)]).result is Result.FAIL
        assert ship(gates, [Check("lint", Level.NOT_RUN)]).result is not Result.PASS


def complaints(run):
    return {check["name"]: check["level"] for check in run.json["checklist"] if check["level"] != "OK"}


@pytest.mark.parametrize(
    ("files", "message", "expected"),
    [
        ({"notes.md": "Title\n=======\n"}, "Add notes", {}),
        (
            {"notes.md": "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n"},
            "Merge",
            {"conflict_markers": "BLOCKER"},
        ),
        ({"package.json": '{"dependencies": {"left-pad": "^2.0.0"}}\n'}, "Bump", {"lock_file": "WARNING"}),
        (
            {"package.json": '{"dependencies": {"left-pad": "^2.0.0"}}\n', "package-lock.json": "2"},
            "Bump",
            {},
        ),
        ({"db/migrations/2.sql": "DROP TABLE a;\n"}, "Drop", {"migrations": "WARNING"}),
        ({"notes.md": "x\n"}, "feat(api)!: drop v1", {"breaking_changes": "WARNING"}),
        (
            {"shop/tax.py": "def _vat(a):\n    return a\n"},
            "Hide",
            {"breaking_changes": "WARNING", "tests": "WARNING"},
        ),
        ({"shop/new.py": "x = 1\n", "tests/test_new.py": "y = 1\n"}, "Add", {}),
    ],
)
def test_the_checklist(cli, repo, files, message, expected):
    repo.on_main(
        {
            "package.json": "{}\n",
            "package-lock.json": "1",
            "tests/data.txt": "x",
            ".github/autoresearch.yml": "gates: []",
        }
    )
    repo.commit(files, message=message)
    run = cli("ship")
    assert (complaints(run), run.status) == (expected, int("BLOCKER" in expected.values()))


def test_required_items_and_commands_block(cli, repo):
    repo.configure("gates: []\nship: {required: description, commands: ['true', test ! -e broken.sh]}")
    repo.write({"broken.sh": "x"})
    run = cli("ship")
    assert (run.status, complaints(run)) == (
        1,
        {"description": "BLOCKER", "`test ! -e broken.sh`": "BLOCKER"},
    )


def test_a_missing_description_is_asked_for_where_it_can_be_given(cli, repo, workflow):
    repo.on_main({".github/autoresearch.yml": "gates: []"})
    repo.write({"shop/tax.py": "RATE = 1\n"})
    assert "Say what it is for in a commit message." in cli("ship", "--no-model").out
    repo.commit()
    workflow.push(body="")
    workflow.run_all()
    assert "Say what it is for in the pull request's description." in workflow.summary
