import { setFlagsFromString } from "node:v8";
import type { Argv } from "yargs";
import { HarnessError } from "../model/harness-error.js";
import { game, keepVersion, numberFlag, playing, report, switchFlag, textFlag } from "./flags.js";
import { perform } from "./perform.js";

const importing = {
  id: { ...textFlag("The new scenario's id"), demandOption: true },
  calls: textFlag('Run this command, and keep its calls to the module of a "functions" engine'),
  pin: switchFlag("pin", "Also write its lock, from the log's own views"),
  dt: numberFlag("dt", "For a log of bare inputs: the length of a step", { whole: false }),
  start: textFlag("For a log of bare inputs: the options of newGame, as JSON"),
} as const;

export function importCommand(cli: Argv): void {
  cli.command(
    "import [log]",
    "Make a scenario from a play log, or from the calls that a command makes",
    (command) =>
      command
        .positional("log", { type: "string" })
        .options({ ...importing, game, "keep-version": keepVersion, ...playing, report }),
    async (args) => {
      const { log, calls } = args;
      if (calls !== undefined && log === undefined) {
        const { importCalls } = await import("../commands/import-calls.js");
        return perform(args, (surroundings) => importCalls({ ...args, calls, ...surroundings }));
      }
      if (log === undefined || calls !== undefined) throw new HarnessError("Give a play log or --calls, and not both.");
      // V8 would let the heap grow to four times the scenario before it collects the views that stream past.
      setFlagsFromString("--heap-growing-percent=50");
      const { importLog } = await import("../commands/import.js");
      await perform(args, (surroundings) => importLog({ ...args, log, ...surroundings }));
    },
  );
}
