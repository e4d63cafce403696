"""Play the tower by typing commands, and record the game as a play log."""

import argparse
import contextlib
import json
import sys

from main import TowerEngine  # First, as it puts the kit on the path.

# isort: split
from kit import Recorder, Refusal

ARGUMENTS = {
    "addFloor": [],
    "build": ["kind", "floor", "x"],
    "demolish": ["floor", "x"],
    "buildLift": ["x", "top"],
    "extendLift": ["lift", "top"],
    "setRent": ["floor", "rent"],
    "borrow": ["amount"],
    "repay": ["amount"],
    "ignite": ["floor", "x"],
    "fightFire": ["response"],
    "rename": ["name"],
    "wait": ["minutes"],
}


def usage(op: str) -> str:
    return " ".join([op, *(name.upper() for name in ARGUMENTS[op])])


def obey(game: Recorder, line: str) -> None:
    op = line.split()[0]
    if op not in ARGUMENTS:
        raise ValueError(f"there is no command {op}; try help")
    words = line.split(maxsplit=len(ARGUMENTS[op]) or 1)[1:]
    if len(words) != len(ARGUMENTS[op]) or (op == "wait" and not words[0].isdecimal()):
        raise ValueError(f"usage: {usage(op)}")
    if op == "wait":
        for _ in range(int(words[0])):
            game.tick(1.0)
        return
    args: dict[str, object] = dict(zip(ARGUMENTS[op], words, strict=True))
    for name in args.keys() - {"name"}:
        with contextlib.suppress(ValueError):
            args[name] = json.loads(str(args[name]))
    # A bad argument is a fault of the engine's, so one that reached the log would fail its replay.
    with contextlib.suppress(Refusal):
        TowerEngine().command(op, args)
    game.command(op, args)


def play(log: str, seed: int) -> None:
    engine = TowerEngine()
    with Recorder(engine, log) as game, contextlib.suppress(KeyboardInterrupt):
        game.new_game({"seed": seed, "layout": "lobby"})
        print("You have an empty lobby. Type help for the commands.", flush=True)
        for line in filter(None, map(str.strip, sys.stdin)):
            if line == "quit":
                break
            if line == "help":
                print(*map(usage, ARGUMENTS), "quit", "KIND: office, cafe. RESPONSE: sprinklers, brigade.", sep="\n")
            else:
                try:
                    obey(game, line)
                except (Refusal, ValueError) as why:
                    print(f"refused: {why}" if isinstance(why, Refusal) else why)
            tower, (hours, minutes) = engine.tower, divmod(int(engine.tower.clock), 60)
            fire = f", FIRE on floor {tower.fire.floor}" if tower.fire else ""
            print(f"{hours:02}:{minutes:02}  ${tower.money:,.2f}, {len(tower.people)} inside{fire}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", help="the play log to write; an earlier one is renamed, as to mine.1.jsonl")
    parser.add_argument("--seed", type=int, default=0, help="taken modulo 2^32 (default: 0)")
    options = parser.parse_args()
    play(options.log, options.seed % 2**32)
