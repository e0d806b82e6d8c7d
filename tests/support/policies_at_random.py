"""Random policies over three cases, with variables, priorities, strict rules, `not` and aggregates.

Each maker takes a Random. They give text, so any side of a session can be made from them.
"""

from dataclasses import replace
from typing import NamedTuple

from hypothesis import reject

import delpasp
from delpasp.session import messages

CASES = ("a", "b", "c")
DATA = ("u", "v", "w")
CONCLUDED = ("p", "q", "r", "s")
QUERIES = [f"{name}({case})" for name in CONCLUDED for case in CASES]


class Policy(NamedTuple):
    facts: tuple
    rules: tuple
    """Pairs of a label and a rule."""
    priorities: tuple = ()
    """Pairs of labels. One whose rule is missing is left out."""
    directives: tuple = ()

    def text(self):
        labels = {label for label, _ in self.rules}
        statements = [
            *self.facts,
            *(f"{label}: {rule}" if " -< " in rule else rule for label, rule in self.rules),
            *(f"{higher} > {lower}" for higher, lower in self.priorities if {higher, lower} <= labels),
            *self.directives,
        ]
        return "".join(f"{statement}.\n" for statement in statements)

    def loads(self):
        try:
            delpasp.parse(self.text())
        except delpasp.ProgramError:
            return False
        return True

    def plus(self, *directives):
        return self._replace(directives=(*self.directives, *directives))


def facts(rng, names=(*DATA, "e", "n"), terms=CASES, odds=0.75):
    found = [f"{name}({term})" for name in names if name in DATA for term in terms]
    found += [f"e({rng.choice(terms)}, {rng.choice(terms)})" for _ in range(3 * ("e" in names))]
    found += [f"n({term}, {rng.randint(1, 3)})" for term in terms if "n" in names]
    return tuple(dict.fromkeys(fact for fact in found if rng.random() < odds))


def rule(rng, unbound=False):
    def concluded(variable="X"):
        return f"{rng.choice(('', '', '~'))}{rng.choice(CONCLUDED)}({variable})"

    body = [f"{name}(X)" for name in rng.sample(DATA, rng.choice((1, 1, 2)))]
    body += [concluded() for _ in range(rng.choice((0, 0, 1, 1)))]
    if rng.random() < 0.12:
        return f"{concluded()} <- {body[0]}, {concluded() if rng.random() < 0.7 else 'w(X)'}"
    extras = [f"not {concluded()}"] * 3 + [f"not {rng.choice(DATA)}(X)", "not e(X, _)", "n(X, N), N > 1"]
    extras += [f"e(X, Y), {concluded('Y')}", "N = #count{Y : e(X, Y)}, N < 2", *["Y > 2", "Y \\= X"] * unbound]
    body += [rng.choice(extras)] * (rng.random() < 0.35)
    return f"{rng.choice(('', '~'))}{rng.choice(CONCLUDED)}(X) -< {', '.join(body)}"


def _ranked(rng, rules):
    labels = [label for label, text in rules if " -< " in text]
    rng.shuffle(labels)
    pairs = [sorted(rng.sample(range(len(labels)), 2)) for _ in range(rng.choice((0, 2, 5)) * (len(labels) > 1))]
    return tuple(dict.fromkeys((labels[higher], labels[lower]) for higher, lower in pairs))


def _loading(make):
    return next((made for _ in range(5) if (made := make()).loads()), None) or reject()


def _exception(rng, text):
    """A rule against another's head or one of its steps, with that rule's body and one more condition."""
    head, body = text.split(" -< ")
    target = rng.choice([head, *(one for one in body.split(", ") if one.lstrip("~")[0] in CONCLUDED)])
    more = rng.choice([*(f"{name}(X)" for name in (*DATA, *CONCLUDED)), "e(X, _)"])
    return f"{target[1:] if target[0] == '~' else '~' + target} -< {body}, {more}"


def _with_exceptions(rng, texts, count):
    for _ in range(count):
        if defeasible := [text for text in texts if " -< " in text]:
            texts = [*texts, _exception(rng, rng.choice(defeasible[-3:]))]
    return texts


def policy(rng):
    def make():
        texts = _with_exceptions(rng, [rule(rng) for _ in range(rng.randint(3, 5))], rng.randint(1, 4))
        rules = tuple((f"r{n}", text) for n, text in enumerate(dict.fromkeys(texts)))
        return Policy(facts(rng), rules, _ranked(rng, rules))

    return _loading(make)


def outdated(rng, current, same_facts=False):
    """A policy that has most of another, and some rules, priorities and facts of its own, under clashing labels."""

    def make():
        texts = [text for _, text in current.rules if rng.random() < 0.7]
        texts += [rule(rng) for _ in range(rng.choice((0, 1, 2, 3)))]
        texts += _with_exceptions(rng, [text for _, text in current.rules], rng.randint(0, 2))[len(current.rules) :]
        texts += [f"~{rng.choice(CONCLUDED)}(X) <- {rng.choice(DATA + CONCLUDED)}(X)"] * (rng.random() < 0.3)
        rules = tuple((f"r{n}", text) for n, text in enumerate(dict.fromkeys(texts)))
        own = [*(fact for fact in current.facts if rng.random() < 0.8), *facts(rng, odds=0.15)]
        own += [rng.choice(("", "~")) + rng.choice([*QUERIES, "u(a)"])] * (rng.random() < 0.25)
        return Policy(current.facts if same_facts else tuple(dict.fromkeys(own)), rules, _ranked(rng, rules))

    return _loading(make)


def decided(agent):
    return [query for query in QUERIES if agent.query(query).answer in ("yes", "no")]


def twins(rng):
    """The texts of two experts that differ only in private facts, and of a client that knows most of the first."""
    name = rng.choice([*DATA, "e", "n"])
    arity = 1 if name in DATA else 2
    guard = rng.choice([f"{name}/{arity}", f"{name}/{arity}", f"{name}({'a' if arity == 1 else 'a, _'})"])
    base = policy(rng)
    base = base._replace(rules=(*base.rules, ("open", rule(rng, unbound=True))))
    is_covered = (lambda fact: fact.startswith(f"{name}(")) if "/" in guard else lambda f: f.startswith(f"{name}(a")

    def twin():
        hidden = [*facts(rng, [name], (*CASES, "hush", "98765")), f"{name}(a, 98765)"][: None if arity == 2 else -1]
        shared = [fact for fact in base.facts if not is_covered(fact)]
        own = [fact for fact in hidden if is_covered(fact) and rng.random() < 0.8]
        return base._replace(facts=tuple(sorted([*shared, *own]))).plus(f"#private {guard}")

    for _ in range(3):
        first, second = twin(), twin()
        if first.loads() and second.loads():
            return first.text(), second.text(), outdated(rng, policy(rng) if rng.random() < 0.2 else base).text()
    return reject()


def context(rng):
    clauses = [*facts(rng, odds=0.1), *(rule(rng, unbound=True) for _ in range(rng.choice((0, 0, 1, 2))))]
    clauses += [rng.choice(("p(a) -< X > 0", "q(a) -< X = Y", "~u(a)", "s(X)", "r(a) -< n(a, N), N > 9"))]
    return tuple(clauses[: rng.choice((0, 0, 1, len(clauses)))] + clauses[-1:] * (rng.random() < 0.3))


def session_options(rng):
    return {
        "context": "".join(f"{clause}.\n" for clause in context(rng)),
        "unknown_facts": rng.choice(("stop", "tell", "overrule")),
        "learn": rng.choice(("instances", "instances", "rules", "mirror")),
        "personal": rng.sample(["u/1", "v/1", "w/1", "e/2"], rng.choice((0, 0, 1, 2))),
        "strategy": rng.choice(("smallest", "worst-case")),
    }


def forged_questions(rng, expert, client):
    """Questions that no honest client would ask: true ones under other topics, and ones about any clause at all."""
    unguarded = delpasp.parse("".join(line for line in expert.splitlines(True) if not line.startswith("#")))
    honest = []
    for query in rng.sample(QUERIES, 4):
        try:
            steps = delpasp.consult(delpasp.parse(client), unguarded, query, unknown_facts="overrule").steps
        except delpasp.ProgramError:
            continue
        honest += [question for step in steps for question in step.messages[::2]]

    def topic():
        return messages.Topic(rng.choice([*QUERIES, "z"]), context(rng), names_unknown=rng.random() < 0.5)

    def case():
        claim = rng.choice([*facts(rng, terms=(*CASES, "hush"), odds=1), *QUERIES])
        return messages.Case(claim, rng.choice(((), (f"{claim} -< u(a)",))))

    questions = [*honest, *(replace(question, topic=topic()) for question in honest)]
    for _ in range(4):
        attack = messages.Attack(case(), ())
        pattern = replace(topic(), query=rng.choice(("p(X)", "q(X)", "u(X)", "e(X, Y)", "n(X, Y)")))
        questions += [
            messages.Review(topic(), (*facts(rng, terms=(*CASES, "hush"), odds=0.1), rng.choice(("u(X)", rule(rng))))),
            messages.PreferenceQuestion(topic(), (case(),), case(), attack),
            messages.DenierQuestion(topic(), (case(),), case(), attack, None),
            messages.GoalsQuestion(topic(), (rng.choice(("u/1", "v/1", "e/2", "n/2")),)),
            messages.RulesQuestion(topic()),
            messages.AnswersQuestion(pattern),
        ]
    return questions


def result_of(action):
    """What an action gives, or the error that it ends in."""
    try:
        return action()
    except delpasp.DelpError as error:
        return f"{type(error).__name__}: {error}"
