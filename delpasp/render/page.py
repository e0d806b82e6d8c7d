"""An account as HTML, which needs no script and no other file."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

from delpasp.explain.account import Account
from delpasp.explain.sentences import cut_notice, derivation, heading, passages
from delpasp.render.cards import cards
from delpasp.render.svg import KEY, to_svg

_STYLE = """
.delpasp { font-family: system-ui, sans-serif; line-height: 1.45; overflow-wrap: anywhere; }
.delpasp h1 { font: bold 1.4em ui-monospace, monospace; }
.delpasp h2 { font-size: 1.15em; margin: 1.4em 0 0.4em; }
.delpasp section { margin: 1em 0; }
.delpasp p { margin: 0.25em 0; max-width: 62em; }
.delpasp .cut { border-left: 4px solid #b45309; padding-left: 0.6em; }
.delpasp .key { font-size: 0.85em; opacity: 0.8; }
.delpasp table { border-collapse: collapse; margin: 0; }
.delpasp th, .delpasp td { text-align: left; vertical-align: top; padding: 0.1em 2em 0.1em 0; }
.delpasp th { padding-top: 0.8em; }
.delpasp td { font: 0.9em ui-monospace, monospace; padding-left: 1em; }
@media print { .delpasp svg { max-width: 100%; height: auto; } }
"""


def document(account: Account) -> str:
    body = f'<body style="margin: 2em; color: #1c1c1c; background: #ffffff">\n{fragment(account)}\n</body>'
    return whole_page(heading(account), body)


def whole_page(title: str, body: str, head: str = "") -> str:
    """The title is text, and the rest is HTML."""
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n{head}</head>\n{body}\n</html>\n"
    )


def fragment(account: Account) -> str:
    return "\n".join([f'<div class="delpasp">\n<style>{_STYLE}</style>', *_body(account), "</div>"])


def scrolling(svg: str) -> str:
    """A wide picture keeps its size, so that its text can still be read."""
    return f'<div style="overflow-x: auto"><div style="width: max-content">{svg}</div></div>'


def preformatted(text: str) -> str:
    return f"<pre>{escape(text)}</pre>"


def _body(account: Account) -> Iterator[str]:
    yield f"<h1>{escape(heading(account))}</h1>"
    yield from (f'<p class="cut">{escape(notice)}</p>' for notice in cut_notice(account))
    for sentences, tree in passages(account):
        yield "<section>"
        yield from (f'<p style="margin-left: {1.5 * indent:g}em">{escape(text)}</p>' for text, indent in sentences)
        if tree:
            yield scrolling(to_svg([cards(tree, account.names)]))
        yield "</section>"
    if not account.steps:
        return
    yield f'<p class="key">{KEY}</p>\n<h2>Arguments</h2>\n<table>'
    for argument in account.steps:
        yield f'<tr><th colspan="2">{account.names[argument]}, for {escape(str(argument.claim))}</th></tr>'
        for step in derivation(account, argument):
            cells = (step, "") if isinstance(step, str) else (step.statement, step.where)
            yield f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in cells)}</tr>"
    yield "</table>"
