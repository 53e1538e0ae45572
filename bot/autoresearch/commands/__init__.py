"""One folder per command, holding its rules, prompts and reports."""
