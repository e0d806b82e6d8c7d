"""Rules that cannot do what they say with what the columns of their tables hold.

| The rule says | The column holds |
|---|---|
| `fare(C, free)` | `Free` |
| `zip(P, 12345)` | Text, because another cell is `01234` |
| `user(P), not banned(P)` | Numbers in one table, and digits as text in the other |
| `ok(P) -< user(P).  ~ok(P) -< banned(P).` | `ann` in one table, and `Ann` in the other |
| `owes(P, A), A > 100` | `$9,000.00` |
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, permutations, product

from delpasp.checks.equal_rows import equal_rows
from delpasp.checks.inventory import LISTED, Feed, Feeds, Inventory, Scope, is_short, is_variable, signed
from delpasp.errors import DataError, printable
from delpasp.language import dates
from delpasp.language.advice import shown
from delpasp.language.clauses import Clause
from delpasp.language.constants import FIGURES, LIKE_A_DATE, LIKE_AN_AMOUNT, looks_like
from delpasp.language.directives import Guard, TableColumn
from delpasp.language.numbers import read_number
from delpasp.language.operators import BUILT_INS, COUNT, EQUAL, IN, SUM, UNEQUAL, is_operation
from delpasp.language.source import Span, place_of
from delpasp.language.spelling import Literal, spell
from delpasp.language.terms import LIST, Lit, Term, complement, subterms
from delpasp.limits import check_time
from delpasp.tables.first_release import PLAIN_NUMBER

_ISO = f"{dates.DAY}(?:T{dates.TIME})?|{dates.TIME}"
_PLURALS = {"number": "numbers", "date": "dates", "time": "times", "boolean": "true and false", "text": "text"}


def mismatches(inventory: Inventory) -> Iterator[DataError]:
    scopes = [scope for scope in inventory.scopes if scope.aggregate or any(one[1:] for one in scope.conditions)]
    named = {term for scope in scopes for term in subterms(scope.rule.literals) if type(term) is str}
    problems: dict[str, Span | None] = {}
    for scope in filter(inventory.meets_columns, scopes):
        check_time()
        found = (*_constants(inventory, scope, named), *_joins(inventory, scope), *_orders(inventory, scope))
        for problem in (*found, *_capitals(inventory, scope), *equal_rows(inventory, scope)):
            if problem:
                problems.setdefault(problem, scope.rule.span)
    for problem, span in _opposed(inventory):
        if problem:
            problems.setdefault(problem, span)
    for literal, span in _literals_of_directives(inventory):
        for place, term in enumerate(literal[1:], 1):
            if _is_constant(term) and (problem := _other_type(term, inventory.feeds(literal, place))):
                problems.setdefault(problem, span)
    yield from (DataError(printable(problem), place_of(span)) for problem, span in problems.items())
    yield from _facts_beside_tables(inventory)


def mistyped_key(inventory: Inventory, query: Lit, place: int) -> str | None:
    """Why an argument of a query can match no cell of the columns behind it."""
    term, signs = query[place], (query, complement(query))
    columns = _columns(inventory.feeds(signs[0], place) | inventory.feeds(signs[1], place))
    if any(_may_hold(feed, sort_of(term)) for feed in columns):
        return None
    return _other_type(term, dict.fromkeys([*columns, None]))


def _opposed(inventory: Inventory) -> Iterator[tuple[str | None, Span | None]]:
    """An exception meets its rule only if their heads have equal values, so the columns behind those are joined."""
    tabled = [(name, table.arity) for name, tables in inventory.tables.items() for table in tables]
    for name, arity in dict.fromkeys([*inventory.heads, *tabled]):
        if name.startswith("~"):
            against: Lit = (name, *[None] * arity)
            rule = inventory.heads.get((name, arity)) or inventory.heads.get((name[1:], arity))
            for place in range(1, arity + 1):
                sides = (_columns(inventory.feeds(one, place)) for one in (complement(against), against))
                for pair in chain.from_iterable(map(permutations, product(*sides))):
                    subject = f"the conflict over {name[1:]}"
                    problem = _cannot_join(subject, *pair) or _joined_in_two_cases(subject, *pair)
                    yield problem, rule.span if rule else None


def _facts_beside_tables(inventory: Inventory) -> Iterator[DataError]:
    """A few facts that are written for a table's predicate must have the types of its columns."""
    for name in inventory.tables:
        predicate = inventory.program.predicate(name)
        facts = list(islice((fact for one in predicate.blocks if not one.table for fact in one.rows), LISTED + 1))
        for fact in facts if len(facts) <= LISTED else ():
            if predicate.blocks_with(fact) and (problem := unlike_rows(inventory, fact)):
                place = inventory.program.place(Clause(Literal(fact)))
                yield DataError(printable(f"in the fact {spell(fact)}, {problem}"), place)


def unlike_rows(inventory: Inventory, fact: Lit) -> str | None:
    """How a fact differs in type from the rows that files give to its predicate."""
    files = [table for table in inventory.tables.get(fact[0], ()) if table.is_file and table.arity == len(fact) - 1]
    for place, term in enumerate(fact[1:]):
        feeds = _columns(Feed(table, table.columns[place]) for table in files)
        if _is_constant(term) and (problem := _other_type(term, dict.fromkeys([*feeds, None]))):
            return problem
    return None


def _capitals(inventory: Inventory, scope: Scope) -> Iterator[str]:
    """In `fare(C, Free)` the cell's capital makes a variable, which every fare matches."""
    for literal in scope.conditions:
        for place, term in enumerate(literal):
            if is_variable(term) and (name := repr(term))[0] != "_":
                uses = (one for one in subterms(scope.rule.literals) if is_variable(one) and repr(one) == name)
                feeds = _columns(inventory.feeds(literal, place)) if len(list(uses)) == 1 else ()
                for feed in (feed for feed in feeds if feed.column.first(name) is not None):
                    advice = f'write "{name}" for that text, or _ for any value'
                    yield f"{name} is a variable here, which matches every cell, but {_cell(feed, name)}; {advice}"


def _literals_of_directives(inventory: Inventory) -> Iterator[tuple[Lit, Span | None]]:
    """An `#except` that missed its row would bring it back, a `#private` give it away, and a `#prefer` lapse."""
    program = inventory.program
    yield from ((guard.target, span) for guard, span in program.settings.of_kind(Guard).items())
    for prefer, span in program.preferences.placed():
        yield from ((one, span) for rule in (*prefer.first.rules, *prefer.second.rules) for one in rule.body)
    for name in dict.fromkeys([*inventory.tables, *(name for name, _ in inventory.heads)]):
        for exemption in program.predicate(name).exemptions:
            yield from ((literal, exemption.clause.span) for literal in exemption.clause.literals)


def _is_constant(term: Term) -> bool:
    return not is_variable(term) and not isinstance(term, tuple)


def sort_of(term: Term) -> str:
    if isinstance(term, str):
        return dates.kind(term) or ("boolean" if term in ("true", "false") else "text")
    return "text" if isinstance(term, tuple) else "number"


def _columns(feeds: Iterable[Feed | None]) -> list[Feed]:
    """Those that are columns, and not empty ones."""
    return [feed for feed in feeds if feed and any(True for _ in feed.column.values())]


def _cell(feed: Feed, text: str) -> str:
    return f"column `{feed.column.name}` holds `{shown(text)}` ({feed.place(feed.column.first(text) or 0)})"


def _retype(feed: Feed, kind: str) -> str:
    if not feed.table.is_file:
        return f"convert the column to {_PLURALS[kind.partition('(')[0]]}"
    return f"give the column a type, as in `{TableColumn(feed.column.name, kind)}`"


def _constants(inventory: Inventory, scope: Scope, named: set[str]) -> Iterator[str | None]:
    pairs = [(term, inventory.feeds(one, n)) for one in scope.conditions for n, term in enumerate(one) if n]
    for name, left, right in scope.tests:
        if name in (EQUAL, UNEQUAL):
            sides = ((left, right), (right, left))
            pairs += [(term, inventory.variable_feeds(scope, other)) for term, other in sides if is_variable(other)]
        elif name == IN and is_variable(left) and isinstance(right, tuple) and right[0] == LIST:
            pairs += [(term, inventory.variable_feeds(scope, left)) for term in right[1:]]
    # A ground rule, such as a session teaches, is about one row, and misses nothing if that cell is there.
    is_ground = scope.rule.is_ground
    for term, feeds in pairs:
        if _is_constant(term) and not (is_ground and any(term in feed.column.positions for feed in _columns(feeds))):
            problem = _other_type(term, feeds) or _other_case(term, feeds, named)
            yield problem or (None if is_ground else _other_spelling(term, feeds))


def _other_type(term: Term, feeds: Feeds) -> str | None:
    """A constant of a type that no column has. If one spells it in another type, no other source can excuse that."""
    sort, columns = sort_of(term), _columns(feeds)
    is_word = sort == "text" and not looks_like(term) and not re.fullmatch(FIGURES, term)
    wrong = [feed for feed in columns if not (is_word and feed.column.is_open) and not _may_hold(feed, sort)]
    if len(wrong) < len(columns) or None in feeds:
        wrong = [feed for feed in wrong if _spells(feed, term)]
    for feed in wrong:
        example = next(feed.column.values())
        holds = sort_of(example)
        if sort == "number" and holds != "boolean":
            advice = f'write "{spell(term)}", or {_retype(feed, "number")}'
        elif sort == "text":
            advice = f"write it as one of them, or {_retype(feed, 'text')}"
        else:
            advice = f"write it as the cells do, or {_retype(feed, 'boolean' if sort == 'boolean' else 'date')}"
        held = f"{_PLURALS[holds]}, such as {shown(spell(example))}"
        return f"{spell(term)} can never match {feed}, which holds {held}; {advice}"
    return None


def _other_spelling(term: Term, feeds: Feeds) -> str | None:
    """A column holds the constant's like in another form, and other sources of facts do not make up for that."""
    for feed in (feed for feed in _columns(feeds) if feed.table.is_file) if type(term) is str else ():
        column = feed.column
        if sort_of(term) == "date" and (found := column.find(LIKE_A_DATE, _ISO)):
            return f"{spell(term)} can never match text: {_cell(feed, found)}; {_retype(feed, 'date(FORMAT)')}"
        # Only an agent of release 0.1 has both numbers and text in one column of a file.
        if column.type == "mixed" and re.fullmatch(PLAIN_NUMBER, term) and read_number(term) in column.positions:
            return f"{spell(term)} does not match the number in {feed}; write {term}, or {_retype(feed, 'text')}"
    return None


def _may_hold(feed: Feed, sort: str) -> bool:
    column = feed.column
    if column.type != "mixed" and "number" in (sort, column.type):
        return sort == column.type
    return sort in map(sort_of, column.values())


def _spells(feed: Feed, term: Term) -> bool:
    """Whether the column, whose type is not the term's, seems to hold the same kind of thing."""
    if isinstance(term, str):
        return bool(looks_like(term) or re.fullmatch(FIGURES, term)) and sort_of(next(feed.column.values())) != "text"
    return bool(feed.column.find(FIGURES))


def _other_case(term: Term, feeds: Iterable[Feed | None], named: set[str] | None = None) -> str | None:
    """Cells that differ from a constant only in case. They are no slip if a rule names them too.

    Without `named` the constant is itself data, and they are no slip if it stands in the column as well.
    """
    if type(term) is not str or term.lower() == term.upper():
        return None
    for feed in _columns(feeds):
        found = feed.column.spellings(term)
        if named is None and term in found:
            continue
        if other := next((text for text in found if text != term and text not in (named or ())), None):
            advice = f"write {spell(other)}{' as well' * (term in found)}, or correct the cells"
            return f"{spell(term)} does not match its column, as case and spaces count: {_cell(feed, other)}; {advice}"
        spaced = {term.replace("_", gap) for gap in " -"} - {term} if named and not found else ()
        for other in sorted(text for one in spaced for text in feed.column.spellings(one) if text not in (named or ())):
            return f"{spell(term)} does not match its column: {_cell(feed, other)}; write {spell(other)}"
    return None


def _joins(inventory: Inventory, scope: Scope) -> Iterator[str | None]:
    places: dict[Term, list[tuple[Lit, int]]] = {}
    for literal in scope.conditions:
        for place, term in enumerate(literal):
            if is_variable(term) and (term in places or literal in scope.needed):
                places.setdefault(term, []).append((literal, place))
    for variable, uses in places.items():
        if len(uses) > 1 or scope.aggregate:
            own = [feed for use in uses for feed in inventory.feeds(*use)]
            feeds = [feed for feed in dict.fromkeys([*own, *inventory.variable_feeds(scope, variable)]) if feed]
            columns, listed = _columns(feeds), _listed(inventory, uses) if feeds else []
            yield from (_cannot_join(variable, *pair) for pair in permutations(columns, 2))
            yield from (_joined_in_two_cases(variable, *pair) for pair in permutations(columns, 2))
            yield from (_lost_row(feed, columns, listed) for feed in feeds if feed.table.has_assumed_header)
            for term in listed:
                yield _other_type(term, dict.fromkeys([*columns, None])) or _other_case(term, columns)
            files = [feed for feed in columns if feed.table.is_file]
            given = _listed_rows(inventory, uses) if files else []
            yield from (_lost_row(feed, (), given) for feed in files if feed.table.has_assumed_header)
            for term in given:
                yield _other_type(term, dict.fromkeys([*files, None])) or _other_case(term, files)
    for name, left, right in scope.tests:
        if name in (EQUAL, UNEQUAL) and is_variable(left) and is_variable(right):
            columns = _columns(inventory.variable_feeds(scope, left) | inventory.variable_feeds(scope, right))
            yield from (_cannot_join(left, *pair) for pair in permutations(columns, 2))
            yield from (_joined_in_two_cases(left, *pair) for pair in permutations(columns, 2))


def _listed(inventory: Inventory, uses: Iterable[tuple[Lit, int]]) -> list[Term]:
    """The constants that the program's own short lists of facts have at these places."""
    terms = []
    for literal, place in uses:
        if not any(inventory.feeds(literal, place)):
            facts = list(islice(inventory.stated(signed(literal)), LISTED + 1))
            terms += [fact[place] for fact in facts if len(facts) <= LISTED]
    return list(filter(_is_constant, dict.fromkeys(terms)))


def _listed_rows(inventory: Inventory, uses: Iterable[tuple[Lit, int]]) -> list[Term]:
    """The same for short lists of rows from Python, which become facts of the program once it is saved."""
    terms = []
    for literal, place in uses:
        feeds = [feed for feed in inventory.feeds(literal, place) if feed]
        predicate = inventory.program.predicate(literal[0])
        if feeds and not any(feed.table.is_file for feed in feeds) and is_short(predicate):
            terms += [fact[place] for fact in predicate.stored_facts() if len(fact) == len(literal)]
    return list(filter(_is_constant, dict.fromkeys(terms)))


def _lost_row(feed: Feed, joined: Iterable[Feed], listed: Sequence[Term]) -> str | None:
    """A list of names that has no header would lose its first name."""
    header = feed.column.name
    if header not in listed and all(other.column.first(header) is None for other in joined if other != feed):
        return None
    advice = "give the file a header, or pass --no-header; if it is a header, pick the columns by name"
    return (
        f"the header `{shown(header)}` of {feed.table.name} is a value elsewhere, so its row seems to be data; {advice}"
    )


def _cannot_join(variable: Term, typed: Feed, text: Feed) -> str | None:
    """One column has read its cells as numbers or dates, and the other holds the like as text."""
    sort = sort_of(next(typed.column.values()))
    if text.column.type != "text" or typed.column.type == "mixed" or sort not in ("number", "date"):
        return None
    if not (found := text.column.find(FIGURES) if sort == "number" else text.column.find(LIKE_A_DATE, _ISO)):
        return None
    advice = _retype(typed, "text") if sort == "number" else _retype(text, "date(FORMAT)")
    joined = f"{variable} joins {typed}, which holds {_PLURALS[sort]}, with text that never equals them"
    return f"{joined}: {_cell(text, found)}; {advice}"


def _joined_in_two_cases(variable: Term, first: Feed, second: Feed) -> str | None:
    """One file has `Ann` and the other `ann`. Codes in which case counts are let through by declaring both as text."""
    if first.column is second.column or (first.column.is_open and second.column.is_open):
        return None
    if not (twins := first.column.case_twins(second.column)):
        return None
    cells = f"{_cell(first, twins[0])}, and {_cell(second, twins[1])}"
    advice = "spell them alike, or if they are different things, give both columns the type `text` in #table"
    return f"{variable} joins cells that differ only in case or spaces, and so do not match: {cells}; {advice}"


def _orders(inventory: Inventory, scope: Scope) -> Iterator[str | None]:
    """Text that is ordered or added as if it were the date or the number that it looks like."""
    groups = [[test[place] for place in BUILT_INS[test[0]].evaluated] for test in scope.tests]
    groups = [sides for test, sides in zip(scope.tests, groups, strict=True) if test[0] != IN or is_operation(sides[0])]
    if scope.aggregate and scope.aggregate.name != COUNT:
        groups.append([scope.aggregate.terms[0], *[0] * (scope.aggregate.name == SUM)])
    for sides in groups:
        terms = list(subterms(sides))
        feeds = {term: _columns(inventory.variable_feeds(scope, term)) for term in terms if is_variable(term)}
        types = [feed.column.type for some in feeds.values() for feed in some]
        is_numeric = "number" in types or any(sort_of(term) == "number" for term in filter(_is_constant, terms))
        for variable, some in feeds.items():
            yield from (_misleading(variable, feed, is_numeric or any(map(is_operation, sides))) for feed in some)
        if not any(map(is_operation, sides)) and len(sides) > 1:
            yield from (_number_for_date(feeds, *pair) for pair in permutations(sides))


def _number_for_date(feeds: dict[Term, list[Feed]], variable: Term, other: Term) -> str | None:
    """A spreadsheet's count of days, or a date written as 20240630, that is compared with a date."""
    others = [next(feed.column.values()) for feed in feeds[other]] if other in feeds else [other]
    numbers = [feed for feed in feeds.get(variable, ()) if feed.column.type == "number"]
    if not numbers or numbers != feeds[variable] or set(map(sort_of, others)) != {"date"}:
        return None
    held = f"{numbers[0]} holds numbers, such as {shown(spell(next(numbers[0].column.values())))}"
    advice = f"export it as dates, or {_retype(numbers[0], 'date(FORMAT)')}"
    return f"{variable} is compared with a date here, but {held}; {advice}"


def _misleading(variable: Term, feed: Feed, is_numeric: bool) -> str | None:
    column = feed.column
    if found := column.find(LIKE_A_DATE, _ISO):
        problem, advice = "is text and not a date", _retype(feed, "date(FORMAT)")
    elif found := column.find(LIKE_AN_AMOUNT):
        problem, advice = "is text and not a number", _retype(feed, "number")
    elif is_numeric and (digits := column.find(FIGURES)):
        word = column.find("(?s:.*)", FIGURES) if feed.table.is_file else None
        found = word or column.find("0[0-9].*") or digits
        is_number = re.fullmatch(FIGURES, found)
        problem = "is text and not a number" if is_number else "makes the whole column text"
        advice = _retype(feed, "number") if is_number else "correct the cell, or leave it empty"
    else:
        return None
    return f"{variable} is compared or added here, but {_cell(feed, found)}, which {problem}; {advice}"
