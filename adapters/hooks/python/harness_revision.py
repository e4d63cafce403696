"""Keeps a copy of an engine from importing the work tree's code, as an editable install would have it do."""

from __future__ import annotations

import glob
import importlib.util
import json
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType


def _is_below(folder: str, path: str) -> bool:
    return os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(os.path.join(folder, "")))


class _CheckoutFinder:
    def __init__(self, work_tree: str, checkout: str) -> None:
        self._work_tree, self._checkout = work_tree, checkout
        self._copied: dict[str, set[str]] = {}

    def in_checkout(self, path: str) -> str | None:
        """The checkout's counterpart of a path of the work tree. An environment that lies there is no part of it."""
        real = os.path.realpath(path)
        environments = (os.path.realpath(prefix) for prefix in (sys.prefix, sys.base_prefix))
        is_installed = any(_is_below(self._work_tree, one) and _is_below(one, real) for one in environments)
        if is_installed or not _is_below(self._work_tree, real) or _is_below(self._checkout, real):
            return None
        return os.path.join(self._checkout, os.path.relpath(real, self._work_tree))

    def _installed_from_work_tree(self, packages: str) -> set[str]:
        """The names that `pip install .` has copied from the work tree into a folder of packages."""
        if packages not in self._copied:
            self._copied[packages] = set()
            for path in glob.glob(os.path.join(glob.escape(packages), "*.dist-info", "direct_url.json")):
                from urllib.parse import urlparse
                from urllib.request import url2pathname

                with open(path, encoding="utf-8") as file:
                    origin = json.load(file)
                is_copy = "dir_info" in origin and not origin["dir_info"].get("editable")
                if is_copy and self.in_checkout(url2pathname(urlparse(origin["url"]).path)):
                    with open(os.path.join(os.path.dirname(path), "RECORD"), encoding="utf-8") as record:
                        self._copied[packages] |= {line.split("/")[0].split(".")[0] for line in record}
        return self._copied[packages]

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if not spec or not spec.has_location or not spec.origin:
            return spec
        packages, is_installed, _ = spec.origin.rpartition("-packages" + os.sep)
        if is_installed and not _is_below(self._checkout, spec.origin):
            if name in self._installed_from_work_tree(packages + is_installed):
                raise ImportError(
                    f"{name} was installed from the work tree, so it is not this copy's own code. "
                    "Install it with `pip install -e`"
                )
        own = self.in_checkout(spec.origin)
        if own is None:
            return spec
        if not os.path.exists(own):
            raise ModuleNotFoundError(f"No module named {name!r} in this copy; only the work tree has it", name=name)
        return importlib.util.spec_from_file_location(name, own)


def install(work_tree: str, checkout: str) -> None:
    finder = _CheckoutFinder(work_tree, checkout)
    sys.path[:] = [(path and finder.in_checkout(path)) or path for path in sys.path]
    sys.meta_path.insert(0, finder)
