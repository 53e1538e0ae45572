import pytest

from autoresearch.workspace.edit_policy import EditPolicy


@pytest.mark.parametrize(
    "path", ["requirements.txt", "package-lock.json", "fixtures/a.json", "spec/a_spec.rb", "e2e/a.cy.js"]
)
def test_dependencies_and_every_kind_of_test_are_barred(path):
    assert (bool(EditPolicy().objection(path)), EditPolicy().objection("src/a.py")) == (True, "")


@pytest.mark.parametrize(
    ("path", "after", "said"),
    [
        ("tests/test_a.py", "pass\n", "assertion"),
        ("a.py", "assert (\n", "syntax error"),
        ("a.py", "pass\n", ""),
    ],
)
def test_an_edit_may_not_gut_a_test_or_break_a_file(path, after, said):
    why = EditPolicy(faulty=frozenset([path])).objection_to_text(path, "assert x\n", after)
    assert (said in why, bool(why)) == (True, bool(said))
