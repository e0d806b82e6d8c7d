"""The expert's side of a session.

replies      the reply to each question
sitting      what it reasons with for one topic, and what it may show
moves        what it may send, which `strategies` and `informed` choose among
corrections  its replies where the two sides hold different clauses
teaching     its goals, its rules and its answers to many queries
"""

from delpasp.session.expert.replies import STRATEGIES, Expert, named_strategy
from delpasp.session.messages import QuestionError

__all__ = ["STRATEGIES", "Expert", "QuestionError", "named_strategy"]
