"""What a core calls: its questions about its surroundings, its frames, and the pads."""

from __future__ import annotations

import itertools
import os
import sys
from collections.abc import Iterator
from ctypes import POINTER, c_bool, c_char_p, c_int, c_uint64, c_void_p, cast, string_at
from typing import Any, NamedTuple

import abi
from abi import CoreError, Environment, PixelFormat, text
from core_log import CoreLog
from memory_map import Entry, writable_entries

NEEDS_GPU = (
    "the core needs OpenGL or Vulkan, and the adapter has neither. "
    'If it has a software renderer, choose that in "options".'
)


class Setup(NamedTuple):
    """All paths are absolute."""

    core: str
    rom: str | None
    system: str
    saves: str
    options: dict[str, str]


class Frame(NamedTuple):
    """As the core gave it, padding and all."""

    data: bytes
    width: int
    height: int
    pitch: int
    format: PixelFormat


def _at(data: int, kind: Any) -> Any:
    return cast(data, POINTER(kind))


def _listed(data: int, kind: Any, last_lacks: str) -> Iterator[Any]:
    """Give the structs of an array that ends at one with a null field."""
    items = _at(data, kind)
    return itertools.takewhile(lambda item: getattr(item, last_lacks) is not None, items)


class Frontend:
    def __init__(self, setup: Setup) -> None:
        self.log = CoreLog()
        self.pads: tuple[int, ...] = ()
        """For each port, a bit for each button that is down."""
        self.frame: Frame | None = None
        self.declared_options: dict[str, list[str]] = {}
        """Each option's values, the default first."""
        self.buttons: set[tuple[int, int]] = set()
        """The port and id of each button that the core describes."""
        self.memory_map: tuple[Entry, ...] = ()
        self.frame_time: abi.FrameTimeCallback | None = None
        self.ports = self.quirks = 0
        self.needs_rom = True
        self.asked_for_gpu = False
        self._format = PixelFormat.XRGB1555
        self._options = setup.options
        self._paths: dict[int, bytes] = {
            Environment.GET_SYSTEM_DIRECTORY: os.fsencode(setup.system),
            Environment.GET_SAVE_DIRECTORY: os.fsencode(setup.saves),
            Environment.GET_LIBRETRO_PATH: os.fsencode(setup.core),
        }
        self._lent: dict[str, bytes] = {}
        """Strings that the core holds pointers to."""

    def environment(self, command: int, data: int | None) -> bool:
        """Whatever is declined here has a fallback. So the newer ways to declare options all end in SET_VARIABLES."""
        if command == Environment.SHUTDOWN:
            raise CoreError("the core asked to shut down.")
        if command == Environment.GET_INPUT_BITMASKS:
            return True
        return data is not None and (self._answer(command, data) or self._take(command, data))

    def _answer(self, command: int, data: int) -> bool:
        if command == Environment.GET_VARIABLE_UPDATE:
            _at(data, c_bool)[0] = False
        elif command == Environment.GET_CAN_DUPE:
            _at(data, c_bool)[0] = True
        elif command == Environment.GET_LOG_INTERFACE:
            _at(data, c_void_p)[0] = cast(self.log.callback, c_void_p)
        elif command in self._paths:
            _at(data, c_char_p)[0] = self._paths[command]
        elif command == Environment.GET_VARIABLE:
            variable = _at(data, abi.Variable)[0]
            variable.value = value = self._option(text(variable.key))
            return value is not None
        else:
            return False
        return True

    def _option(self, key: str) -> bytes | None:
        values = self.declared_options.get(key)
        if not values:
            return None
        # A wrong value is reported once the core has declared all that it will. Until then it must not see one.
        value = self._options[key] if self._options.get(key) in values else values[0]
        return self._lent.setdefault(value, value.encode())

    def _take(self, command: int, data: int) -> bool:
        if command == Environment.SET_PIXEL_FORMAT:
            if _at(data, c_int)[0] not in list(PixelFormat):
                return False
            self._format = PixelFormat(_at(data, c_int)[0])
        elif command == Environment.SET_VARIABLES:
            for variable in _listed(data, abi.Variable, "key"):
                self.declared_options[text(variable.key)] = text(variable.value).partition("; ")[2].split("|")
        elif command == Environment.SET_INPUT_DESCRIPTORS:
            described = _listed(data, abi.InputDescriptor, "description")
            self.buttons = {(it.port, it.id) for it in described if it.device & abi.DEVICE_MASK == abi.DEVICE_JOYPAD}
        elif command == Environment.SET_CONTROLLER_INFO:
            self.ports = len(list(_listed(data, abi.ControllerInfo, "types")))
        elif command == Environment.SET_MEMORY_MAPS:
            self.memory_map = writable_entries(_at(data, abi.MemoryMap)[0])
        elif command == Environment.SET_SUPPORT_NO_GAME:
            self.needs_rom = not _at(data, c_bool)[0]
        elif command == Environment.SET_FRAME_TIME_CALLBACK:
            self.frame_time = abi.FrameTimeCallback.from_buffer_copy(_at(data, abi.FrameTimeCallback)[0])
        elif command in (Environment.SET_SERIALIZATION_QUIRKS, Environment.SET_SERIALIZATION_QUIRKS_OLD):
            self.quirks = _at(data, c_uint64)[0]
            _at(data, c_uint64)[0] = self.quirks | abi.QUIRK_FRONT_VARIABLE_SIZE
        elif command == Environment.SET_MESSAGE:
            print(text(_at(data, c_char_p)[0]), file=sys.stderr, flush=True)
        else:
            self.asked_for_gpu |= command == Environment.SET_HW_RENDER
            return False
        return True

    def video_refresh(self, data: int | None, width: int, height: int, pitch: int) -> None:
        if data == abi.HW_FRAME_BUFFER_VALID:
            raise CoreError(NEEDS_GPU)
        if not (data and width and height):
            return  # The last frame stays on the screen.
        row = width * self._format.size
        if pitch < row:
            raise CoreError(f"the core gave a frame whose pitch is {pitch} bytes, and whose rows need {row}.")
        # The buffer is only lent for this call, and may end with the last row's pixels.
        self.frame = Frame(string_at(data, pitch * (height - 1) + row), width, height, pitch, self._format)

    def audio_sample(self, _left: int, _right: int) -> None:
        """Sound is dropped."""

    def audio_sample_batch(self, _data: int | None, frames: int) -> int:
        return frames

    def input_poll(self) -> None:
        """The pads were set before the frame."""

    def input_state(self, port: int, device: int, _index: int, button: int) -> int:
        if device & abi.DEVICE_MASK != abi.DEVICE_JOYPAD or port >= len(self.pads):
            return 0
        return self.pads[port] if button == abi.JOYPAD_MASK else self.pads[port] >> button & 1
