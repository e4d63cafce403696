ruff check .
ruff format --check .
mypy --strict adapters/kits/python/*.py adapters/tower/python
for folder in adapters/functions adapters/kits/python/functions; do MYPYPATH=adapters/kits/python mypy --strict "$folder/engine.py"; done
mypy --strict bench/engine.py adapters/hooks/python
