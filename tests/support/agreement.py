"""Checks that an agent agrees with the naive evaluator."""

from oracle import argument_of, complement
from strategies import queries


def literals(oracle):
    return [literal for atom in queries(oracle) for literal in (atom, complement(atom))]


def check_answers(agent, oracle):
    for atom in queries(oracle):
        assert agent.query(atom).answer == oracle.answer(atom), atom


def check_arguments(agent, oracle):
    for literal in literals(oracle):
        found = [argument_of(argument) for argument in agent.arguments(literal)]
        assert len(found) == len(set(found))
        assert set(found) == set(oracle.arguments_for(literal))
