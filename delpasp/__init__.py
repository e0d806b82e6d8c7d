"""Defeasible Logic Programming on clingo, with sessions in which a client agent learns from an expert."""

from delpasp.agent import Agent, Result
from delpasp.dialectics.criteria import Criterion
from delpasp.dialectics.dialectic import Answer
from delpasp.errors import (
    DataError,
    DelpError,
    DelpSyntaxError,
    ExpertError,
    LimitError,
    ProgramError,
    TimeLimitError,
)
from delpasp.language.clauses import Argument, Clause
from delpasp.language.spelling import Literal
from delpasp.loading import load, parse

__version__ = "0.1.0"
__all__ = [
    "Agent",
    "Answer",
    "Argument",
    "Clause",
    "Criterion",
    "DataError",
    "DelpError",
    "DelpSyntaxError",
    "ExpertError",
    "LimitError",
    "Literal",
    "ProgramError",
    "Result",
    "TimeLimitError",
    "load",
    "parse",
]
