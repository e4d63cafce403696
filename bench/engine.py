"""An engine that does almost nothing, so that the driver is what is measured. It speaks LSP frames.

With the argument `respaced` it gives the same views in other bytes, as a port would. With `differs`, its text differs.
"""

from __future__ import annotations

import json
import random
import sys
from typing import Any


def units_text(size: int) -> str:
    """About `size` bytes of units with unsorted keys. They are serialised once, not at each checkpoint."""
    dice = random.Random(size)
    units = [
        {
            "x": dice.randrange(400),
            "kind": dice.choice(["office", "condo", "hotel"]),
            "id": index,
            "rent": dice.random() * 1000,
            "occupied": dice.random() < 0.5,
            "floor": dice.randrange(100),
            "tags": ["lit", "clean"],
        }
        for index in range(size // 107)
    ]
    return json.dumps(units, separators=(",", ":"))


def long_text(size: int) -> str:
    half = "x" * (size // 2)
    return f'"{half}{"?" if "differs" in sys.argv else "!"}{half}"'


class Game:
    def __init__(self) -> None:
        self.total = 0
        self.ticks = 0
        self.size = 0
        self.units = "[]"
        self.space = " " if "respaced" in sys.argv else ""

    def result(self, method: str, params: dict[str, Any]) -> str:
        if method == "command":
            self.total += params["args"]["n"]
        elif method == "tick":
            self.ticks += params["times"]
        elif method == "checkpoint":
            state = f'{{"units":{self.units},"total":{self.total},"ticks":{self.ticks}}}'
            return f'{{"views":{self.space}{{"state":{state},"events":[]}}}}'
        elif method == "newGame":
            self.total = self.ticks = 0
            if params["options"]["size"] != self.size:
                self.size = params["options"]["size"]
                self.units = long_text(self.size) if params["options"].get("text") else units_text(self.size)
        elif method == "initialize":
            return '{"protocol":1,"name":"bench","version":"1","pipelining":true}'
        return '{"ok":true}'


def main() -> None:
    game, stdin, stdout = Game(), sys.stdin.buffer, sys.stdout.buffer
    while header := stdin.readline():
        stdin.readline()
        request = json.loads(stdin.read(int(header[len("Content-Length:") :])))
        result = game.result(request["method"], request["params"])
        body = f'{{"jsonrpc":"2.0","id":{request["id"]},"result":{result}}}'.encode()
        stdout.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        stdout.flush()


main()
