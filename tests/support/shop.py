"""A small project, a change to it, and what a model might say about that change. No scanner objects to it."""

from tests.support.panel import claim

BEFORE = {
    "shop/cart.py": """\
from shop.tax import tax_on


def total(items):
    amount = sum(item.price for item in items)
    return amount + tax_on(amount)


def describe(items):
    names = [item.name for item in items]
    names.sort()
    joined = ", ".join(names)
    return joined or "empty"


def first(items):
    return items[0]
""",
    "shop/tax.py": "def tax_on(amount):\n    return amount // 5\n",
    "README.md": "# Shop\n",
}
AFTER = {
    "shop/cart.py": BEFORE["shop/cart.py"].replace(
        "    return amount + tax_on(amount)\n",
        "    average = amount / len(items)\n    return amount + tax_on(amount), average\n",
    ),
    "shop/orders.py": """\
def find(db, name):
    query = "name = '" + name + "'"
    return db.where(query)


def page(rows, number):
    start = number * 20
    return rows[start : start + 20]
""",
}

DIVISION = claim(
    "shop/cart.py",
    "average = amount / len(items)",
    "An empty cart divides by zero",
    line=6,
    replacement="    average = amount / len(items) if items else 0",
)
INJECTION = claim(
    "shop/orders.py",
    '''query = "name = '" + name + "'"''',
    "The name is pasted into SQL",
    severity="CRITICAL",
    category="security",
    cwe=89,
)
PAGING = claim("shop/orders.py", "start = number * 20", "The first page is skipped", severity="MEDIUM")
OUTSIDE_HUNKS = claim("shop/cart.py", "return items[0]", "Callers now pass an empty list", severity="MEDIUM")
