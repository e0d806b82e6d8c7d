"""Accounts and trees as JSON values. A tree is a flat list of nodes, so that depth costs no nesting."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from delpasp.engine.dispute import ROOT
from delpasp.explain.account import Account
from delpasp.explain.citations import Citation, cite
from delpasp.explain.gaps import Gap, Lack
from delpasp.explain.grounds import Mentions
from delpasp.explain.names import ArgumentNames
from delpasp.explain.rulings import Challenge, Ruling
from delpasp.explain.sentences import cut_notice, passages
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Argument

if TYPE_CHECKING:
    import networkx

JsonObject = dict[str, Any]


def account_record(account: Account) -> JsonObject:
    program, names = account.program, account.names
    return {
        "query": str(account.literal),
        "answer": account.answer.value,
        "reason": account.reason.text,
        "reason_cites": _mentions(account.reason.mentions),
        "full": account.full,
        "cut": account.is_cut,
        "sentences": [one.text for passage in passages(account) for one in passage.sentences] + cut_notice(account),
        "sides": [
            {
                "claim": str(side.claim),
                "trees": [tree_record(tree, names, account.rulings) for tree in side.trees],
                "more_arguments": side.has_more,
                "no_argument": side.lack and _lack(program, side.lack),
            }
            for side in account.sides
        ],
        "arguments": {
            names[argument]: argument_record(argument) | {"steps": [_citation(cite(program, one)) for one in steps]}
            for argument, steps in account.steps.items()
        },
        "suggestions": list(account.suggestions),
    }


def argument_record(argument: Argument) -> JsonObject:
    return {"claim": str(argument.claim), "rules": list(map(str, argument.rules))}


def tree_record(graph: networkx.DiGraph[int], names: ArgumentNames, rulings: Mapping[Challenge, Ruling]) -> JsonObject:
    def attack(attacker: Argument, target: Argument, point: Argument | None, kind: str | None) -> JsonObject:
        record = {"kind": kind, "point": point and argument_record(point)}
        ruling = rulings.get(Challenge(attacker, target, point))
        return record | {"reason": _ruling(ruling)} if ruling else record

    nodes = []
    for number, node in graph.nodes.items():
        argument, parent = node["argument"], next(graph.predecessors(number), None)
        record = {"id": number, "parent": parent, "argument": names[argument], "mark": node["mark"]}
        if parent is not None:
            edge = graph.edges[parent, number]
            record |= attack(argument, graph.nodes[parent]["argument"], edge["point"], edge["kind"])
        record["cut"] = node.get("cut", False)
        if node.get("rejected") or node.get("unlisted"):
            record["more_rejected"] = node["unlisted"]
            record["rejected"] = [
                {
                    "argument": names[one.argument],
                    "condition": one.condition.value if one.condition else "too-weak",
                    "earlier": [names[earlier] for earlier in one.earlier],
                    **attack(one.argument, argument, one.point, one.kind),
                }
                for one in node["rejected"]
            ]
        nodes.append(record)
    return {"mark": graph.nodes[ROOT]["mark"], "nodes": nodes}


def _ruling(ruling: Ruling) -> JsonObject:
    record: JsonObject = {"by": ruling.by, "text": ruling.text, "citations": list(map(_citation, ruling.citations))}
    if ruling.evidence:
        record["evidence"] = {"preferred": list(ruling.evidence[0]), "other": list(ruling.evidence[1])}
    return record | {"conflict": _ruling(ruling.conflict)} if ruling.conflict else record


def _mentions(mentions: Mentions) -> JsonObject:
    return {
        "facts": [_citation(fact) | {"words": words} for fact, words in mentions.facts.items()],
        "rules": list(map(_citation, mentions.rules)),
        "comparisons": [{"text": str(one), "holds": holds} for one, holds in mentions.comparisons.items()],
        "missing": list(map(str, mentions.missing)),
    }


def _citation(citation: Citation) -> JsonObject:
    record: JsonObject = {"text": citation.text, "kind": citation.kind}
    optional = {"label": citation.label, "citation": citation.comment, "learned_from": citation.expert}
    record |= {key: value for key, value in optional.items() if value}
    if place := citation.place:
        record |= {"file": place.file, "line" if place.column else "row": place.line}
    return record


def _lack(program: Program, lack: Lack) -> JsonObject:
    return {"gaps": [_gap(program, gap) for gap in lack.gaps], "missing": list(map(str, lack.missing))}


def _gap(program: Program, gap: Gap) -> JsonObject:
    closest = [
        {
            "rule": _citation(cite(program, miss.rule)),
            "lacks": list(map(str, miss.lacks)),
            "instead": list(map(str, miss.instead)),
            "denied_assumptions": list(map(str, miss.denied)),
            "steps": list(map(_citation, miss.steps)),
            "exception": miss.exception and _citation(miss.exception),
        }
        for miss in gap.misses
    ]
    clash = gap.clash and {"literal": str(gap.clash), "steps": list(map(_citation, gap.steps))}
    return {"literal": str(gap.literal), "closest": closest, "more_rules": gap.more, "clash": clash}
