"""How the work on whole columns gives up."""

from __future__ import annotations


class Unsupported(Exception):
    """This cannot be done on whole columns, so the cases are taken one at a time. The message says why."""
