"""What the personas are told about a codebase, worked out from outlines with no model."""

from autoresearch.review.context.knowledge.components import component_of
from autoresearch.review.context.knowledge.knowledge import Knowledge

__all__ = ["Knowledge", "component_of"]
