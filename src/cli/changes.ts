import type { Argv } from "yargs";
import { gate, report, suite } from "./flags.js";
import { perform } from "./perform.js";

export function changesCommand(cli: Argv): void {
  cli.command(
    "changes [revision]",
    "Say what has moved in the lock since a git revision",
    (command) =>
      command
        .positional("revision", { type: "string", defaultDescription: "HEAD" })
        .options({ suite, ...gate, report }),
    async (args) => {
      const { changes } = await import("../commands/changes.js");
      await perform(args, (surroundings) => changes({ ...args, ...surroundings }));
    },
  );
}
