"""Where commands try things out: checkouts, test runs, and edits that a model proposes."""
