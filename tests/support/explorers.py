"""A script for the fake model that plays scenario, probe and improve."""

import re
from collections import Counter

from tests.fakes.model import ToolCall

ROLES = {"scenario explorer": "scenario", "requirement prober": "probe", "product researcher": "improve"}
FIRST = {"path": "shop/cart.py", "line": 17, "quote": "return items[0]"}
TAX = {"path": "shop/tax.py", "line": 2, "quote": "return amount // 5"}
INVENTED = {"path": "shop/cart.py", "line": 3, "quote": "apply_coupon(items)"}


def explorer(request):
    """scenario, probe or improve. None for another command's request."""
    found = re.match(r"# Role: (.+)", request.system)
    return ROLES.get(found[1]) if found else None


def _item(title, usual, fields):
    return {"title": title, "kind": "new", "of": "", **usual, **fields}


def case(title, **fields):
    steps = {"given": "a cart with no items", "when": "its first item is asked for", "then": "there is none"}
    usual = {"dimension": "validation", "risk": "It raises IndexError.", "severity": "HIGH"}
    return _item(title, steps | usual | {"handling": "unknown", "citation": None}, fields)


def constraint(title, **fields):
    return _item(title, {"persona": "domain", "citation": None, "basis": "stated"}, fields)


def conflict(title, **fields):
    return _item(title, {"persona": "contradictions", "citation": None, "way_out": "Choose one."}, fields)


def question(title, **fields):
    usual = {"stakes": "It decides the design.", "suggestion": "No", "blocking": False}
    return _item(title, usual | {"persona": "user", "citation": None}, fields)


def findings(constraints=(), conflicts=(), questions=(), answers=()):
    return {"constraints": constraints, "conflicts": conflicts, "questions": questions, "answers": answers}


def answer(name, author, quote, decision):
    return {"question": name, "author": author, "quote": quote, "decision": decision}


def improvement(title, code=(), issues=(), urls=(), **fields):
    usual = {"problem": "Every order is taxed at 20%.", "proposal": "Look the rate up by country."}
    sources = {"code": code, "issues": issues, "urls": urls}
    return _item(title, usual | {"impact": "blocks", "effort": "small", "sources": sources}, fields)


def research(*improvements):
    return {"improvements": improvements, "prd": None}


def read(citation):
    return ToolCall("read_lines", {"path": citation["path"], "start": 1, "end": citation["line"]})


PRD = {
    "problem": "Shops that sell abroad charge the wrong tax.",
    "stories": ["A shop owner sets a rate for each country, so that invoices are right."],
    "requirements": ["The rate follows the buyer's country."],
    "non_goals": ["Filing returns."],
    "acceptance": ["An order to Germany is taxed at 19%."],
    "approach": "Pass the country to `tax_on`.",
    "measures": ["No corrected invoices."],
    "risks": [],
    "questions": [],
    "sources": {},
}
NOTHING = {"scenario": {"cases": []}, "probe": findings(), "improve": research()}
USUAL = {
    "scenario": [{"cases": [case("The cart is empty", citation=FIRST, handling="mishandled")]}],
    "probe": [
        findings(
            [constraint("Tax is a fifth, rounded down.", basis="code", citation=TAX)],
            questions=[question("Is tax refunded too?")],
        )
    ],
    "improve": [[read(TAX), research(improvement("Tax by country", code=[TAX]))]],
}


class ScriptedExplorers:
    """Plays each command's rounds in order, and then finds nothing, so that every run saturates.

    `model.script = ScriptedExplorers()` finds one thing in the shop for each command.
    `ScriptedExplorers(probe=[findings(...), ...])` gives the rounds. A round is any reply of the fake's,
    or a list of them, one for each turn. `answers` is what probe finds in a thread, and `prd` what improve
    writes. Rounds are counted over the script's life. Requests of other commands go to `otherwise`.
    """

    def __init__(self, otherwise=None, answers=(), prd=PRD, **rounds):
        self.rounds = USUAL | rounds
        self.answers, self.prd = answers, prd
        self._otherwise = otherwise
        self._played = Counter()

    def __call__(self, request):
        name = explorer(request)
        if name is None:
            return self._otherwise(request)
        if "\n# Find the answers\n" in request.question:
            return findings(answers=self.answers)
        if "\n# Write its PRD\n" in request.question:
            return research() | {"prd": self.prd}
        turn = sum(message["role"] == "assistant" for message in request.body["messages"])
        self._played[name] += turn == 0
        played = self.rounds[name][self._played[name] - 1 :]
        round = played[0] if played else NOTHING[name]
        return round[turn] if isinstance(round, list) else round
