"""The record of a session as JSON data, which later releases can still read."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import Any

from delpasp.errors import DataError, expect, printable
from delpasp.language.source import FilePath, open_text
from delpasp.language.terms import Lit
from delpasp.session.contents import read_claim
from delpasp.session.dialogue import Record, narrate_all
from delpasp.session.state import State, Status
from delpasp.session.steps import Step, lasting_change, statement_record

FORMAT_VERSION = 1
"""Keys have only ever been added, and the dialogue does without each of the later ones."""


def _clauses_sent(message: Record) -> Iterator[str]:
    for part in (message.get(name) or {} for name in ("argument", "point", "denier_point")):
        yield from part.get("support", ())
    yield from (message.get("argument") or {}).get("rules", ())
    for name in ("missing", "spared", "rules"):
        yield from message.get(name, ())


def _turn(state: State) -> Record:
    """How the facts that the expert was told changed its answer."""
    query = state.topic.query

    def answer(claim: Lit | None) -> str:
        return "undecided" if claim is None else "yes" if claim == read_claim(query) else "no"

    answers = {"without": answer(state.first_claims[query]), "with": answer(state.claims[query])}
    return {"query": query, "facts": list(state.unknown_facts), **answers}


def session_record(start: State, steps: Sequence[Step], ending: Record) -> dict[str, Any]:
    records = [step.record() for step in steps]
    replies = [message for step in records for message in step["messages"][1::2]]
    change, ends = lasting_change(steps), [step.state for step in steps if step.state.status]
    summary = {
        "questions": len(replies),
        "arguments_sent": sum("argument" in reply for reply in replies),
        "clauses_sent": len({clause for reply in replies for clause in _clauses_sent(reply)}),
        "clauses_added": len(change.added),
        "clauses_withdrawn": len(change.withdrawn),
        "preferences_added": len(change.preferences),
    }
    topic = start.topic
    return {
        "format_version": FORMAT_VERSION,
        "query": topic.query,
        "context": list(topic.context),
        "strategy": topic.strategy,
        # A name that was only taken from a file or a host is no part of what was said.
        "expert": start.approach.expert_name or next((end.declared_name for end in ends if end.declared_name), None),
        **ending,
        "turned": [_turn(end) for end in ends if end.status is Status.NEEDS_CONTEXT],
        "withdrawn": list(map(statement_record, change.withdrawn)),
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

    expect(path, str | os.PathLike, "the path of a transcript")
    name = printable(str(path))
    with open_text(path) as file:
        try:
            transcript = Transcript(json.load(file))
            if transcript["format_version"] > FORMAT_VERSION:
                raise DataError(f"{name} is from a later release of delpasp; upgrade to read it")
            str(transcript)
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            raise DataError(f"{name} is not a session's transcript ({printable(repr(error))})") from None
    return transcript
