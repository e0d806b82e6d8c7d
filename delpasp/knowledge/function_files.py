"""The functions of a Python file, as `--functions` gives them."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any

from delpasp.errors import DataError, Place, ProgramError, printable
from delpasp.language.source import FilePath


class FileFunction:
    """A function that is pickled as the text of its file, so that it reaches a machine that lacks the file."""

    def __init__(self, path: str, code: bytes, name: str) -> None:
        self.file, self._code, self._name = path, code, name
        self.__wrapped__ = getattr(_module(path, code), name)
        """`inspect.signature` looks here."""

    def __call__(self, *arguments: Any) -> Any:
        return self.__wrapped__(*arguments)

    def __reduce__(self) -> tuple[object, ...]:
        return FileFunction, (self.file, self._code, self._name)


def functions_in(file: FilePath) -> dict[str, Callable[..., Any]]:
    """Those that its `__all__` lists, or else those that it defines and whose names start with no underscore."""
    shown = printable(os.fspath(file))
    try:
        with open(file, "rb") as opened:
            code = opened.read()
    except (OSError, ValueError) as error:
        raise DataError(f"cannot read {shown}: {getattr(error, 'strerror', error)}") from None
    module = _module(path := os.path.realpath(file), code)
    defined = [
        name
        for name, value in vars(module).items()
        if name[0] != "_" and not isinstance(value, type) and getattr(value, "__module__", None) == module.__name__
    ]
    names = [name for name in getattr(module, "__all__", defined) if callable(getattr(module, name, None))]
    if not names:
        raise DataError(f"{shown} defines no function; write one with def, or list imported ones in __all__")
    return {name: FileFunction(path, code, name) for name in names}


@cache
def _module(path: str, code: bytes) -> ModuleType:
    """Run the file. Like a script, it may import the modules beside it."""
    module = ModuleType(f"delpasp_functions_{_module.cache_info().currsize}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    if os.path.dirname(path) not in sys.path:
        sys.path.append(os.path.dirname(path))
    try:
        exec(compile(code, path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        from traceback import extract_tb

        lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == path]
        line = (lines[-1] if lines else getattr(error, "lineno", None)) or 1
        cause = printable(f"{type(error).__name__}: {getattr(error, 'msg', error)}")
        raise ProgramError(f"this Python file failed with {cause}", Place(path, line, 1)) from error
    return module
