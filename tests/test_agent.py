import copy
import pickle
import threading
from itertools import islice

import pytest

import delpasp
from benchmarks import families
from delpasp import stats
from delpasp.examples import path_of


@pytest.fixture
def birds():
    return delpasp.load(path_of("birds"))


def test_the_four_answers(birds):
    queries = ("flies(tina)", "flies(tweety)", "flies(nobody)", "swims(tina)")
    assert [birds.query(query).answer for query in queries] == ["yes", "no", "undecided", "unknown"]
    assert birds.query("~flies(tweety).").answer is delpasp.Answer.YES


def test_instances_come_in_order_with_their_bindings(birds):
    found = [(result.bindings, result.answer) for result in birds.answers("~flies(Who)")]
    assert found == [({"Who": "rocky"}, "yes"), ({"Who": "tina"}, "no"), ({"Who": "tweety"}, "yes")]
    with pytest.raises(delpasp.ProgramError, match="answers"):
        birds.query("flies(X)")


def test_arguments_come_lazily():
    agent = delpasp.parse(families.text(families.ladder(100)[0]))
    first = list(islice(agent.arguments("a100"), 100))
    assert (len(set(first)), {len(argument.rules) for argument in first}) == (100, {100})


def test_an_argument_with_several_strict_routes_comes_once(capfd):
    agent = delpasp.parse("u. q -< u. a <- q. b <- q. p <- a. p <- b. z <- p, q.")
    assert (list(map(str, agent.arguments("z"))), capfd.readouterr().err) == (["z {q -< u}"], "")


def test_a_tree_is_only_for_an_argument(birds):
    tree = birds.tree("flies(rocky) {flies(rocky) -< bird(rocky)}")
    assert (tree.mark, list(tree.graph.edges.data("kind"))) == ("D", [(0, 1, "proper")])
    with pytest.raises(delpasp.ProgramError, match="not an argument"):
        birds.tree("flies(tweety) {flies(tweety) -< bird(tweety)}")


def test_a_criterion_of_your_own():
    class Longer:
        def prefers(self, first, second):
            return len(first.rules) > len(second.rules)

    program = "a. b. m -< a. p -< m. ~p -< b. q -< a, b. ~q -< a."
    agent = delpasp.parse(program, criterion=[Longer(), "specificity"])
    assert [agent.query(query).answer for query in "pq"] == ["yes", "yes"]
    assert delpasp.parse(program, criterion=Longer()).query("q").answer == "undecided"
    with pytest.raises(delpasp.ProgramError, match="no criterion"):
        delpasp.parse(program, criterion="newest")


@pytest.mark.parametrize(
    ("method", "text"),
    [
        ("add", "scared(rocky). flies(tweety)."),
        ("add", "scared(rocky). oops("),
        ("add", "scared(rocky). r1 > r2."),
        ("add", "flies(X) <- bird(X)."),
        ("retract", "scared(tina). scared(rocky)."),
    ],
)
def test_a_refused_change_leaves_the_agent_as_it_was(birds, method, text):
    before = birds.to_text(), list(map(str, birds.answers()))
    with pytest.raises(delpasp.DelpError):
        getattr(birds, method)(text)
    assert (birds.to_text(), list(map(str, birds.answers()))) == before


def test_rules_instances_and_directives_come_and_go(birds):
    steps = [
        (birds.retract, "~flies(rocky) -< chicken(rocky).", "yes"),
        (birds.add, "~flies(rocky) -< chicken(rocky).", "no"),
        (birds.add, "#criterion none.", "undecided"),
        (birds.add, "r1: flies(X) -< bird(X). r2: ~flies(X) -< chicken(X). r1 > r2. #criterion priority.", "yes"),
        (birds.retract, "r1 > r2.", "undecided"),
        (birds.retract, "flies(B) -< bird(B).", "no"),
    ]
    for change, text, expected in steps:
        change(text)
        assert (
            birds.query("flies(rocky)").answer
            == delpasp.parse(birds.to_text()).query("flies(rocky)").answer
            == expected
        )


def test_copies_and_results_are_not_reached_by_later_changes(birds):
    twin, result = copy.deepcopy(birds), birds.query("flies(rocky)")
    birds.add("scared(rocky).")
    assert (twin.query("flies(rocky)").answer, birds.query("flies(rocky)").answer) == ("no", "yes")
    assert "scared(rocky)." not in str(result.explain())


def test_rows_can_be_retracted_and_added_again(birds):
    for _ in range(2):
        birds.add_facts("scared", [("rocky",)])
        assert birds.query("flies(rocky)").answer == "yes"
        birds.retract("scared(rocky).")
        assert birds.query("flies(rocky)").answer == "no"


def test_unrelated_results_stay_cached():
    agent = delpasp.parse("a. b. p -< a. ~p -< a, x. q -< b. ~q -< b, y.")

    def is_cached(query):
        before = stats.counts["cached answers"]
        return agent.query(query).answer, stats.counts["cached answers"] > before

    assert [is_cached("p"), is_cached("q")] == [("yes", False), ("yes", False)]
    agent.add("x. elsewhere(1).")
    assert [is_cached("q"), is_cached("p")] == [("yes", True), ("no", False)]


def test_shapes_tell_priorities_and_preferences_apart():
    program = """f(a). f(b). f(c). f(d). p(X) -< f(X). ~p(X) -< f(X).
                 r1: p(b) -< f(b). r2: ~p(b) -< f(b). r1 > r2. #prefer ~p(c) {~p(c) -< f(c)} > p(c) {p(c) -< f(c)}."""
    assert [result.answer for result in delpasp.parse(program).answers("p(X)")] == [
        "undecided",
        "yes",
        "no",
        "undecided",
    ]


@pytest.mark.parametrize("value", [0.1, True, 1, "n\u0303", ["a", "b"], ("a", "b"), "Acme Corp", "42"])
def test_a_row_can_be_asked_back_as_a_tuple(value):
    agent = delpasp.parse("z(other).", facts={"z": [(value,)]})
    assert agent.query(("z", value)).answer == "yes"
    if value == "42":
        with pytest.raises(delpasp.DataError, match="can never match"):
            agent.query(("z", 42))
    else:
        assert agent.query(("z", 1)).answer == ("yes" if value == 1 and value is not True else "undecided")
    assert all(agent.query(("z", result.bindings["X"])) == result for result in agent.answers("z(X)"))


@pytest.mark.parametrize(
    "misuse",
    [
        lambda agent: agent.query(None),
        lambda agent: agent.query(()),
        lambda agent: agent.query(["flies(tina)", "bird(tina)"]),
        lambda agent: agent.query(("flies", None)),
        lambda agent: agent.query(("flies", object())),
        lambda agent: agent.add(["a.", "b."]),
        lambda agent: agent.tree(agent.query("flies(tina)")),
        lambda agent: delpasp.parse(b"a."),
        lambda agent: delpasp.parse("a.", criterion=lambda a, b: True),
        lambda agent: delpasp.consult("client.delp", agent, "a"),
        lambda agent: delpasp.consult(agent, agent, "a", strategy=min),
        lambda agent: delpasp.consult(agent, agent, "a", context=["a."]),
    ],
)
def test_misuse_is_a_delp_error(birds, misuse):
    with pytest.raises(delpasp.DelpError):
        misuse(birds)


def test_agents_results_and_outcomes_pickle(birds):
    for n in range(1500):
        birds.add(f"chicken(c{n}).")
    outcome = delpasp.consult(delpasp.parse("~scared(tina)."), birds, "flies(tina)")
    agent, result, again = pickle.loads(pickle.dumps((birds, birds.query("flies(c7)"), outcome)))
    assert (agent.to_text(), agent.query("flies(c7)")) == (birds.to_text(), result)
    assert str(result.explain()) == str(birds.query("flies(c7)").explain())
    assert (str(again), again.client.query("flies(tina)").answer) == (str(outcome), "yes")


def test_rows_from_python_are_saved(birds):
    birds.add_facts("scared", [("rocky",)])
    assert delpasp.parse(birds.to_text()).query("flies(rocky)").answer == "yes"
    assert "scared(rocky)" not in birds.to_text(tables=False)


def test_a_retracted_rule_takes_its_exceptions_with_it():
    agent = delpasp.parse("b(1). f(X) -< b(X).")
    agent.retract("f(1) -< b(1). f(X) -< b(X).")
    agent.add("f(X) -< b(X).")
    assert (agent.query("f(1)").answer, "#except" in agent.to_text()) == ("yes", False)


def test_a_ranked_rule_can_be_replaced():
    agent = delpasp.parse("a. b. r: p -< a. s: ~p -< a, b. r > s.")
    agent.retract("p -< a.")
    assert agent.query("p").answer == "no"
    agent.add("r: p -< b.")
    assert agent.query("p").answer == delpasp.parse(agent.to_text()).query("p").answer == "yes"


def test_a_timeout_counts_the_wait_for_another_thread():
    started, released = threading.Event(), threading.Event()
    agent = delpasp.parse("a. p -< slow(1).", functions={"slow": lambda _: started.set() or released.wait(60)})
    thread = threading.Thread(target=agent.query, args=["p"])
    thread.start()
    started.wait(60)
    with pytest.raises(delpasp.TimeLimitError):
        agent.query("a", timeout=0.05)
    released.set()
    thread.join()


def test_a_listing_of_facts_leaves_out_those_that_are_withdrawn():
    agent = delpasp.parse("f(1). f(2). #except f(2). ~g(1). g(2).", facts={"f": [(3,), (4,)]})
    agent.retract("f(4).")
    assert list(map(str, agent.answers())) == ["f(1): YES", "f(3): YES", "g(1): NO", "g(2): YES"]
    assert list(map(str, agent.answers("~f(X)"))) == ["~f(1): NO", "~f(3): NO"]


def test_a_large_listing_follows_changes_that_are_made_meanwhile():
    rules = "able: ok(X) -< n(X). barred: ~ok(X) -< n(X), bad(X). bad(7)."
    agent = delpasp.parse(rules, facts={"n": [(n,) for n in range(5000)]})
    refused = []
    for result in agent.answers("ok(X)"):
        if result.bindings == {"X": 4990}:
            agent.add("bad(4995).")
        refused += [result.query] * (not result)
    assert refused == ["ok(7)", "ok(4995)"]


def test_deciding_and_comparing_two_agents():
    old = delpasp.parse("able: ok(X) -< n(X). n(1). n(2).")
    new = old.copy()
    new.add("barred: ~ok(X) -< n(X), X > 1. barred > able.")
    assert [row[:2] for row in new.decide("ok(X)", cases="n(X)")] == [(1, "yes"), (2, "no")]
    assert [row[:3] for row in old.diff(new, "ok(X)", cases="n(X)")] == [(2, "yes", "no")]
    assert "2 is above 1" in new.query("ok(2)").reason
