"""The engine-harness protocol loop, in one file with no dependencies. Subclass `Engine` and pass one to `serve`."""

from __future__ import annotations

import base64
import dataclasses
import enum
import functools
import inspect
import json
import marshal
import math
import os
import re
import sys
import traceback
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any

__all__ = ["Engine", "Refusal", "serve"]


class Refusal(Exception):
    """Raised by `new_game`, `load`, `command` or `tick` when the game's rules say no. Its message is the reason."""


class _Declined(Exception):
    """The engine has no such method."""


class Engine(ABC):
    """A deterministic engine. Raise `Refusal` to say no; any other exception is a fault."""

    name: str = "unnamed"
    version: str = "0.0.0"
    implements: str | None = None
    """The version of the suite that this engine claims to match."""
    features: Sequence[str] | None = None
    """What scenarios may list in `requires`. None claims everything."""

    @abstractmethod
    def new_game(self, options: dict[str, Any]) -> None:
        """Replace the whole game, undrained output included."""

    @abstractmethod
    def command(self, op: str, args: dict[str, Any]) -> None:
        """Apply one of the game's own commands."""

    @abstractmethod
    def tick(self, dt: float, input: Any, /) -> None:
        """Advance one step. `input` is None unless the scenario gives one."""

    @abstractmethod
    def checkpoint(self) -> dict[str, Any]:
        """Give `{"views": {...}}`, with "caveats" if there are any. Change nothing, but drain the streams."""

    def load(self, data: bytes, name: str, options: dict[str, Any]) -> None:
        """Optional: replace the whole game with a save. `name` is a fixture's file name, and empty on a reload."""
        raise _Declined

    def save(self) -> bytes:
        """Optional: give what `load` accepts."""
        raise _Declined

    def screenshot(self) -> tuple[str, bytes]:
        """Optional: give a media type and a picture of the game, for people to look at."""
        raise _Declined


def serve(engine: Engine) -> None:
    """Answer requests on stdin until it closes. From here on, all that is printed, even from C, goes to stderr."""
    with open(os.dup(1), "wb") as wire:
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        wire.write(b"\n")  # Something printed before now may have left its line open.
        for line in sys.stdin.buffer:
            if line.startswith(b"{"):
                wire.write(_answer(engine, line).encode("ascii") + b"\n")
                wire.flush()


def _answer(engine: Engine, line: bytes) -> str:
    request: dict[str, Any] = {}
    try:
        request = json.loads(line.decode("utf-8"))
        result = _dispatch(engine, request["method"], request.get("params", {}))
        return f'{{"jsonrpc":"2.0","id":{_dumps(request.get("id"))},"result":{_encode(result)}}}'
    except _Declined:
        error = {"code": -32601, "message": f"Method not found: {request['method']}"}
    except Exception as fault:
        traceback.print_exc()
        error = {"code": -32603 if request else -32700, "message": f"{type(fault).__name__}: {fault}"}
    return _dumps({"jsonrpc": "2.0", "id": request.get("id"), "error": error})


def _dispatch(engine: Engine, method: str, params: dict[str, Any]) -> object:
    if method == "initialize":
        about = {key: getattr(engine, key) for key in ("name", "version", "implements", "features")}
        return {"protocol": 1, "pipelining": True, **{key: value for key, value in about.items() if value is not None}}
    if method == "checkpoint":
        return engine.checkpoint()
    if method == "save":
        return {"data": base64.b64encode(engine.save()).decode("ascii")}
    if method == "screenshot":
        media_type, picture = engine.screenshot()
        return {"mediaType": media_type, "data": base64.b64encode(picture).decode("ascii")}
    try:
        if method == "command":
            engine.command(params["op"], params["args"])
        elif method == "tick":
            dt, step_input = float(params["dt"]), params.get("input")
            for _ in range(params["times"]):
                engine.tick(dt, step_input)
        elif method == "newGame":
            engine.new_game(params["options"])
        elif method == "load":
            engine.load(base64.b64decode(params["data"]), params["name"], params["options"])
        else:
            raise _Declined
    except Refusal as refusal:
        return {"ok": False, "reason": str(refusal)}
    return {"ok": True}


_dumps = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode
_PLAIN = {type(None), bool, int, float, str, list, tuple, dict}
_LONG_INTEGER = re.compile(r"[\[:,]-?[0-9]{16}")


def _encode(result: object) -> str:
    """Spare the usual view a walk in Python, which costs several times what the C encoder does."""
    try:
        text = _dumps(result)
        if not _LONG_INTEGER.search(text):
            marshal.dumps(result, 2)  # Rejects, at C's speed, the subclasses whose attributes `json` passes over.
            return text
    except (TypeError, ValueError):
        pass
    return _dumps(_to_json(result, ""))


def _to_json(value: object, path: str) -> object:
    """Rewrite what `json` would reject or the harness could not read exactly."""
    if type(value) not in _PLAIN:
        if isinstance(value, enum.Enum):
            return value if isinstance(value, str) else _to_json(value.value, path)
        for name in _unwritten_attributes(value):
            raise TypeError(
                f"{path}: the attribute {name} of this {type(value).__name__} would be lost; "
                "make it a field of a dataclass, or copy what you want into a dict"
            )
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, int):
        return value if abs(value) <= 2**53 else str(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else json.dumps(value)  # "NaN", "Infinity" or "-Infinity"
    if isinstance(value, Mapping):
        members = {}
        for key, member in value.items():
            if key is not None and not isinstance(key, (str, int, float)):
                raise TypeError(f"{path}: the key {key!r} has no JSON form; make it a string")
            name = key if isinstance(key, str) else str(key) if type(key) is int else _dumps(key)
            if name in members:
                raise TypeError(f'{path}: two keys are both written "{name}"')
            members[name] = _to_json(member, f"{path}/{name}")
        return members
    if isinstance(value, Sequence):
        return [_to_json(item, f"{path}/{index}") for index, item in enumerate(value)]
    if dataclasses.is_dataclass(value):
        return _to_json({field.name: getattr(value, field.name) for field in dataclasses.fields(value)}, path)
    if hasattr(value, "tolist"):  # NumPy and array.array, whose 32-bit floats widen here
        return _to_json(value.tolist(), path)
    if isinstance(value, (set, frozenset)):
        raise TypeError(f"{path}: a set has no fixed order; pass sorted(...) of it")
    raise TypeError(f"{path}: {type(value).__name__} has no JSON form; use a dict, a list or a dataclass")


def _unwritten_attributes(value: object) -> list[str]:
    """Name the attributes that writing a value as its items, or as its dataclass fields, would pass over."""
    kind: type = type(value)
    attributes = dict(getattr(value, "__dict__", ()))
    attributes.update((name, getattr(value, name)) for name in _slots(kind) if hasattr(value, name))
    if isinstance(value, (str, int, float, Mapping, Sequence)):
        # A dict may mirror its items as attributes.
        names = [name for name in attributes if not (isinstance(value, dict) and dict.__contains__(value, name))]
        if inspect.isfunction(getattr(kind, "__iter__", None)):
            # A collection written in Python keeps its items in one attribute, and its workings in private ones.
            held = (name for name in names if not isinstance(attributes[name], str))
            storage = next((name for name in held if isinstance(attributes[name], Collection)), None)
            names = [name for name in names if name != storage and not name.startswith("_")]
        names = [name for name in names if not callable(attributes[name])]
    elif dataclasses.is_dataclass(value):
        fields = {field.name for field in dataclasses.fields(value)}
        # A field that is a property or a descriptor keeps its value under another name.
        managed = [(name, inspect.getattr_static(kind, name, None)) for name in fields if name not in attributes]
        fields |= {f"_{name}" for name, member in managed if inspect.isdatadescriptor(member)}
        names = [name for name in attributes if name not in fields]
    else:
        return []
    return [
        name
        for name in names
        if name != "__orig_class__" and not isinstance(getattr(kind, name, None), functools.cached_property)
    ]


@functools.lru_cache(maxsize=None)  # noqa: UP033 (Python 3.8 has no functools.cache)
def _slots(kind: type) -> list[str]:
    members = (item for base in kind.__mro__ if "__slots__" in vars(base) for item in vars(base).items())
    return [name for name, member in members if inspect.ismemberdescriptor(member)]
