"""The old name, until its users have moved."""

from delpasp.engine.answers import AnswerCache as Reasoner
from delpasp.engine.answers import Finding

__all__ = ["Finding", "Reasoner"]
