"""Counts the lines that a Python engine runs."""

from __future__ import annotations

import atexit
import json
import os
import sys
import sysconfig
import threading
from collections import defaultdict
from types import CodeType, FrameType
from typing import Any

_STANDARD = os.path.join(sysconfig.get_paths()["stdlib"], "")
_HOOKS = os.path.dirname(__file__)


class _File:
    def __init__(self) -> None:
        self.lines: defaultdict[int, int] = defaultdict(int)
        self.calls: defaultdict[int, int] = defaultdict(int)
        self.sites: defaultdict[tuple[int, str], int] = defaultdict(int)
        lines = self.lines

        def count_line(frame: FrameType, event: str, _: object) -> Any:
            if event == "line":
                lines[frame.f_lineno] += 1
            return count_line

        self.count_line = count_line

    def add_unrun(self, code: CodeType) -> None:
        """Give each line that could run a count, if only 0."""
        import dis

        for _, line in dis.findlinestarts(code):
            if line:
                self.lines[line] += 0
        for inner in code.co_consts:
            # From Python 3.14 on, annotations lie in a function that runs only when they are read.
            if isinstance(inner, CodeType) and inner.co_name != "__annotate__":
                if not inner.co_name.startswith("<"):
                    self.calls[inner.co_firstlineno] += 0
                self.add_unrun(inner)


_files: dict[str, _File | None] = {}


def _file_of(code: CodeType) -> _File | None:
    name = code.co_filename
    is_standard = name.startswith(_STANDARD) and "-packages" not in name
    file = _files[name] = None if is_standard or name.startswith("<") or name.startswith(_HOOKS) else _File()
    if file:
        file.add_unrun(code)
    return file


def _count_call(frame: FrameType, _event: str, _: object) -> Any:
    code = frame.f_code
    file = _files[code.co_filename] if code.co_filename in _files else _file_of(code)
    if file is None:
        return None
    # A generator that goes on from a `yield` has not been called again.
    if frame.f_lineno == code.co_firstlineno and code.co_name[0] != "<":
        file.calls[code.co_firstlineno] += 1
        caller = frame.f_back
        calling = caller and _files.get(caller.f_code.co_filename)
        if caller and calling:
            calling.sites[caller.f_lineno, code.co_name] += 1
    return file.count_line


def _write(folder: str, start: str) -> None:
    sys.settrace(None)
    counts = {
        os.path.join(start, name): {
            "lines": list(file.lines.items()),
            "calls": list(file.calls.items()),
            "sites": [[f"{line} {callee}", count] for (line, callee), count in file.sites.items()],
        }
        for name, file in list(_files.items())
        if file
    }
    with open(os.path.join(folder, f"python-{os.getpid()}.json"), "w", encoding="utf-8") as out:
        json.dump(counts, out)


def install(folder: str) -> None:
    atexit.register(_write, folder, os.getcwd())
    threading.settrace(_count_call)
    sys.settrace(_count_call)
