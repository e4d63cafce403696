import json

from jsonata import Jsonata


def evaluate(expression, data):
    """Through JSON, since a sequence is a list with attributes."""
    return json.loads(json.dumps(Jsonata(expression).evaluate(data)))
