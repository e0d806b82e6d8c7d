"""The part of the grammar that reads clauses, and the arguments that are made of them."""

from __future__ import annotations

from delpasp.language import advice
from delpasp.language.clauses import Argument, Clause
from delpasp.language.term_parser import TermParser
from delpasp.language.terms import Lit, is_ground
from delpasp.language.tokens import DIGITS
from delpasp.limits import check_time


class ClauseParser(TermParser):
    label: str | None = None
    """The label of the statement that is being read."""

    def clause(self) -> Clause:
        head = self.literal()
        strict = not self.take("-<")
        body: list[Lit] = []
        assumed: list[Lit] = []
        has_body = self.take("<-") if strict else self.tokens[self.at] not in (".", ";", "}", ")", "")
        while has_body:
            check_time()
            self._condition(strict, body, assumed)
            has_body = self.take(",")
        return Clause(head, tuple(body), tuple(assumed), strict, self.label, self.span)

    def _condition(self, strict: bool, body: list[Lit], assumed: list[Lit]) -> None:
        if self.take("not"):
            if strict:
                self.fail("`not` is for defeasible rules; write the rule with `-<`, or use `~`", self.at - 1)
            start = self.at - 1
            bracketed = not self.at_built_in() and self.take("(")
            if self.at_built_in():
                self.fail("`not` takes a literal; write the opposite comparison instead", start)
            assumed.append(self.literal())
            if bracketed:
                self.expect(")", hint="give each literal a `not` of its own")
        elif self.at_built_in():
            body.append(self.built_in())
        elif self.tokens[self.at] == ".":
            self.fail(
                f"expected a condition, but found the final dot; add one, or remove the `{self.tokens[self.at - 1]}`"
            )
        elif not self.take("true"):
            self._refuse_weight()
            body.append(self.literal())

    def argument(self) -> Argument:
        start = self.at
        claim = self.literal()
        self.expect("{", "`{`, and then the argument's rules with `;` between them")
        rules: list[Clause] = []
        while not self.take("}"):
            if rules:
                self.expect(";", "`;` or `}`")
            rules.append(self.clause())
        if not is_ground(claim) or any(rule.strict or not rule.is_ground for rule in rules):
            self.fail("an argument is a claim and its defeasible rules, with constants in place of variables", start)
        return Argument(claim, rules)

    def _refuse_weight(self) -> None:
        """Look for `[3]`, `0.4::`, `: 0.4` and the like, where a literal or a dot should be."""
        token, following = self.tokens[self.at : self.at + 2]
        if (token in ("[", "{", ":") and following[:1] in DIGITS) or (
            token[:1] in DIGITS and following in ("::", ":", ".", ")") and (self.at or following != ".")
        ):
            self.fail(advice.WEIGHTS)
