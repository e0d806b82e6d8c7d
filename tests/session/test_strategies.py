"""The strategies against brute force."""

from functools import cache
from math import inf

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from oracle import Oracle, Rule, argument_of, complement
from promises import encounter, partly_wrong
from strategies import FACTS, finished, programs, some

import delpasp
from delpasp.session.expert import Expert, sitting


def branching(rng):
    """Several arguments for p, each open to objections that have several answers, and so on for a few levels."""
    rules, names = [], iter(range(1000))

    def argue(claim, depth):
        for _ in range(rng.choice((1, 2, 2)) if depth else rng.choice((2, 3))):
            if len(rules) < 13:
                doubts = [f"d{next(names)}" for _ in range(rng.choice((0, 1, 1, 2)) * (depth < 4))]
                rules.append(Rule(claim, some(rng, FACTS, 1, 2), frozenset(doubts)))
                for doubt in doubts:
                    argue(doubt, depth + 1)

    argue("p", 0)
    expert = finished(rng, list(FACTS), [], rules)
    return partly_wrong(rng, expert), expert, "p", Oracle(expert).answer("p")


ENCOUNTERS = programs(branching) | programs(encounter)


def received(outcome):
    return [[argument_of(argument) for argument in line] for line in outcome.steps[-1].state.lines]


def consult(client, expert, query, **options):
    return delpasp.consult(
        delpasp.parse(client.text()), delpasp.parse(expert.text()), query, unknown_facts="overrule", **options
    )


@pytest.mark.parametrize("strategy", ["smallest", "worst-case"])
@given(ENCOUNTERS)
def test_each_choice_is_the_least_by_its_measure(strategy, drawn):
    client, expert, query, answer = drawn
    assume(answer != "undecided")
    oracle = Oracle(expert)

    def options(line):
        found = oracle.children(line) if line else oracle.arguments_for(query if answer == "yes" else complement(query))
        return [(*line, argument) for argument in found if oracle.mark([*line, argument]) == "U"]

    @cache
    def cost(line):
        return 1 + sum(min(map(cost, options((*line, objection))), default=inf) for objection in oracle.children(line))

    measure = cost if strategy == "worst-case" else lambda line: len(line[-1][0])
    for line in received(consult(client, expert, query, strategy=strategy)):
        assert measure(tuple(line)) == min(map(measure, options(tuple(line[:-1]))))


class Numbered:
    """A user's own strategy, which takes the options with the given numbers and then always the first."""

    def __init__(self, numbers):
        self.numbers, self.counts = numbers, []

    def choose(self, options):
        options = list(options)
        self.counts.append(len(options))
        return options[dict(enumerate(self.numbers)).get(len(self.counts) - 1, 0)]


@given(ENCOUNTERS)
def test_informed_sends_the_fewest_arguments(drawn):
    client, expert, query, answer = drawn
    assume(answer != "undecided")
    sent, scripts = [], [()]
    for script in scripts:
        strategy = Numbered(script)
        sent.append(consult(client, expert, query, strategy=strategy).summary["arguments_sent"])
        for n, count in list(enumerate(strategy.counts))[len(script) :]:
            scripts += [(*script, *[0] * (n - len(script)), other) for other in range(1, count)]
    assert consult(client, expert, query, known=client.text()).summary["arguments_sent"] == min(sent)


@given(ENCOUNTERS, st.randoms(use_true_random=False))
def test_no_reply_depends_on_earlier_questions(drawn, rng):
    client, expert, query, _ = drawn
    steps = consult(client, expert, query).steps
    exchanges = [pair for step in steps for pair in zip(step.messages[::2], step.messages[1::2], strict=True)] * 2
    rng.shuffle(exchanges)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sitting, "_COSTLY", 0)
        remembering = Expert(delpasp.parse(expert.text()))
        assert [remembering.reply(question) for question, _ in exchanges] == [reply for _, reply in exchanges]


def test_the_strategies_differ():
    expert = delpasp.parse("f. p -< f, not a. a -< f, not b. b -< f. m -< f. p -< m.")
    client = delpasp.parse("f. a -< f, not b.")
    options = [{"strategy": "smallest"}, {"strategy": "worst-case"}, {"known": client}, {"known": ""}]
    sent = [delpasp.consult(client, expert, "p", **option).summary["arguments_sent"] for option in options]
    assert sent == [2, 1, 1, 2]


def test_smallest_does_not_list_the_arguments():
    steps = "".join(f"a{n} -< a{n - 1}, f. m{n} -< a{n - 1}. a{n} -< m{n}. a{n} -< a{n - 1}, g." for n in range(1, 101))
    outcome = delpasp.consult(delpasp.parse(""), delpasp.parse(f"a0. f. g. {steps}"), "a100")
    assert len(outcome.steps[0].state.lines[0][0].rules) == 100


@given(st.sampled_from([{"strategy": "best"}, {"strategy": "informed"}, {"known": "p -<< q"}]))
def test_a_bad_choice_of_strategy_is_refused(options):
    with pytest.raises(delpasp.ProgramError, match=r"strategy|description"):
        delpasp.consult(delpasp.parse(""), delpasp.parse("p."), "p", **options)
