import pytest

from autoresearch.cli.workflow_file import COMMENTS_PATH, filled
from autoresearch.review.scanners.comment_workflow import only_answers_commands

OURS = filled("octo/gate", "c0ffee" * 6 + "abcd", COMMENTS_PATH)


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
