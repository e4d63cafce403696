"""An awkward engine, which test/kits.test.ts puts in place of the starter's."""

import math
import os
import sys
import time
from array import array
from collections import ChainMap, Counter, OrderedDict, UserDict, UserList, defaultdict, deque, namedtuple
from collections.abc import Sequence
from dataclasses import dataclass, make_dataclass
from enum import IntEnum
from functools import cached_property, reduce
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


class Shelf(Sequence):
    def __init__(self, **attributes):
        vars(self).update(attributes)

    def __len__(self):
        return 1

    def __getitem__(self, index):
        return self._items[:1][index]


class Column:
    def __init__(self):
        self.cells, self.gold = [1], 2

    def tolist(self):
        return self.cells


def kept():
    """Values with attributes that hold no state of their own."""
    cached = Cached[int]()
    assert cached.area == 4
    collections = [
        Counter("a"),
        defaultdict(int, a=1),
        UserDict(a=1),
        Mirror(a=1),
        OrderedDict(a=1),
        ChainMap({}, {"a": 1}),
    ]
    collections += [deque([1]), UserList([1]), Shelf(_items=[1]), Shelf(_items=array("d", [1]))]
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
    "sameWords": [{"a": 1}, {"b": ({None: 1, "null": 2},)}],
    "otherCollectionFirst": Shelf(gold=[2], _items=[1]),
    "unlistedItems": Shelf(_items=[1, 2]),
    "privateOnUserDict": type("Rich", (UserDict,), {"__init__": lambda self: vars(self).update(data={}, _gold=1)})(),
    "besideTolist": Column(),
    "dataclassOnSet": make_dataclass("Tags", [], bases=(set,))(),
    "tooDeep": reduce(lambda inner, _: [inner], range(5000), 1),
}


@dataclass
class Unit:
    hp: int = 1

    @property
    def is_alive(self):
        return self.hp > 0


def make_value(kind):
    unit, world, ring = Unit(), {"units": []}, []
    world["units"].append(make_dataclass("Citizen", ["world"])(world))
    ring.append(ring)
    return {
        "privateField": [make_dataclass("Miser", ["_gold"], bases=(make_dataclass("Base", ["hp"]),))(1, 2)],
        "inheritedField": [make_dataclass("Heir", ["hp"], bases=(make_dataclass("Base", ["gold"]),))(2, 1)],
        "hiddenMember": [with_gold(Unit)],
        "symbolKey": [{object(): 1}],
        "computedMember": [unit],
        "listWithField": [with_gold(list)],
        "mapWithField": [with_gold(OrderedDict)],
        "collectionWithField": [Shelf(_items=[1], gold=2)],
        "collectionWithPrivateField": [Shelf(_items=[1], _gold=2)],
        "nestedNonFinite": {"a": [{"b": math.nan}, (math.inf, -math.inf)]},
        "nestedIntegers": {"a": [{"b": 2**53 + 1}, [-(2**63), 2**53]]},
        "sharedTwice": [unit, unit],
        "deep": reduce(lambda inner, _: deque([inner]), range(50), 1),
        "cycle": world,
        "listCycle": ring,
        "sameKeys": [{1: 1, "1": 2}],
        "function": [lambda: 1],
    }[kind]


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
    extra, looks, hangs_in_checkpoint = None, 0, False

    def new_game(self, options):
        self.inputs, self.events = [], []

    def load(self, data, name, options):
        if name == "refuse":
            raise Refusal("not a save")
        self.loaded, self.events = data, []

    def screenshot(self):
        return "image/png", self.loaded

    def tick(self, dt, step_input):
        if step_input == "refuse":
            raise Refusal("paused")
        if step_input == "panic":
            raise IndexError("out of cheese")
        if step_input == "hang":
            time.sleep(600)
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
        elif op == "value":
            self.extra = make_value(args["kind"])
        elif op == "emit":
            self.events.append(args["text"])
        elif op == "looks":
            raise Refusal(str(self.looks))
        elif op == "hang":
            time.sleep(600)
        elif op == "hangInCheckpoint":
            self.hangs_in_checkpoint = True
        elif op in UNWRITABLE:
            self.extra = UNWRITABLE[op]
        else:
            raise IndexError("out of cheese")

    def checkpoint(self):
        if self.hangs_in_checkpoint:
            time.sleep(600)
        self.looks += 1
        numbers = {
            "nonFinite": [math.nan, math.inf, -math.inf],
            "integers": [2**53, 2**53 + 1, -(2**63), 2**64 - 1],
            "singles": array("f", [0.1, math.nan]),
            "doubles": [1234.5, 2.0**53 + 2, 2.0**60, 1e21, 5e-324],
        }
        extra, self.extra = self.extra, None
        if extra is not None:  # Alone, or the other views would keep the kit off its fast path.
            return {"views": {"extra": extra}}
        views = {"numbers": numbers, "fields": [Fields(), *kept()], "inputs": self.inputs, "title": "awkward"}
        events, self.events = self.events, []
        return {"views": {**views, "events": events, "transcript": "".join(events)}, "caveats": ["awkward"]}


print("banner", end="", flush=True)
if sys.argv[3:] == ["odd"]:
    with Recorder(Awkward(), sys.argv[1], 0) as recorder:
        recorder.new_game({"seed": 1})
        recorder.command("scribble", {"text": [math.nan, math.inf, -math.inf, "NaN"]})
        recorder.tick(math.nan, [-math.inf])
elif len(sys.argv) > 1:
    with Recorder(Awkward(), sys.argv[1], *map(int, sys.argv[2:])) as recorder:
        serve(recorder)
else:
    serve(Awkward())
