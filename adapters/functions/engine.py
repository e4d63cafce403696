# Part of the engine-harness protocol loop. Those words keep this file out of the suspects of `harness explain`.
"""Serves a module's functions, or prints where its sources are. Usage: python engine.py SETTINGS_JSON [--root]"""

from __future__ import annotations

import importlib
import inspect
import json
import os
import sys
from pathlib import Path
from types import ModuleType

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "kits" / "python"))

import kit  # noqa: E402

# The user's module may be called `kit` or `engine` too.
sys.modules["harness_kit"] = sys.modules.pop("kit")
sys.path[:] = [os.getcwd(), *(path for path in sys.path[1:] if Path(path).resolve() != Path(__file__).resolve().parent)]


def load_file(path: Path) -> ModuleType:
    """Import it by its full name, so that it finds its neighbours and its relative imports work."""
    if not path.exists():
        sys.exit(
            f'There is no {path}. "python" in "functions" is a module\'s name, or a path from the suite\'s folder.'
        )
    path = path.parent if path.name == "__init__.py" else path
    folder, parts = path.parent, [path.stem]
    while (folder / "__init__.py").exists():
        folder, parts = folder.parent, [folder.name, *parts]
    sys.path.insert(0, str(folder))
    # A port may have the name of a standard module that the kit has loaded.
    for name in [name for name in sys.modules if name.partition(".")[0] == parts[0]]:
        del sys.modules[name]
    return importlib.import_module(".".join(parts))


def load(name: str) -> ModuleType:
    if name.endswith(".py") or "/" in name or os.sep in name:
        return load_file(Path(name).resolve())
    if name in sys.modules and Path(f"{name}.py").is_file():
        return load_file(Path(f"{name}.py").resolve())
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as fault:
        sys.exit(
            f"{name} cannot be imported: {fault}.\n"
            f'Install it with "{sys.executable}" -m pip, or name a Python that has it as "interpreter" in "functions".'
        )


def behind(module: ModuleType) -> ModuleType:
    """For a module that only gathers functions from others: the one that has most of them."""
    homes = [
        member.__module__ for name, member in vars(module).items() if inspect.isfunction(member) and name[0] != "_"
    ]
    if not homes or module.__name__ in homes or hasattr(module, "__path__"):
        return module
    return sys.modules.get(max(homes, key=homes.count), module)


def root_of(module: ModuleType, earlier: set[str]) -> str:
    top = sys.modules.get(module.__name__.partition(".")[0], module)
    for package in (top, module):
        if getattr(package, "__file__", None) and hasattr(package, "__path__"):
            return str(package.__path__[0])
    file: str = getattr(module, "__file__", None) or ""
    folder = os.path.dirname(file)
    if not file or folder.endswith("-packages") or folder == os.path.dirname(os.__file__):
        return file
    loaded = (getattr(sys.modules[name], "__file__", None) or file for name in sys.modules.keys() - earlier)
    return folder if any(other != file and os.path.dirname(other) == folder for other in loaded) else file


def main() -> None:
    settings, earlier = json.loads(sys.argv[1]), set(sys.modules)
    is_asked_for_root, sys.argv[1:] = "--root" in sys.argv[2:], []
    wire = os.dup(1)
    os.dup2(2, 1)  # What a module prints as it loads is log.
    module = load(settings["python"])
    sys.stdout.flush()
    os.dup2(wire, 1)
    os.close(wire)
    if is_asked_for_root:
        os.write(1, os.fsencode(root_of(behind(module), earlier)) + b"\n")
        os._exit(0)  # Its exit handlers may print too.
    # Where a Node package is one function, a Python module has one of its own name.
    own = {} if hasattr(module, "default") else {"default": module.__name__.rpartition(".")[2]}
    names = {**own, **settings.get("names", {})}
    kit.serve_functions(module, name=module.__name__, errors=settings.get("errors", "presence"), names=names)


main()
