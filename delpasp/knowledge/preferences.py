"""The `#prefer` statements of a program."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from delpasp.errors import ProgramError
from delpasp.knowledge.overlay import updated
from delpasp.language.clauses import Argument
from delpasp.language.directives import Prefer
from delpasp.language.source import Span, place_of
from delpasp.language.terms import Lit

_ByPair = Mapping[frozenset[Argument], tuple[Prefer, Span | None]]


class Preferences:
    """They are kept by each claim, and then by the unordered pair of arguments."""

    def __init__(self, by_claim: Mapping[Lit, _ByPair] | None = None) -> None:
        self._by_claim = by_claim or {}

    def __bool__(self) -> bool:
        return bool(self._by_claim)

    def __iter__(self) -> Iterator[Prefer]:
        return iter({prefer: None for known in self._by_claim.values() for prefer, _ in known.values()})

    def placed(self) -> Iterable[tuple[Prefer, Span | None]]:
        return {prefer: span for known in self._by_claim.values() for prefer, span in known.values()}.items()

    def about(self, claim: Lit) -> list[Prefer]:
        """Those that name an argument for the claim."""
        return [prefer for prefer, _ in self._by_claim.get(claim, {}).values()]

    def between(self, first: Argument, second: Argument) -> tuple[Prefer, Span | None] | None:
        return self._by_claim.get(first.claim, {}).get(frozenset((first, second)))

    def changed(
        self, added: Iterable[tuple[Prefer, Span | None]], cut: Iterable[Prefer], errors: list[ProgramError]
    ) -> Preferences:
        gone: dict[Lit, set[frozenset[Argument]]] = {}
        new: dict[Lit, dict[frozenset[Argument], tuple[Prefer, Span | None]]] = {}
        for prefer in cut:
            for claim in (prefer.first.claim, prefer.second.claim):
                gone.setdefault(claim, set()).add(prefer.pair)
        for prefer, span in added:
            pair, claim = prefer.pair, prefer.first.claim
            standing = None if pair in gone.get(claim, ()) else self.between(prefer.first, prefer.second)
            earlier, where = entry = standing or new.get(claim, {}).get(pair) or (prefer, span)
            for claim in (prefer.first.claim, prefer.second.claim):
                new.setdefault(claim, {})[pair] = entry
            if earlier.winner != prefer.winner:
                at = f" at {where.place}" if where else ""
                message = f"the #prefer{at} orders this pair differently; remove one of the two"
                errors.append(ProgramError(message, place_of(span)))
            elif prefer.winner == prefer.second:
                errors.append(ProgramError("an argument cannot be preferred to itself; remove this", place_of(span)))
        touched = {
            claim: updated(self._by_claim.get(claim, {}), new.get(claim, {}), gone.get(claim, ()))
            for claim in (*gone, *new)
        }
        return Preferences(updated(self._by_claim, {claim: some for claim, some in touched.items() if some}, touched))
