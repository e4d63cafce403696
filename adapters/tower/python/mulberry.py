"""The tower's random numbers."""

from kit import note
from tower import Tower

MASK = 0xFFFFFFFF


def random(tower: Tower) -> float:
    """Draw a number in [0, 1) from the tower's Mulberry32 stream."""
    tower.rng = (tower.rng + 0x6D2B79F5) & MASK
    bits = ((tower.rng ^ (tower.rng >> 15)) * (tower.rng | 1)) & MASK
    bits ^= (bits + (bits ^ (bits >> 7)) * (bits | 61)) & MASK
    bits ^= bits >> 14
    note("draw", bits)
    return bits / 2**32
