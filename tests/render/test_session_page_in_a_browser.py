import re
import sys
from pathlib import Path

import pytest
from cases import cases
from click.testing import CliRunner
from launching import serving

import delpasp
from delpasp import cli
from delpasp.examples import path_of

QUERY = "buy_stocks(acme)"
EXPERT, CLIENT, SCEPTIC = (Path(path_of(name)).read_text() for name in ("expert", "client", "sceptic"))
HOSTILE = ["<script>", "</script><script>document.title=1</script>", '"><img src=x>', "<!--&amp; {a; b} \x1b\x00\u202e"]
_PAIN = "pain(ann). ~take(X) -< pain(X), allergic(X). "
ALLERGY = {"client": _PAIN + "allergic(ann).", "expert": _PAIN + "take(X) -< pain(X).", "query": "take(ann)"}
RANKED = {"client": "v. ~p -< v.", "expert": "u. v. a: p -< u. b: ~p -< v. a > b.", "query": "p"}

_FLAWS = """window => {
  const box = element => element.getBoundingClientRect(), flaws = [], page = window.document;
  const inside = (a, b) => a.left > b.left - 1 && a.right < b.right + 1 && a.top > b.top - 1 && a.bottom < b.bottom + 1;
  const screen = {left: 0, top: 0, right: window.innerWidth, bottom: window.innerHeight}, isPhone = screen.right < 700;
  const isSeen = (element, pane) => inside(box(element), screen) && (isPhone || inside(box(element), box(pane)));
  for (const step of page.querySelectorAll(".step")) {
    const all = selector => [...step.querySelectorAll(selector)], [changes] = all(".changes"), [pane] = all(".tree");
    const checks = {
      "the page scrolls sideways": page.documentElement.scrollWidth <= screen.right,
      "the tree is cut off": !pane || pane.scrollWidth <= pane.clientWidth + 1,
      "a loss is out of sight": all(".lost > ul > li").every(one => isSeen(one, changes)),
      "a gain is out of sight": isPhone || all(".gained > ul > li:first-child").every(one => isSeen(one, changes)),
      "the news is out of sight": all("figcaption").every(one => inside(box(one), screen)),
      "a changed node is out of sight": isPhone || all(".highlighted").every(one => isSeen(one, pane)),
      "the tree is too small to read": all(".claim").every(one => box(one).height >= 11),
    };
    for (const flaw in checks) if (!checks[flaw]) flaws.push(`${all(".count")[0].textContent}: ${flaw}`);
    page.getElementById("next").click();
  }
  return flaws;
}"""
# A frame opens in half the time that a tab takes.
_IN_FRAMES = """async ([pages, width, height]) => {
  const found = {};
  for (const [name, srcdoc] of pages) {
    const frame = Object.assign(document.createElement("iframe"), {width, height, srcdoc});
    await new Promise(resolve => { frame.onload = resolve; document.body.replaceChildren(frame); });
    found[name] = (FLAWS)(frame.contentWindow);
  }
  return found;
}""".replace("FLAWS", _FLAWS)


def flaws(tab):
    """Goes through every step."""
    return tab.evaluate(f"({_FLAWS})(window)")


def consult(client=CLIENT, expert=EXPERT, query=QUERY, **options):
    return delpasp.consult(
        delpasp.parse(client), delpasp.parse(expert), query, **{"unknown_facts": "overrule"} | options
    )


def seen(tab, selector):
    return [text.strip() for text in tab.locator(".step:visible").locator(selector).all_text_contents()]


def test_buttons_keys_the_menu_and_the_address_step_through(visit, tmp_path):
    file = tmp_path / "made.html"
    arguments = ["session", "example:expert", "example:client", QUERY, "--html", str(file)]
    assert CliRunner().invoke(cli.delpasp, arguments).exit_code == 0
    tab = visit(file.read_text("utf-8"))
    rules = seen(tab, ".rule")
    for button in ("#next", "#next", "#previous"):
        tab.click(button)
        rules += seen(tab, ".rule")
    for key in ("ArrowLeft", "ArrowLeft", "End", "ArrowRight", "PageUp", "Home", "Space", "Control+ArrowRight"):
        tab.keyboard.press(key)
        rules += seen(tab, ".rule")
    assert " ".join(rules) == "t1 t3 t5 t3 t1 t1 t2 t2 t6 t1 t3 t3"
    tab.click("#previous")
    tab.keyboard.press("Space")
    assert seen(tab, ".rule") == ["t3"]
    tab.select_option("#steps", index=2)
    tab.focus("#steps")
    tab.keyboard.press("ArrowRight")
    tab.reload()
    assert seen(tab, ".count") == ["Step 4 of 5"]


def test_a_step_shows_its_messages_its_changes_and_the_tree(visit):
    tab = visit(consult().to_html())
    tab.select_option("#steps", index=3)
    assert seen(tab, ".client p") == ["What defeats this?"]
    assert seen(tab, ".story .name") == ["A2", "A3"]
    assert set(seen(tab, ".gained li")[:2]) <= set(seen(tab, ".expert li"))
    assert seen(tab, ".gained li")[0] == "strong_co(steel)."
    assert seen(tab, ".highlighted .badge") == ["was D", "was U", "new"]
    assert seen(tab, "figcaption span") == ["A3 is new. A1 goes from D to U. A2 goes from U to D."]
    tab.keyboard.press("ArrowRight")
    assert (len(seen(tab, "[data-node]")), seen(tab, ".highlighted")) == (3, [])


def test_what_is_lost_is_shown(visit):
    tab = visit(consult(SCEPTIC).to_html())
    assert seen(tab, ".lost li") == ["~has_new_product(acme)."]
    tab.select_option("#steps", index=2)
    assert seen(tab, ".badge") == ["gone"]
    assert re.fullmatch(r"A\d is no longer a defeater\.", *seen(tab, "figcaption span"))
    marked = [text for text in tab.locator("option").all_text_contents() if "✂" in text]
    assert marked[0] == "1. ✂ t1 The client asks, and the expert justifies its answer (loses 1)"
    tab.keyboard.press("End")
    assert seen(tab, ".total li")[0].split() == ["step", "1", "~has_new_product(acme)."]


@pytest.mark.parametrize(
    ("options", "ending", "detail", "trees"),
    [
        ({"query": "buy_stocks(magma)", "context": "has_new_product(magma)."}, "Agreed", "undefeated", 1),
        ({"query": "buy_stocks(magma)", "context": "listed(magma)."}, "No opinion", "listed(magma).", 0),
        ({"client": SCEPTIC + "#keep has_new_product/1."}, "Rejected", "would lose", 0),
        (RANKED | {"policy": lambda change: not change.preferences}, "Rejected", "would gain", 1),
        ({"expert": EXPERT + "#private strong_co/1. #disclose buy_stocks/1."}, "Withheld", "something private", 1),
        (ALLERGY | {"unknown_facts": "stop"}, "", "changes from YES to NO once it is told", 0),
        (ALLERGY | {"unknown_facts": "tell"}, "Agreed", "did not know, and was told", 1),
        (ALLERGY | {"personal": "allergic/1"}, "Agreed", "take(ann): NO", 1),
        (ALLERGY | {"client": "", "learn": "mirror"}, "Agreed", "answer every case alike", 1),
        (ALLERGY | {"client": "", "query": "take(X)"}, "Cases agreed: 1", "take(ann)", 1),
        (
            {"client": '~s -< u, p. s -< u. u. #agreed s by "blog".', "expert": "w. p -< w.", "query": "p"},
            "Agreed",
            "Overturned",
            1,
        ),
    ],
)
def test_every_outcome(visit, options, ending, detail, trees):
    outcome = consult(**options)
    tab = visit(outcome.to_html())
    assert tab.locator(".rule").all_text_contents() == [step.rule for step in outcome.steps]
    assert flaws(tab) == []
    assert seen(tab, ".ending p")[0].startswith(ending)
    assert detail in seen(tab, ":scope")[0]
    assert len(seen(tab, ".tree")) == trees
    assert "strong_co" not in tab.content()


def frames(tab):
    """A notebook's frames, once the script of each has run."""
    found = [element.content_frame() for element in tab.query_selector_all("iframe")]
    for frame in found:
        frame.wait_for_selector(".live .current")
    return found


def test_constants_stay_text(visit):
    for text in HOSTILE:
        facts = {"u": [(text,)], "v": [(text,)]}
        client = delpasp.parse("~p(X) -< v(X).", facts=facts)
        expert = delpasp.parse("p(X) -< u(X).", facts=facts)
        claim = expert.query(("p", text)).query
        outcome = delpasp.consult(client, expert, claim, context=f"w{claim[1:]}.")
        (frame,) = frames(visit(f'<meta charset="utf-8">{outcome._repr_html_()}'))
        assert frame.title() == f"A session about {claim}" == frame.text_content("h1")
        assert seen(frame, ".client p") == [f"{claim}?"] and claim in seen(frame, ".tree")[0]
        assert (frame.locator("script").count(), frame.locator("[src], [href]").count()) == (1, 0)
        assert outcome.to_html().replace("\n", "").isprintable()


def test_sessions_in_one_notebook_keep_apart_and_fit_their_frames(visit, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    tab = visit(f'<meta charset="utf-8"><h2>Notes</h2>{consult(SCEPTIC)._repr_html_() * 2}', (900, 1400))
    first, second = frames(tab)
    first.click("#next")
    first.press("#next", "ArrowRight")
    assert (seen(first, ".count")[0][:6], seen(second, ".count")[0][:6]) == ("Step 3", "Step 1")
    assert tab.evaluate("getComputedStyle(document.querySelector('h2')).display") == "block"
    assert flaws(second) == []


def test_a_remote_expert_gives_the_same_page(visit):
    with serving(EXPERT) as server:
        remote = delpasp.consult(delpasp.parse(SCEPTIC), server.url, QUERY, unknown_facts="overrule").to_html()
    assert remote == consult(SCEPTIC).to_html() and flaws(visit(remote)) == []


def test_on_a_phone_or_zoomed_in_the_text_keeps_its_size_and_the_buttons_stay(visit):
    """Zooming in gives the page a window of fewer pixels, each of them larger."""
    for size in ((390, 500), (640, 360), (853, 480)):
        tab = visit(consult(SCEPTIC).to_html(), size)
        assert tab.locator(".current .expert code").first.bounding_box()["height"] >= 16
        assert tab.locator(".current .claim").first.bounding_box()["height"] >= 12
        tab.evaluate("scrollTo(0, 10000)")
        assert 0 <= tab.locator("#next").bounding_box()["y"] < 60


def test_without_scripts_and_on_paper_every_step_is_listed(visit):
    html = consult().to_html()
    printed = visit(html)
    printed.emulate_media(media="print")
    for tab in (printed, visit(html, java_script_enabled=False)):
        assert seen(tab, ".rule") == ["t1", "t3", "t5", "t6", "t2"]


@pytest.fixture(scope="module")
def conformance_pages():
    found = (case.values[0] for case in cases("sessions"))
    return {case["name"]: consult(case["client"], case["expert"], case["query"]).to_html() for case in found}


def test_in_every_step_of_the_conformance_sessions_what_changed_is_on_the_first_screen(
    conformance_pages, visit, screen
):
    # A phone has one layout for every tree, so a sample is enough there.
    pages = list(conformance_pages.items())[:: 1 if screen[0] > 700 else 6]
    found = visit('<meta charset="utf-8">').evaluate(_IN_FRAMES, [pages, *screen])
    assert found == {name: [] for name, _ in pages}


def test_so_it_is_in_firefox(conformance_pages, in_firefox):
    names = ["priority-10-c", "deep-full-15-c", "combined-9-b"]
    assert in_firefox([conformance_pages[name] for name in names], _FLAWS) == [[]] * 6


def test_hundreds_of_steps_each_fit_the_screen(visit):
    goal = 'approve_the_commercial_mortgage("International Consolidated Holdings of Greater Manchester")'
    client = "".join(f"w{i}. ~{goal} -< w{i}, not cleared({i}). " for i in range(100))
    outcome = consult(client, f"{client} u. {goal} -< u." + "".join(f" cleared({i}) -< u." for i in range(100)), goal)
    html = outcome.to_html()
    assert len(outcome.steps) > 200 and len(html) < 15_000 * len(outcome.steps)
    tab = visit(html)
    assert flaws(tab) == []
    tab.select_option("#steps", index=1)
    tab.click(".current summary")
    assert len(seen(tab, ".objections li:visible")) == 100


def test_a_long_line_is_drawn_at_its_end(visit):
    rules = [f"p{i} -< u, not p{i + 1}." for i in range(21)]
    tab = visit(consult(" ".join(["u.", *rules[1::2]]), " ".join(["u.", *rules]), "p0").to_html())
    assert flaws(tab) == []
    assert seen(tab, ".tree .claim") == ["p0", "p17", "p18", "p19", "p20"]
    assert seen(tab, ".note") == ["16 levels not shown"]


def test_a_tree_that_must_scroll_can_be_fitted(visit):
    rules = [f"p{i} -< u, not p{i + 1}." for i in range(15)]
    tab = visit(consult(" ".join(["u.", *rules[1::2]]), " ".join(["u.", *rules]), "p0").to_html(), (900, 360))
    tab.keyboard.press("End")
    scrolls = "(pane => pane.scrollHeight > pane.clientHeight + 1)(document.querySelector('.current .tree'))"
    assert tab.evaluate(scrolls)
    tab.keyboard.press("f")
    assert not tab.evaluate(scrolls)
