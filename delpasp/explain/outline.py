"""Moved to `delpasp.render`."""

from delpasp.render.outline import PLAIN_BRANCHES

__all__ = ["PLAIN_BRANCHES"]
