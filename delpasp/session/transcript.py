"""The record of a session as JSON data, which later releases can still read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from delpasp.errors import DataError, printable
from delpasp.language.source import FilePath, open_text
from delpasp.session.dialogue import narrate_all
from delpasp.session.messages import Message, Query, Topic
from delpasp.session.state import Step

FORMAT_VERSION = 1
Record = dict[str, Any]


def _lists(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _lists(item) for key, item in value.items() if key != "topic"}
    return list(map(_lists, value)) if isinstance(value, tuple) else value


def message_record(message: Message, position: int) -> Record:
    fields = {"query": message.topic.query} if isinstance(message, Query) else _lists(asdict(message))
    return {"from": ("client", "expert")[position % 2], "kind": message.kind, **fields}


def step_record(step: Step) -> Record:
    return {
        "rule": step.rule,
        "messages": [message_record(message, n) for n, message in enumerate(step.messages)],
        **{name: list(map(str, items)) for name, items in step.change._asdict().items()},
        **({"client_withholds": True} if step.client_withholds else {}),
        "deniers": [{"argument": str(one.argument), "against": str(one.line[-1])} for one in step.deniers],
    }


def _clauses_sent(message: Record) -> Iterator[str]:
    for part in (message.get(name) or {} for name in ("argument", "point", "denier_point")):
        yield from part.get("support", ())
    yield from (message.get("argument") or {}).get("rules", ())
    yield from message.get("missing", ())
    yield from message.get("spared", ())


def session_record(topic: Topic, steps: Iterable[Step], outcome: str, answer: str) -> Record:
    records = list(map(step_record, steps))
    replies = [message for step in records for message in step["messages"][1::2]]
    kept = records if outcome == "agreed" else []
    summary = {
        "questions": len(replies),
        "arguments_sent": sum("argument" in reply for reply in replies),
        "clauses_sent": len({clause for reply in replies for clause in _clauses_sent(reply)}),
        "clauses_added": sum(len(step["added"]) for step in kept),
        "clauses_withdrawn": sum(len(step["withdrawn"]) for step in kept),
    }
    about = {"query": topic.query, "context": list(topic.context), "strategy": topic.strategy}
    return {
        "format_version": FORMAT_VERSION,
        **about,
        "outcome": outcome,
        "answer": answer,
        "summary": summary,
        "steps": records,
    }


class Transcript(dict[str, Any]):
    """A session's JSON object, which prints as the dialogue."""

    def __str__(self) -> str:
        return narrate_all(self)


def load_transcript(path: FilePath) -> Transcript:
    """Read what `delpasp session --json` printed."""
    import json

    name = printable(str(path))
    with open_text(path) as file:
        try:
            transcript = Transcript(json.load(file))
            if transcript["format_version"] > FORMAT_VERSION:
                raise DataError(f"{name} is from a later release of delpasp; upgrade to read it")
            str(transcript)
        except (ValueError, TypeError, LookupError, RecursionError) as error:
            raise DataError(f"{name} is not a session's transcript ({printable(repr(error))})") from None
    return transcript
