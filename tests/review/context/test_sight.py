"""What the lead is shown beside the diff, and what its tools tell it."""

import pytest

from tests.fakes.model import ToolCall

TOKEN = "ghp_" + "Zq7rT2xK9mW4bN6vC1hJ8sD3fL5gP0yA2eUi"
FILLER = "".join(f"\n\ndef unrelated_{n}():\n    return {n}\n" for n in range(3_000))


def context(cli, model):
    assert cli("review", "--gates", "predict").status == 0
    return model.requests[0].context


@pytest.mark.parametrize(
    ("base", "change"),
    [
        (
            {
                "shop/__init__.py": "from shop.rates import rate_for\n",
                "shop/rates.py": "def rate_for(x):\n    return CALLED\n",
            },
            {"app.py": "from shop import rate_for\n\ndef price(x):\n    return rate_for(x)\n"},
        ),
        (
            {"src/rates.ts": "export function rateFor(x) {\n  return CALLED;\n}\n"},
            {"src/app.ts": "import { rateFor } from './rates';\nexport const price = (x) => rateFor(x);\n"},
        ),
        (
            {"pkg/rates.go": "package pkg\n\nfunc rateFor(x int) int {\n\treturn CALLED\n}\n"},
            {"pkg/app.go": "package pkg\n\nfunc Price(x int) int {\n\treturn rateFor(x)\n}\n"},
        ),
    ],
)
def test_it_sees_what_the_new_code_calls(cli, repo, model, base, change):
    repo.on_main(base | {"other/rates.py": "def rate_for(x):\n    return NAMESAKE\n"})
    repo.commit(change)
    text = context(cli, model)
    assert ("return CALLED" in text, "NAMESAKE" in text) == (True, False)


def test_it_sees_a_caller_whose_suffix_is_another_of_the_same_language(cli, repo, model):
    rates = "def rate_for(x)\n  x * {}\nend\n"
    repo.on_main({"lib/rates.rb": rates.format(2), "lib/bill.rake": "def bill\n  rate_for(CALLER)\nend\n"})
    repo.commit({"lib/rates.rb": rates.format(3)})
    assert "rate_for(CALLER)" in context(cli, model)


def test_it_sees_the_callers_the_tests_and_the_purpose(cli, repo, model):
    callers = {
        f"shop/a{n}.py": f"from shop.tax import tax_on\n\ndef fee{n}():\n    return tax_on({n})\n"
        for n in range(6)
    }
    test = "from shop.tax import tax_on\n\ndef test_fifth():\n    assert tax_on(10) == 2\n"
    repo.on_main(callers | {"tests/test_tax.py": test})
    repo.commit({"shop/tax.py": "def tax_on(amount):\n    return amount // 4\n"}, message="Raise the rate")
    text = context(cli, model)
    assert [part in text for part in ("return tax_on(0)", "assert tax_on(10) == 2", "Raise the rate")] == [
        True
    ] * 3


def test_a_short_file_is_shown_whole(cli, repo, model):
    repo.edit("shop/cart.py", "amount + tax_on", "amount - tax_on")
    assert "return items[0]" in context(cli, model)


def test_of_a_long_file_it_sees_only_what_bears_on_the_change(cli, repo, model):
    ends = "def helper():\n    return CALLED\n", "\n\ndef user():\n    return changed() + USER\n"
    repo.on_main({"big.py": f"{ends[0]}{FILLER}\n\ndef changed():\n    return 1 + 1\n{FILLER}{ends[1]}"})
    repo.edit("big.py", "1 + 1", "helper()")
    text = context(cli, model)
    assert ("CALLED" in text, "USER" in text, "unrelated_1500" in text) == (True, True, False)


def test_a_secret_in_related_code_is_masked(cli, repo, model):
    repo.on_main({"shop/tax.py": f"def tax_on(amount):\n    return fetch('{TOKEN}')\n"})
    repo.edit("shop/cart.py", "amount + tax_on", "amount - tax_on")
    text = context(cli, model)
    assert ("return fetch(" in text, TOKEN in text) == (True, False)


@pytest.mark.parametrize(
    ("asked", "told"),
    [
        ({"line": 4}, "Round down, as the law says"),
        ({"line": 2, "before_change": True}, "Round down, as the law says"),
        ({"line": 1}, "The change adds that line"),
        ({"line": 99}, "no such line"),
        ({"line": 1, "path": "--output=x"}, "no text file"),
    ],
)
def test_a_lines_history_gives_messages_and_no_old_code(cli, repo, panel, model, asked, told):
    repo.git("checkout", "main")
    repo.commit({"shop/tax.py": "def tax_on(amount):\n    return OLD_CODE\n"})
    repo.commit(
        {"shop/tax.py": "def tax_on(amount):\n    return amount // 6\n"},
        message=f"Round down, as the law says\n\n{TOKEN}",
    )
    repo.git("checkout", "-B", "feature")
    repo.commit({"shop/tax.py": "RATE = 6\n\n" + repo.read("shop/tax.py")})
    call = ToolCall("line_history", {"path": "shop/tax.py", **asked})
    model.script = lambda request: call if request.turns == 1 else panel(request)
    cli("review", "--gates", "predict")
    (result,) = model.requests[-1].tool_results
    assert (told in result, "OLD_CODE" in result, TOKEN in result) == (True, False, False)


def test_nothing_is_added_from_ignored_paths(cli, repo, model):
    repo.configure("paths: {ignore: [shop/tax.py]}")
    repo.edit("shop/cart.py", "amount + tax_on", "amount - tax_on")
    assert "amount // 5" not in context(cli, model)
