"""A starter engine: rain fills a barrel, and the water sells for coins. Replace it with your own game."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from kit import Engine, Refusal, note, serve

UINT32 = 0xFFFFFFFF


@dataclass
class State:
    rng: int
    water: float
    coins: int


class Barrel(Engine):
    name = "barrel-python"
    version = "0.1.0"

    def new_game(self, options: dict[str, Any]) -> None:
        self.state = State(rng=options["seed"], water=0.0, coins=0)
        self.events: list[str] = []

    def random(self) -> float:
        """Mulberry32: a number from 0 up to 1."""
        t = self.state.rng = (self.state.rng + 0x6D2B79F5) & UINT32
        t = (t ^ t >> 15) * (t | 1) & UINT32
        t ^= t + (t ^ t >> 7) * (t | 61) & UINT32
        t ^= t >> 14
        note("draw", t)
        return t / 2**32

    def tick(self, dt: float, _input: Any) -> None:
        rain = self.random()
        self.state.water += rain * dt
        if rain > 0.9:
            self.events.append("downpour")

    def command(self, op: str, args: dict[str, Any]) -> None:
        if op == "roll":
            pips = 1 + int(self.random() * 6)
            self.state.coins += pips
            self.events.append(f"rolled {pips}")
        elif op == "sell":
            litres = args["litres"]
            if litres > self.state.water:
                raise Refusal("not enough water")
            self.state.water -= litres
            self.state.coins += 3 * litres
            self.events.append(f"sold {litres}")
        else:
            raise ValueError(f"unknown op: {op}")

    def checkpoint(self) -> dict[str, Any]:
        events, self.events = self.events, []
        return {"views": {"state": self.state, "events": events}}

    def save(self) -> bytes:
        return json.dumps(asdict(self.state)).encode()

    def load(self, data: bytes, name: str, options: dict[str, Any]) -> None:
        try:
            state = State(**json.loads(data))
        except (TypeError, ValueError):
            raise Refusal("not a save") from None
        if type(state.rng) is not int or type(state.water) not in (int, float) or type(state.coins) is not int:
            raise Refusal("not a save")
        self.state, self.events = state, []


if __name__ == "__main__":
    serve(Barrel())
