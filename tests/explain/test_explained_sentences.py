import pickle

import pytest

import delpasp


def why(program, query, full=False, **options):
    return str(delpasp.parse(program, **options).query(query).explain(full))


def test_a_whole_explanation():
    program = "u.\nv.\np -< u.\nr1: ~p -< q, u.\nq -< u.\n~q -< u, v.\n"
    assert why(program, "p").splitlines() == [
        "p: YES",
        "p holds, because u. There is an argument against p, but an exception applies: q does not hold, because v.",
        "",
        "The query is warranted, because the argument A1 for it ends up undefeated.",
        "",
        "A1 argues for p. A1 stands, as its defeater is defeated.",
        "  Objection: A2, for ~p, blocks A1 at p. A2 is defeated.",
        "    It is a tie: they are equally specific.",
        "    Reply: A3, for ~q, properly defeats A2 at q. Nothing defeats A3 in this line.",
        "      A3 is more specific: it rests on v and u, while u is enough for that part of A2 but not for A3.",
        "",
        "  [U] A1 p",
        "  └─ [D] A2 ~p  (blocking defeater)",
        "     └─ [U] A3 ~q  (proper defeater at q)",
        "",
        "A1, for p:",
        "  p -< u  <text>:3",
        "  u       <text>:1",
        "",
        "A2, for ~p:",
        "  r1: ~p -< q, u  <text>:4",
        "  q -< u          <text>:5",
        "  u               <text>:1",
        "",
        "A3, for ~q:",
        "  ~q -< u, v  <text>:6",
        "  v           <text>:2",
        "  u           <text>:1",
    ]


RIVALS = "u. v. a: p -< u. b: ~p -< v. c: z -< u.\n"


@pytest.mark.parametrize(
    ("program", "sentence"),
    [
        (RIVALS + "a > b.", "A1 uses a, which outranks b in A2 (<text>:2)."),
        (RIVALS + "a > c.\nc > b.", "outranks b in A2, by a > c (<text>:2) and c > b (<text>:3)."),
        (RIVALS + "has_priority((p -< u), (~p -< v)).", "A1 uses a, which outranks b in A2 (<text>:2)."),
        (RIVALS + "#prefer ~p {~p -< v} > p {p -< u}.", "A #prefer (<text>:2) puts A1 above A2."),
        (RIVALS + "a > b. #prefer ~p {~p -< v} = p {p -< u}.", "A #prefer (<text>:2) makes A2 and A1 unrelated."),
        (RIVALS, "It is a tie: neither is more specific, as A2 rests on v, and A1 on u."),
        (RIVALS + "a > c.", "It is a tie: no priority relates their rules; neither is more specific"),
        (RIVALS + "#criterion none.", "It is a tie: no criterion compares them."),
        ("u. a: p -< q. b: q -< u. c: ~p -< r. d: r -< u. a > c. d > b.", "priorities run both ways, by d > b"),
        ("u. p -< u. ~p -< q. q -< u.", "it rests on u, while q is enough for A2 but not for A1."),
        ("u. p -< u. ~p -< true.", "A1 is more specific: it rests on u, while A2 needs no evidence."),
        ("u. p -< u. ~p -< true. #criterion more_specific.", "Only presumptions support A2, which is not so of A1."),
        ("u. p -< u, not x. ~p -< u. #criterion more_specific.", "it rests on not x and u, while u is enough"),
        ("u. b -< true. p -< u, b. ~p -< u. #criterion more_specific.", "it rests on the presumption b and u"),
        ("u. q -< u.\np -< u, not q.", "A1 assumes not q, in p -< u, not q (<text>:2)."),
        ("u. ~x. p -< u. q -< u.\nx <- p, q.", "Together q and p give both x and ~x, by x <- p, q (<text>:2) and ~x"),
    ],
)
def test_each_defeat_has_its_reason(program, sentence):
    assert sentence in why(program, "p")


def test_a_criterion_of_the_user_is_named():
    class Longer:
        def prefers(self, first, second):
            return len(first.rules) > len(second.rules)

    assert "The criterion Longer prefers A1 to A2." in why("u. p -< q. q -< u. ~p -< u.", "p", criterion=Longer())
    assert "the criterion Longer does not separate them" in why(RIVALS, "p", criterion=Longer())


@pytest.mark.parametrize(
    ("program", "sentence"),
    [
        ("u. p -< u, v.", "p -< u, v (<text>:1), which lacks v.\n    u (<text>:1)\n  No fact or rule gives v."),
        (
            "u. p -< v, w. p -< u, x.",
            "rules are:\n  p -< u, x (<text>:1), which lacks x.\n    u (<text>:1)\n  p -< v, w",
        ),
        ("e(1). e(2). f(2). p -< e(X), f(X), g(X).", "p -< e(2), f(2), g(2) (<text>:1), which lacks g(2)."),
        ("p -< age(bob, A), A < 18.", "which lacks age(bob, A).\n  No fact or rule gives age(bob, A)."),
        ("age(20). p -< age(A), B is A + 1, B < 18.", "which fails at 21 < 18."),
        ("u. q. p -< u, not q.", "which assumes not q, though facts and strict rules give it."),
        ("u(1). p -< u(X).\n#except p -< u(1).", "which is removed by an #except (<text>:2)."),
        ("p.\n#except p.", "p (<text>:1), which is removed by an #except (<text>:2)."),
        ("u. ~q. q -< u. p -< q.", "There is no argument for q: facts and strict rules give ~q, by:"),
        ("u. q -< u. ~q -< u. p -< q, ~q.", "every derivation is incoherent. This one gives both"),
        ("u. q -< u. p -< q, not q.", "This one assumes not q and yet gives it:"),
        ("p -< q. q -< p.", "There is no argument for q. The closest rule is:"),
        ("q -< p.", "There is no argument for p: no fact or rule has it as its head."),
        ("e(a). p -< u, e(X), X < 1.", "which lacks u and fails at a < 1."),
    ],
)
def test_a_literal_without_an_argument_shows_what_is_lacking(program, sentence):
    text = why(program, "p")
    assert text.startswith("p: UNDECIDED") and sentence in text


@pytest.mark.parametrize(
    ("query", "ending"),
    [
        ("flys(a)", "flys/1 appears nowhere in the program or its tables. Did you mean flies/1?"),
        ("~bird(a, b)", "Did you mean bird/1?"),
        ("OWNS(a, b)", "Did you mean owns/2?"),
        ("zzz", "zzz/0 appears nowhere in the program or its tables."),
    ],
)
def test_an_unknown_name_gets_the_nearest_ones(query, ending):
    assert why("flies(X) -< bird(X).", query, facts={"owns": [("a", "b")]}).endswith(ending)


def test_facts_cite_their_row_their_addition_or_their_function(tmp_path):
    table = tmp_path / "owns.csv"
    table.write_text("who,what\nann,x\nbob,y\n")
    program = "rich(P) -< owns(P, C), big(C), listed(C)."
    agent = delpasp.parse(program, facts={"owns": table}, functions={"big": lambda name: name == "y"})
    agent.add("listed(y).")
    explanation = agent.query("rich(bob)").explain()
    steps = {" ".join(line.split()) for line in str(explanation).splitlines()}
    assert {f"owns(bob, y) {table}, row 3", "listed(y) <added>:1", "big(y) computed in Python"} <= steps
    cited = {"text": "owns(bob, y)", "kind": "fact", "file": str(table), "row": 3}
    assert cited in explanation.to_dict()["arguments"]["A1"]["steps"]


def test_an_explanation_can_be_sent_to_another_process():
    why = delpasp.parse("u. p -< u. ~p -< u.").query("p").explain()
    assert pickle.loads(pickle.dumps(why)).to_html() == why.to_html()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda result: result.explain().save(3), "expected the path of a file"),
        (lambda result: result.explain().save("why.txt", format=["svg"]), "expected the name of a format"),
        (lambda result: result.explain(limit="9"), "expected a number of nodes"),
        (lambda result: result.explain(limit=0), "at least 1"),
    ],
)
def test_wrong_arguments_say_what_was_expected(call, message):
    with pytest.raises(delpasp.ProgramError, match=message):
        call(delpasp.parse("p.").query("p"))


def test_an_explanation_is_of_the_agent_as_it_was_asked():
    agent = delpasp.parse("u. p -< u.")
    result = agent.query("p")
    agent.retract("u.")
    assert "Nothing defeats A1." in str(result.explain())


@pytest.mark.parametrize(
    ("program", "query", "condition"),
    [
        (RIVALS, "p", "a blocking defeater cannot answer a blocking one"),
        ("a -< not b. b -< not a.", "a", "its rules are already in the line, in A1"),
        ("a -< not b. b -< not c. c -< not a.", "a", "it is not coherent with A1, on its own side"),
    ],
)
def test_only_the_full_explanation_shows_excluded_defeaters(program, query, condition):
    assert f"(excluded: {condition})" in why(program, query, full=True)
    assert "excluded" not in why(program, query).lower()
