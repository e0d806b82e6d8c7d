"""What each command of the prompt does. Each is a method, which is given the rest of its line."""

from __future__ import annotations

import re
import shlex
from typing import Any

import click

from delpasp.batch.answering import Batch, well_typed
from delpasp.batch.lines import Style
from delpasp.cli.repl.grammar import USAGE, split, split_file, split_options, terminated, tokens, whole_file
from delpasp.cli.repl.keyboard import Keyboard
from delpasp.cli.repl.workspace import Workspace, file_name
from delpasp.cli.session import is_url, learning_options
from delpasp.cli.terminal import for_terminal, paint
from delpasp.consultation import Session
from delpasp.errors import DelpError, DelpSyntaxError, FileChangedError, ProgramError, printable
from delpasp.explain.suggestions import nearest_names
from delpasp.explain.wording import listed
from delpasp.language.reader import read_query
from delpasp.language.spelling import Literal, spell
from delpasp.language.terms import Lit, is_ground
from delpasp.limits import time_limit
from delpasp.queries import Result
from delpasp.session.dialogue import conclusion

_LEARNING = learning_options(click.Command("consult", add_help_option=False))


class Commands:
    def __init__(self, workspace: Workspace, keyboard: Keyboard, learning: dict[str, Any]) -> None:
        """`learning` has the options for a `consult` that gives none of its own."""
        self.workspace = workspace
        self.has_quit = False
        self._keyboard = keyboard
        self._learning = learning
        self._last: Lit | None = None

    def run(self, line: str, timeout: float | None) -> None:
        name, rest = split(line)
        if name is None and not tokens(rest):
            return
        if name is not None:
            rest = _checked(name, rest)
        if name == "load" and not self._may_discard(at_end=False):  # The time that this takes is the user's.
            return
        with time_limit(None if name in ("quit", "save") else timeout):
            getattr(self, name or "_bare")(rest)

    def _may_discard(self, at_end: bool) -> bool:
        return self.workspace.is_saved or self._keyboard.confirm("There are unsaved changes. Discard them?", at_end)

    def _bare(self, text: str) -> None:
        try:
            self.ask(text)
        except DelpSyntaxError as error:
            words = [token[1] for token in tokens(text)]
            if {"-<", "<-", "⤙", "←"}.intersection(words) or words[0].startswith("#"):
                raise DelpSyntaxError("that is no query; to add it to the program, put add before it") from None
            if re.match(r"\w+\s+[^\s(]", text):
                raise DelpSyntaxError(f"{error}\n`{words[0]}` is no command; help lists them") from None
            raise

    def ask(self, text: str) -> None:
        query, agent, has_results = read_query(text), self.workspace.agent, False
        batch = Batch(None, Style(as_json=False, paint=paint))
        listed = batch.listed(agent, well_typed(agent, [query]))
        for lines, _, problem, last in batch.answered(agent, listed):
            if isinstance(problem, DelpError) and len(listed) == 1:
                raise problem
            if lines:
                click.echo(lines, nl=False)
                self._last, has_results = last or self._last, True
            if isinstance(problem, DelpError):
                click.echo(f"error: {problem}", err=True)
        if not has_results:
            click.echo(f"No instance of {spell(query)} has an argument for or against it.", err=True)
        if not agent.program.mentions(query):
            self._suggest(query)

    def _suggest(self, query: Lit) -> None:
        program = self.workspace.agent.program
        if len(query) == 1 and query[0] in USAGE:
            click.echo(f"That was a query. For the command, type {query[0]} with nothing around it.", err=True)
        elif names := nearest_names(program, query):
            click.echo(f"Did you mean {listed(names, joint='or')}?", err=True)

    def explain(self, text: str) -> None:
        """`--full` works as it does on the command line."""
        literal = re.sub(r"^--full(\s+|$)|\s--full$", "", text)
        self._explain(literal, full=literal != text)

    def full(self, text: str) -> None:
        self._explain(text, full=True)

    def _explain(self, text: str, full: bool) -> None:
        click.echo(for_terminal(self._result(text).explain(full).to_text(paint)), nl=False)

    def _result(self, text: str) -> Result:
        query = _ground(text) if text else self._last
        if query is None:
            raise ProgramError("nothing has been asked yet; give a literal to explain")
        self._last = next(iter(well_typed(self.workspace.agent, [query])))
        return self.workspace.agent.query(Literal(query))

    def add(self, text: str) -> None:
        is_new = self.workspace.change(lambda agent: agent.add(terminated(text)))
        click.echo("Added." if is_new else "The program already has that.")

    def retract(self, text: str) -> None:
        self.workspace.change(lambda agent: agent.retract(terminated(text)))
        click.echo("Retracted.")

    def consult(self, text: str) -> None:
        place, rest = split_file(text)
        literal, options = split_options(rest)
        if not literal or place.startswith("--"):
            raise _misused("consult")
        query, learning = read_query(literal), _learning(options, self._learning)
        expert = place if is_url(place) else self.workspace.expert(place)
        session = Session(self.workspace.agent, expert, Literal(query), **learning)
        for step in session:
            click.echo(f"{step}\n")
        self._last, outcome = query if is_ground(query) else self._last, session.outcome
        if outcome.has_agreement:
            self.workspace.become(outcome.client)
        click.echo(conclusion(outcome.transcript))

    def undo(self, _: str) -> None:
        self.workspace.undo()
        click.echo("Undone.")

    def show(self, _: str) -> None:
        text = self.workspace.agent.to_text().rstrip()
        lines = re.split(r"\r\n?|\n", text) if text else ["% The program is empty."]
        lines += [f"% The table {location} gives facts for {name}." for name, location in self.workspace.loader.facts]
        click.echo("\n".join(printable(line.expandtabs()) for line in lines))

    def load(self, text: str) -> None:
        path = whole_file(text) if text else self.workspace.path
        if path is None:
            raise ProgramError("this program has no file yet; name one, as in load example:birds")
        self.workspace.load(path)
        click.echo(f"Loaded {printable(path)}.")

    def save(self, text: str) -> None:
        if path := self.workspace.save(file_name(whole_file(text)) if text else None, self._may_replace):
            click.echo(f"Saved {printable(path)}.")

    def _may_replace(self, path: str, is_own: bool) -> bool:
        """A script that names another file means to replace it, but it cannot know of an edit to its own."""
        name = printable(path)
        if is_own and not self._keyboard.is_terminal:
            raise FileChangedError(f"{name} has changed since it was read; load it again, or save under another name")
        return self._keyboard.confirm(f"{name} {'has changed on disk' if is_own else 'exists'}. Replace it?", False)

    def help(self, text: str) -> None:
        for name in [text] if text in USAGE else USAGE:
            click.echo(f"{_usage(name):<24}{USAGE[name][1]}")
        if text == "consult":
            options = (one.get_help_record(click.Context(_LEARNING)) for one in _LEARNING.params)
            (formatter := click.HelpFormatter()).write_dl(list(filter(None, options)))
            click.echo(f"\n{formatter.getvalue()}", nl=False)
        if text not in USAGE:
            click.echo("\nTab completes. Ctrl-C stops a command. For a predicate named like a command, use ask.")

    def quit(self, _: str) -> None:
        self.has_quit = self._may_discard(at_end=True)


def _learning(options: str, defaults: dict[str, Any]) -> dict[str, Any]:
    try:
        return _LEARNING.make_context("consult", shlex.split(options), default_map=defaults).params
    except (click.UsageError, ValueError) as error:
        reason = error.format_message() if isinstance(error, click.UsageError) else str(error)
        raise DelpSyntaxError(printable(reason)) from None


def _checked(name: str, rest: str) -> str:
    """What follows a command. A comment alone is nothing, but a file's name may look like one."""
    takes = USAGE[name][0]
    rest = rest if tokens(rest) or "FILE" in takes else ""
    if (rest and not takes) or (takes[:1].isalpha() and not rest):
        raise _misused(name)
    return rest


def _usage(name: str) -> str:
    return f"{name} {USAGE[name][0]}".rstrip()


def _misused(name: str) -> DelpSyntaxError:
    return DelpSyntaxError(f"write it as `{_usage(name)}`, or for a predicate of that name as `ask {name}`")


def _ground(text: str) -> Lit:
    query = read_query(text)
    if not is_ground(query):
        raise ProgramError(f"{spell(query)} has variables; ask it, and choose one of its instances")
    return query
