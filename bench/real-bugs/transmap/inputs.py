"""inputs.py FOLDER: prints the function that a program's test calls most, and the arguments of each call."""

import contextlib
import json
import random
import sys
import types
from pathlib import Path

folder = Path(sys.argv[1])
program = {}
calls = {}


def portable(value):
    """Whether JSON brings it to both languages unchanged, but for a tuple's becoming a list."""
    if isinstance(value, (list, tuple)):
        return all(map(portable, value))
    if isinstance(value, dict):
        return all(isinstance(key, str) and portable(item) for key, item in value.items())
    if isinstance(value, (int, float)):
        return abs(value) < 2**53
    return value is None or isinstance(value, str)


def recorded(name, function):
    def call(*args):
        if portable(args):
            calls.setdefault(name, {})[json.dumps(args)] = True
        return function(*args)

    return call


# Some tests draw their inputs.
random.seed(0)
with contextlib.redirect_stdout(sys.stderr):
    exec((folder / "source.py").read_text("utf8"), program)
    test = dict(program)
    for name, value in program.items():
        if isinstance(value, types.FunctionType) and value.__globals__ is program:
            test[name] = recorded(name, value)
    exec((folder / "source_test.py").read_text("utf8"), test)

name = max(calls, key=lambda name: len(calls[name]))
print(json.dumps({"name": name, "inputs": [json.loads(args) for args in calls[name]]}))
