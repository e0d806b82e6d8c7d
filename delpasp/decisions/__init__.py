"""Deciding every case of a table, each with its reason. Importing this imports Polars and NumPy.

>>> import delpasp
>>> program = delpasp.parse("bird(tina). bird(bo). hurt(bo). a: flies(X) -< bird(X). b: ~flies(X) -< hurt(X).").program
>>> from delpasp.language.terms import Var
>>> list(decide(program, None, ("flies", Var("X")), ("bird", Var("X"))))
[('tina', 'yes', 'a'), ('bo', 'undecided', 'b ties with a')]
"""

from delpasp.decisions.cases import decide, diff
from delpasp.decisions.summary import Group, Summary
from delpasp.decisions.table import Decisions

__all__ = ["Decisions", "Group", "Summary", "decide", "diff"]
