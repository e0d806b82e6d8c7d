"""What sentences and pictures call arguments."""

from __future__ import annotations

from collections.abc import Iterable

from delpasp.language.clauses import Argument


class ArgumentNames(dict[Argument, str]):
    """A1, A2 and so on, in the order in which arguments are first asked for."""

    def __missing__(self, argument: Argument) -> str:
        name = self[argument] = f"A{len(self) + 1}"
        return name

    def include(self, arguments: Iterable[Argument]) -> None:
        for argument in arguments:
            if argument not in self:
                self.__missing__(argument)
