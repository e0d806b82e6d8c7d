"""Constants that have several spellings, and text that has no trustworthy order.

>>> [constant(text) for text in ("TRUE", "9:30", "2024-06-30T00:00:00", "Tina")]
['true', '09:30', '2024-06-30', 'Tina']
"""

from __future__ import annotations

import re
from functools import lru_cache

from delpasp.language import dates

BOOLEANS = {"True": "true", "TRUE": "true", "False": "false", "FALSE": "false"}

_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]{0,6}[.]?"
_WEEKDAY = "(?i:mon|tue|wed|thu|fri|sat|sun)[a-zA-Z]{0,6}[.]?,? "
_NOON = " ?[aApP][.]?[mM][.]?"
_CLOCK = f"(?:[0-9]{{1,2}}:[0-9]{{2}}[0-9:.]*(?:{_NOON})?|1?[0-9](?:[.][0-5][0-9])?{_NOON})"
_AMOUNT = "[0-9][0-9.,' \u00a0\u202f]*"
FIGURES = r"-?[0-9]+(?:\.[0-9]+)?"
CURRENCY = "(?:[A-Z]{0,2}[$€£¥₹₩₽]|USD|EUR|GBP|CHF|JPY|CAD|AUD|kr[.]?)"

LIKE_A_DATE = (
    f"(?:{_WEEKDAY})?"
    "(?:[0-3][0-9][.][01][0-9][.][0-9]{2}|(?:0?[1-9]|1[0-2])/(?:19|20)[0-9]{2}"
    "|[0-9]{1,2}[-/][0-9]{1,2}[-/][0-9]{2}(?:[0-9]{2})?|[0-9]{1,2}[.] ?[0-9]{1,2}[.] ?[0-9]{4}"
    "|[0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2}"
    f"|(?:[0-9]{{1,2}}(?:st|nd|rd|th|[.])?[- ])?{_MONTH}[- ](?:[0-9]{{1,2}}(?:st|nd|rd|th)?,? )?[0-9]{{2,4}})"
    f"(?:(?:T|,? ){_CLOCK}.*)?|{_CLOCK}"
)
LIKE_AN_AMOUNT = (
    f"[-+(]?(?:{CURRENCY} ?-?{_AMOUNT}|{_AMOUNT}(?:{CURRENCY}|%)"
    "|[0-9]{1,3}(?:[,' \u00a0\u202f][0-9]{3})+(?:[.,][0-9]+)?|[0-9][0-9.]*,[0-9]+)[)]?"
)
"""These two patterns are for whole texts. Python and Polars read them alike."""

_LONGEST = 48
"""No date or amount is longer than this, so the patterns never meet a long text."""


def constant(text: str) -> str:
    """The one spelling of a text, wherever it came from. Only booleans and texts with a colon ever change."""
    return dates.normal(text) if ":" in text else BOOLEANS.get(text, text)


@lru_cache(1 << 15)
def looks_like(text: str) -> str | None:
    """What a text seems to be, if it is no ISO date or time and its order as text would mislead.

    >>> [looks_like(text) for text in ("31/12/2023", "$9,000.00", "2023-12-31", "room 101")]
    ['a date or a time', 'an amount', None, None]
    """
    if len(text) > _LONGEST or dates.kind(text):
        return None
    if re.fullmatch(LIKE_A_DATE, text):
        return "a date or a time"
    return "an amount" if re.fullmatch(LIKE_AN_AMOUNT, text) else None
