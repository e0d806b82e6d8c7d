from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import click

from delpasp.checks.inventory import Inventory
from delpasp.checks.warnings import warnings
from delpasp.cli import BAD_INPUT
from delpasp.cli.options import Loader, bounded, json_option, print_json, program_options, timeout_option
from delpasp.errors import DataError, DelpError, Notice, ProgramError, printable
from delpasp.grounding.assembly import collector_paused
from delpasp.knowledge.secrets import describe
from delpasp.language.source import program_files

_Problem = DelpError | Notice


class _Report(NamedTuple):
    path: str
    findings: Sequence[_Problem]
    is_program: bool = True
    secrets: Sequence[str] = ()


@click.command()
@click.argument("programs", nargs=-1, required=True, metavar="PROGRAM...")
@json_option
@program_options
@timeout_option
def check(programs: Sequence[str], as_json: bool, timeout: float | None, **options: Any) -> None:
    """List a program's errors, and warn of what is legal but usually a slip.

    It also notes which predicates are secret, and why.

    PROGRAM is a file, or a folder whose .delp files are each checked. The status is 1 if there is any error.
    """
    files = errors = notices = 0
    with bounded(timeout):
        for path, findings, is_program, secrets in _reports(programs, Loader(**options)):
            files += is_program
            for finding in findings:
                errors += isinstance(finding, DelpError)
                notices += isinstance(finding, Notice)
                if as_json:
                    print_json(_fields(path, finding))
                else:
                    click.echo(_line(path, finding))
            for line in secrets:
                if as_json:
                    print_json(_fields(path, Notice(line)) | {"severity": "note"})
                else:
                    click.echo(f"{printable(path)}: {line}")
    if not as_json:
        click.echo(f"{_counted(errors, 'error')} and {_counted(notices, 'warning')} in {_counted(files, 'program')}")
    click.get_current_context().exit(BAD_INPUT if errors else 0)


def _reports(paths: Sequence[str], loader: Loader) -> Iterator[_Report]:
    """What several programs have in common, such as an included file or a table, is reported once."""
    seen: set[str] = set()
    for given in paths:
        try:
            files = program_files(given) if os.path.isdir(given) else [given]
        except DataError as error:
            yield _Report(given, [error], is_program=False)
            continue
        for path in files:
            with collector_paused():
                report = _report(path, loader)
            lines = {_line(path, finding): finding for finding in report.findings}
            yield report._replace(findings=[finding for line, finding in lines.items() if line not in seen])
            seen.update(lines)


def _report(path: str, loader: Loader) -> _Report:
    try:
        program, errors, notices = loader.examine(path)
    except DataError as error:
        return _Report(path, [error])
    is_whole = all(isinstance(error, ProgramError) and not isinstance(error, DataError) for error in errors)
    findings: list[_Problem] = [*errors, *notices, *warnings(program, is_whole)]
    position = Inventory(program).position
    return _Report(
        path,
        sorted(findings, key=lambda finding: position(finding.place)),
        secrets=describe(program) if is_whole else (),
    )


def _line(path: str, finding: _Problem) -> str:
    if isinstance(finding, Notice):
        return str(finding)
    located = DelpError(f"error: {finding.message}", finding.place)
    return str(located) if finding.place or isinstance(finding, DataError) else f"{printable(path)}: {located}"


def _fields(path: str, finding: _Problem) -> dict[str, object]:
    place = finding.place
    return {
        "severity": "warning" if isinstance(finding, Notice) else "error",
        "file": place.file if place else path,
        "line": (place and place.line) or None,
        "column": (place and place.column) or None,
        "message": finding.message,
    }


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
