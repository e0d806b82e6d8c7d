"""Small programs whose cost grows far faster than their size unless the engine takes care, as whole commands."""

from typing import NamedTuple

from benchmarks.measure import DELPASP, expect, run

SECONDS = 20
"""A command is stopped after so long."""


class Case(NamedTuple):
    program: str
    query: str
    answer: str
    client: str | None = None
    """If there is one, the command is a session with the program as its expert."""


def each(n, text):
    return "".join(f"{text(i)}\n" for i in range(n))


def one_value(n):
    rules = "~val(X, B) <- val(X, A), option(B), A != B.\nval(X, A) -< says(X, A).\n"
    return Case(rules + each(n, lambda i: f"option(v{i}). says(x, v{i})."), "val(x, v0)", "undecided")


def long_strict_body(n):
    body = ", ".join(f"c{i}(X)" for i in range(n))
    return Case(each(n, lambda i: f"c{i}(X) <- u(X).") + f"u(a). p(X) <- {body}. ~p(X) -< u(X).\n", "p(a)", "yes")


def many_priorities(n):
    rules = each(n, lambda i: f"r{i}: p{i} -< a. s{i}: ~p{i} -< a. r{i} > s{i}.")
    return Case(rules + each(n - 1, lambda i: f"s{i} > r{i + 1}.") + "a.\n", "--all", "yes")


def ranked_rules(n):
    rules = each(n, lambda i: f"r{i}: {'~' * (i % 2)}p(X) -< a{i}(X). a{i}(c).")
    return Case(rules + each(n - 1, lambda i: f"r{i + 1} > r{i}."), "p(c)", "yes" if n % 2 else "no")


def many_exceptions(n):
    exceptions = each(n, lambda i: f"a(c{i}, k). a(d{i}, k). #except p(c{i}, Y) -< a(c{i}, Y).")
    return Case(f"p(X, Y) -< a(X, Y).\n{exceptions}", "p(X, Y)", "yes")


def one_head(n):
    return Case(each(n, lambda i: f"ok(X, k{i}) -< u(X), c{i}(X). c{i}(a).") + "u(a).\n", "ok(a, K)", "yes")


def unbound_chain(n):
    return Case("p0(X). k(a).\n" + each(n, lambda i: f"p{n - i}(X) -< p{n - i - 1}(X)."), f"p{n}(a)", "yes")


def many_witnesses(n):
    return Case("p -< a(X). ~p -< a(X), b(X).\n" + each(n, lambda i: f"a(c{i}). b(c{i})."), "p", "undecided")


def links(n):
    return each(n, lambda i: f"e(n{i}, n{i + 1}).")


def doubly_recursive(n):
    return Case(links(n) + "t(X, Y) -< e(X, Y). t(X, Z) -< t(X, Y), t(Y, Z).\n", f"t(n0, n{n})", "yes")


def strict_order(n):
    """The query has nothing to do with the order, which must be checked at load all the same."""
    return Case(links(n) + "t(X, Y) <- e(X, Y). t(X, Z) <- e(X, Y), t(Y, Z). ~t(Y, X) <- e(X, Y). z.\n", "z", "yes")


def objections(n):
    client = "a.\n" + each(n, lambda i: f"b{i}. ~p -< m{i}, a. m{i} -< b{i}.")
    return Case(client + "p -< a.\n" + each(n, lambda i: f"~m{i} -< b{i}, k{i}. k{i}."), "p", "yes", client)


CLIFFS = {
    one_value: 300,
    long_strict_body: 200,
    many_priorities: 5000,
    ranked_rules: 1000,
    many_exceptions: 2000,
    one_head: 2000,
    unbound_chain: 1000,
    many_witnesses: 300,
    doubly_recursive: 300,
    strict_order: 1500,
    objections: 300,
}
RUNAWAYS = {
    "runaway_answers": "n(0). n(Y) <- n(X), Y is X + 1. p -< n(X), X < 0.",
    "runaway_goals": "n(X) -< Y is X + 1, n(Y). p -< n(0).",
}


def timed_case(case, folder):
    program = folder / "program.delp"
    program.write_text(case.program)
    if case.client:
        (folder / "client.delp").write_text(case.client)
        done = run([*DELPASP, "session", program, folder / "client.delp", case.query], SECONDS)
    else:
        done = run([*DELPASP, "query", program, case.query], SECONDS)
        if done.output is not None:
            expect({line.split()[-1].lower() for line in done.output.splitlines()}, {case.answer}, case.query)
    return done


def cliffs(settings):
    """Shapes of program that are easy to make slow, and rules that never stop, each as a whole command."""
    for make, size in CLIFFS.items():
        size = 6 if settings.quick else size
        done = timed_case(make(size), settings.folder)
        yield {"shape": make.__name__, "size": size, **done.figures(), "finished": done.output is not None}
    for name, text in {} if settings.quick else RUNAWAYS.items():
        (settings.folder / "program.delp").write_text(text)
        done = run([*DELPASP, "query", settings.folder / "program.delp", "p"], SECONDS, statuses=(3,))
        yield {"shape": name, **done.figures(), "finished": done.output is not None}
