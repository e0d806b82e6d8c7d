"""Cells as release 0.1 read them, for the agents that it saved, whose learned rules name cells in that way.

Each cell stood alone. `777` was a number though `01234` was above it, and `31/12/2023` and `N/A` were text.
"""

from __future__ import annotations

import re

from delpasp.language.numbers import read_number
from delpasp.tables.columns import Column

PLAIN_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?"


def cell_by_cell(texts: Column) -> Column:
    """The column of text in which each plain decimal has become a number."""
    if texts.find(PLAIN_NUMBER) is None:
        return texts
    numbers = {text: read_number(text) for text in filter(re.compile(PLAIN_NUMBER).fullmatch, texts.values())}
    return Column(texts.name, [numbers.get(text, text) for text in texts.terms()])
