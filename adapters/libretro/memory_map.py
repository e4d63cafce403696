"""Which bytes a core's memory map holds, and at which addresses."""

from __future__ import annotations

import functools
from typing import NamedTuple

import abi

_MAX_IMPLIED_SIZE = 32 * 2**20
"""Past this, the masks more likely leave out the address space's size than describe a chip."""


class Entry(NamedTuple):
    """Writable bytes that lie at `pointer` in this process, and at `start` for the game."""

    space: str
    start: int
    pointer: int
    size: int
    """0 where it cannot be told."""
    states_size: bool

    @property
    def address(self) -> str:
        return f"{self.space}{':' if self.space else ''}0x{self.start:04x}"

    @property
    def span(self) -> range:
        return range(self.pointer, self.pointer + self.size)


def writable_entries(memory_map: abi.MemoryMap) -> tuple[Entry, ...]:
    descriptors = memory_map.descriptors[: memory_map.num_descriptors]
    # ROM and descriptors with no pointer count here: a core may add one only to show how large the space is.
    address_bits: dict[str, int] = {}
    for it in descriptors:
        space, highest = abi.text(it.addrspace), it.select or it.start + max(it.len - 1, 0)
        address_bits[space] = max(address_bits.get(space, 0), highest.bit_length())
    entries = []
    for it in descriptors:
        if it.ptr and not it.flags & abi.MEMDESC_CONST:
            space = abi.text(it.addrspace)
            size = it.len or _implied_size(it, address_bits[space])
            entries.append(Entry(space, it.start, it.ptr + it.offset, size, bool(it.len)))
    return tuple(entries)


def _implied_size(descriptor: abi.MemoryDescriptor, address_bits: int) -> int:
    """Each bit of an address that neither selects the chip nor is disconnected from it doubles its size."""
    if not descriptor.select:
        return 0
    pins = ((1 << address_bits) - 1) & ~descriptor.select & ~descriptor.disconnect
    size = 1 << bin(pins).count("1")
    return size if size <= _MAX_IMPLIED_SIZE else 0


@functools.lru_cache(maxsize=4)
def parts_to_show(entries: tuple[Entry, ...], shown: tuple[range, ...], stands_for_ram: bool) -> list[Entry]:
    """Give the parts of the entries that are not yet `shown`, each byte once.

    Where the map stands for RAM, locks and `expect` ops rely on all the addresses of an entry that states its size.
    Such an entry is kept whole, unless it is a mirror.
    """
    whole: dict[int, Entry] = {}
    for entry in entries if stands_for_ram else ():
        if entry.states_size and (entry.pointer not in whole or whole[entry.pointer].size < entry.size):
            whole[entry.pointer] = entry
    parts = list(whole.values())
    # The largest go first, so that a mirror of some of a chip does not cut the chip in two.
    for entry in sorted(entries, key=lambda entry: -entry.size):
        for gap in _without(entry.span, [*shown, *(part.span for part in parts)]):
            parts.append(
                entry._replace(start=entry.start + gap.start - entry.pointer, pointer=gap.start, size=len(gap))
            )
    return parts


def _without(span: range, taken: list[range]) -> list[range]:
    gaps, start = [], span.start
    for other in sorted(taken, key=lambda other: other.start):
        gaps.append(range(start, min(other.start, span.stop)))
        start = max(start, other.stop)
    return [gap for gap in (*gaps, range(start, span.stop)) if gap]
