"""Defeasible Logic Programming on clingo, with sessions in which a client agent learns from an expert."""

from importlib import import_module
from typing import TYPE_CHECKING

from delpasp.errors import (
    DataError,
    DelpError,
    DelpSyntaxError,
    ExpertError,
    FileChangedError,
    LimitError,
    ProgramError,
    TimeLimitError,
)

if TYPE_CHECKING:
    from delpasp import examples
    from delpasp.agent import Agent
    from delpasp.consultation import Outcome, Session, consult
    from delpasp.decisions import Decisions
    from delpasp.engine.dispute import Answer, Criterion
    from delpasp.language.clauses import Argument, Clause
    from delpasp.language.spelling import Literal
    from delpasp.loading import load, parse
    from delpasp.queries import Result
    from delpasp.render.explanation import Explanation
    from delpasp.render.tree import Tree
    from delpasp.session.expert.moves import Move, Strategy
    from delpasp.session.state import Change, State, Status
    from delpasp.session.steps import Step
    from delpasp.session.transcript import Transcript, load_transcript

__version__ = "0.2.0"

_ON_DEMAND = {
    "agent": ("Agent",),
    "engine.dispute": ("Answer", "Criterion"),
    "language.clauses": ("Argument", "Clause"),
    "language.spelling": ("Literal",),
    "loading": ("load", "parse"),
    "queries": ("Result",),
    "decisions": ("Decisions",),
    "render.explanation": ("Explanation",),
    "render.tree": ("Tree",),
    "consultation": ("Outcome", "Session", "consult"),
    "session.expert.moves": ("Move", "Strategy"),
    "session.state": ("Change", "State", "Status"),
    "session.steps": ("Step",),
    "session.transcript": ("Transcript", "load_transcript"),
}


def __getattr__(name: str) -> object:
    """Decisions, explanations and sessions are imported when they are first used, so that a query starts sooner."""
    if name == "examples":
        return import_module("delpasp.examples")
    for module, names in _ON_DEMAND.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(f"delpasp.{module}"), name))
    raise AttributeError(f"module 'delpasp' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


__all__ = [
    "Agent",
    "Answer",
    "Argument",
    "Change",
    "Clause",
    "Criterion",
    "DataError",
    "Decisions",
    "DelpError",
    "DelpSyntaxError",
    "ExpertError",
    "Explanation",
    "FileChangedError",
    "LimitError",
    "Literal",
    "Move",
    "Outcome",
    "ProgramError",
    "Result",
    "Session",
    "State",
    "Status",
    "Step",
    "Strategy",
    "TimeLimitError",
    "Transcript",
    "Tree",
    "consult",
    "examples",
    "load",
    "load_transcript",
    "parse",
]
