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
    "t10": "The client tells the personal facts that bear on the query",
    "t11": "The expert is told facts that it did not know, and the session starts again",
    "t12": "The client learns the expert's rules",
    "t13": "An earlier agreement is undone, so the client asks about it again",
    "t14": "The client finds the cases on which the two differ",
}
_DECLINED = {
    "no-opinion": "The expert has no opinion",
    "withheld": "The expert withholds its reply",
    "needs-context": "With those facts, the expert answers otherwise",
}
_ENDINGS = {
    "agreed": "Agreed. The client now answers",
    "no-opinion": "No opinion. The client is unchanged, and answers",
    "rejected": "Rejected. The client is unchanged, and answers",
    "withheld": "Withheld. The client is unchanged, and answers",
    "needs-context": "More context is needed. The client is unchanged, and answers",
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
        case "unknown-facts":
            return Speech("I did not know", message["facts"])
        case "goals-question":
            return Speech(f"For {message['query']}, what do you look up of {', '.join(message['predicates'])}?")
        case "goals":
            return Speech("I look up" if message["goals"] else "Nothing.", message["goals"])
        case "rules-question":
            return Speech(f"Which of your rules bear on {message['query']}?")
        case "rules":
            statements = [text.removesuffix(".") for text in (*message["rules"], *message["directives"])]
            return Speech("These do" if statements else "None that I can send.", statements)
        case "answers-question" if message["literals"]:
            return Speech("Which of these do you decide?", message["literals"])
        case "answers-question":
            return Speech(f"Which {'more ' * bool(message['start'])}instances of {message['query']} do you decide?")
        case "answers":
            return Speech("I warrant" if message["warranted"] else "None.", message["warranted"])
        case "no-opinion":
            return Speech("I warrant neither that nor its opposite.")
        case _:
            return Speech("I cannot say without revealing something private.")


def speeches(step: Record) -> Iterator[tuple[str, Speech]]:
    """Who says what."""
    messages = step["messages"]
    yield from ((one["from"], _speech(one, messages[n - 1])) for n, one in enumerate(messages[: 2 * SHOWN]))
    if len(messages) > 2 * SHOWN:
        yield "client", Speech(f"And {len(messages) // 2 - SHOWN:,} more questions, which --json lists.")
    if step.get("told"):
        yield "client", Speech("Take these as context", step["told"])


def objections(step: Record) -> tuple[str, list[str]]:
    """The deniers that the client finds or drops without a message, and the word for one."""
    label = _DENIERS.get(step["rule"], "")
    return label, [denier["argument"] for denier in step["deniers"] if label]


def changes(step: Record) -> list[tuple[str, list[str]]]:
    """What the client gains and what it loses, each with its verb."""
    gained = [*step["added"], *step.get("directives", ()), *step["preferences"], *step.get("restored", ())]
    lost = [*step["withdrawn"], *step.get("overturned", ()), *step.get("needless", ())]
    verbs = {"t9": ("would gain", "would lose"), "t2": ("restores", "drops")}.get(step["rule"], ("gains", "loses"))
    return list(zip(verbs, (gained, lost), strict=True))


def _block(label: str, lines: Iterable[str]) -> Iterator[str]:
    for n, line in enumerate(lines):
        yield f"    {'' if n else label:<13}{printable(line)}"


def title(step: Record) -> str:
    if step.get("client_withholds"):
        return "The client cannot ask without revealing something private"
    if step.get("keeps_rules"):
        return "The client keeps the rules"
    last = step["messages"][-1] if step["messages"] else {}
    is_withheld = None in last.get("held", ()) and not (step["withdrawn"] or step["rule"] == "t9")
    if step["rule"] == "t13" and "outcome" not in step:
        return TITLES["t13"]
    ending = step.get("outcome") or ("withheld" if is_withheld else last.get("kind", ""))
    return _DECLINED.get(ending, TITLES[step["rule"]])


def narrate(step: Record) -> str:
    lines = [f"{step['rule']:<3} {title(step)}"]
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
    """The outcome, anything that the client's owner should know, and the counts."""
    counts = session["summary"]
    lines = [*(_cases(session) if "cases" in session else _ending(session)), *_remarks(session)]
    preferences = counts.get("preferences_added", 0)
    lines.append(
        f"Questions: {counts['questions']}. Arguments sent: {counts['arguments_sent']}. "
        f"Clauses sent: {counts['clauses_sent']}, gained: {counts['clauses_added']}, "
        f"withdrawn: {counts['clauses_withdrawn']}." + f" Preferences gained: {preferences}." * bool(preferences)
    )
    return "\n".join(map(printable, lines))


def _ending(session: Record) -> Iterator[str]:
    yield f"{_ENDINGS[session['outcome']]} {session['query']}: {session['answer'].upper()}"


def _cases(session: Record) -> Iterator[str]:
    by_outcome: dict[str, list[str]] = {}
    for query, outcome in session["cases"].items():
        by_outcome.setdefault(outcome, []).append(query)
    agreed = by_outcome.pop("agreed", [])
    yield f"Cases agreed: {len(agreed):,}. Skipped, since the two answer alike: {session['skipped']:,}."
    for outcome, queries in by_outcome.items():
        yield from (f"Left as they were, with the outcome {outcome}:", *_listed(queries, "  {}"))


def _remarks(session: Record) -> Iterator[str]:
    for turn in session.get("turned", ()):
        answers = f"{turn['without'].upper()} to {turn['with'].upper()}"
        yield f"The expert's answer to {turn['query']} changes from {answers} once it is told"
        yield from _listed(turn["facts"])
    if session.get("turned"):
        yield "If that is true, use --unknown-facts tell. If it is not, remove it or use --unknown-facts overrule."
    elif session.get("unknown_facts"):
        yield from ("The expert did not know, and was told:", *_listed(session["unknown_facts"]))
    for step in session["steps"]:
        if step["rule"] == "t9" and step.get("overturned"):
            yield from ("Agreement would have overturned:", *_listed(step["overturned"]))
            yield from ["The client's #trust puts that expert above this one."] * bool(step.get("is_distrusted"))
        elif step.get("overturned"):
            yield from ("Overturned:", *_listed(step["overturned"]))
    if session.get("differences"):
        yield from ("The two can still differ on other cases, since", *_listed(session["differences"], "  {}"))
    elif session.get("differences") is not None:
        yield "Given the same facts, the two now answer every case alike."


def narrate_all(session: Record) -> str:
    return "\n\n".join([*map(narrate, session["steps"]), conclusion(session)])
