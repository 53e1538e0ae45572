from datetime import UTC, datetime

import pytest
import yaml
from markdown_it import MarkdownIt

from autoresearch.repo.symbols.outline import outline_of
from autoresearch.review.context.knowledge.components import component_of
from autoresearch.review.context.knowledge.knowledge import Knowledge

SHOP = {
    "shop/api/users.py": """\
from flask import request
from shop.db.users import User, find
@app.get("/users/<id>")
@login_required
def show(id) -> User | None:
    return find(id)
@app.post("/export")
def export():
    name = request.form["name"]
    os.system("zip " + name)
""",
    "shop/db/users.py": """\
class User(db.Model):
    id = Column(primary_key=True)
    def check_password(self): pass
def find(id): pass
""",
    "shop/text.py": "def title(): pass\n",
    "README.md": "",
}
NEIGHBOURS = {"jobs/sync.py": "from shop.db import users\ndef sync(): users.find(1)\n"}
DIGEST = """\
Possible flow at shop/api/users.py:10: request.form -> name -> os.system (shell; validation not examined)
Route at shop/api/users.py:3: GET /users/<id> (its declaration names login_required)
Route at shop/api/users.py:7: POST /export
Cluster shop/api involves: HTTP input, shell calls
Cluster shop/db involves: secrets
shop/db/users.py is imported by jobs/sync.py, shop/api/users.py"""


def knowledge(scope: dict[str, str], neighbours: dict[str, str] = NEIGHBOURS) -> Knowledge:
    return Knowledge(
        *({path: outline_of(path, files[path]) for path in files} for files in (scope, neighbours))
    )


def files(known: Knowledge, scope: tuple[str, ...] = ("shop/**",)) -> dict[str, str]:
    return known.files(commit="1234567", scope=scope, at=datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC))


def table(known: Knowledge, heading: str) -> list[str]:
    """The rows under a heading as a Markdown reader sees them, the header first."""
    section = "".join(files(known).values()).split(f"## {heading}\n")[1].split("\n## ")[0]
    rows: list[list[str]] = []
    for token in MarkdownIt().enable("table").parse(section):
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline" and token.level > 1:
            assert {child.type for child in token.children} <= {"text", "code_inline"}
            rows[-1].append("".join(child.content for child in token.children))
    return [" ; ".join(row) for row in rows]


TABLES = {
    "Functions": [
        "File ; Function ; Signature ; Lines ; Calls ; Called By",
        "shop/api/users.py ; show ; def show(id) -> User | None ; 3-6 ; get, login_required, User, find ; -",
        "shop/api/users.py ; export ; def export() ; 7-10 ; post, system ; -",
        "shop/db/users.py ; User.check_password ; def check_password(self) ; 3-3 ; - ; -",
        "shop/db/users.py ; find ; def find(id) ; 4-4 ; - ; jobs/sync.py:2, shop/api/users.py:6",
        "shop/text.py ; title ; def title() ; 1-1 ; - ; -",
    ],
    "Classes & Types": [
        "File ; Name ; Kind ; Key Properties ; Methods",
        "shop/db/users.py ; User ; class ; id ; check_password",
    ],
    "Routes / Endpoints": [
        "Method ; Path ; File ; Handler ; Auth Required ; Input",
        "GET ; /users/<id> ; shop/api/users.py:3 ; show ; names login_required ; param:id",
        "POST ; /export ; shop/api/users.py:7 ; export ; unknown ; request.form",
    ],
    "Models / Database": [
        "Name ; File ; Fields ; Indexes ; Relations",
        "User ; shop/db/users.py:1 ; id ; id (pk) ; -",
    ],
    "Import Graph": [
        "File ; Imports From ; Symbols",
        "jobs/sync.py ; shop/db/users.py ; users",
        "shop/api/users.py ; shop/db/users.py ; User, find",
    ],
    "Call Graph": [
        "Caller ; Callee ; File:Line ; Type",
        "GET /users/<id> ; show ; shop/api/users.py:3 ; route handler",
        "POST /export ; export ; shop/api/users.py:7 ; route handler",
        "sync ; find ; jobs/sync.py:2 ; call from outside the scope",
        "show ; User ; shop/api/users.py:5 ; type use",
        "show ; find ; shop/api/users.py:6 ; call",
    ],
    "Data Flows": [
        "Source ; Transform ; Sink ; Risk Areas",
        "request.form ; through name ; os.system at shop/api/users.py:10 ; command injection",
    ],
    "Clusters": [
        "Cluster ; Files ; Key Entities ; External Deps ; Risk Areas",
        ". ; README.md ; - ; - ; -",
        "shop ; text.py ; title ; - ; -",
        "shop/api ; users.py ; show, export ; flask ; HTTP input, shell calls",
        "shop/db ; users.py ; find, User ; - ; secrets",
    ],
}


@pytest.mark.parametrize("heading", TABLES)
def test_tables(heading):
    assert table(knowledge(SHOP), heading) == TABLES[heading]


def test_counts():
    assert (knowledge(SHOP).entities, knowledge(SHOP).clusters) == (6, 4)


def test_front_matter_survives_any_scope():
    scope = ("*.py", 'a: "b"\n---\n')
    found = {
        name: yaml.safe_load(text.split("---\n")[1]) for name, text in files(knowledge(SHOP), scope).items()
    }
    assert found == {
        "codebase-analysis.md": {
            "commit_hash": "1234567",
            "analyzed_at": "2026-01-02T03:04:05+00:00",
            "scope": list(scope),
            "files_analyzed": 4,
        },
        "dependency-map.md": {"commit_hash": "1234567"},
        "component-clusters.md": {"commit_hash": "1234567"},
    }


def test_an_empty_scope_says_so():
    assert all(text.endswith("\n\nNone seen.\n") for text in files(knowledge({})).values())


def test_markup_in_a_path_or_signature_stays_text():
    known = knowledge({"a|<b>\n.py": 'def f(a="`|<img>"): pass'})
    assert table(known, "Functions")[1:] == ['a|<b> .py ; f ; def f(a="`|<img>") ; 1-1 ; - ; -']


def test_a_long_cell_is_capped():
    callers = "".join(f"def c{number}(): f()\n" for number in range(20))
    row = table(knowledge({"a.py": f"def f(): pass\n{callers}"}), "Functions")[1]
    assert row.endswith(" ; c0, c1, c2, c3, c4, c5, c6, c7 and 12 more")


def test_the_digest_leads_with_what_matters_in_any_order_of_input():
    backwards = dict(reversed(SHOP.items()))
    assert knowledge(SHOP).digest(SHOP, 1000) == knowledge(backwards).digest(backwards, 1000) == DIGEST


@pytest.mark.parametrize(("limit", "lines"), [(len(DIGEST), 6), (len(DIGEST) - 1, 5), (10, 0)])
def test_the_digest_is_cut_at_a_line(limit, lines):
    assert knowledge(SHOP).digest(SHOP, limit) == "\n".join(DIGEST.split("\n")[:lines])


def test_the_digest_may_have_nothing_to_say():
    assert knowledge(SHOP).digest(["shop/text.py", "README.md", "unknown.py"], 1000) == ""


def test_risk_puts_exposed_code_first_and_tests_last():
    known = knowledge(SHOP | {"tests/test_users.py": SHOP["shop/api/users.py"]})
    order = ["shop/api/users.py", "shop/db/users.py", "shop/text.py", "unknown.yml", "tests/test_users.py"]
    risks = [known.risk(path) for path in order]
    assert risks == sorted(set(risks), reverse=True)
    assert known.risk("README.md") == risks[-1]


@pytest.mark.parametrize(
    ("path", "component"),
    [
        ("setup.py", "."),
        ("src/a.c", "src"),
        ("src/shop/cart/rules/tax.py", "src/shop/cart"),
        ("packages/web/src/forms/inputs/a.ts", "packages/web/src/forms"),
        ("src/main/java/com/acme/shop/cart/Cart.java", "src/main/java/com/acme/shop/cart"),
    ],
)
def test_component_of(path, component):
    assert component_of(path) == component
