import pytest

import delpasp
from delpasp.knowledge.secrets import describe, secrets_of


@pytest.mark.parametrize(
    ("rules", "secret"),
    [
        ("p -< s. q -< p. r -< f.", "pq"),
        ("p -< not s.", "p"),
        ("~p -< ~s. q -< p.", "pq"),
        ("p -< N = #count{1 : s}, N > 0.", "p"),
        ("~z <- p, s. p -< f.", "pz"),
        ("z <- p. ~z -< s. p <- q. q -< f.", "pqz"),
        ("z <- p, s. p <- f.", "z"),
        ("s -< p. p -< f.", ""),
        ("s <- p. p -< f.", "p"),
    ],
)
@pytest.mark.parametrize("facts", ["", "f."])
def test_what_can_depend_on_a_private_predicate_is_secret(rules, secret, facts):
    program = delpasp.parse(f"{rules} {facts} #private s/0.").program
    assert secrets_of(program).reasons == {(name, 0): ("s", 0) for name in f"s{secret}"}


def test_a_label_or_a_literal_makes_its_whole_predicate_private():
    agent = delpasp.parse("hush: p(X) -< f(X). q(a). r -< q(b). #private hush. #private q(a). #disclose r/0.")
    assert describe(agent.program) == [
        "secret: p/1 is private; queries about it are withheld",
        "secret: q/1 is private; queries about it are withheld",
        "secret: r/0 can depend on q/1, which is private; its answers are disclosed",
    ]


def test_another_arity_is_another_predicate():
    expert = delpasp.parse("s(a). s(a, b). #private s/1.")
    assert delpasp.consult(delpasp.parse(""), expert, "s(a, b)").status == "agreed"
