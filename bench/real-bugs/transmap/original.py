"""Each command calls the function of source.py that its op names."""

import source
from kit import Engine, serve


class Original(Engine):
    name = "original"
    version = "1"

    def new_game(self, options):
        self.result = None

    def tick(self, dt, _input):
        pass

    def command(self, op, args):
        self.result = getattr(source, op)(*args["args"])

    def checkpoint(self):
        return {"views": {"result": self.result}}


serve(Original())
