"""A core with its ROM, loaded into this process for one game."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from ctypes import CDLL, create_string_buffer, string_at
from typing import Any, NamedTuple

import abi
from abi import CoreError, text
from frontend import NEEDS_GPU, Frame, Frontend, Setup
from memory_map import parts_to_show

PLAYERS = 2
BIOS_HINT = 'If it needs a BIOS, name the folder that has it as "system".'
_REGIONS = {"ram": abi.MEMORY_SYSTEM_RAM, "saveRam": abi.MEMORY_SAVE_RAM, "videoRam": abi.MEMORY_VIDEO_RAM}
_MAX_WARM_UP_FRAMES = 600


class About(NamedTuple):
    name: str
    version: str
    buttons: set[tuple[int, int]]


class Block(NamedTuple):
    """Bytes of memory, with the address of the first."""

    space: str
    start: int
    data: bytes


class Core:
    def __init__(self, setup: Setup) -> None:
        self._frontend = Frontend(setup)
        self._functions = _functions_of(setup.core)
        self._fault: Exception | None = None
        self._has_loaded_state = False
        # Only now, since the loader's search path may be relative.
        os.chdir(setup.saves)
        self._callbacks = {
            name: kind(self._guarded(getattr(self._frontend, name))) for name, kind in abi.CALLBACKS.items()
        }
        self._info = abi.SystemInfo()
        self._call("get_system_info", self._info)
        self._call("set_environment", self._callbacks["environment"])
        self._call("init")
        for name, callback in self._callbacks.items():
            if name != "environment":
                self._call(f"set_{name}", callback)
        self._load_game(setup)
        # Some cores finish setting up in these two, which every frontend calls.
        self._call("get_system_av_info", abi.SystemAvInfo())
        for port in range(min(PLAYERS, self._frontend.ports)):
            self._call("set_controller_port_device", port, abi.DEVICE_JOYPAD)
        # Some cores measure a state by saving one, which a checkpoint must not make them do.
        self._state_size: int = self._call("serialize_size")

    def _guarded(self, callback: Callable[..., object]) -> Callable[..., object]:
        """An exception cannot pass through the core, and ctypes would drop it. It is kept until the core returns."""

        def guarded(*arguments: object) -> object:
            try:
                return callback(*arguments)
            except Exception as fault:
                self._fault = self._fault or fault
                return 0

        return guarded

    def _call(self, name: str, *arguments: object) -> Any:
        result = self._functions[name](*arguments)
        fault, self._fault = self._fault, None
        if fault:
            raise fault
        return result

    def _load_game(self, setup: Setup) -> None:
        kinds = text(self._info.valid_extensions).replace("|", ", ")
        takes = f" It takes these kinds of file: {kinds}." if kinds else ""
        if setup.rom is None and self._frontend.needs_rom:
            raise CoreError(f'the core needs a ROM. Name one as "rom".{takes}')
        # It is kept, since a core may go on reading the ROM where it lies.
        self._game = None if setup.rom is None else _game_info(setup.rom, self._info.need_fullpath)
        is_loaded = self._call("load_game", self._game)
        # Some cores declare their options only as they load, and a misspelt one may be why they failed to.
        if is_loaded or self._frontend.declared_options:
            _check_options(setup.options, self._frontend.declared_options)
        if not is_loaded and self._frontend.asked_for_gpu:
            raise CoreError(NEEDS_GPU)
        if not is_loaded:
            what = "start" if setup.rom is None else f"load {os.path.basename(setup.rom)}"
            for remark in self._frontend.log.remarks:
                print(remark, file=sys.stderr)
            raise CoreError(f"the core could not {what}.{takes} {BIOS_HINT}")

    def about(self) -> About:
        return About(text(self._info.library_name), text(self._info.library_version).strip(), self._frontend.buttons)

    def run(self, pads: tuple[int, ...]) -> None:
        self._frontend.pads = pads
        clock = self._frontend.frame_time
        if clock and clock.callback:
            abi.FRAME_TIME(clock.callback)(clock.reference)
        self._call("run")

    def reset(self) -> None:
        self._frontend.pads = ()
        self._call("reset")

    def frame(self) -> Frame | None:
        """Give the last one drawn since power-on, or since a state was loaded."""
        return self._frontend.frame

    def _region(self, region: int) -> tuple[int, int]:
        """Give its pointer and its size. Either may be 0."""
        return self._call("get_memory_data", region) or 0, self._call("get_memory_size", region)

    def memory(self) -> dict[str, list[Block]]:
        views, shown = {}, []
        for name, region in _REGIONS.items():
            pointer, size = self._region(region)
            if pointer and size:
                views[name] = [Block("", 0, string_at(pointer, size))]
                shown.append(range(pointer, pointer + size))
        parts = parts_to_show(self._frontend.memory_map, tuple(shown), "ram" not in views)
        if parts:
            views["mapped"] = [Block(part.space, part.start, string_at(part.pointer, part.size)) for part in parts]
        return views

    def state_size(self) -> int:
        return self._state_size

    def caveats(self) -> list[str]:
        caveats = [f"the core logged an error: {error}" for error in self._frontend.log.errors]
        caveats += [
            f"the core's memory map does not say how large the part at {entry.address} is, so that part is not compared"
            for entry in self._frontend.memory_map
            if not entry.size
        ]
        if all(self._region(abi.MEMORY_RTC)):
            caveats.append("the memory of the cartridge's clock is not compared, since it holds the time of day")
        if self._has_loaded_state and self._frontend.quirks & abi.QUIRK_INCOMPLETE:
            caveats.append("the core says that its save states are incomplete")
        if self._has_loaded_state and self._frontend.quirks & abi.QUIRK_SINGLE_SESSION:
            caveats.append("the core says that a save state only loads in the session that made it")
        return caveats

    def serialize(self) -> bytes:
        state = self._state()
        if state is not None:
            return state
        if self._frontend.quirks & abi.QUIRK_MUST_INITIALIZE:
            raise CoreError("the core cannot save yet. It says that it must run for a while first.")
        raise CoreError("the core failed to save." if self._call("serialize_size") else "the core has no save states.")

    def _state(self) -> bytes | None:
        size = self._call("serialize_size")
        state = create_string_buffer(size)
        return state.raw if size and self._call("serialize", state, size) else None

    def unserialize(self, state: bytes) -> bool:
        if self._frontend.quirks & abi.QUIRK_MUST_INITIALIZE:
            # Such a core is ready to load once it can save.
            for _ in range(_MAX_WARM_UP_FRAMES):
                if self._state() is not None:
                    break
                self.run(())
        self._frontend.pads = ()
        if not self._call("unserialize", state, len(state)):
            return False
        self._frontend.frame, self._has_loaded_state = None, True
        return True

    def close(self) -> None:
        self._call("unload_game")
        self._call("deinit")


def _functions_of(path: str) -> dict[str, Any]:
    try:
        library = CDLL(path)
    except OSError as fault:
        raise CoreError(
            f"the core cannot be loaded: {fault}. It must be built for this system, with its own libraries installed."
        ) from None
    for name in abi.FUNCTIONS:
        if not hasattr(library, f"retro_{name}"):
            raise CoreError(f"{path} is no libretro core: it lacks retro_{name}.")
    functions = {name: kind((f"retro_{name}", library)) for name, kind in abi.FUNCTIONS.items()}
    version = functions["api_version"]()
    if version != abi.API_VERSION:
        raise CoreError(f"{path} has version {version} of libretro, and the adapter has {abi.API_VERSION}.")
    return functions


def _game_info(rom: str, reads_it_itself: bool) -> abi.GameInfo:
    if reads_it_itself:
        return abi.GameInfo(os.fsencode(rom))
    with open(rom, "rb") as file:
        data = file.read()
    return abi.GameInfo(os.fsencode(rom), data, len(data))


def _check_options(chosen: dict[str, str], declared: dict[str, list[str]]) -> None:
    for key, value in chosen.items():
        if key not in declared:
            raise CoreError(f'the core has no option "{key}". It has {", ".join(sorted(declared)) or "none"}.')
        if value not in declared[key]:
            values = ", ".join(f'"{allowed}"' for allowed in declared[key])
            raise CoreError(f'the option "{key}" cannot be "{value}". Its values are {values}.')
