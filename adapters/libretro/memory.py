"""Memory as a view whose paths are addresses."""

from __future__ import annotations

import functools

from core import Block

_MAX_BYTE_BY_BYTE = 32 * 1024
"""A key costs five times what its byte does, so a larger block has a key for each row."""
_ROW = 16


def view_of(blocks: list[Block]) -> dict[str, object]:
    view: dict[str, object] = {}
    for index, (space, start, data) in enumerate(blocks):
        prefix = f"{space}:" if space else ""
        part = _keyed(prefix, start, data)
        # Banks may share their addresses, and none may hide another.
        view.update(part if view.keys().isdisjoint(part) else _keyed(f"{prefix}{index}:", start, data))
    return view


def _keyed(prefix: str, start: int, data: bytes) -> dict[str, object]:
    if len(data) <= _MAX_BYTE_BY_BYTE:
        return {key: data[index] for index, key in enumerate(_keys(prefix, start, len(data), 1))}
    keys = _keys(prefix, start, len(data), _ROW)
    return {key: list(data[index * _ROW : (index + 1) * _ROW]) for index, key in enumerate(keys)}


@functools.lru_cache(maxsize=512)
def _keys(prefix: str, start: int, size: int, step: int) -> list[str]:
    digits = max(4, len(f"{start + size - 1:x}"))
    return [f"{prefix}0x{address:0{digits}x}" for address in range(start, start + size, step)]
