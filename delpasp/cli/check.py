from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from delpasp.checks.warnings import position, warnings
from delpasp.cli import BAD_INPUT
from delpasp.cli.options import Loader, bounded, json_option, print_json, program_options, timeout_option
from delpasp.errors import DataError, DelpError, Notice, ProgramError, TimeLimitError, printable
from delpasp.grounding.assembly import assemble, collector_paused, contradictions
from delpasp.language.source import program_files
from delpasp.loading import read_tables, with_criteria

if TYPE_CHECKING:
    from delpasp.tables.reading import Loaded

Finding = DelpError | Notice
MOST_CONTRADICTIONS = 20
"""One faulty rule can contradict a whole table, and a few of its instances show that."""


@click.command()
@click.argument("programs", nargs=-1, required=True, metavar="PROGRAM...")
@json_option
@program_options
@timeout_option
def check(programs: Sequence[str], as_json: bool, timeout: float | None, **options: Any) -> None:
    """List a program's errors, and warn of what is legal but usually a slip.

    PROGRAM is a file, or a folder whose .delp files are each checked. The status is 1 if there is any error.
    """
    files = errors = notices = 0
    with bounded(timeout):
        for path, findings, is_program in _reports(programs, Loader(**options)):
            files += is_program
            for finding in findings:
                errors += isinstance(finding, DelpError)
                notices += isinstance(finding, Notice)
                if as_json:
                    print_json(_fields(path, finding))
                else:
                    click.echo(_line(path, finding))
    if not as_json:
        click.echo(f"{_counted(errors, 'error')} and {_counted(notices, 'warning')} in {_counted(files, 'program')}")
    click.get_current_context().exit(BAD_INPUT if errors else 0)


def _reports(paths: Sequence[str], loader: Loader) -> Iterator[tuple[str, Sequence[Finding], bool]]:
    """What is found in each table and each program, and whether that was a program."""
    tables: list[Loaded] = []
    for name, location in loader.facts:
        try:
            tables += read_tables([(name, location)], not loader.no_header, loader.encoding)
            yield location, tables[-1].notices, False
        except DataError as error:
            yield location, [error], False
    for given in paths:
        try:
            files = program_files(given) if os.path.isdir(given) else [given]
        except DataError as error:
            yield given, [error], False
            continue
        for path in files:
            with collector_paused():
                findings = _findings(path, loader, tables)
            yield path, findings, True


def _findings(path: str, loader: Loader, tables: Sequence[Loaded]) -> list[Finding]:
    try:
        program, errors = assemble(loader.source(path), {})
    except DataError as error:
        return [error]
    is_whole = all(isinstance(error, ProgramError) for error in errors) and len(tables) == len(loader.facts)
    for table in tables:
        program = program.with_table(table.name, table.block)
    with suppress(ProgramError):  # Naming a criterion checks the priorities again, and their errors are listed.
        program, _ = with_criteria(program, loader.criterion)
    try:
        errors += contradictions(program, most=MOST_CONTRADICTIONS)
    except TimeLimitError:
        raise
    except DelpError as error:
        errors.append(error)
    findings: list[Finding] = [*errors, *warnings(program, is_whole)]
    return sorted(findings, key=lambda finding: position(program, finding.place))


def _line(path: str, finding: Finding) -> str:
    if isinstance(finding, Notice):
        return str(finding)
    located = DelpError(f"error: {finding.message}", finding.place)
    return str(located) if finding.place or isinstance(finding, DataError) else f"{printable(path)}: {located}"


def _fields(path: str, finding: Finding) -> dict[str, object]:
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
