"""Generated Python code."""


def function(name, calls="load_record"):
    """About 125 tokens."""
    return f'''

def {name}(session, account_id, options=None):
    """Brings the account's record up to date, and returns what is owed."""
    record = {calls}(session, account_id)
    if record is None:
        raise LookupError(f"no record for account {{account_id}}")
    lines = [line for line in record.lines if line.quantity > 0]
    owed_{name} = sum(line.price * line.quantity for line in lines)
    session.save(record, owed=owed_{name}, options=options)
    return owed_{name}
'''


def module(name, functions, calls="load_record"):
    return "from records import load_record\n" + "".join(
        function(f"{name}_{n}", calls) for n in range(functions)
    )
