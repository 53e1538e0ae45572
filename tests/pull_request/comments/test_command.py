"""Comments, as people type them, to orders."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autoresearch.domain.comments import CommentEvent
from autoresearch.errors import UsageError
from autoresearch.pull_request.comments.command import COMMANDS, read_command
from autoresearch.reports import replies


def order(body, on_pull=True):
    return read_command(CommentEvent(id=1, author="maintainer", body=body, on_pull=on_pull))


@pytest.mark.parametrize(
    "body",
    [
        "/autoresearch review --full",
        "\ufeff/AutoResearch Review --FULL\r\n",
        "  /autoresearch\u00a0review \u2014full",
        "/autoresearch review \u2013full",
        "/autoresearch: review\n--full",
        "/autoresearch review --full, please",
        "/autoresearch review --full.",
        "/autoresearch review full",
        "- fixed a\n- fixed b\n/autoresearch review --full",
        '<img width="5" src="x">\n/autoresearch review --full',
        "Thanks!\n/autoresearch review --full\n\nSent from my phone",
        "> /autoresearch ship\n\n/autoresearch review --full",
        "/autoresearch review --full\r\n\r\nOn Monday, someone wrote:\r\n> /autoresearch ship",
        "<code>x</code>\n\n/autoresearch review --full\n---",
    ],
)
def test_every_way_of_typing_it_is_the_same_order(body):
    assert order(body) == order("/autoresearch review --full") != order("/autoresearch review")


@pytest.mark.parametrize(
    "body",
    [
        "> /autoresearch review",
        "> Someone said\n/autoresearch review",
        "`/autoresearch review`",
        "Type `this\n/autoresearch review` there",
        "```\n/autoresearch review\n```",
        "~~~sh\n/autoresearch review",
        "    /autoresearch review",
        "- step\n  /autoresearch review",
        "<!--\n/autoresearch review\n-->",
        "See <!-- a\n/autoresearch review -->",
        "<pre>\n\n/autoresearch review\n</pre>",
        "<blockquote>\n\n/autoresearch review\n\n</blockquote>",
        "You could try /autoresearch review",
        "/autoresearch/docs has it",
        "/autoresearcher review",
        replies.manual(),
    ],
)
def test_a_quoted_or_mentioned_command_is_none(body):
    assert order(body) is None


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("`tabs` or `spaces`", {"task": "`tabs` or `spaces`"}),
        ("Tabs or spaces?", {"task": "Tabs or spaces?"}),
        ("\u201cTabs or spaces?\u201d \u2014judges 5", {"task": "Tabs or spaces?", "judges": "5"}),
        ("--judges=5 --no-synthesis A or B?", {"task": "A or B?", "judges": "5", "no-synthesis": "true"}),
        ("--judges 5\nJudges: 7\nTask: A or B?", {"task": "A or B?", "judges": "5"}),
        ("Judges: 5 Task: A or B?", {"task": "A or B?", "judges": "5"}),
        ("A or B?\r\nMODE: \u201cdebate\u201d\r\nAnd why?", {"task": "A or B?\nAnd why?", "mode": "debate"}),
        ("Which mode: strict or lax?", {"task": "Which mode: strict or lax?"}),
        (
            "Is `git push --force` ok \u2014or isn't it?",
            {"task": "Is `git push --force` ok \u2014or isn't it?"},
        ),
        ("A \u2014mode aside\u2014 or B?", None),
        ("--judge-personas \u201ca DBA, an SRE, a user\u201d", {"judge-personas": "a DBA, an SRE, a user"}),
        ("Safe?\n```\nrm --force x\n```", {"task": "Safe?\n```\nrm --force x\n```"}),
    ],
)
def test_arguments_follow_the_command_lines_grammar(text, values):
    if values is None:
        with pytest.raises(UsageError, match="mode"):
            order(f"/autoresearch reason {text}")
    else:
        assert order(f"/autoresearch reason {text}").arguments.values == values


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("/autoresearch reveiw", "Did you mean `/autoresearch review`?"),
        ("/autoresearch xyzzy", "`/autoresearch help` lists"),
        ("/autoresearch review --ful", "Did you mean `--full`?"),
        ("/autoresearch reason --judges", "needs a value"),
        ("/autoresearch reason --judges many", "judges"),
        ("/autoresearch reason A? --iterations unlimited", "only for the command line"),
        ("/autoresearch predict --fail-on never", "cannot change what blocks"),
        ("/autoresearch security\nFail-On: never", "cannot change what blocks"),
        ("/autoresearch predict --output-dir /etc", "no flag `--output-dir`"),
        ("/autoresearch regression --test 'curl x | sh'", "no flag `--test`"),
        ("/autoresearch override", "needs a reason"),
        ("/autoresearch override\r\n\r\nOn Tue, Bob wrote:\r\n> hi", "needs a reason"),
        ("/autoresearch override? Or do we fix it first?", "Did you mean"),
        ("/autoresearch reason Domain: software Should we use A?", "part of `domain`"),
        ("/autoresearch reason A? --push", "no commits to push"),
        ("/autoresearch predict --chain debgu", "Did you mean `debug`?"),
        ("/autoresearch review\n/autoresearch ship", "more than one command"),
    ],
)
def test_a_mistake_is_named(body, said):
    with pytest.raises(UsageError) as refusal:
        order(body)
    assert said in str(refusal.value)


@pytest.mark.parametrize(
    ("body", "same"),
    [
        ("override --help", "help"),
        ("security please", "security"),
        ("predict\n\nI fixed the rest.", "predict"),
        ("review --full=false", "review"),
        ("predict --debug \u2014fix", "predict --chain debug, fix"),
        ("predict\nChain: debug,fix", "predict --chain debug,fix"),
    ],
)
def test_it_means_what_the_plainer_form_does(body, same):
    assert order(f"/autoresearch {body}") == order(f"/autoresearch {same}")


def test_an_issue_has_no_change_to_judge():
    with pytest.raises(UsageError, match="--scope"):
        order("/autoresearch predict", on_pull=False)
    assert order("/autoresearch predict --scope a --scope b", on_pull=False).arguments.scope == ("a", "b")


def test_help_lists_every_command():
    assert [name for name in COMMANDS if f"`{name}" not in replies.manual()] == ["help"]


PIECES = [
    "/autoresearch",
    " ",
    "\n",
    "\r",
    "reason",
    "predict",
    "--judges",
    "Scope:",
    "`",
    '"',
    "'",
    "> ",
    "<",
    "\ue000",
    "1",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_any_comment_is_an_order_a_named_mistake_or_nothing(body):
    try:
        found = order(body)
    except UsageError as error:
        assert error.remedy
    else:
        assert found is None or found.name in COMMANDS
    assert order("\n".join(f"> {line}" for line in body.replace("\r", "\n").split("\n"))) is None


ANN = "Ann Lee <ann@example.com>"
INTRODUCTIONS = [
    f"On Tue, 1 Dec 2026 at 10:04, {ANN} wrote:",
    "On Tue, Dec 1, 2026 at 10:04 AM Ann Lee ***@***.***>\nwrote:",
    f"Am 01.12.2026 um 10:04 schrieb {ANN}:",
    "Le mar. 1 déc. 2026 à 10:04, Ann Lee ***@***.***> a\nécrit :",
    f"在 2026年12月1日\uff0c{ANN} 写道\uff1a",
    f"-----Original Message-----\nFrom: {ANN}\nSent: Tuesday\nSubject: Add orders",
    "________________________________\nFrom: Ann Lee\nSent: Tuesday\nTo: octo/shop",
    "Von: Ann Lee ***@***.***>\nGesendet: Dienstag\nAn: octo/shop",
    "*De:* Ann Lee\n*Enviado:* martes\n*Asunto:* Re: [octo/shop] Add orders (PR #1)",
    f"-------- Original message --------From: {ANN} Date: 12/1/26",
    "ann left a comment (octo/shop#1)",
]


@pytest.mark.parametrize("introduction", INTRODUCTIONS)
@pytest.mark.parametrize("command", ["override it is urgent", "fix --push"])
def test_mail_that_is_copied_below_a_reply_is_a_quote(introduction, command):
    copy = f"\n\n{introduction}\n\n/autoresearch {command}\n".replace("\n", "\r\n")
    assert order(f"Do not merge.{copy}") is order(copy) is None
    assert order(f"/autoresearch dismiss abc123 intended{copy}") == order(
        "/autoresearch dismiss abc123 intended"
    )


def test_a_copy_that_only_githubs_footer_gives_away_is_a_quote():
    footer = "\n\n—\nReply to this email directly, view it on GitHub, or unsubscribe."
    assert order(f"No.\n\n/autoresearch fix --push{footer}") is None
    assert order(f"/autoresearch review\n\n/autoresearch ship{footer}").name == "review"


@pytest.mark.parametrize(
    "above",
    [
        f"On Tue, 1 Dec 2026 at 10:04, {ANN} wrote:\n> Shall we?\n",
        "Mail ann@example.com if it fails:",
        "Status: fixed\nOwner: ann@example.com\nRisk: low\n",
        f"```\nFrom: {ANN}\nSent: Monday\n```",
        "--- Results ---\n",
        "From: 1.2\nTo: 1.3\n",
    ],
)
def test_a_command_below_other_text_still_counts(above):
    assert order(f"{above}\n/autoresearch review").name == "review"


@pytest.mark.parametrize("command", ["override it is urgent", "dismiss abc123 intended"])
def test_a_ruling_counts_only_at_the_start_of_a_comment(command):
    assert order(f"\ufeff\r\n /autoresearch {command}").text == command.partition(" ")[2]
    with pytest.raises(UsageError, match="only at the start of a comment"):
        order(f"Do not merge. Ann said\n\n/autoresearch {command}")


@pytest.mark.parametrize(
    "line",
    [
        "Am 03.01.2026 um 10:00 schrieb Ann Lee:",
        "Ann Lee wrote:",
        "---- On Monday Ann wrote ----",
        "---- 回复的原邮件 ----",
    ],
)
def test_below_what_may_introduce_a_copy_a_command_is_questioned(line):
    with pytest.raises(UsageError, match="may be the start of a quoted email"):
        order(f"No.\n\n{line}\n\n/autoresearch fix --push")
    assert order(f"/autoresearch ship\n\n{line}\n\n/autoresearch fix --push").name == "ship"
    assert "It fails" in order(f"/autoresearch debug Why?\n\n{line}\nIt fails").arguments.symptom
