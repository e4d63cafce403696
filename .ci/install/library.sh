# The Python port of examples/library.
[ -x examples/library/.venv/bin/python ] || python3 -m venv --without-pip examples/library/.venv
python3 -m pip --python examples/library/.venv/bin/python install --quiet --disable-pip-version-check \
  -r examples/library/requirements.txt
