"""Logs the calls that a program makes to one module, for `harness import --calls`.

The module's own globals stay as they are. Only a look-up from outside, `module.f` or `from module import f`, gets a
stand-in, so recursion is as deep as ever and `mock.patch` works.
"""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import json
import os
import re
import sys
import threading
from importlib.machinery import ModuleSpec
from os import getpid, write
from os import open as open_file
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

_KIT = os.path.join(os.path.dirname(__file__), "..", "..", "kits", "python", "kit.py")
_TEST = re.compile(r"(^|[._])(tests?|conftest)([._]|$)")
_dumps = json.JSONEncoder().encode  # Tests may mock `json.dumps`.


def _load_kit() -> Any:
    spec = importlib.util.spec_from_file_location("harness_kit", _KIT)
    assert spec and spec.loader
    kit = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(kit)
    return kit


class _Log(threading.local):
    is_in_call = False

    def __init__(self, folder: str, kit: Any) -> None:
        self.folder, self.kit = folder, kit

    def add(self, op: str, args: tuple[object, ...], kwargs: dict[str, object]) -> None:
        try:
            line = {"op": op, "args": [self.kit._write_value(arg, "an argument", True) for arg in args]}
            if kwargs:
                line["kwargs"] = {key: self.kit._write_value(arg, "an argument", True) for key, arg in kwargs.items()}  # type: ignore[assignment]
            text = _dumps(line)
        except Exception as fault:
            text = _dumps({"op": op, "skipped": str(fault)})
        # Opened each time, since a test may fork, or close or count descriptors. A process may outlive the folder.
        with contextlib.suppress(OSError):
            file = open_file(f"{self.folder}/python-{getpid()}.jsonl", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
            try:
                write(file, f"{text}\n".encode())
            finally:
                os.close(file)


class _Unbound:
    """Stands in for a built-in function, which does not become a method in a class."""

    def __init__(self, real: Any, call: Any) -> None:
        functools.update_wrapper(self, real)
        self._real, self._call = real, call

    @property
    def __call__(self) -> Any:
        return self._call

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def __reduce__(self) -> str:
        return str(self._real.__qualname__)


def _is_within(name: object, package: str) -> bool:
    return f"{name}.".startswith(f"{package}.") and not _TEST.search(str(name)[len(package) :])


def _stand_in(real: Any, op: str, package: str, log: _Log) -> object:
    def call(*args: object, **kwargs: object) -> object:
        if log.is_in_call:
            return real(*args, **kwargs)
        log.is_in_call = True
        try:
            caller = sys._getframe().f_back
            if not (caller and _is_within(caller.f_globals.get("__name__"), package)):
                log.add(op, args, kwargs)
            return real(*args, **kwargs)
        finally:
            log.is_in_call = False

    # `warnings` passes over frames of such a file, so a `stacklevel` still leads to the caller.
    call.__code__ = call.__code__.replace(co_filename="<harness_calls, as importlib._bootstrap>")
    # Through `__getattr__`, `inspect` sees the flags of a coroutine's or a generator's code.
    is_plain = isinstance(real, FunctionType) and not real.__code__.co_flags & 0x2A0
    if not is_plain:
        return _Unbound(real, call)
    call.__defaults__, call.__kwdefaults__ = real.__defaults__, real.__kwdefaults__
    return functools.wraps(real)(call)


def _watch(module: ModuleType, log: _Log) -> None:
    package, stand_ins = module.__name__, {}
    parts = [part for name, part in list(sys.modules.items()) if part is not module and _is_within(name, package)]
    for part in [module, *parts]:
        prefix = f"{part.__name__}."[len(package) + 1 :]
        listed = vars(part).get("__all__")
        for name, real in list(vars(part).items()):
            is_function = isinstance(real, (FunctionType, BuiltinFunctionType)) or "__wrapped__" in dir(real)
            if (
                not is_function
                or isinstance(real, type)
                or id(real) in stand_ins
                or re.search(r"(^|\.)_", prefix + name)
            ):
                continue
            home = str(getattr(real, "__module__", "")).lstrip("_").partition(".")[0]
            if name in (listed or ()) or home == package.partition(".")[0]:
                stand_ins[id(real)] = real, _stand_in(real, prefix + name, package, log)

    def look_up(self: ModuleType, name: str) -> object:
        found = ModuleType.__getattribute__(self, name)
        return stand_ins[id(found)][1] if id(found) in stand_ins else found

    for part in [module, *parts]:
        with contextlib.suppress(TypeError):
            part.__class__ = type("module", (type(part),), {"__getattribute__": look_up, "__slots__": ()})


class _Finder:
    """Lets the other finders find the module, and watches it once it has run."""

    def __init__(self, folder: str, name: str, start: str) -> None:
        is_path = name.endswith(".py") or "/" in name or os.sep in name
        self.folder, self.name = folder, name
        self.path = os.path.realpath(os.path.join(start, name)) if is_path else None
        if self.path and os.path.isdir(self.path):
            self.path = os.path.join(self.path, "__init__.py")
        if self.path:
            self.name = os.path.basename(re.sub(r"([\\/]__init__)?\.py$", "", self.path))

    def watch(self, module: ModuleType) -> None:
        _watch(module, _Log(self.folder, sys.modules.get("harness_kit") or _load_kit()))

    def find_spec(self, name: str, path: Any = None, target: ModuleType | None = None) -> ModuleSpec | None:
        if (name.rpartition(".")[2] if self.path else name) != self.name:
            return None
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec and spec.loader and (not self.path or os.path.realpath(spec.origin or "") == self.path):
            spec.loader = _Loader(spec, self)  # type: ignore[assignment]
        return spec


class _Loader:
    def __init__(self, spec: ModuleSpec, finder: _Finder) -> None:
        self._spec, self._finder = spec, finder
        self._real: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._real
        self._real.exec_module(module)
        self._finder.watch(module)


def install(settings: str) -> None:
    given = json.loads(settings)
    finder = _Finder(given["folder"], given["module"], given["from"])
    sys.meta_path.insert(0, finder)
    if not finder.path and finder.name in sys.modules:
        finder.watch(sys.modules[finder.name])
