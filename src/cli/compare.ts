import type { Argv } from "yargs";
import { game, listFlag, report, suite, textFlag } from "./flags.js";
import { perform } from "./perform.js";

const reading = {
  tick: textFlag("For logs that are no play logs: where a line has its tick, as /frame"),
  ignore: listFlag("A pattern of fields to leave out, as /time; repeatable"),
};

export function compareCommand(cli: Argv): void {
  const log = { type: "string", demandOption: true } as const;
  cli.command(
    "compare <a> <b>",
    "Find the tick at which two logs part, with no engine",
    (command) =>
      command
        .positional("a", log)
        .positional("b", log)
        .options({ ...reading, game, suite, report }),
    async (args) => {
      const { compare } = await import("../commands/compare.js");
      await perform(args.report, (surroundings) => compare({ ...args, ...surroundings }));
    },
  );
}
