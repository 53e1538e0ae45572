"""probe: eight personas question a requirement, until it yields no more constraints."""
