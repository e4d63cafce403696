ruff check .
ruff format --check .
mypy --strict adapters/kits/python adapters/tower/python
mypy --strict bench/engine.py bench/mutants/outline.py adapters/hooks/python
