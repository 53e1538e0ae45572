"""What the personas are told about a codebase, worked out from outlines with no model."""
