"""What a model gate is shown, and the checks on what it claims."""
