"""Whether Π, the facts and strict rules, derives a complementary pair. Only places that could clash are looked at."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator

from delpasp.errors import LimitError
from delpasp.grounding.cone import Cone
from delpasp.grounding.grounder import Grounder
from delpasp.grounding.memo import Memo
from delpasp.grounding.reads import ReadLog
from delpasp.grounding.strangers import STRANGERS
from delpasp.grounding.tabling import OnFailure
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Clause
from delpasp.language.terms import Lit, complement, opposite
from delpasp.limits import check_time
from delpasp.stackless import reachable


def strict_cone(program: Program) -> Cone:
    """A built-in that fails derives nothing here, and is left for the queries that need it to report.

    Otherwise, whether a program is accepted would depend on the order in which its conditions happen to be tried.
    """
    return Cone(Grounder(program, STRANGERS, ReadLog(kept=False), OnFailure.SKIP))


def clashes(cone: Cone, names: Collection[str] | None = None) -> Iterator[Lit]:
    """Literals that Π derives together with their complements. There is one if Π is not coherent.

    `names`, with both their signs, are the only ones to look at.
    """
    grounder = cone.grounder
    program = grounder.program
    rules = program.outline.strict_rules
    if names is not None:
        rules = [rule for name in names for rule in program.predicate(name).rules() if rule.strict]
    for name in program.negated_names_with_facts() if names is None else names:
        if name[0] == "~" and program.heads(name[1:]):
            fewer, more = sorted(map(program.predicate, (name, name[1:])), key=lambda p: sum(b.size for b in p.blocks))
            yield from (fact for fact in fewer.stored_facts() if more.has(complement(fact)) and fewer.has(fact))
    is_checked: Memo[str, bool] = Memo(lambda name: _must_check_rules(program, name))
    for rule in rules:
        yield from _clashes_of(grounder, rule) if is_checked[rule.head[0]] else ()


def _must_check_rules(program: Program, name: str) -> bool:
    """A clash needs both signs. So if only rules give the negative one, it is enough to check those."""
    if not program.heads(opposite(name)):
        return False
    other = program.predicate(opposite(name))
    return bool(other.blocks or other.function or (other.has_strict_rules and name[0] == "~"))


def _clashes_of(grounder: Grounder, rule: Clause) -> Iterator[Lit]:
    for head in [rule.head] if rule.is_ground else _suspects(grounder, rule):
        grounder.state.start_counting()
        if grounder.is_strict_truth(complement(head)) and grounder.is_strict_truth(head):
            yield head


def _suspects(grounder: Grounder, rule: Clause) -> list[Lit]:
    """At least those heads of a rule's instances whose complements Π derives.

    One join finds them quickest. If that is too large, either side is listed alone, and the limit on size applies to
    each literal in turn, just as it would have if the facts had been added one by one.
    """
    from delpasp.grounding.cycles import lacks_its_cycle

    if lacks_its_cycle(grounder.program, [complement(rule.head), *rule.body]):
        return []
    strict = grounder.strict
    attempts: list[Callable[[], list[Lit]]] = [
        lambda: [instance[0] for instance in strict.all_instances(rule, complement)],
        lambda: [instance[0] for instance in strict.all_instances(rule)],
        lambda: list(map(complement, strict.matches(complement(rule.head)))),
    ]
    for attempt in attempts[:-1]:
        grounder.state.start_counting(is_whole_table=True)
        try:
            return attempt()
        except LimitError:
            check_time()
            if grounder.state.runaways:
                raise
    grounder.state.start_counting(is_whole_table=True)
    return attempts[-1]()


def may_clash(program: Program, clause: Clause) -> bool:
    """A quick test that most new facts pass: could Π have lost its coherence by gaining the clause?"""
    name, outline = clause.head[0], program.outline
    if outline.compares_unbound or name in outline.counted:
        return True
    return clause.strict and (name in outline.feeds or program.heads(opposite(name)))


def clashes_after(cone: Cone, added: Iterable[Clause]) -> Iterator[Lit]:
    """The same for a Π that was coherent before it gained these clauses, looking only at what follows from them."""
    grounder = cone.grounder
    strict = [clause for clause in added if clause.strict]
    outline = grounder.program.outline
    if outline.compares_unbound:
        yield from clashes(cone)
        return
    general = [rule for rule in strict if not rule.is_ground]
    for rule in general:
        yield from _clashes_of(grounder, rule) if grounder.program.heads(opposite(rule.head[0])) else ()
    names = [head for rule in general for head in outline.feeds.get(rule.head[0], ())]
    if any(clause.head[0] in outline.counted for clause in strict):
        names += [rule.head[0] for rule, _ in outline.aggregates if rule.strict]
    if names and _has_strict_negation(grounder.program):
        yield from clashes(cone, _contested_beyond(grounder.program, names))
    heads = [clause.head for clause in strict if clause.is_ground and grounder.is_watched(clause.head[0])]
    start = [(head, -1) for head in map(cone.number, heads) if cone.is_strict_truth[head]]
    for literal in cone.forward(start, {}, uses=lambda one: cone.numbered(grounder.uses(cone.literals[one], True))):
        if cone.is_strict_truth[literal ^ 1]:
            yield cone.literals[literal]


def _has_strict_negation(program: Program) -> bool:
    """Without it nothing can clash, and finding that out is far quicker than a walk through the rules."""
    stored = (program.predicate(name) for name in program.negated_names_with_facts())
    return any(one.blocks or one.function for one in stored) or "~" in {
        rule.head[0][0] for rule in program.outline.strict_rules
    }


def _contested_beyond(program: Program, names: Iterable[str]) -> dict[str, None]:
    """Both signs of each name that strict rules lead to from these, if the program has both."""
    fed = reachable(names, lambda name: program.outline.feeds.get(name, ()))
    return dict.fromkeys(one for name in fed if program.heads(opposite(name)) for one in (name, opposite(name)))
