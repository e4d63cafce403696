"""Each command calls the function of calls.py that its op names."""

import calls
from kit import Engine, serve


class Port(Engine):
    name = "port"
    version = "1"

    def new_game(self, options):
        self.result = None

    def tick(self, dt, _input):
        pass

    def command(self, op, args):
        self.result = getattr(calls, op)(*args["args"])

    def checkpoint(self):
        return {"views": {"result": self.result}}


serve(Port())
