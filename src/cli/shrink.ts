import type { Argv } from "yargs";
import { maxTests, out, playing, report } from "./flags.js";
import { perform } from "./perform.js";

export function shrinkCommand(cli: Argv): void {
  cli.command(
    "shrink <id>",
    "Make a scenario that diverges small",
    (command) =>
      command
        .positional("id", { type: "string", demandOption: true, describe: "A scenario" })
        .options({ ...playing, out, "max-tests": maxTests, report }),
    async (args) => {
      const { shrink } = await import("../commands/shrink.js");
      await perform(args, (surroundings) => shrink({ ...args, ...surroundings }));
    },
  );
}
