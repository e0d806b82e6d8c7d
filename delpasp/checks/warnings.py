"""What is legal in a program but usually a slip.

>>> import delpasp
>>> for notice in warnings(delpasp.parse("flies(X) -< bird(X), not bird(X).").program):
...     print(notice)
<text>:1:1: warning: this rule can never fire, because it needs bird(X) and also assumes `not bird(X)`
"""

from __future__ import annotations

from delpasp.checks.arities import mixed_arities
from delpasp.checks.dead_rules import dead_rules
from delpasp.checks.idle_directives import idle_guards, idle_priorities
from delpasp.checks.survey import Survey
from delpasp.checks.variables import lone_variables, merging_sums
from delpasp.errors import Notice
from delpasp.knowledge.program import Program
from delpasp.limits import check_time


def warnings(program: Program, is_whole: bool = True) -> list[Notice]:
    """Every warning, in the order of the text.

    If some statements could not be read the program is not whole, and nothing is said about what it seems to lack.
    """
    survey = Survey(program)
    found = [*mixed_arities(survey), *program.settings.unused_priorities(), *dead_rules(survey, is_whole)]
    for rule in survey.rules:
        check_time()
        found += *lone_variables(rule), *merging_sums(rule)
    if is_whole:
        found += *idle_priorities(survey), *idle_guards(survey)
    return sorted(dict.fromkeys(found), key=lambda notice: survey.position(notice.place))
