"""An awkward engine, which test/kits.test.ts puts in place of the starter's."""

import math
import os
import sys
from array import array
from collections import Counter, UserDict, defaultdict, namedtuple
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Generic, TypeVar

from kit import Engine, Recorder, Refusal, note, serve


@dataclass
class Fields:
    _private: int = 1
    nothing: None = None


@dataclass
class Cached(Generic[TypeVar("T")]):
    side: int = 2

    @cached_property
    def area(self):
        return self.side**2


class Mirror(dict):
    def __init__(self, **items):
        super().__init__(items)
        self.__dict__ = self


def kept():
    """Values with attributes that hold no state of their own."""
    cached = Cached[int]()
    assert cached.area == 4
    collections = [Counter("a"), defaultdict(int, a=1), UserDict(a=1), Mirror(a=1)]
    return [cached, namedtuple("Pair", "x y")(1, 2), IntEnum("Kind", "ONE").ONE, *collections]


@dataclass
class Late:
    def __post_init__(self):
        self.gold = 1


def with_gold(base, **members):
    value = type("Rich", (base,), members)()
    value.gold = 1
    return value


UNWRITABLE = {
    "set": {1, 2},
    "postInit": Late(),
    "subclass": with_gold(Fields),
    "slot": with_gold(Fields, __slots__=("gold",)),
    "dictAttribute": with_gold(dict),
    "listAttribute": with_gold(list),
    "strAttribute": with_gold(str),
    "mappingAttribute": with_gold(UserDict),
    "sameKeys": {1: Fields(), "1": 2},
}


def note_awkwardly(depth):
    if depth > 0:
        return note_awkwardly(depth - 1)
    items = [1]
    note("list", items)
    items.append(2)
    note("exact", [math.nan, 2**64 - 1])
    note("unwritable", {1, 2})


class Awkward(Engine):
    name, version, features = "awkward", "1", []
    extra = None

    def new_game(self, options):
        self.inputs = []

    def load(self, data, name, options):
        self.loaded = data

    def screenshot(self):
        return "image/png", self.loaded

    def tick(self, dt, step_input):
        if step_input == "refuse":
            raise Refusal("paused")
        if step_input == "panic":
            raise IndexError("out of cheese")
        self.inputs.append(step_input)

    def command(self, op, args):
        if op == "print":
            print("stray", end="")
            os.write(1, b"stray print")
        elif op == "quote":
            raise Refusal(args["text"])
        elif op == "integer":
            raise Refusal(str(args["n"]))
        elif op == "scribble":
            args["text"] = "scribbled"
        elif op == "note":
            note_awkwardly(6)
        elif op == "flood":
            for count in range(1_000_000):
                note("count", count)
        elif op == "surroundings":
            raise Refusal(input() + os.getenv("HARNESS_CONNECT", "") + os.getenv("HARNESS_TOKEN", ""))
        elif op in UNWRITABLE:
            self.extra = UNWRITABLE[op]
        else:
            raise IndexError("out of cheese")

    def checkpoint(self):
        numbers = {
            "nonFinite": [math.nan, math.inf, -math.inf],
            "integers": [2**53, 2**53 + 1, -(2**63), 2**64 - 1],
            "singles": array("f", [0.1, math.nan]),
            "doubles": [1234.5, 2.0**53 + 2, 2.0**60, 1e21, 5e-324],
        }
        extra, self.extra = self.extra, None
        if extra is not None:  # Alone, or the other views would keep the kit off its fast path.
            return {"views": {"extra": extra}}
        views = {"numbers": numbers, "fields": [Fields(), *kept()], "inputs": self.inputs}
        return {"views": views, "caveats": ["awkward"]}


print("banner", end="", flush=True)
if len(sys.argv) > 1:
    with Recorder(Awkward(), sys.argv[1], *map(int, sys.argv[2:])) as recorder:
        serve(recorder)
else:
    serve(Awkward())
