"""The runtime of a value trace; see ../README.md. It finds calls by their frames, so no body is rewritten."""

from __future__ import annotations

import atexit
import builtins
import json
import os
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from threading import get_ident
from types import FrameType, GetSetDescriptorType, MemberDescriptorType
from typing import Any, TypeVar

T = TypeVar("T")
_ITEMS = 8
_now = time.perf_counter
_folder = os.environ.get("HARNESS_TRACE", "")
_main = get_ident()
# For each site, that of its function and those of the function's parameters.
_functions: dict[int, tuple[int, dict[str, int]]] = {}
_pending: list[str] = []
# The calls that have been written and have not ended, and the latest site of each.
_frames: list[FrameType] = []
_latest: list[int] = []
# The truth of any other value may take the game's own code to tell.
_PLAINLY_TRUE = (bool, int, float, str, list, tuple, dict, set)
_seen: set[int] | None = set() if "HARNESS_ONCE" in os.environ else None
_mark, _budget, _checked = "", 0, -1.0


def _flush() -> None:
    lines = _pending[:]
    del _pending[: len(lines)]
    if lines:
        with open(
            os.path.join(_folder, f"{os.getpid()}.trace"), "a", encoding="utf-8", errors="replace", newline=""
        ) as out:
            out.write("".join(lines))


def _check() -> None:
    global _mark, _budget, _checked
    _checked = _now() if _folder else float("inf")
    if not _folder:
        return
    with open(os.path.join(_folder, "control"), encoding="ascii") as control:
        mark, _, budget = control.read().partition(" ")
    if budget and mark != _mark:
        _mark, _budget = mark, int(budget)
        _pending.append(f"#{mark}\n")
        _frames.clear()
        _latest.clear()
        if _seen:
            _seen.clear()
    _flush()


def _write(line: str) -> None:
    global _budget
    if _budget > 0:
        _budget -= len(line)
        _pending.append(line if _budget > 0 else "!\n")


def _fields(value: object) -> dict[str, Any] | None:
    for kind in type(value).__mro__:
        slot = kind.__dict__.get("__dict__")
        if type(slot) in (GetSetDescriptorType, MemberDescriptorType):
            fields = slot.__get__(value)  # type: ignore[union-attr]
            return fields if type(fields) is dict else None
    return None


def _listed(items: list[str], size: int) -> str:
    return ",".join([*items, f"+{size - len(items)}"] if size > len(items) else items)


def _look(value: Any, items: int = _ITEMS) -> str:
    kind = type(value)
    if kind is int:
        return str(value) if value.bit_length() < 4000 else "?"
    if kind is bool:
        return "true" if value else "false"
    if kind is str:
        text = f"{value[:48]}…{value[-16:]}…{len(value)}" if len(value) > 64 else value
        return '"' + text.replace("\n", "\\n") + '"'
    if value is None:
        return "null"
    if issubclass(kind, float):
        text = float.__repr__(value)
        return text[:-2] if text.endswith(".0") else text.replace("inf", "Infinity").replace("nan", "NaN")
    if issubclass(kind, int):
        return int.__repr__(value)
    if issubclass(kind, (set, frozenset)):
        return "unordered"
    base: Any
    for base in (list, tuple, deque):
        if issubclass(kind, base):
            shown = [_look(item, 0) for item in islice(base.__iter__(value), items)]
            return f"[{_listed(shown, base.__len__(value))}]"
    fields = value if issubclass(kind, dict) else _fields(value) if items else None
    if fields is None:
        return "?"
    shown = [f"{_look(key, 0)}:{_look(item, 0)}" for key, item in list(islice(dict.items(fields), items))]
    return f"{{{_listed(shown, dict.__len__(fields))}}}"


def _go_to(frame: FrameType, site: int) -> None:
    """Writes the ends of calls and the new call that lie between the latest site and this one."""
    known = {id(one): depth for depth, one in enumerate(_frames)} if frame.f_back not in _frames[-1:] else None
    depth = len(_frames) - 1
    if known is not None:
        caller: FrameType | None = frame
        while caller and id(caller) not in known:
            caller = caller.f_back
        depth = known[id(caller)] if caller else -1
    for _ in _frames[depth + 1 :]:
        _write("<\n")
    del _frames[depth + 1 :], _latest[depth + 1 :]
    if _frames and _frames[-1] is frame:
        return
    function, parameters = _functions.get(site, (0, {}))
    is_named = not frame.f_code.co_name.startswith("<")
    _write(f">{function if is_named else 0} {_latest[-1] if _latest else 0}\n")
    _frames.append(frame)
    _latest.append(site)
    values = frame.f_locals if is_named and parameters else {}
    for name in parameters:
        if name in values:
            _write(f"{parameters[name]} {_look(values[name])}\n")


def _record(site: int, value: Any, shows: bool = True) -> None:
    if _seen is not None:
        key = 2 * site + (type(value) in _PLAINLY_TRUE and bool(value))
        if key not in _seen:
            _seen.add(key)
            _write(f"{site} {_look(value)}\n")
        return
    if get_ident() != _main:
        _write(f"~{site} {_look(value)}\n" if shows else "")
        return
    frame = sys._getframe(2)
    if not _frames or _frames[-1] is not frame:
        _go_to(frame, site)
    _latest[-1] = site
    if shows:
        _write(f"{site} {_look(value)}\n")


def _value(site: int, value: T) -> T:
    if _now() - _checked >= 0.001:
        _check()
    if _budget > 0:
        _record(site, value)
    return value


def _at(site: int, callee: T) -> T:
    if _now() - _checked >= 0.001:
        _check()
    if _budget > 0:
        _record(site, None, False)
        if callee is os.abort or callee is os._exit or callee is os.kill:
            _flush()
    return callee


def _item(holder: Any, key: Any) -> Any:
    if issubclass(type(holder), dict) and type(key) in (str, int, float, bool):
        return dict.get(holder, key, ...)
    return holder[key] if type(holder) in (list, bytearray, deque) and type(key) is int else ...


def _field(site: int, value: Any, *names: str | list[Any]) -> None:
    if _budget > 0:
        for name in names:
            if isinstance(name, list):
                value = _item(value, name[0])
                continue
            slot = getattr(type(value), name, None)
            value = slot.__get__(value) if type(slot) is MemberDescriptorType else (_fields(value) or {}).get(name, ...)
        _record(site, value)


class _Each:
    """An iterator that records what it gives. It adds no frame that would outlive a round."""

    def __init__(self, site: int, items: Iterable[Any]) -> None:
        self._site, self._items = site, iter(items)
        if _budget > 0 and issubclass(type(items), (set, frozenset)):
            _record(site, items)

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        item = next(self._items)
        if _budget > 0:
            _record(self._site, item)
        return item


def _pin(sources: str) -> None:
    if "random" in sources:
        import random

        seed = random.Random.seed
        random.Random.seed = lambda self, a=None, version=2: seed(self, 1 if a is None else a, version)  # type: ignore[method-assign]
        random.seed = random._inst.seed
        random.seed()
    if "clock" in sources:
        for name in ("time", "monotonic", "perf_counter", "process_time"):
            setattr(time, name, lambda: 1e9)
            setattr(time, f"{name}_ns", lambda: 10**18)


def install(sites: str) -> None:
    with open(sites, encoding="utf-8") as file:
        for function, parameters, members in json.load(file):
            _functions.update(dict.fromkeys(members, (function, parameters)))
    for name, hook in {"value": _value, "at": _at, "field": _field, "each": _Each}.items():
        setattr(builtins, f"_harness_{name}", hook)
    atexit.register(_flush)
    _pin(os.environ.get("HARNESS_PIN", ""))
