"""A core and a ROM as an engine."""

from __future__ import annotations

from pathlib import Path
from typing import Any, cast

import memory
import saves
from abi import CoreError
from core import Block, Core
from core_process import CoreProcess
from find_core import find_core
from frontend import Setup
from kit import Engine, Refusal
from pads import Pads
from picture import Picture, picture_of
from sandbox import Sandbox

_NO_FIELDS = {"type": "object", "additionalProperties": False}


class Console(Engine):
    def __init__(self, settings: dict[str, Any], scratch: Path) -> None:
        """Power on at once, so that a wrong setting stops the run before any scenario."""
        library = find_core(settings["core"])
        self._sandbox = sandbox = Sandbox(scratch, settings.get("rom"), settings.get("system"))
        rom = str(sandbox.rom) if sandbox.rom else None
        self._setup = Setup(str(library), rom, str(sandbox.system), str(sandbox.saves), settings.get("options", {}))
        self._power_on()

    def _power_on(self) -> None:
        self._sandbox.restore()
        self._core = cast(Core, CoreProcess(self._setup))
        self.name, self.version, buttons = self._core.about()
        self._pads = Pads(buttons)
        self._saved_picture: Picture | None = None
        self._is_untouched = True
        self._has_run = False
        self._is_first_checkpoint = True

    def _start_afresh(self) -> None:
        if not self._is_untouched:
            self.close()
            self._power_on()
        self._is_untouched, self._is_first_checkpoint = False, True

    def close(self) -> None:
        self._core.close()

    def schema(self) -> dict[str, object]:
        return {"newGame": _NO_FIELDS, "input": self._pads.schema(), "ops": {"reset": _NO_FIELDS}}

    def new_game(self, options: dict[str, Any]) -> None:
        # The self-test sends a seed where there is no suite.
        _expect_none("newGame", options.keys() - {"seed"})
        self._start_afresh()

    def command(self, op: str, args: dict[str, Any]) -> None:
        if op != "reset":
            raise ValueError(f'unknown op "{op}". The only one is "reset"; buttons go in a tick\'s "input".')
        _expect_none("reset", set(args))
        self._is_untouched = False
        self._core.reset()

    def tick(self, _dt: float, input: Any, /) -> None:
        self._is_untouched, self._has_run = False, True
        self._core.run(self._pads.press(input))

    def checkpoint(self) -> dict[str, Any]:
        regions, picture = self._core.memory(), self._picture()
        caveats = self._core.caveats() + self._pads.caveats()
        if not regions and not picture and self._has_run:
            raise CoreError("the core exposes no memory and has drawn nothing, so there is nothing to compare.")
        if not regions.keys() & {"ram", "mapped"}:
            caveats.append("the core does not expose its RAM, so a difference there shows only once it is drawn")
        elif self._is_first_checkpoint:
            # It holds for the whole game, and the harness is slower over a reply that has a caveat.
            caveats += _partial_memory_caveats(regions, self._core.state_size())
        self._is_first_checkpoint = False
        views = {name: memory.view_of(blocks) for name, blocks in regions.items()}
        return {
            "views": {**views, "picture": picture.view() if picture else None},
            **({"caveats": caveats} if caveats else {}),
        }

    def _picture(self) -> Picture | None:
        frame = self._core.frame()
        return picture_of(frame) if frame else self._saved_picture

    def screenshot(self) -> tuple[str, bytes]:
        return "image/png", (self._picture() or Picture(1, 1, bytes(3))).png()

    def save(self) -> bytes:
        return saves.pack(self._core.serialize(), self._picture())

    def load(self, data: bytes, name: str, options: dict[str, Any]) -> None:
        _expect_none("a fixture", set(options))
        try:
            state, picture = saves.unpack(data)
        except ValueError as damage:
            raise Refusal(str(damage)) from None
        # A reload goes into the running core, as in rewinding or netplay. A fixture owes nothing to the last game.
        if name:
            self._start_afresh()
        self._is_untouched = False
        if not state or not self._core.unserialize(state):
            raise Refusal("the core does not take this as a save state")
        self._saved_picture, self._has_run = picture, False


def _partial_memory_caveats(regions: dict[str, list[Block]], state_size: int) -> list[str]:
    """libretro cannot ask what a core keeps to itself, but a save state has to hold it."""
    shown = sum(len(block.data) for blocks in regions.values() for block in blocks)
    if shown >= state_size:
        return []
    return [
        f"the core exposes only part of its memory: {shown} bytes, where a save state has {state_size}. "
        "A difference in the rest shows only once it reaches a view"
    ]


def _expect_none(what: str, fields: set[str]) -> None:
    if fields:
        raise ValueError(
            f'{what} takes no field "{min(fields)}". The ROM and the core\'s options go in "libretro" in harness.json.'
        )
