"""What the personas are told about a codebase, worked out from outlines with no model."""

from autoresearch.evidence.knowledge.components import component_of
from autoresearch.evidence.knowledge.knowledge import Knowledge

__all__ = ["Knowledge", "component_of"]
