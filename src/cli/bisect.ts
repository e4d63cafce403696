import type { Argv } from "yargs";
import { playing, report, rule, scenarios, textFlag } from "./flags.js";
import { perform } from "./perform.js";

const ends = {
  good: { ...textFlag("A commit whose engine passes today's lock"), demandOption: true },
  bad: textFlag("A commit whose engine fails it (default: HEAD); if it is the older, find the first that passes"),
} as const;

export function bisectCommand(cli: Argv): void {
  cli.command(
    "bisect [scenarios..]",
    "Find the first commit whose engine fails the lock",
    (command) => command.positional("scenarios", scenarios).options({ ...ends, ...playing, rule, report }),
    async (args) => {
      const { bisect } = await import("../commands/bisect.js");
      await perform(args, (surroundings) => bisect({ ...args, ...surroundings }));
    },
  );
}
