"""The repository that the samples are about. They name its commits, so its files and dates never change."""

import hashlib
import os

import pytest

from tests.support.debuggers import ScriptedDebuggers, experiment, idea
from tests.support.panel import claim
from tests.support.repository import Repository

SETTINGS_FILE = ".github/autoresearch.yml"
SETTINGS = "regression: {test: 'python -S junit.py > {report}', reruns: 1}\n"
# At these prices a review costs dollars, so a test can tell whether its spending was kept.
_PROVING = """\
prove: true
prove_top: 1
max_cost: 1000
max_cost_per_pull_request: 1000
model: {prices: {input: 200, output: 1000}}
"""
INVOICE, SEARCH = "billing/invoice.py", "billing/search.py"
TOKEN = "ghp_" + "".join(
    "ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz0123456789"[byte % 59]
    for byte in hashlib.sha512(b"made up").digest()[:36]
)

_START = {
    SETTINGS_FILE: SETTINGS,
    "README.md": "# Billing\n\nIt adds up invoices, and it splits them.\n",
    INVOICE: """\
def total(lines):
    return sum(price * count for price, count in lines)


def share(amount, people):
    return amount / people


def heading(customer):
    name = customer.strip()
    name = name.title()
    return f"Invoice for {name}"


def footer():
    return "Thank you"


def first(lines):
    return lines[0]
""",
    "tests/test_invoice.py": """\
from billing.invoice import share, total


def test_total():
    assert total([(2, 3)]) == 6


def test_share():
    assert share(6, 2) == 3
""",
    # Starts far more quickly than pytest.
    "junit.py": """\
import os

cases = ""
for file in sorted("tests/" + name for name in os.listdir("tests")):
    module = {}
    exec(compile(open(file).read(), file, "exec"), module)
    for name in [name for name in module if name.startswith("test_")]:
        try:
            failure = module[name]() or ""
        except BaseException as error:
            failure = f"<failure>{error!r}</failure>"
        cases += f'<testcase file="{file}" name="{name}">{failure}</testcase>'
print(f"<testsuite>{cases}</testsuite>")
""",
}
_SEARCH = """\
from flask import request


def find(db):
    return db.execute("SELECT * FROM invoices WHERE name = " + request.args["name"])


def mean(amounts):
    return sum(amounts) / len(amounts)


def latest(rows):
    return sorted(rows)[0]


def page(rows, number):
    start = number * 20
    return rows[start:][:20]
"""
# The state holds a hash for each changed definition, so with this many it outgrows the summary.
_RATES = "\n\n".join(
    f"def rate_{hashlib.sha256(bytes(n)).hexdigest()[:40]}():\n    return {n}\n" for n in range(700)
)


def _invoice(old, new):
    return {INVOICE: _START[INVOICE].replace(old, new)}


# Each branch, where it starts, and what its one commit writes.
_BRANCHES = {
    "proving": ("start", {SETTINGS_FILE: SETTINGS + _PROVING}),
    "first-push": (
        "proving",
        _invoice("amount / people", "amount // people")
        | {SEARCH: _SEARCH, "billing/client.py": f'GITHUB = "{TOKEN}"\n'},
    ),
    "second-push": ("first-push", {SEARCH: _SEARCH.replace("number * 20", "(number - 1) * 20")}),
    "clean": ("start", _invoice("Thank you", "Thank you for your order")),
    "rounding": ("start", _invoice("amount / people", "amount // people")),
    "broken": ("start", _invoice("price * count", "price + count")),
    "large": ("rounding", {"billing/rates.py": _RATES}),
}

ROUNDING = claim(
    INVOICE,
    "return amount // people",
    "A share loses its cents",
    line=6,
    severity="CRITICAL",
    replacement="    return amount / people",
)
SUM = claim(INVOICE, "return sum(price + count for price, count in lines)", "The count is added", line=2)
OUTSIDE_DIFF = claim(INVOICE, "return lines[0]", "An invoice may now have no lines", line=20)
MEAN = claim(SEARCH, "return sum(amounts) / len(amounts)", "No amounts divide by zero", line=9)
LATEST = claim(SEARCH, "return sorted(rows)[0]", "The oldest row is returned", line=13, severity="MEDIUM")
PAGING = claim(SEARCH, "start = number * 20", "The first page is skipped", line=17, severity="MEDIUM")
MEND_ROUNDING = {"path": INVOICE, "old": "amount // people", "new": "amount / people"}
PROOF = 'from billing.invoice import share\n\n\ndef test_cents():\n    assert share(5, 2) == 2.5, "the cents are lost"\n'


def proving_rounding(otherwise=None):
    """A script for the model, which suspects ROUNDING and proves it."""
    test = experiment(
        path=INVOICE,
        line=6,
        test_path="tests/test_cents.py",
        test_source=PROOF,
        predicted_failure="the cents are lost",
        fix=[MEND_ROUNDING],
    )
    return ScriptedDebuggers({ROUNDING["title"]: [test]}, [idea(ROUNDING["title"], INVOICE, 6)], otherwise)


def _commit(repository, files, message):
    """The same files on the same parent give the same id, on any machine."""
    with pytest.MonkeyPatch.context() as patch:
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "Ada")
            patch.setenv(f"GIT_{role}_EMAIL", "ada@example.com")
            patch.setenv(f"GIT_{role}_DATE", "2026-01-05T12:00:00Z")
        return repository.commit(files, message=message)


def build(folder):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("GIT_")]:
            patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        repository = Repository(folder)
        _commit(repository, _START, "Add up invoices")
        repository.git("branch", "start")
        for branch, (start, files) in _BRANCHES.items():
            repository.git("checkout", "-b", branch, start)
            _commit(repository, files, "Change the billing")
        switch(repository, "start")
    return repository


def base_of(branch):
    return "proving" if branch.endswith("-push") else "start"


def switch(repository, branch):
    """Makes that branch the change under review, from `feature` to `main`."""
    repository.git("checkout", "-B", "feature", branch)
    repository.git("branch", "--force", "main", base_of(branch))
