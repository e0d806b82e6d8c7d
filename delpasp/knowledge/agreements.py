"""The `#agreed` statements of a program. A client may have very many, so a change touches only its own."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from delpasp.knowledge.overlay import updated
from delpasp.language.directives import Agreed
from delpasp.language.terms import Lit, atom


class Agreements:
    """They are kept by the predicate's name and then by the atom, both without the sign."""

    def __init__(self, by_name: Mapping[str, Mapping[Lit, tuple[Agreed, ...]]] | None = None) -> None:
        self._by_name = by_name or {}

    def __bool__(self) -> bool:
        return bool(self._by_name)

    def __len__(self) -> int:
        """How many atoms there are agreements on."""
        return sum(map(len, self._by_name.values()))

    def __iter__(self) -> Iterator[Agreed]:
        return (agreed for by_atom in self._by_name.values() for some in by_atom.values() for agreed in some)

    def about(self, literal: Lit) -> tuple[Agreed, ...]:
        """Those on the literal or on its complement."""
        key = atom(literal)
        return self._by_name.get(key[0], {}).get(key, ())

    def changed(self, added: Iterable[Agreed], cut: Iterable[Agreed]) -> Agreements:
        touched: dict[str, dict[Lit, tuple[Agreed, ...]]] = {}
        for present, agreements in ((False, cut), (True, added)):
            for agreed in agreements:
                key = atom(agreed.literal)
                by_atom = touched.setdefault(key[0], {})
                others = [one for one in by_atom.get(key, self.about(key)) if one != agreed]
                by_atom[key] = (*others, agreed) if present else tuple(others)
        changed = {
            name: updated(self._by_name.get(name, {}), {key: some for key, some in by_atom.items() if some}, by_atom)
            for name, by_atom in touched.items()
        }
        return Agreements(updated(self._by_name, {name: some for name, some in changed.items() if some}, changed))
