"""The paper's claim: asking sends less than the whole knowledge base, and loses less than deleting one's objections."""

import random
from itertools import count
from statistics import mean

from benchmarks.measure import call, expect


def dispute(rng, topics=10):
    """An expert's clauses on several topics, and a client that has most of them and some mistakes of its own."""
    expert, mistakes, names = [], [], count()

    def argue(claim, depth):
        for _ in range(rng.choice((2, 3)) if depth == 0 else rng.choice((1, 2)) if depth % 2 == 0 else 1):
            evidence, step = f"e{next(names)}", f"m{next(names)}"
            doubts = [f"d{next(names)}" for _ in range((1 if depth % 2 else rng.choice((0, 1, 1, 2))) * (depth < 4))]
            premise = step if rng.random() < 0.4 else evidence
            expert.extend([evidence, *[f"{step} -< {evidence}"] * (premise == step)])
            expert.append(f"{claim} -< {', '.join([premise, *(f'not {doubt}' for doubt in doubts)])}")
            if depth % 2 == 0 and rng.random() < 0.2:
                mistakes.append(rng.choice((f"~{evidence}", f"~{claim} -< rumour")))
            for doubt in doubts:
                argue(doubt, depth + 1)

    for topic in range(topics):
        argue(f"p{topic}", 0)
    known = [clause for clause in expert if rng.random() < 0.75 and f"~{clause}" not in mistakes]
    return expert, [*known, *dict.fromkeys(mistakes), "rumour"]


def _agent(clauses):
    import delpasp

    return delpasp.parse("".join(f"{clause}.\n" for clause in clauses))


def send_everything(expert, client):
    """The client takes all that the expert has, and drops its own facts that contradict it."""
    merged = _agent([*expert, *(clause for clause in client if clause[1:] not in expert)])
    return len(expert), 1, 0, merged.query("p0").answer == "yes"


def delete_objections(expert, client):
    """The client adopts the justification, and deletes the top rule of each objection that stands."""
    import delpasp

    step = next(delpasp.Session(_agent(client), _agent(expert), "p0"))
    agent, justification, lost = step.state.client, step.state.received[0][0], 0
    while (tree := agent.tree(justification)).mark == "D":
        denier = next(node for node in tree.graph.successors(0) if tree.graph.nodes[node]["mark"] == "U")
        rule = tree.graph.nodes[denier]["argument"].rules[0]
        agent.retract(f"{rule}.")
        lost += str(rule) in expert
    sent = step.messages[1].argument
    return len(sent.rules) + len(sent.support), 1, lost, agent.query("p0").answer == "yes"


def ask_questions(strategy):
    def approach(expert, client):
        import delpasp

        known = _agent(client) if strategy == "informed" else None
        outcome = delpasp.consult(_agent(client), _agent(expert), "p0", strategy=strategy, known=known)
        lost = sum(str(clause) in expert for step in outcome.steps for clause in step.change.withdrawn)
        expect((lost, outcome.answer), (0, "yes"), f"a session under {strategy}")
        return outcome.summary["clauses_sent"], outcome.summary["arguments_sent"], lost, True

    return approach


def compare(sessions):
    disputes = [dispute(random.Random(seed)) for seed in range(sessions)]
    approaches = {"send everything": send_everything, "delete objections": delete_objections}
    approaches |= {f"ask, {name}": ask_questions(name) for name in ("smallest", "worst-case", "informed")}
    rows = []
    for name, approach in approaches.items():
        clauses, arguments, lost, agreed = zip(*(approach(*one) for one in disputes), strict=True)
        figures = {
            "clauses_sent": round(mean(clauses), 1),
            "arguments_sent": "" if approach is send_everything else round(mean(arguments), 2),
        }
        rows.append(
            {"case": name, **figures, "shared_clauses_lost": sum(lost), "agreed": f"{sum(agreed)} of {sessions}"}
        )
    return rows


def exchange(settings):
    """What is sent, as a mean for one session, and how many clauses that the expert also holds are lost in all."""
    yield from call(compare, 5 if settings.quick else 500)[0]
