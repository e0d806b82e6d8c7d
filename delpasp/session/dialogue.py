"""A transcript in words: who says what, which rule fired, and what the client gained and lost."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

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
_DENIERS = {"t3": "objection", "t7": "dropped"}
SHOWN = 12
"""How many items of a list are shown."""
_WIDTH = 300


class Speech(NamedTuple):
    """One message in words, which lead up to some clauses or some arguments."""

    words: str
    clauses: Sequence[str] = ()
    arguments: Sequence[str] = ()
    sent: str = ""
    """The argument that the clauses make up, if they do."""


def _listed(items: Sequence[str], form: str = "  {}.") -> Iterator[str]:
    yield from (form.format(cut(item)) for item in items[:SHOWN])
    if len(items) > SHOWN:
        yield f"  and {len(items) - SHOWN:,} more, which --json lists"


def cut(text: str) -> str:
    return text if len(text) <= _WIDTH else f"{text[:_WIDTH]}..."


def _argument(case: Record) -> str:
    return f"{case['claim']} {{{'; '.join(case['rules'])}}}"


def _speech(message: Record, asked: Record) -> Speech:
    match message["kind"]:
        case "query":
            return Speech(f"{message['query']}?")
        case "preference-question":
            pair = [_argument(message["attacker"]), _argument(message["attack"]["point"])]
            return Speech("How do these compare?", arguments=pair)
        case "denier-question":
            return Speech("What defeats this?", arguments=[_argument(message["denier"])])
        case "review":
            return Speech("Which of these do you hold?", message["clauses"])
        case "justification" | "defeater":
            case = message["argument"]
            return Speech(f"{case['claim']}, because", [*case["rules"], *case["support"]], sent=_argument(case))
        case "preference":
            return Speech(_ORDERS[message["preference"]])
        case "correction":
            denied = message["denied"]
            return Speech("I do not hold" if denied else "That fails, because", denied or message["missing"])
        case "holdings":
            words = (
                {True: "I hold", False: "I do not hold", None: "I will not say:"}[held] for held in message["held"]
            )
            return Speech("Of those:", [f"{word} {one}" for word, one in zip(words, asked["clauses"], strict=False)])
        case "no-opinion":
            return Speech("I warrant neither that nor its opposite.")
        case _:
            return Speech("I cannot say without revealing something private.")


def speeches(step: Record) -> Iterator[tuple[str, Speech]]:
    """Who says what."""
    messages = step["messages"]
    return ((message["from"], _speech(message, messages[n - 1])) for n, message in enumerate(messages))


def objections(step: Record) -> tuple[str, list[str]]:
    """The deniers that the client finds or drops without a message, and the word for one."""
    label = _DENIERS.get(step["rule"], "")
    return label, [denier["argument"] for denier in step["deniers"] if label]


def changes(step: Record) -> list[tuple[str, list[str]]]:
    """What the client gains and what it loses, each with its verb."""
    gains, loses = ("would gain", "would lose") if step["rule"] == "t9" else ("gains", "loses")
    return [(gains, [*step["added"], *step["preferences"]]), (loses, step["withdrawn"])]


def _block(label: str, lines: Iterable[str]) -> Iterator[str]:
    for n, line in enumerate(lines):
        yield f"    {'' if n else label:<13}{printable(line)}"


def title(step: Record) -> str:
    if step.get("client_withholds"):
        return "The client cannot ask without revealing something private"
    last = step["messages"][-1] if step["messages"] else {}
    is_withheld = None in last.get("held", ()) and not (step["withdrawn"] or step["rule"] == "t9")
    return _DECLINED.get("withheld" if is_withheld else last.get("kind", ""), TITLES[step["rule"]])


def narrate(step: Record) -> str:
    lines = [f"{step['rule']}  {title(step)}"]
    for speaker, speech in speeches(step):
        lines += _block(f"{speaker}:", [speech.words, *_listed(speech.clauses), *_listed(speech.arguments, "  {}")])
    label, deniers = objections(step)
    for denier in deniers[:SHOWN]:
        lines += _block(f"{label}:", [cut(denier)])
    lines += _block("", [f"and {len(deniers) - SHOWN} more"] * (len(deniers) > SHOWN))
    for verb, clauses in changes(step):
        lines += _block(f"{verb}:", _listed(clauses, "{}."))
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
