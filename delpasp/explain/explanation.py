"""Moved to `delpasp.render`."""

from delpasp.render.explanation import Explanation, Tree, explain

__all__ = ["Explanation", "Tree", "explain"]
