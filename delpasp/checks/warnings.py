"""What is legal in a program but usually a slip.

>>> import delpasp
>>> for notice in warnings(delpasp.parse("flies(X) -< bird(X), not bird(X).").program):
...     print(notice)
<text>:1:1: warning: this rule can never fire, because it needs bird(X) and also assumes `not bird(X)`
"""

from __future__ import annotations

from delpasp.checks.arities import mixed_arities
from delpasp.checks.conflicts import conflicts
from delpasp.checks.dead_rules import dead_rules
from delpasp.checks.idle_directives import idle_guards, idle_priorities, misspelt_trust
from delpasp.checks.inventory import Inventory
from delpasp.checks.uncomputed import uncomputed
from delpasp.checks.variables import lone_variables, merging_sums, tested_assumptions
from delpasp.errors import Notice
from delpasp.knowledge.program import Program
from delpasp.language.operators import COMPUTED
from delpasp.limits import check_time


def warnings(program: Program, is_whole: bool = True) -> list[Notice]:
    """Every warning, in the order of the text.

    If some statements could not be read the program is not whole, and nothing is said about what it seems to lack.
    """
    inventory = Inventory(program)
    found = [*mixed_arities(inventory), *program.settings.unused_priorities(), *dead_rules(inventory, is_whole)]
    for rule in inventory.rules:
        if rule.is_ground and not rule.assumed and COMPUTED.isdisjoint([literal[0] for literal in rule.body]):
            continue  # It has no variable, not even a local one.
        check_time()
        found += *lone_variables(rule), *merging_sums(rule), *tested_assumptions(rule)
    if is_whole:
        found += *idle_priorities(inventory), *idle_guards(inventory), *conflicts(inventory)
        found += misspelt_trust(program)
        found += () if program.settings.is_closed else uncomputed(inventory)  # In a closed program it is an error.
    return sorted(dict.fromkeys(found), key=lambda notice: inventory.position(notice.place))
