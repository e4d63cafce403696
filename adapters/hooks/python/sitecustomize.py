"""Python imports this as it starts, since the harness puts this folder on PYTHONPATH."""

import importlib.machinery
import importlib.util
import os
import sys


def _run_the_one_that_this_hides() -> None:
    here = os.path.dirname(__file__)
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", [path for path in sys.path if path != here])
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


_run_the_one_that_this_hides()

if "HARNESS_WORK_TREE" in os.environ:
    import harness_revision

    harness_revision.install(os.environ["HARNESS_WORK_TREE"], os.environ["HARNESS_CHECKOUT"])

if "HARNESS_COVERAGE" in os.environ:
    import harness_counts

    harness_counts.install(os.environ["HARNESS_COVERAGE"])

if "HARNESS_SITES" in os.environ:
    import harness_trace

    harness_trace.install(os.environ["HARNESS_SITES"])

if "HARNESS_CALLS" in os.environ:
    import harness_calls

    harness_calls.install(os.environ["HARNESS_CALLS"])
