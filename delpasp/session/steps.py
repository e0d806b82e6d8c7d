"""One transition of a session."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, is_dataclass
from itertools import chain
from typing import Any

from delpasp.language.clauses import Clause
from delpasp.language.directives import Statement, write
from delpasp.session.dialogue import Record, narrate
from delpasp.session.messages import Message
from delpasp.session.state import Change, Denier, State, Status

_ALWAYS_LISTED = ("added", "withdrawn", "preferences")


@dataclass(frozen=True, repr=False)
class Step:
    rule: str
    """`t1` to `t14`."""
    state: State
    """The state after the step."""
    messages: tuple[Message, ...] = ()
    change: Change = field(default_factory=Change)
    """For t9, the change that was refused."""
    deniers: tuple[Denier, ...] = ()
    """The deniers that the step found, or dealt with."""
    client_withholds: bool = False
    """The session ended here because the next question would have held a private clause of the client."""
    told: tuple[str, ...] = ()
    """The facts that joined the context."""

    def record(self) -> Record:
        """The step as it stands in a transcript."""
        changes = ((name, items) for name, items in self.change._asdict().items() if items or name in _ALWAYS_LISTED)
        return {
            "rule": self.rule,
            "messages": [_message_record(message, n) for n, message in enumerate(self.messages)],
            **{name: list(map(statement_record, items)) for name, items in changes},
            **({"client_withholds": True} if self.client_withholds else {}),
            **({"told": list(self.told)} if self.told else {}),
            **({"is_distrusted": True} if self.state.distrusts(self.change) else {}),
            **({"keeps_rules": True} if self.rule == "t2" and not self.state.claims else {}),
            **({"outcome": self.state.status.value} if self.state.status else {}),
            "deniers": [{"argument": str(one.argument), "against": str(one.line[-1])} for one in self.deniers],
        }

    def __repr__(self) -> str:
        return narrate(self.record())


def lasting_change(steps: Iterable[Step]) -> Change:
    """What all of the steps come to, less what was thrown away by a new start, taken back, or never agreed on."""
    kept: list[list[list[Any]]] = []
    case: list[Change] = []
    for step in steps:
        case.append(step.change)
        if step.state.status is Status.AGREED:
            undone = {*step.change.restored, *step.change.needless}
            kept += [[[one for one in items if one not in undone] for items in change] for change in case]
        if step.state.status or step.rule == "t11":
            case = []
    return Change(*(tuple(dict.fromkeys(chain.from_iterable(parts))) for parts in zip(*kept, strict=True)))


def statement_record(statement: Statement) -> str:
    """A rule that is gained or lost as a whole keeps its label, which priorities refer to."""
    is_whole = isinstance(statement, Clause) and not statement.is_ground
    return write(statement)[:-1] if is_whole else str(statement)


def _message_record(message: Message, position: int) -> Record:
    topic = getattr(message, "topic", None)
    names_query = message.kind in ("query", "goals-question", "rules-question", "answers-question")
    about = {"query": topic.query} if topic and names_query else {}
    return {"from": ("client", "expert")[position % 2], "kind": message.kind, **about, **_plain(message)}


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        items = ((one.name, getattr(value, one.name)) for one in fields(value))
        return {name: _plain(item) for name, item in items if name != "topic" and (item or name != "expert")}
    return list(map(_plain, value)) if isinstance(value, tuple) else value
