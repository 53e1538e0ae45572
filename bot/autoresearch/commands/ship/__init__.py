"""ship: one verdict from the other gates and a checklist."""
