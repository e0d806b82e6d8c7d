import json
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import delpasp
from delpasp.examples import path_of

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = ["<script>x=1</script>", 'a"b\\', "{x}|&amp;\\N", "\x1b[31m\x00\n\u202e", "]]>-->`*_a_*`", "direction TB"]


@pytest.fixture
def graphviz():
    return pytest.importorskip("pygraphviz")


def hostile(text):
    agent = delpasp.parse("p(X) -< u(X). ~p(X) -< v(X).", facts={"u": [(text,)], "v": [(text,)]})
    result = agent.query(("p", text))
    return result.explain(full=True), result.query


def stocks():
    return delpasp.load(path_of("expert")).query("buy_stocks(acme)")


def wide():
    name = '"International Consolidated Holdings of Greater Manchester"'
    goal = "approve_the_commercial_mortgage_application"
    rules = [f"u({name}). {goal}(X) -< u(X)."]
    rules += [
        f"w{i}. ~{goal}(X) -< u(X), w{i}, not cleared(X, 審査, {i}). cleared(X, 審査, {i}) -< u(X)." for i in range(15)
    ]
    return delpasp.parse("\n".join(rules)).query(f"{goal}({name})")


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter(f"{SVG}text")]


@pytest.mark.parametrize("text", HOSTILE)
def test_constants_stay_text_in_every_format(text, graphviz):
    why, claim = hostile(text)
    for format in ("text", "json", "dot", "mermaid", "svg", "html"):
        assert why.render(format).replace("\n", "").isprintable()
    assert claim in why.to_text()
    assert json.loads(why.to_json())["query"] == claim
    assert claim.replace(" ", "") in "".join(texts(why.to_svg())).replace(" ", "")
    drawn = graphviz.AGraph(string=why.to_dot())
    assert len(drawn.nodes()) == 6
    assert claim.replace(" ", "") in "".join(texts(drawn.draw(format="svg", prog="dot"))).replace(" ", "")
    labels = re.findall(r'\["([^"]*)"\]', why.to_mermaid())
    assert all(re.fullmatch(r"([\w ,()]|#\d+;|<br>)*", label) for label in labels) and "direction " not in str(labels)
    assert claim in re.sub(r"#(\d+);", lambda found: chr(int(found[1])), labels[1].replace("<br>", ""))


def test_a_file_name_stays_text(tmp_path):
    path = tmp_path / "<b>\x1b.delp"
    path.write_text("u. p -< u.")
    why = delpasp.load(path).query("p").explain()
    assert "<b>\\x1b.delp:1" in str(why) and "&lt;b&gt;\\x1b.delp:1" in why.to_html()


_OVERLAPS = """() => {
  const box = element => element.getBoundingClientRect(), found = [];
  const inside = (a, b) => a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
  for (const selector of ["g > rect", "text"]) {
    const all = [...document.querySelectorAll(selector)];
    all.forEach((a, n) => {
      const frame = (selector == "text" && a.parentNode.querySelector(":scope > rect")) || a.ownerSVGElement;
      if (!inside(box(a), box(frame)) || all.slice(0, n).some(b => meet(box(a), box(b)))) found.push(a.outerHTML);
    });
  }
  return found;
}"""


@pytest.mark.parametrize("result", [stocks, wide])
@pytest.mark.parametrize("full", [False, True])
def test_nothing_overlaps_or_leaves_its_frame(result, full, graphviz, visit):
    tab = visit(f'<meta charset="utf-8">{result().explain(full).to_svg()}')
    assert tab.locator("g.node").count() >= 3
    assert tab.evaluate(_OVERLAPS) == []


def test_blocking_has_two_arrowheads_and_marks_are_letters(graphviz):
    why = stocks().explain()
    groups = list(ElementTree.fromstring(why.to_svg()).iter(f"{SVG}g"))
    heads = {group.get("class"): len(group.findall("*[@class='head']")) for group in groups}
    assert (heads["proper"], heads["blocking"]) == (1, 2)
    assert [text for text in texts(why.to_svg()) if text in ("U", "D")] == ["U", "D", "U"]
    drawn = graphviz.AGraph(string=why.to_dot())
    assert [edge.attr["dir"] for edge in drawn.edges()] == ["both", "back"]
    assert re.findall(r" (<?-->)\|", why.to_mermaid()) == ["<-->", "-->"]


def test_highlighted_nodes_are_marked_and_survive_a_cut(graphviz):
    agent = delpasp.parse("p -< true. " + "".join(f"u{i}. ~p -< u{i}. " for i in range(30)))
    tree = agent.tree("p {p -< true}")
    svg = tree.to_svg(highlight={30}, limit=16)
    assert re.findall(r'class="node highlighted" data-node="(\d+)"', svg) == ["30"]
    assert "27 further defeaters not" in svg
    assert "penwidth=3" in tree.to_dot(highlight={1}) and "class t0_1 highlighted" in tree.to_mermaid(highlight={1})


def test_a_tree_as_text_and_json():
    tree = delpasp.parse("u. v. p -< u. ~p -< u, v.").tree("p {p -< u}")
    assert str(tree) == "[D] A1 p\n└─ [U] A2 ~p  (proper defeater)\n\nA1: p -< u\nA2: ~p -< u, v"
    p = {"claim": "p", "rules": ["p -< u"]}
    assert json.loads(tree.to_json()) == {
        "mark": "D",
        "nodes": [
            {"id": 0, "parent": None, "argument": "A1", "mark": "D", "cut": False},
            {"id": 1, "parent": 0, "argument": "A2", "mark": "U", "kind": "proper", "point": p, "cut": False},
        ],
        "arguments": {"A1": p, "A2": {"claim": "~p", "rules": ["~p -< u, v"]}},
    }


def test_only_svg_needs_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    why, _ = hostile("<script>")
    for html in (why._repr_html_(), why.trees[0]._repr_html_()):
        assert 'class="card U' in html and "&lt;script&gt;" in html and "<script" not in html
    with pytest.raises(delpasp.DelpError, match=re.escape('pip install ".[draw]"')):
        why.to_svg()
    assert why.to_dot().startswith("digraph") and why.to_html().startswith("<!DOCTYPE html>")


def crowd(objections, name="u"):
    rules = (f"{name}{i}. ~p -< {name}{i}, not q{i}. q{i} -< {name}{i}." for i in range(objections))
    return delpasp.parse(f"p -< true. {' '.join(rules)}")


@pytest.mark.parametrize(("objections", "name"), [(300, "u"), (200, "a_" * 40), (200, "u" + "\U00020000" * 30)])
def test_mermaid_stays_within_what_it_draws(objections, name):
    tree = crowd(objections, name).tree("p {p -< true}")
    text = tree.to_mermaid(limit=None, highlight={len(tree.graph) - 1})
    assert 40_000 < len(text.encode("utf-16-le")) // 2 <= 50_000 and text.count("-->") <= 500
    nodes, edges = re.findall(r"^  (t0_\d+)\[", text, re.M), re.findall(r"\| (t0_\d+)$", text, re.M)
    assert set(edges) <= set(nodes) and f"class t0_{len(tree.graph) - 1} highlighted" in text
    assert f"{len(tree.graph) - len(nodes)} nodes are left out" in text


def test_the_root_of_a_wide_picture_is_at_its_left(graphviz):
    svg = crowd(40).query("p").explain(limit=400).to_svg()
    root = next(one for one in ElementTree.fromstring(svg).iter(f"{SVG}g") if one.get("data-node") == "0")
    assert int(root.find(f"{SVG}rect").get("x")) < 400 < 5000 < int(ElementTree.fromstring(svg).get("width"))


def test_the_picture_in_the_readme_is_the_products(graphviz):
    svg = delpasp.load(path_of("birds")).query("flies(tina)").explain(full=True).to_svg()
    assert texts(svg) == texts((Path(__file__).parents[2] / "docs" / "images" / "birds.svg").read_text("utf-8"))
