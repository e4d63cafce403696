"""Print the first and last line of each function and top-level statement of the Python source on stdin."""

import ast
import json
import sys

module = ast.parse(sys.stdin.buffer.read())
functions = [node for node in ast.walk(module) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
json.dump([{"first": node.lineno, "last": node.end_lineno} for node in [*module.body, *functions]], sys.stdout)
