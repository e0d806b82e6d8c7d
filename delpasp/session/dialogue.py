"""A transcript in words: who says what, which rule fired, and what the client gained and lost."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from delpasp.errors import printable

Record = Mapping[str, Any]

TITLES = {
    "t1": "The client asks, and the expert justifies its answer",
    "t2": "The justification is undefeated for the client",
    "t3": "The client has objections",
    "t4": "A preference removes an objection",
    "t5": "A preference leaves an objection standing",
    "t6": "The expert answers an objection",
    "t7": "A question is no longer needed",
    "t8": "The expert corrects the client",
    "t9": "The client refuses a change",
}
_DECLINED = {"no-opinion": "The expert has no opinion", "withheld": "The expert withholds its reply"}
_ENDINGS = {
    "agreed": "Agreed. The client now answers",
    "no-opinion": "No opinion. The client is unchanged, and answers",
    "rejected": "Rejected. The client is unchanged, and answers",
    "withheld": "Withheld. The client is unchanged, and answers",
}
_ORDERS = {"grt": "The first is stronger.", "les": "The second is stronger.", "unr": "Neither is stronger."}
_SHOWN = 12
_WIDTH = 300


def _listed(items: Sequence[str], form: str = "  {}.") -> Iterator[str]:
    yield from (form.format(_cut(item)) for item in items[:_SHOWN])
    if len(items) > _SHOWN:
        yield f"  and {len(items) - _SHOWN:,} more, which --json lists"


def _cut(text: str) -> str:
    return text if len(text) <= _WIDTH else f"{text[:_WIDTH]}..."


def _argument(case: Record) -> str:
    return f"{case['claim']} {{{'; '.join(case['rules'])}}}"


def _because(case: Record) -> Iterator[str]:
    yield f"{case['claim']}, because"
    yield from _listed([*case["rules"], *case["support"]])


def _speech(message: Record, asked: Record) -> Iterator[str]:
    match message["kind"]:
        case "query":
            yield f"{message['query']}?"
        case "preference-question":
            yield "How do these compare?"
            yield from _listed([_argument(message["attacker"]), _argument(message["attack"]["point"])], "  {}")
        case "denier-question":
            yield "What defeats this?"
            yield from _listed([_argument(message["denier"])], "  {}")
        case "review":
            yield "Which of these do you hold?"
            yield from _listed(message["clauses"])
        case "justification" | "defeater":
            yield from _because(message["argument"])
        case "preference":
            yield _ORDERS[message["preference"]]
        case "correction":
            yield "I do not hold" if message["denied"] else "That fails, because"
            yield from _listed(message["denied"] or message["missing"])
        case "holdings":
            yield "Of those:"
            words = (
                {True: "I hold", False: "I do not hold", None: "I will not say:"}[held] for held in message["held"]
            )
            yield from _listed([f"{word} {clause}" for word, clause in zip(words, asked["clauses"], strict=False)])
        case "no-opinion":
            yield "I warrant neither that nor its opposite."
        case _:
            yield "I cannot say without revealing something private."


def _block(label: str, lines: Iterable[str]) -> Iterator[str]:
    for n, line in enumerate(lines):
        yield f"    {'' if n else label:<13}{printable(line)}"


def title(step: Record) -> str:
    last = step["messages"][-1] if step["messages"] else {}
    is_withheld = None in last.get("held", ()) and not (step["withdrawn"] or step["rule"] == "t9")
    return _DECLINED.get("withheld" if is_withheld else last.get("kind", ""), TITLES[step["rule"]])


def narrate(step: Record) -> str:
    lines = [f"{step['rule']}  {title(step)}"]
    messages = step["messages"]
    for n, message in enumerate(messages):
        lines += _block(f"{message['from']}:", _speech(message, messages[n - 1]))
    if step["rule"] in ("t3", "t7"):
        for denier in step["deniers"][:_SHOWN]:
            lines += _block("objection:" if step["rule"] == "t3" else "dropped:", [_cut(denier["argument"])])
        lines += _block("", [f"and {len(step['deniers']) - _SHOWN} more"] * (len(step["deniers"]) > _SHOWN))
    gains, loses = ("would gain:", "would lose:") if step["rule"] == "t9" else ("gains:", "loses:")
    lines += _block(gains, _listed([*step["added"], *step["preferences"]], "{}."))
    lines += _block(loses, _listed(step["withdrawn"], "{}."))
    return "\n".join(lines)


def conclusion(session: Record) -> str:
    counts = session["summary"]
    ending = f"{_ENDINGS[session['outcome']]} {printable(session['query'])}: {session['answer'].upper()}"
    return (
        f"{ending}\nQuestions: {counts['questions']}. Arguments sent: {counts['arguments_sent']}. "
        f"Clauses sent: {counts['clauses_sent']}, gained: {counts['clauses_added']}, "
        f"withdrawn: {counts['clauses_withdrawn']}."
    )


def narrate_all(session: Record) -> str:
    return "\n\n".join([*map(narrate, session["steps"]), conclusion(session)])
