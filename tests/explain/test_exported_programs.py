import re
import subprocess
import sys
from collections import Counter

import clingo
import networkx
import pytest
from hypothesis import assume, given, settings
from oracle import Oracle, argument_of, complement, rule_of
from strategies import any_ground, programs, queries, with_variables

import delpasp
from benchmarks import families
from delpasp.asp.solver import encoding
from delpasp.engine.asp_export import OPTIONS
from delpasp.explain.exports import export
from delpasp.language.parser import parse_argument

HOSTILE = ['"). #script (python) x #end. %*', "a\\", "<b>&\x00\n*%", "año"]


def answer_sets(text):
    """Each as its claim and the texts of its rules. clingo may remark only that there was nothing to choose."""
    messages = []
    control = clingo.Control(list(OPTIONS), logger=lambda _, message: messages.append(message))
    control.add(text)
    control.ground()
    with control.solve(yield_=True) as models:
        found = [model.symbols(shown=True) for model in models]
    assert all("domRec ignored" in message for message in messages)
    return [
        (claim.arguments[0].string, {one.string for one in symbols if one != claim})
        for symbols in found
        for claim in symbols
        if claim.type == clingo.SymbolType.Function
    ]


def arguments_in(text):
    return Counter((frozenset(map(rule_of, rules)), claim) for claim, rules in answer_sets(text))


def real(arguments):
    """Less the built-ins, which the oracle holds as facts."""
    return [argument for argument in arguments if not argument[1][0].isdigit()]


@settings(max_examples=60)
@given(programs(any_ground) | programs(with_variables))
def test_clingo_finds_each_argument_once(program):
    oracle = Oracle(getattr(program, "ground", program))
    assume(oracle.is_valid)
    agent = delpasp.parse(program.text())
    assert arguments_in(export(agent.program, "asp")) == Counter(real(oracle.arguments))
    for query in queries(oracle):
        expected = oracle.arguments_for(query) + oracle.arguments_for(complement(query))
        assert arguments_in(export(agent.program, "asp", query)) == Counter(expected)


@pytest.mark.parametrize("top", ["z -< p.", "z -< p, q.", "z <- p, q."])
def test_several_strict_derivations_make_one_argument(top):
    program = delpasp.parse(f"u. q -< u. a <- q. b <- q. p <- a. p <- b. {top}").program
    assert [claim for claim, _ in answer_sets(export(program, "asp", "z"))] == ["z"]


def test_the_command_in_the_header_runs(tmp_path):
    path = tmp_path / "out.lp"
    path.write_text(text := export(delpasp.parse("u. p(X) -< u, v(X). v(1). v(2).").program, "asp", "p(X)"), "utf-8")
    assert encoding("arguments") in text and encoding("minimal") in text
    options = re.search(r"Run: clingo FILE (.*)", text)[1].split()
    run = subprocess.run([sys.executable, "-m", "clingo", path, *options], capture_output=True, text=True)
    assert run.stderr == "" and sorted(re.findall(r'claim\("(.*?)"\)', run.stdout)) == ["p(1)", "p(2)"]


def read_iccma(text):
    lines = text.splitlines()
    named = (re.fullmatch(r"# (\d+): (.*)", line) for line in lines)
    arguments = {found[1]: parse_argument(found[2]) for found in named if found}
    assert lines[0] == f"p af {len(arguments)}"
    return arguments, {tuple(line.split()) for line in lines[1:] if not line.startswith("#")}


@settings(max_examples=60)
@given(programs(any_ground))
def test_the_three_graph_formats_hold_every_defeat(program):
    agent, oracle = delpasp.parse(program.text()), Oracle(program)
    named, attacks = read_iccma(export(agent.program, "iccma"))
    arguments = {number: argument_of(argument) for number, argument in named.items()}
    assert Counter(arguments.values()) == Counter(oracle.arguments)
    kinds = {(a, b): kind for a in arguments for b in arguments if (kind := oracle.defeat(arguments[a], arguments[b]))}
    assert attacks == kinds.keys()
    lines = [*(f"arg(a{number})." for number in named), *(f"att(a{a},a{b})." for a, b in attacks)]
    assert sorted(export(agent.program, "apx").splitlines()) == sorted(lines)
    graph = networkx.parse_graphml(export(agent.program, "graphml"))
    assert {(a[1:], b[1:]): kind for a, b, kind in graph.edges(data="kind")} == kinds


def test_the_graph_of_a_query_has_only_what_bears_on_it():
    program = delpasp.parse("u. z -< u. p -< not q. q -< not r. r -< u.").program
    arguments, attacks = read_iccma(export(program, "iccma", "p"))
    assert [str(argument.claim) for argument in arguments.values()] == ["p", "q", "r"]
    assert attacks == {("2", "1"), ("3", "2")}


@pytest.mark.parametrize("text", HOSTILE)
def test_constants_stay_text(text):
    agent = delpasp.parse("p(X) -< u(X).", facts={"u": [(text,)]})
    (argument,) = agent.arguments("p(X)")
    claim, rule = str(argument.claim), str(argument.rules[0])
    assert answer_sets(export(agent.program, "asp", "p(X)")) == [(claim, {rule})]
    assert read_iccma(export(agent.program, "iccma", "p(X)")) == ({"1": argument}, set())
    graph = networkx.parse_graphml(export(agent.program, "graphml", "p(X)"))
    assert dict(graph.nodes) == {"a1": {"claim": claim, "rules": rule}}
    control = clingo.Control()
    control.add(export(agent.program, "apx", "p(X)"))
    control.ground()
    assert [str(atom.symbol) for atom in control.symbolic_atoms] == ["arg(a1)"]


def test_a_local_variable_means_that_there_is_none():
    text = "guest(jon). guest(al). u. owes(jon, bar) -< u. leaves(X) -< guest(X), not owes(X, _)."
    program = delpasp.parse(text + " odd -< leaves(jon), owes(jon, bar).").program
    graph = networkx.parse_graphml(export(program, "graphml", "leaves(X)"))
    claims = dict(graph.nodes(data="claim"))
    defeats = [(claims[a], claims[b], point) for a, b, point in graph.edges(data="point")]
    assert defeats == [("owes(jon, bar)", "leaves(jon)", "not owes(jon, _)")]
    assert answer_sets(export(program, "asp", "odd")) == []


def test_aggregates_dates_and_lists_are_exported_as_they_are_written():
    rule = 'p -< 2 = #count{X : d(X)}, d("2024-01-31"), 1 in [1, 2]'
    program = delpasp.parse(f"d(2024-01-31). d(2024-02-01). {rule}.").program
    assert answer_sets(export(program, "asp", "p")) == [("p", {rule})]
    assert read_iccma(export(program, "iccma", "p")) == ({"1": parse_argument(f"p {{{rule}}}")}, set())


def test_an_empty_program_has_no_arguments():
    program = delpasp.parse("").program
    assert answer_sets(export(program, "asp")) == []
    assert read_iccma(export(program, "iccma")) == ({}, set())


def test_countless_arguments_fit_in_asp_and_are_refused_as_a_graph():
    program = delpasp.parse(families.text(families.ladder(40)[0])).program
    assert export(program, "asp", "a40").count('\nrule("') == 80
    with pytest.raises(delpasp.LimitError, match="more than 100 arguments"):
        export(program, "apx", "a40", limit=100)


@pytest.mark.parametrize("literal", [None, "q(X, Y)"])
def test_a_built_in_that_fails_is_an_error_and_no_gap_in_the_export(literal):
    program = delpasp.parse("n(0). n(1). q(X, Y) -< n(X), Y is 1 / X.").program
    with pytest.raises(delpasp.ProgramError, match="divides by zero"):
        export(program, "asp", literal)


def test_bad_requests_are_refused():
    program = delpasp.parse("p.").program
    with pytest.raises(delpasp.ProgramError, match="q/1 appears nowhere"):
        export(program, "asp", "q(X)")
    with pytest.raises(delpasp.ProgramError, match="no format 'png'"):
        export(program, "png")
