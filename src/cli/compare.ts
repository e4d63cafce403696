import type { Argv } from "yargs";
import { game, listFlag, report, suite, textFlag } from "./flags.js";
import { perform } from "./perform.js";

const reading = {
  tick: textFlag("The field to pair rows by, as frame or /state/clock (default: the one that counts up)"),
  ignore: listFlag("A field to leave out, as time or /units/*/seen; repeatable"),
};

export function compareCommand(cli: Argv): void {
  const log = { type: "string", demandOption: true } as const;
  cli.command(
    "compare <a> <b>",
    "Find where two text logs part, with no engine",
    (command) =>
      command
        .positional("a", log)
        .positional("b", log)
        .options({ ...reading, game, suite, report }),
    async (args) => {
      const { compare } = await import("../commands/compare.js");
      await perform(args, (surroundings) => compare({ ...args, ...surroundings }));
    },
  );
}
