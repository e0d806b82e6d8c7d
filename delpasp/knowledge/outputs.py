"""The one way in which a file is written: whole or not at all, and never over an input.

A new file is written beside the old one as a *draft*, and then takes its name. Where that would break a hard link or
change the owner, or the folder takes no new file, the old file is rewritten in place, and restored if that fails.
"""

from __future__ import annotations

import io
import os
import shutil
import signal
import stat
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO, NamedTuple

from delpasp.errors import DataError, expect, printable
from delpasp.language.source import FilePath

Content = str | bytes | Callable[[BinaryIO], object]
"""Text, bytes, or a function that writes to the binary file that it is given."""

_COMPANIONS = ("", "-wal", "-shm", "-journal")
"""SQLite keeps part of a database in files with these endings."""
_MOST_LINKS = 40
"""Linux follows no more symbolic links than this."""


class Output(NamedTuple):
    """What to write, and where. The path `-` is standard output."""

    path: FilePath
    content: Content
    encoding: str | None = None
    inputs: Collection[FilePath] = ()
    """The files that it may not replace."""
    check: Callable[[], None] | None = None
    """Called while the old file is locked, just before it is replaced. It refuses by raising an error."""
    done: Callable[[], None] | None = None
    """Called once the file is in place."""


def write_file(
    path: FilePath, content: Content, encoding: str | None = None, *, inputs: Collection[FilePath] = ()
) -> None:
    """Write one output."""
    write_outputs(Output(path, content, encoding, inputs))


def write_outputs(*outputs: Output) -> None:
    """Prepare all of the outputs, and only then replace the files, in order. Put the most precious last."""
    for number, output in enumerate(outputs):
        check_output(output.path, output.inputs)
        if not is_stream(output.path) and any(same_file(output.path, other.path) for other in outputs[:number]):
            raise DataError(f"cannot write two outputs to {_name(output.path)}; choose another file for one")
    files = []
    for output, data in [(output, _encoded(output)) for output in outputs]:
        if is_stream(output.path):
            _write_stream(output.path, data)
        else:
            files.append(_Replacement(output, data))
    with ExitStack() as cleanup:
        for file in sorted(files, key=lambda file: file.target):  # Locks that are taken in one order cannot deadlock.
            file.lock(cleanup)
        cleanup.enter_context(_signals_delayed())
        for file in files:
            file.write_draft(cleanup)
        for file in files:
            if file.old and file.output.check:
                file.output.check()
        for file in files:
            file.commit()
            if file.output.done:
                file.output.done()


def check_output(path: FilePath, inputs: Iterable[FilePath] = ()) -> None:
    """Refuse a path that is one of the inputs, or that plainly cannot be written. This opens no file."""
    expect(path, str | os.PathLike, "the path of a file to write")
    if not os.fspath(path) or "\0" in os.fspath(path):
        raise DataError(f"`{_name(path)}` is not the name of a file")
    if (replaced := input_at(path, inputs)) is not None:
        also = "it" if os.path.abspath(path) == os.path.abspath(replaced) else _name(replaced)
        raise DataError(f"cannot write {_name(path)}: that would overwrite {also}, which is an input; choose another")
    if os.path.isdir(path) or os.fspath(path).endswith(os.sep):
        raise DataError(f"cannot write {_name(path)}: it is a folder; name a file")
    if is_stream(path):
        return
    if not os.path.isdir(os.path.dirname(os.path.realpath(path))):
        raise DataError(f"cannot write {_name(path)}: there is no such folder")
    if os.path.exists(path) and not (os.access(path, os.W_OK) and os.stat(path).st_mode & 0o222):
        raise DataError(f"cannot write {_name(path)}: it is read-only")


def input_at(path: FilePath, inputs: Iterable[FilePath]) -> FilePath | None:
    """The input that writing to the path would change, however the two are spelled."""
    if os.fspath(path) == "-" or (os.path.exists(path) and not os.path.isfile(path)):
        return None
    return next((one for one in inputs if any(same_file(path, os.fspath(one) + end) for end in _COMPANIONS)), None)


def same_file(first: FilePath, second: FilePath) -> bool:
    try:
        return os.path.samefile(first, second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)


def is_stream(path: FilePath) -> bool:
    """Whether the path is something to write into, such as standard output or a pipe, and not a file to replace."""
    return _descriptor(path) is not None or (os.path.exists(path) and not os.path.isfile(path))


def _descriptor(path: FilePath) -> int | None:
    """The open file that `/dev/stdout`, `/dev/fd/3` or a link to one stands for. Opening it anew would empty it."""
    if os.fspath(path) == "-":
        return 1
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(path)
        if name.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
            return int(name)
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


def _write_stream(path: FilePath, data: bytes) -> None:
    descriptor = _descriptor(path)
    with _reporting(path):
        sys.stdout.flush()
        if os.fspath(path) == "-" and hasattr(sys.stdout, "buffer"):
            sys.stdout.buffer.write(data)
            return
        with open(path if descriptor is None else descriptor, "wb", closefd=descriptor is None) as stream:
            stream.write(data)


def _encoded(output: Output) -> bytes:
    content = output.content
    if callable(content):
        content(buffer := io.BytesIO())
        return buffer.getvalue()
    try:
        return content if isinstance(content, bytes) else content.encode(output.encoding or "utf-8", "surrogateescape")
    except UnicodeEncodeError as error:
        lacking = (
            f"{error.encoding if output.encoding is None else output.encoding} has no {error.object[error.start]!r}"
        )
        raise DataError(f"cannot write {_name(output.path)}: {lacking}; convert the file to UTF-8") from None


class _Replacement:
    """One file on its way to being replaced."""

    def __init__(self, output: Output, data: bytes) -> None:
        self.output, self.data = output, data
        self.target = os.path.realpath(output.path)
        self.old: io.FileIO | None = None
        self.draft: str | None = None

    def lock(self, cleanup: ExitStack) -> None:
        """Wait for any other save of this file. If that one replaced it, the lock is on the wrong file: try again."""
        with _reporting(self.output.path), suppress(FileNotFoundError):
            while self.old is None:
                old = cleanup.enter_context(io.FileIO(self.target, "r+"))
                if sys.platform != "win32":
                    import fcntl

                    with suppress(OSError):  # Some network file systems have no locks.
                        fcntl.flock(old, fcntl.LOCK_EX)
                if os.path.samestat(os.fstat(old.fileno()), os.stat(self.target)):
                    self.old = old
                else:
                    old.close()

    def write_draft(self, cleanup: ExitStack) -> None:
        """Leave `draft` as None if only the old file itself can keep its links and its owner."""
        status = os.fstat(self.old.fileno()) if self.old else None
        if status and status.st_nlink > 1:
            return
        draft = os.path.join(os.path.dirname(self.target), f".delpasp-{os.urandom(6).hex()}.tmp")
        cleanup.callback(_remove, draft)
        mode = stat.S_IMODE(status.st_mode) & 0o600 if status else 0o666
        with _reporting(self.output.path), suppress(*[PermissionError] if status else []):
            with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
                if status and sys.platform != "win32":
                    os.fchown(file.fileno(), status.st_uid, status.st_gid)
                    shutil.copystat(self.target, draft)
                    os.utime(draft)
                file.write(self.data)
                file.flush()
                os.fsync(file.fileno())
            self.draft = draft

    def commit(self) -> None:
        with _reporting(self.output.path):
            if self.old and self.draft and sys.platform == "win32":
                self.old.close()  # Windows replaces no file that is open.
            try:
                if self.draft:
                    return os.replace(self.draft, self.target)
            except OSError:  # A file that is mounted into a container cannot be replaced, but can be rewritten.
                if not self.old or self.old.closed:
                    raise
            assert self.old
            before = self.old.readall()
            try:
                _rewrite(self.old, self.data)
            except OSError:
                _rewrite(self.old, before)
                raise


def _rewrite(file: io.FileIO, data: bytes) -> None:
    file.seek(0)
    rest = memoryview(data)
    while rest:
        rest = rest[file.write(rest) :]
    file.truncate()
    os.fsync(file.fileno())


def _remove(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)


@contextmanager
def _signals_delayed() -> Iterator[None]:
    """A signal that would end the process takes effect afterwards, when no draft or half-written file is left."""
    received: list[int] = []
    handlers = {}
    with suppress(ValueError):  # Only the main thread may handle signals.
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            if (number := getattr(signal, name, None)) and signal.getsignal(number) is not None:
                handlers[number] = signal.signal(number, lambda number, _: received.append(number))
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number in received:
            signal.raise_signal(number)


@contextmanager
def _reporting(path: FilePath) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise DataError(f"cannot write {_name(path)}: {error.strerror}") from None


def _name(path: FilePath) -> str:
    return printable(os.fspath(path))
