import json
import os

import pytest

from autoresearch.commands.arguments import UNLIMITED
from autoresearch.commands.evals.analysis import Analysis
from autoresearch.commands.evals.checkpoints import Checkpoints
from autoresearch.commands.evals.report import page
from autoresearch.commands.evals.series import series_of
from autoresearch.commands.evals.sheet import find_sheet
from autoresearch.commands.reason.arguments import ReasonArguments
from autoresearch.errors import UsageError
from autoresearch.progress import progress_to
from tests.support.reasoners import ScriptedReasoners
from tests.support.shop import AFTER, DIVISION

TABLE = """\
iteration\tcommit\tmetric\tdelta\tdirection\tstatus\tdescription
0\ta1\t20.5\t\tlower\tbaseline\t
1\tb2\t15\t-5.5\tlower\tkeep\tCache the rates
2\tc3\t30\t15\tlower\tdiscard\t"Faster" sort
3\td4\t\t\tlower\tcrash\tUse threads
4\te5\t16\t1\tlower\tkeep\tAsk @octocat or ann@corp.io
"""


def analysed(text, **options):
    return Analysis(series_of(find_sheet(text, **options)))


def metrics(*values, direction="higher"):
    return "metric\tdirection\n" + "".join(f"{value}\t{direction}\n" for value in values)


@pytest.mark.parametrize(
    "saved",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n\r\n"),
        "Result\n\n" + TABLE.upper() + "\t\t\t\nTotal\t\t81.5\n",
        TABLE.replace("\t", ";").replace(".5", ",5"),
        TABLE.replace("\t", " | "),
        TABLE.replace("direction", "mood").replace("iteration", "who"),
        "".join([TABLE.splitlines(True)[0], *TABLE.splitlines(True)[:0:-1]]),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(saved):
    if "mood" in saved:
        saved = "# metric_direction: lower_is_better\n" + saved
    analysis = analysed(saved)
    assert [value for _, value in analysis.standing] == [20.5, 15, 16]
    assert (analysis.keep_rate, [move.point.iteration for move in analysis.regressions]) == (0.5, [4])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1.234,5", "1,250"], [1234.5, 1.25]),
        (["85%", "'-3", "\u22122", "1e3", "\uff17\uff0e5"], [85, -3, -2, 1000, 7.5]),
        (["1.234", "nan", "1e999", "1.2.x", "-"], [1.234]),
    ],
)
def test_numbers(cells, expected):
    assert [value for _, value in analysed(metrics(*cells)).standing] == expected


@pytest.mark.parametrize(
    ("cells", "said"), [(["2", "1,234"], "Line 3: the comma"), (["2 s", "9 ms"], "units")]
)
def test_an_ambiguous_number_is_not_guessed(cells, said):
    with pytest.raises(UsageError, match=said):
        analysed(metrics(*cells))


@pytest.mark.parametrize(
    ("table", "trend"),
    [
        (metrics(1, 2, 3), "improving"),
        (metrics(1, 2, 3, direction="lower"), "worsening"),
        (metrics(1, 2, 3, direction=""), "unknown"),
        (metrics(0, 50, 60, 61, 62, 63), "slowing"),
        (metrics(1, 5, 5, 5), "improving"),
        (metrics(1, 5, 5, 5, 5), "plateau"),
        (metrics(1, 1), "flat"),
        ("metric\tstatus\n2\tkeep\n5\tkeep\n" + "5\tno-op\n" * 3, "plateau"),
        (metrics(), "unknown"),
        ("score\tstatus\n9\tbaseline\n5\tkeep\n" + "1\tguard-failed\n" * 4, "improving"),
        ("score\tstatus\n9\tbaseline\n5\tkeep\n" + "1\tguard-failed\n" * 5, "plateau"),
    ],
)
def test_trends(table, trend):
    assert analysed(table).trend == trend


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ("iteration\tpersona\tfindings\tcovered\n1\ta\t2\tX; Y\n2\tb\t0\tY; Z\n", "covered went from 2 to 3"),
        ("test\tclass\tfirst_bad_commit\tevidence\nt\tflaky\t\t\n", "1 flaky"),
        ("item\tresult\tdetail\npredict\tPASS\t\n", "1 pass"),
        ("iteration\tstatus\n1\tinconclusive\n2\tinconclusive\n", "describe the symptom"),
        ("loss\tmemory\tstatus\n1\t2\tkeep\n", "from: loss, memory"),
    ],
)
def test_tables_with_other_columns(table, said):
    assert said in page(analysed(table), "Evals")


@pytest.mark.parametrize(
    ("interval", "limit", "expected"), [(0, 12, 3), (5, 12, 2), (0, 2, 12), (0, UNLIMITED, 1)]
)
def test_how_often_there_is_a_checkpoint(interval, limit, expected):
    said = []
    checkpoints = Checkpoints(interval)
    with progress_to(said.append):
        for _ in range(12):
            checkpoints(TABLE, limit)
    assert len(said) == expected


@pytest.mark.parametrize(
    ("line", "evals"), [("Evals: true", 0), ("Evals: no", None), ("Evals-interval: 4", 4)]
)
def test_evals_is_no_value_of_the_commands(line, evals):
    arguments = ReasonArguments.parse({}, ["Why?", line])
    assert (arguments.values, arguments.evals) == ({"task": "Why?"}, evals)


def test_the_newest_table_is_read_with_no_key(cli, repo):
    assert cli("evals").status == 2
    repo.write(
        {
            "autoresearch/z/fix-results.tsv": metrics(1),
            "autoresearch/a/loop-results.tsv": TABLE.encode("utf-16"),
        }
    )
    os.utime(repo.folder / "autoresearch/z/fix-results.tsv", (1, 1))
    for run in (cli("evals"), cli("evals")):
        assert (run.status, "a/loop-results.tsv" in run.out, "ann@corp.io" in run.out) == (0, True, False)
    summary = json.loads((run.folder / "handoff.json").read_text())["summary"]
    assert (summary["best"], summary["keep_rate"], summary["regressions"]) == (15, 0.5, 1)
    assert "stands at 1" in cli("evals", "autoresearch/z").out
    assert "no results table" in cli("evals", "README.md").err


def test_reason_has_checkpoints_and_hands_its_table_on(cli, model):
    model.script = ScriptedReasoners()
    run = cli("reason", "Why?", "--iterations", "2", "--evals", "--chain", "evals")
    assert (run.status, run.err.count("Checkpoint"), run.out.count("went from 1 to 2")) == (0, 2, 2)
    assert "Checkpoint 2" in (run.folder / "evals-summary.md").read_text()


def test_predict_gets_a_summary_and_hands_its_table_on(cli, repo, panel, model):
    repo.commit(AFTER)
    panel.claims = [DIVISION]
    run = cli("predict", "--depth", "shallow", "--evals", "--chain", "evals")
    assert "3 personas raised" in (run.folder / "evals-summary.md").read_text()
    assert "Evals of predict-results.tsv" in run.out


def test_a_comment_reads_the_thread_and_git_but_no_file(workflow, repo, hub, tmp_path):
    repo.on_main({"runs/loop-results.tsv": metrics(7, 8)})
    issue = hub.open_issue()
    issue.comment(f"The result, then:\n```\n{TABLE}```\nAny thoughts?", "maintainer")
    reply = workflow.say("/autoresearch evals", on=issue).reply
    assert "went from 20.5 to 16" in reply and "@octocat" not in reply
    assert "went from 3 to 4" in workflow.say(f"/autoresearch evals\n{metrics(3, 4)}", on=issue).reply
    assert "went from 7 to 8" in workflow.say("/autoresearch evals runs", on=issue).reply
    (tmp_path / "loop-results.tsv").write_text(TABLE)
    assert (
        "has no table at" in workflow.say(f"/autoresearch evals {tmp_path}/loop-results.tsv", on=issue).reply
    )
