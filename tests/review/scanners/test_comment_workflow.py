import pytest

from autoresearch.cli.workflow_file import COMMENTS_PATH, render_workflow
from autoresearch.review.scanners.comment_workflow import only_answers_commands

OURS = render_workflow("octo/gate", "c0ffee" * 6 + "abcd", COMMENTS_PATH)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("    steps:\n", "    steps:\n      - run: make\n"),
        ("    steps:\n", "    steps:\n      - uses: actions/checkout@v5\n"),
        ("    steps:\n", "    container: node\n    steps:\n"),
        ("  issue_comment:\n", "  pull_request_target:\n"),
        ("uses: octo/gate@", "uses: ./gate@"),
        ("stage: answer", "stage: answer\n          ref: ${{ github.event.comment.body }}"),
        ("jobs:", "jobs: ["),
    ],
)
def test_any_step_that_could_run_code_ends_the_exception(old, new):
    assert only_answers_commands(OURS)
    assert not only_answers_commands(OURS.replace(old, new))


def test_the_files_of_init_get_no_finding(repo, cli):
    assert cli("init", "--action", "octo/gate@" + "c0ffee" * 6 + "abcd").status == 0
    repo.commit()
    run = cli("review", "--no-model", "--gates", "security", "--base", "main")
    assert (run.status, run.titles) == (0, [])
    repo.edit(COMMENTS_PATH, "    steps:\n", "    steps:\n      - run: make\n")
    run = cli("review", "--no-model", "--gates", "security", "--base", "main")
    assert "Forks can start this privileged workflow" in run.titles
