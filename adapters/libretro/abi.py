"""The part of libretro.h that the adapter uses."""

from __future__ import annotations

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_double,
    c_float,
    c_int16,
    c_int64,
    c_size_t,
    c_uint,
    c_uint64,
    c_void_p,
)
from enum import IntEnum

API_VERSION = 1
EXPERIMENTAL = 0x10000

DEVICE_MASK, DEVICE_JOYPAD = 0xFF, 1
JOYPAD_MASK = 256
BUTTONS = ("b", "y", "select", "start", "up", "down", "left", "right", "a", "x", "l", "r", "l2", "r2", "l3", "r3")
"""By id."""

MEMORY_SAVE_RAM, MEMORY_RTC, MEMORY_SYSTEM_RAM, MEMORY_VIDEO_RAM = 0, 1, 2, 3
MEMDESC_CONST = 1
QUIRK_INCOMPLETE, QUIRK_MUST_INITIALIZE, QUIRK_FRONT_VARIABLE_SIZE, QUIRK_SINGLE_SESSION = 1, 2, 8, 16
LOG_DEBUG, LOG_INFO, LOG_ERROR = 0, 1, 3
HW_FRAME_BUFFER_VALID = c_void_p(-1).value


class CoreError(Exception):
    """The core cannot do what was asked. The message is for the user."""


class PixelFormat(IntEnum):
    XRGB1555 = 0
    XRGB8888 = 1
    RGB565 = 2

    @property
    def size(self) -> int:
        return 4 if self is PixelFormat.XRGB8888 else 2


class Environment(IntEnum):
    GET_CAN_DUPE = 3
    SET_MESSAGE = 6
    SHUTDOWN = 7
    GET_SYSTEM_DIRECTORY = 9
    SET_PIXEL_FORMAT = 10
    SET_INPUT_DESCRIPTORS = 11
    SET_HW_RENDER = 14
    GET_VARIABLE = 15
    SET_VARIABLES = 16
    GET_VARIABLE_UPDATE = 17
    SET_SUPPORT_NO_GAME = 18
    GET_LIBRETRO_PATH = 19
    SET_FRAME_TIME_CALLBACK = 21
    GET_LOG_INTERFACE = 27
    GET_SAVE_DIRECTORY = 31
    SET_CONTROLLER_INFO = 35
    SET_MEMORY_MAPS = 36 | EXPERIMENTAL
    SET_SERIALIZATION_QUIRKS_OLD = 44
    """Cores built before libretro.h renumbered it still send this."""
    GET_INPUT_BITMASKS = 51 | EXPERIMENTAL
    SET_SERIALIZATION_QUIRKS = 87


class SystemInfo(Structure):
    _fields_ = [
        ("library_name", c_char_p),
        ("library_version", c_char_p),
        ("valid_extensions", c_char_p),
        ("need_fullpath", c_bool),
        ("block_extract", c_bool),
    ]


class GameInfo(Structure):
    _fields_ = [("path", c_char_p), ("data", c_char_p), ("size", c_size_t), ("meta", c_char_p)]


class SystemAvInfo(Structure):
    _fields_ = [("sizes", c_uint * 4), ("aspect_ratio", c_float), ("fps", c_double), ("sample_rate", c_double)]


class Variable(Structure):
    _fields_ = [("key", c_char_p), ("value", c_char_p)]


class InputDescriptor(Structure):
    _fields_ = [("port", c_uint), ("device", c_uint), ("index", c_uint), ("id", c_uint), ("description", c_char_p)]


class ControllerInfo(Structure):
    _fields_ = [("types", c_void_p), ("num_types", c_uint)]


class FrameTimeCallback(Structure):
    _fields_ = [("callback", c_void_p), ("reference", c_int64)]


class MemoryDescriptor(Structure):
    _fields_ = [
        ("flags", c_uint64),
        ("ptr", c_void_p),
        ("offset", c_size_t),
        ("start", c_size_t),
        ("select", c_size_t),
        ("disconnect", c_size_t),
        ("len", c_size_t),
        ("addrspace", c_char_p),
    ]


class MemoryMap(Structure):
    _fields_ = [("descriptors", POINTER(MemoryDescriptor)), ("num_descriptors", c_uint)]


FRAME_TIME = CFUNCTYPE(None, c_int64)

CALLBACKS = {
    "environment": CFUNCTYPE(c_bool, c_uint, c_void_p),
    "video_refresh": CFUNCTYPE(None, c_void_p, c_uint, c_uint, c_size_t),
    "audio_sample": CFUNCTYPE(None, c_int16, c_int16),
    "audio_sample_batch": CFUNCTYPE(c_size_t, c_void_p, c_size_t),
    "input_poll": CFUNCTYPE(None),
    "input_state": CFUNCTYPE(c_int16, c_uint, c_uint, c_uint, c_uint),
}
"""Each is given to the core by `retro_set_<name>`."""

FUNCTIONS = {
    "api_version": CFUNCTYPE(c_uint),
    "get_system_info": CFUNCTYPE(None, POINTER(SystemInfo)),
    "get_system_av_info": CFUNCTYPE(None, POINTER(SystemAvInfo)),
    "init": CFUNCTYPE(None),
    "deinit": CFUNCTYPE(None),
    "load_game": CFUNCTYPE(c_bool, POINTER(GameInfo)),
    "unload_game": CFUNCTYPE(None),
    "set_controller_port_device": CFUNCTYPE(None, c_uint, c_uint),
    "reset": CFUNCTYPE(None),
    "run": CFUNCTYPE(None),
    "serialize_size": CFUNCTYPE(c_size_t),
    "serialize": CFUNCTYPE(c_bool, c_void_p, c_size_t),
    "unserialize": CFUNCTYPE(c_bool, c_void_p, c_size_t),
    "get_memory_data": CFUNCTYPE(c_void_p, c_uint),
    "get_memory_size": CFUNCTYPE(c_size_t, c_uint),
    **{f"set_{name}": CFUNCTYPE(None, callback) for name, callback in CALLBACKS.items()},
}
"""Each is exported as `retro_<name>`."""


def text(value: bytes | None) -> str:
    return (value or b"").decode("utf-8", "replace")
