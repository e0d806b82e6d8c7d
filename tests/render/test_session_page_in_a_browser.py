import re
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import delpasp
from delpasp import cli
from delpasp.examples import path_of

QUERY = "buy_stocks(acme)"
EXPERT, CLIENT, SCEPTIC = (Path(path_of(name)).read_text() for name in ("expert", "client", "sceptic"))
HOSTILE = ["<script>", "</script><script>document.title=1</script>", '"><img src=x>', "<!--&amp; {a; b} \x1b\x00\u202e"]


@pytest.fixture(scope="module")
def chromium():
    pytest.importorskip("pygraphviz")
    playwright = pytest.importorskip("playwright.sync_api")
    path = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("there is no chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture
def visit(chromium, tmp_path):
    """Opens HTML from a file. Any other request, and any complaint from the browser, fails the test."""
    path, requests, complaints, tabs = tmp_path / "session.html", [], [], []

    def open_page(html, **options):
        path.write_text(html, "utf-8")
        tab = chromium.new_page(viewport={"width": 1280, "height": 720}, offline=True, **options)
        tabs.append(tab)
        tab.set_default_timeout(120_000)
        tab.on("request", lambda request: requests.append(request.url.partition("#")[0]))
        tab.on("pageerror", complaints.append)
        tab.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        tab.goto(path.as_uri())
        return tab

    yield open_page
    for tab in tabs:
        tab.close()
    assert (set(requests), complaints) == ({path.as_uri()}, [])


def consult(client=CLIENT, expert=EXPERT, query=QUERY, **options):
    return delpasp.consult(delpasp.parse(client), delpasp.parse(expert), query, **options)


def seen(tab, selector):
    return tab.locator(".step:visible").locator(selector).all_text_contents()


def test_buttons_keys_the_menu_and_the_address_step_through(visit, tmp_path):
    file = tmp_path / "made.html"
    arguments = ["session", "example:expert", "example:client", QUERY, "--html", str(file)]
    assert CliRunner().invoke(cli.delpasp, arguments).exit_code == 0
    tab = visit(file.read_text("utf-8"))
    rules = seen(tab, ".rule")
    for button in ("#next", "#next", "#previous"):
        tab.click(button)
        rules += seen(tab, ".rule")
    for key in ("ArrowLeft", "ArrowLeft", "End", "ArrowRight", "PageUp", "Home", "ArrowRight", "Control+ArrowRight"):
        tab.keyboard.press(key)
        rules += seen(tab, ".rule")
    assert " ".join(rules) == "t1 t3 t5 t3 t1 t1 t2 t2 t6 t1 t3 t3"
    tab.select_option("#steps", index=2)
    tab.focus("#steps")
    tab.keyboard.press("ArrowRight")
    tab.reload()
    assert seen(tab, ".count") == ["Step 4 of 5"]


def test_a_step_shows_its_messages_its_changes_and_the_tree(visit):
    tab = visit(consult().to_html())
    tab.select_option("#steps", index=3)
    assert seen(tab, ".client p") == ["What defeats this?"]
    assert seen(tab, ".name") == ["A2", "A3"]
    assert seen(tab, ".gained li")[:2] == seen(tab, ".expert li")[::-2]
    assert seen(tab, ".gained li")[0] == "strong_co(steel)."
    assert seen(tab, ".highlighted .badge") == ["was D", "was U", "new"]
    assert seen(tab, "figcaption span") == ["A1 goes from D to U. A2 goes from U to D. A3 is new."]
    tab.keyboard.press("ArrowRight")
    assert (len(seen(tab, "g.node")), seen(tab, ".highlighted")) == (3, [])


def test_what_is_lost_is_shown(visit):
    tab = visit(consult(SCEPTIC).to_html())
    assert seen(tab, ".lost li") == ["~has_new_product(acme)."]
    tab.select_option("#steps", index=2)
    assert seen(tab, ".badge") == ["gone"]
    assert re.fullmatch(r"A\d is no longer a defeater\.", *seen(tab, "figcaption span"))


@pytest.mark.parametrize(
    ("options", "ending", "detail", "trees"),
    [
        ({"query": "buy_stocks(magma)", "context": "has_new_product(magma)."}, "Agreed", "undefeated", 1),
        ({"query": "buy_stocks(magma)", "context": "listed(magma)."}, "No opinion", "listed(magma).", 0),
        ({"client": SCEPTIC + "#keep has_new_product/1."}, "Rejected", "would lose", 0),
        ({"policy": lambda change: not change.preferences}, "Rejected", "would gain", 1),
        ({"expert": EXPERT + "#private strong_co/1."}, "Withheld", "something private", 1),
    ],
)
def test_every_outcome(visit, options, ending, detail, trees):
    tab = visit(consult(**options).to_html())
    tab.keyboard.press("End")
    assert seen(tab, ".ending b")[0].startswith(ending)
    assert detail in seen(tab, ":scope")[0]
    assert len(seen(tab, "svg")) == trees
    assert "strong_co" not in tab.content()


@pytest.mark.parametrize("draws", [True, False])
def test_constants_stay_text(visit, monkeypatch, draws):
    if not draws:
        monkeypatch.setitem(sys.modules, "pygraphviz", None)
    for text in HOSTILE:
        facts = {"u": [(text,)], "v": [(text,)]}
        client = delpasp.parse("~p(X) -< v(X).", facts=facts)
        expert = delpasp.parse("p(X) -< u(X).", facts=facts)
        claim = expert.query(("p", text)).query
        outcome = delpasp.consult(client, expert, claim, context=f"w{claim[1:]}.")
        tab = visit(f'<meta charset="utf-8">{outcome._repr_html_()}')
        frame = tab.frames[1]
        assert frame.title() == f"A session about {claim}" == frame.text_content("h1")
        assert seen(frame, ".client p") == [f"{claim}?"]
        assert claim in seen(frame, ".tree svg" if draws else ".tree pre")[0]
        assert (frame.locator("script").count(), frame.locator("[src], [href]").count()) == (1, 0)
        assert outcome.to_html().replace("\n", "").isprintable()


def test_without_the_draw_extra_the_trees_are_text(visit, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    tab = visit(consult().to_html())
    tab.select_option("#steps", index=3)
    assert "[U] A1 buy_stocks(acme)  <== was D\n└─ [D] A2" in seen(tab, "pre")[0]


def test_sessions_in_one_notebook_keep_apart(visit):
    tab = visit(f'<meta charset="utf-8"><h2>Notes</h2>{consult()._repr_html_() * 2}')
    first, second = (element.content_frame() for element in tab.query_selector_all("iframe"))
    first.click("#next")
    first.press("#next", "ArrowRight")
    assert (seen(first, ".rule"), seen(second, ".rule")) == (["t5"], ["t1"])
    assert tab.evaluate("getComputedStyle(document.querySelector('h2')).display") == "block"


def test_without_scripts_and_on_paper_every_step_is_listed(visit):
    html = consult().to_html()
    printed = visit(html)
    printed.emulate_media(media="print")
    for tab in (printed, visit(html, java_script_enabled=False)):
        assert seen(tab, ".rule") == ["t1", "t3", "t5", "t6", "t2"]


_FLAWS = """() => {
  const box = element => element.getBoundingClientRect(), flaws = [];
  const inside = (a, b) => a.left > b.left - 1 && a.right < b.right + 1 && a.top > b.top - 1 && a.bottom < b.bottom + 1;
  for (const step of document.querySelectorAll(".step")) {
    const [story, pane] = [".story", ".tree"].map(name => step.querySelector(name));
    const changed = [...step.querySelectorAll(".highlighted > rect")].at(-1);
    const flaw = !inside(box(step), {left: 0, top: 0, right: innerWidth, bottom: innerHeight}) ? "off the screen"
      : story.scrollWidth > story.clientWidth || box(story).right > box(pane).left ? "the messages stick out"
      : !box(pane).height || changed && !inside(box(changed), box(pane)) ? "the change is out of sight"
      : step.querySelectorAll("[data-node]").length > 20 ? "too many nodes" : "";
    if (flaw) flaws.push(`${step.querySelector(".count").textContent}: ${flaw}`);
    document.getElementById("next").click();
  }
  return flaws;
}"""


def test_hundreds_of_steps_each_fit_the_screen(visit):
    goal = 'approve_the_commercial_mortgage("International Consolidated Holdings of Greater Manchester")'
    client = "".join(f"w{i}. ~{goal} -< w{i}, not cleared({i}). " for i in range(100))
    outcome = consult(client, f"{client} u. {goal} -< u." + "".join(f" cleared({i}) -< u." for i in range(100)), goal)
    html = outcome.to_html()
    assert len(outcome.steps) > 200 and len(html) < 15_000 * len(outcome.steps)
    tab = visit(html)
    assert tab.evaluate(_FLAWS) == []
    tab.select_option("#steps", index=1)
    tab.click(".current summary")
    assert len(seen(tab, ".objections li:visible")) == 100
    scrolls = "(pane => pane.scrollWidth > pane.clientWidth)(document.querySelector('.current .tree'))"
    assert tab.evaluate(scrolls)
    tab.keyboard.press("f")
    assert not tab.evaluate(scrolls)


def test_a_long_line_is_drawn_at_its_end(visit):
    rules = [f"p{i} -< u, not p{i + 1}." for i in range(21)]
    tab = visit(consult(" ".join(["u.", *rules[1::2]]), " ".join(["u.", *rules]), "p0").to_html())
    assert tab.evaluate(_FLAWS) == []
    assert [title.split("\n")[0] for title in seen(tab, "svg title")] == [
        f"A{i + 1}, for p{i}" for i in (0, 18, 19, 20)
    ]
    assert seen(tab, ".note text") == ["17 levels not shown"]
