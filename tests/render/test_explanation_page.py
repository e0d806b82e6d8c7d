import re

import pytest

import delpasp

POLICY = """
#table score(id, score) from "applicants.csv".
#table income(id, income) from "applicants.csv".
#table country(id, country) from "applicants.csv".
#phrase lend(P) "we lend to {P}".  #phrase ~lend(P) "we do not lend to {P}".
#phrase affords(P) "{P} can afford the loan".
embargo(freedonia).
% Section 2: lending.
lend(P) -< score(P, S), S >= 550, affords(P).
affords(P) -< income(P, _).
~affords(P) -< income(P, I), I < 20000.
% Section 9: sanctions.
~lend(P) <- country(P, C), embargo(C).
"""
APPLICANTS = "id,score,income,country\nada,720,64000,sylvania\ncy,610,15000,sylvania\nfay,800,120000,freedonia\n"
CASES = {"ada": ("YES", "720", 2), "cy": ("UNDECIDED", "15000", 3), "fay": ("NO", "freedonia", 4)}
HOSTILE = ["</script><script>x=1</script>", '"><img src=x>', "{{ 7*7 }}&amp;\\N", "\x1b[31m\x00\n\u202e", "A1 -< A2"]

_FIRST_SCREEN = """window => {
  const texts = selector => [...window.document.querySelectorAll(selector)].filter(element => {
    const box = element.getBoundingClientRect();
    return box.height && box.top >= 0 && box.bottom <= window.innerHeight && box.right <= window.innerWidth;
  }).map(element => element.innerText.split(/\\s+/).join(" ").trim());
  const overflows = window.document.documentElement.scrollWidth > window.innerWidth;
  const [head, data, line, tree] = ["header", ".data tr", ".line .name", ".deciding .highlighted .name"].map(texts);
  return {head, data, line, tree, overflows};
}"""
_SOURCE_LINES = """[...document.querySelectorAll(".source")].map(cell => {
  const range = document.createRange();
  range.selectNodeContents(cell);
  return range.getClientRects().length;
})"""


def first_screen(tab):
    return tab.evaluate(f"({_FIRST_SCREEN})(window)")


@pytest.fixture
def pages(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "applicants.csv").write_text(APPLICANTS)
    (tmp_path / "policy.delp").write_text(POLICY)
    agent = delpasp.load("policy.delp")
    return {name: agent.query(("lend", name)).explain() for name in CASES}


def check_case(seen, name, why):
    answer, value, row = CASES[name]
    assert seen["head"] == [f"lend({name}): {answer} {why.reason}"] and not seen["overflows"]
    assert any(f"{value} applicants.csv, row {row}" in text for text in seen["data"])


def test_the_deciding_values_and_their_rows_are_on_the_first_screen(pages, visit, screen):
    for name, why in pages.items():
        tab = visit(why.to_html(), screen)
        check_case(first_screen(tab), name, why)
        assert set(tab.evaluate(_SOURCE_LINES)) == {1}


def test_data_and_rules_stand_apart_and_the_signs_are_explained(pages, visit):
    tab = visit(pages["fay"].to_html())
    assert tab.locator(".data th").all_inner_texts() == ["Fact", "Source"]
    assert "<-" not in tab.inner_text(".data") and "Section 9: sanctions." in tab.inner_text(".policy")
    assert tab.locator("dt code").all_inner_texts() == ["~p", "p <- q", "p -< q", "not q"]


def test_only_an_approval_has_any_green(pages, visit):
    colours = "[...document.querySelectorAll('body *')].map(one => getComputedStyle(one).backgroundColor)"
    for name, why in pages.items():
        channels = [list(map(float, re.findall(r"[\d.]+", one))) for one in visit(why.to_html()).evaluate(colours)]
        assert any(green > max(red, blue) for red, green, blue, *_ in channels) == (name == "ada")


@pytest.fixture(scope="module")
def large():
    """Each of eight levels has two objections, and the deciding line goes to the bottom."""
    rules = [f"s{i}. a{i} -< s{i}." for i in range(9)]
    rules += [f"~a{i} -< s{i}, a{i + 1}, {x}." for i in range(8) for x in "uv"]
    why = delpasp.parse(" ".join(["u. v.", *rules])).query("a0").explain(full=True)
    assert len(why.trees[0].graph) >= 200
    return why


def check_large(seen):
    assert seen["line"] == seen["tree"] == [f"A{n}" for n in range(1, 10)] and not seen["overflows"]


def test_a_large_tree_opens_on_its_root_and_deciding_line(large, visit, screen):
    tab = visit(large.to_html(), screen)
    check_large(first_screen(tab))
    assert tab.locator(".deciding [data-node]:visible").count() == 9
    tab.click(".deciding .highlighted .name >> nth=2")
    assert tab.inner_text(":target h3").startswith("A3 for") and "~a1 -< s1, a2" in tab.inner_text(":target")


def test_a_large_tree_unfolds_fits_and_zooms(large, visit):
    tab = visit(large.to_html())
    tab.click(".deciding .fold:visible >> nth=-1 >> input")
    assert 9 < tab.locator(".deciding [data-node]:visible").count() < len(large.trees[0].graph)
    height = "document.querySelector('.deciding .name').getBoundingClientRect().height"
    normal = tab.evaluate(height)
    tab.click(".deciding [data-tool=larger]")
    assert tab.evaluate(height) > 1.15 * normal
    tab.click(".deciding [data-tool=unfold]")
    assert tab.locator(".deciding [data-node]:visible").count() == len(large.trees[0].graph)
    scrolls = """(pane => pane.scrollWidth > pane.clientWidth + 1 || pane.scrollHeight > pane.clientHeight + 1)
                 (document.querySelector('.deciding .tree'))"""
    assert tab.evaluate(scrolls)
    tab.click(".deciding [data-tool=fit]")
    assert not tab.evaluate(scrolls)
    tab.click(".deciding [data-tool=chart]")
    assert not tab.evaluate(scrolls)


def test_printing_drops_no_node(large, visit):
    tab = visit(large.to_html(), (700, 1000))
    tab.click(".deciding [data-tool=chart]")
    tab.emulate_media(media="print")
    printed = """[...document.querySelectorAll('[data-node]')].filter(node => {
      const box = node.getBoundingClientRect(), pane = node.closest('.tree').getBoundingClientRect();
      return box.height && box.left >= 0 && box.right <= innerWidth && box.bottom <= pane.bottom + 1;
    }).length"""
    assert tab.evaluate(printed) == sum(len(tree.graph) for tree in large.trees)


def test_a_line_deeper_than_a_browser_nests_comes_in_parts(visit):
    agent = delpasp.parse(" ".join(f"a{i} -< not a{i + 1}." for i in range(300)))
    tab = visit(agent.query("a1").explain(limit=1400).to_html())
    assert len(set(tab.locator(".deciding .tree .name").all_inner_texts())) == 299
    assert tab.locator(".deciding .part").count() == 18


def test_explanations_in_one_notebook_keep_apart_and_need_no_script(pages, visit):
    html = "".join(why._repr_html_() for why in pages.values())
    tab = visit(f'<meta charset="utf-8"><h1>Notes</h1>{html}', java_script_enabled=False)
    assert tab.locator(".reason").all_inner_texts() == [why.reason for why in pages.values()]
    assert tab.locator("script, button:visible").count() == 0
    assert tab.evaluate("getComputedStyle(document.querySelector('h1')).fontSize") == "32px"
    tab.click(".no .deciding a.name")
    assert tab.inner_text(":target h3") == "A1 for ~lend(fay)"


def test_a_tree_in_a_notebook_shows_its_rules(large, visit):
    tab = visit(f'<meta charset="utf-8">{large.trees[0]._repr_html_()}')
    assert tab.inner_text(".rules >> nth=0") == "a0 -< s0" and tab.is_visible(".rules >> nth=0")


def test_text_from_data_phrases_and_comments_stays_text(visit):
    tab = None
    for text in HOSTILE:
        program = '#phrase u(X) "<b>{X}</b>".\n% <i>law</i>\np(X) -< u(X). ~p(X) -< v(X).'
        result = delpasp.parse(program, facts={"u": [(text,)], "v": [(text,)]}).query(("p", text))
        why = result.explain(full=True)
        tab = visit(why.to_html(), tab=tab)
        assert tab.text_content("h1") == f"{result.query}: UNDECIDED" == tab.title()
        assert tab.text_content(".reason") == why.reason and "(<i>law</i>): <b>" in why.reason
        assert (tab.locator("script").count(), tab.locator("[src], [href]:not([href^='#'])").count()) == (1, 0)
        assert why.to_html().replace("\n", "").isprintable()


def test_firefox_shows_the_same(pages, large, in_firefox):
    seen = in_firefox([why.to_html() for why in (*pages.values(), large)], _FIRST_SCREEN)
    assert len(seen) == 8
    for one, name in zip(seen, [*CASES, None] * 2, strict=True):
        check_case(one, name, pages[name]) if name else check_large(one)
