import { setFlagsFromString } from "node:v8";
import type { Argv } from "yargs";
import { game, keepVersion, numberFlag, playing, report, switchFlag, textFlag } from "./flags.js";
import { perform } from "./perform.js";

const importing = {
  id: { ...textFlag("The new scenario's id"), demandOption: true },
  pin: switchFlag("pin", "Also write its lock, from the log's own views"),
  dt: numberFlag("dt", "For a log of bare inputs: the length of a step", { whole: false }),
  start: textFlag("For a log of bare inputs: the options of newGame, as JSON"),
} as const;

export function importCommand(cli: Argv): void {
  cli.command(
    "import <log>",
    "Make a scenario from a play log",
    (command) =>
      command
        .positional("log", { type: "string", demandOption: true })
        .options({ ...importing, game, "keep-version": keepVersion, ...playing, report }),
    async (args) => {
      // V8 would let the heap grow to four times the scenario before it collects the views that stream past.
      setFlagsFromString("--heap-growing-percent=50");
      const { importLog } = await import("../commands/import.js");
      await perform(args, (surroundings) => importLog({ ...args, ...surroundings }));
    },
  );
}
