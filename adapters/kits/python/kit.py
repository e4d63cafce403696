"""The engine-harness protocol loop, in one file with no dependencies. Subclass `Engine` and pass one to `serve`."""

from __future__ import annotations

import base64
import contextlib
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
from collections.abc import Collection, Iterable, Mapping, Sequence
from types import FrameType
from typing import Any

__all__ = ["Engine", "Refusal", "note", "serve"]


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


_MAX_NOTES = 100_000
_MAX_FRAMES = 4


@dataclasses.dataclass
class _Notes:
    notes: list[dict[str, object]] = dataclasses.field(default_factory=list)
    dropped: int = 0

    def keep(self, name: str, value: object, frame: FrameType | None) -> None:
        if len(self.notes) >= _MAX_NOTES:
            self.dropped += 1
            return
        try:
            value = _to_json(value, "/value")
        except Exception as fault:
            value = f"unwritable: {fault}"
        at: list[str] = []
        while frame and frame.f_globals is not globals() and len(at) < _MAX_FRAMES:
            if not frame.f_code.co_filename.startswith("<"):  # Generated code has no file.
                at.append(f"{frame.f_code.co_filename}:{frame.f_lineno}")
            frame = frame.f_back
        self.notes.append({"name": str(name), "value": value, **({"at": at} if at else {})})


_kept: _Notes | None = None


def note(name: str, value: object) -> None:
    """Record a value from inside a step, for `harness explain`. It does nothing unless the harness has asked."""
    if _kept is not None:
        _kept.keep(name, value, sys._getframe(1))


def _switch_notes(on: bool) -> object:
    global _kept
    taken, _kept = _kept or _Notes(), _Notes() if on else None
    return None if on else {"notes": taken.notes, **({"dropped": taken.dropped} if taken.dropped else {})}


def serve(engine: Engine) -> None:
    """Answer requests on stdin until it closes. From here on, all that is printed, even from C, goes to stderr.

    With HARNESS_CONNECT set, answer on that socket, and leave stdin and stdout alone.
    """
    address, token = os.environ.pop("HARNESS_CONNECT", ""), os.environ.pop("HARNESS_TOKEN", "")
    if address:
        _serve_socket(engine, address, token)
        return
    with open(os.dup(1), "wb") as wire:
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        wire.write(b"\n")  # Something printed before now may have left its line open.
        for reply in _replies(engine, sys.stdin.buffer):
            wire.write(reply)
            wire.flush()


def _serve_socket(engine: Engine, address: str, token: str) -> None:
    import socket  # Here, to keep it out of the usual start-up.

    host, _, port = address.rpartition(":")
    try:
        if not host or not port.isdigit() or int(port) > 65535:
            raise ValueError("it is not host:port")
        wire = socket.create_connection((host.strip("[]"), int(port)), timeout=None)
    except (OSError, ValueError) as fault:
        sys.exit(f"cannot connect to the harness at {address} (HARNESS_CONNECT): {fault}")
    # A reset is one way for a socket to close.
    with wire, wire.makefile("rb") as requests, contextlib.suppress(ConnectionError):
        wire.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        wire.sendall(f"{token}\n".encode())
        for reply in _replies(engine, requests):
            wire.sendall(reply)


def _replies(engine: Engine, lines: Iterable[bytes]) -> Iterable[bytes]:
    for line in lines:
        if line.startswith(b"{"):
            yield _answer(engine, line).encode("ascii") + b"\n"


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
    if method == "notes":
        return _switch_notes(params["on"])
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


def _encode(result: Any) -> str:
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
        return _to_json({name: getattr(value, name) for name in _fields(value)}, path)
    if hasattr(value, "tolist"):  # NumPy and array.array, whose 32-bit floats widen here
        return _to_json(value.tolist(), path)
    if isinstance(value, (set, frozenset)):
        raise TypeError(f"{path}: a set has no fixed order; pass sorted(...) of it")
    raise TypeError(f"{path}: {type(value).__name__} has no JSON form; use a dict, a list or a dataclass")


def _unwritten_attributes(value: object) -> list[str]:
    """Name the attributes that writing a value as its items, or as its dataclass fields, would pass over."""
    kind: type = type(value)
    attributes = getattr(value, "__dict__", {})
    if slots := _slots(kind):
        attributes = {**attributes, **{name: getattr(value, name) for name in slots if hasattr(value, name)}}
    if attributes.keys() <= _DATACLASS_FIELDS.get(kind, {}).keys():
        return []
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
        fields = set(_fields(value))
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


_DATACLASS_FIELDS: dict[type, dict[str, None]] = {}


def _fields(value: Any) -> Iterable[str]:
    """Give a dataclass's field names in order, from a cache, as `dataclasses.fields` is slow."""
    kind = value if isinstance(value, type) else type(value)
    if kind not in _DATACLASS_FIELDS:
        _DATACLASS_FIELDS[kind] = dict.fromkeys(field.name for field in dataclasses.fields(value))
    return _DATACLASS_FIELDS[kind]


@functools.lru_cache(maxsize=None)  # noqa: UP033 (Python 3.8 has no functools.cache)
def _slots(kind: type) -> list[str]:
    members = (item for base in kind.__mro__ if "__slots__" in vars(base) for item in vars(base).items())
    return [name for name, member in members if inspect.ismemberdescriptor(member)]
