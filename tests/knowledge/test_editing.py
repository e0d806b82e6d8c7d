"""Edits as a session makes them, and the text that they are saved as."""

import pickle

import pytest

import delpasp
from delpasp.knowledge import editing
from delpasp.knowledge.lessons import note
from delpasp.knowledge.saving import to_text
from delpasp.knowledge.whole_rules import learn_rules, remove_rule
from delpasp.language.directives import Phrase, Priority
from delpasp.language.parser import parse_clause

NOTE = note("head office", ("p", "a"))
HEADING = '% Learned from "head office", about p(a)\n'


def program(text):
    return delpasp.parse(text).program


def taught(client, expert):
    expert = program(expert)
    return learn_rules(
        program(client), list(expert.rules()), expert.settings.of_kind(Priority), expert.settings.of_kind(Phrase), NOTE
    )


@pytest.mark.parametrize("name", ["head office", 'a "b"\nc.', "Zürich, about x"])
def test_the_expert_of_a_clause_survives_saving(name):
    own, fact, rule = map(parse_clause, ["own", "f(a)", "p(a) -< f(a)"])
    learned = editing.learn(program("own."), [own, fact, rule], note(name, "p(a)"))
    again = program(to_text(learned) + "typed -< own.\n")
    for one in (learned, again):
        assert [one.learned_from(clause) for clause in (own, fact, rule)] == [None, name, name]
    assert (again.learned_from(parse_clause("typed -< own")), again.citation(fact)) == (None, "")


def test_a_heading_goes_with_the_last_statement_under_it():
    text = f"a.\n\n{HEADING}b.\nc.\n\n{HEADING}d.\n\ne.\n"
    agent = delpasp.parse(text)
    agent.retract("b. d.")
    assert agent.to_text() == f"a.\n\n{HEADING}c.\n\ne.\n"
    learned = editing.learn(program("a.\n"), [parse_clause("b")], NOTE)
    assert to_text(editing.withdraw(learned, parse_clause("b"), NOTE)) == "a.\n"


@pytest.mark.parametrize("text", [f"{HEADING}b.\n", "b.\n% The end.", "b.\n/* The end. */\n"])
def test_what_is_added_falls_under_no_earlier_comment(text):
    agent, rule = delpasp.parse(text), parse_clause("p -< b")
    agent.add("p -< b.\n% Article 2.\nq -< b.")
    again = program(agent.to_text())
    assert (again.learned_from(rule), again.citation(rule)) == (None, "")
    assert again.citation(parse_clause("q -< b")) == "Article 2."


def test_the_citation_of_a_cut_rule_does_not_pass_to_the_next():
    agent = delpasp.parse("a.\n% Article 1.\np -< a.\nq -< a.\n")
    agent.retract("p -< a.")
    assert agent.to_text() == "a.\n% Article 1.\n\nq -< a.\n"


def test_one_pair_is_cut_from_tiers():
    agent = delpasp.parse("a: p -< x. b: q -< x. c: ~p -< x. d: ~q -< x.\na, b > c, d.  % ranks\n")
    agent.retract("b > c.")
    assert agent.to_text().endswith("\na > c, d. b > d.  % ranks\n")


def test_changes_that_undo_each_other_leave_nothing():
    text = "f(0). r: p(X) -< f(X).\n"
    agent, sizes = delpasp.parse(text), []
    for start in (1, 1001):
        for n in range(start, start + 1000):
            for change in (agent.add, agent.retract):
                change(f"f({n}). s{n}: p({n}) -< g({n}). #except p({n}) -< f({n}).")
            for change in (agent.retract, agent.add):
                change("f(0). r: p(X) -< f(X).")
        assert agent.to_text() == text
        sizes.append(len(pickle.dumps(agent)))
    assert sizes[1] < 1.5 * sizes[0] < 30_000


def test_the_changes_between_two_versions_include_directives():
    first = delpasp.parse("a. b. #prefer p {p -< a} > ~p {~p -< b}.")
    first.add("old.")
    later = first.copy()
    later.retract("a. old. #prefer p {p -< a} > ~p {~p -< b}.")
    later.add("a. c. #prefer p {p -< a} = ~p {~p -< b}.")
    gained, lost = later.program.changes_since(first.program)
    assert sorted(map(str, gained)) == ["#prefer p {p -< a} = ~p {~p -< b}", "c"]
    assert sorted(map(str, lost)) == ["#prefer p {p -< a} > ~p {~p -< b}", "old"]


def test_an_agreement_follows_its_expert_and_leaves_the_others():
    client = program('#agreed s by "a".\n#agreed s by "b".\n')
    assert editing.agree(client, ("s",), "a") is client
    assert to_text(editing.agree(client, ("~s",), "a")) == '#agreed s by "b".\n#agreed ~s by "a".\n'


def test_rules_come_with_their_labels_priorities_and_phrases():
    client = "r: other -< f(a).\n% Ours.\n~p(Y) -< g(Y).\np(a) -< f(a).\n"
    expert = 'r: p(X) -< f(X). s: ~p(X) -< g(X). r > s. #phrase p(X) "{X} passes".'
    learned = taught(client, expert)
    lesson = 'r_2: p(X) -< f(X).\nr_2 > s.\n#phrase p(X) "{X} passes".\n\n'
    assert to_text(learned) == f"r: other -< f(a).\n% Ours.\ns: ~p(Y) -< g(Y).\n\n{HEADING}{lesson}"
    assert to_text(taught(to_text(learned), expert)) == to_text(learned)


def test_the_priorities_of_the_expert_replace_those_that_conflict():
    rules = "a: p -< f. b: ~p -< g. "
    learned = program(to_text(taught(f"{rules}m: q -< f. n: ~q -< f. b > m. m > a. m > n.", f"{rules}a > b.")))
    is_above, labels = learned.settings.priorities.is_above, learned.settings.labels
    assert [is_above(labels[x], labels[y]) for x, y in ("ab", "ba", "mn")] == [True, False, True]
    assert len(learned.settings.of_kind(Priority)) == 3


def test_a_rule_is_removed_with_what_names_it():
    text = "a: p -< f.\nx: q(X) -< g(X).\nb: ~p -< f.\na > x > b.\n#private x.\n#except q(1) -< g(1).\n"
    assert to_text(remove_rule(program(text), parse_clause("q(Y) -< g(Y)"))) == "a: p -< f.\nb: ~p -< f.\na > b.\n"


def test_a_program_without_some_predicates_has_no_trace_of_them():
    agent = delpasp.parse("pay(ann, 7). pay(bo). ~pay(cy, 8). pay(X, 9) -< k(X). k(di).", facts={"pay": [("ed", 10)]})
    rest = agent.program.without({("pay", 2)})
    assert set(rest.terms) == {"bo", "di"}
    assert list(map(str, agent.with_program(rest).answers())) == ["k(di): YES", "pay(bo): YES"]
