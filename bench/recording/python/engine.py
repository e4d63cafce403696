"""A game loop for bench/recording.js. Given FRAMES [LOG], it prints each frame's milliseconds."""

import sys
from dataclasses import dataclass
from time import perf_counter

from kit import Engine, Recorder


@dataclass
class Unit:
    id: int
    x: float
    y: float
    hp: int


class Crowd(Engine):
    units = [Unit(index, index / 7, index / 13, 100) for index in range(360)]

    def new_game(self, options):
        pass

    def command(self, op, args):
        pass

    def tick(self, dt, step_input):
        pass

    def checkpoint(self):
        return {"views": {"units": self.units}}


game = Recorder(Crowd(), sys.argv[2]) if len(sys.argv) > 2 else Crowd()
times = []
game.new_game({})
for frame in range(int(sys.argv[1])):
    began = perf_counter()
    if frame % 60 == 30:
        game.command("jump", {"height": 2})
    game.tick(1 / 60, {"aim": frame / 7, "fire": True})
    times.append((perf_counter() - began) * 1000)
if isinstance(game, Recorder):
    game.close()
print("\n".join(map(str, times)))
