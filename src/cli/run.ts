import type { Argv } from "yargs";
import { run } from "../commands/run.js";
import { HarnessError } from "../model/harness-error.js";
import { comparing, scenarios, screenshots, switchFlag } from "./flags.js";
import { removeOldReport } from "./outputs.js";
import { checkAndTell, onScreen, perform } from "./perform.js";

const watch = switchFlag("watch", "Run again whenever the suite or an engine changes");

export function runCommand(cli: Argv): void {
  cli.command(
    "run [scenarios..]",
    "Replay scenarios against the lock",
    (command) => command.positional("scenarios", scenarios).options({ ...comparing, screenshots, watch }),
    async (args) => {
      if (!args.watch) return perform(args, (surroundings) => run({ ...args, ...surroundings }));
      if (args.recordKnown)
        throw new HarnessError("--record-known with --watch would accept every new difference. Leave one out.");
      if (args.json) throw new HarnessError("--json prints one object, and --watch runs many times. Leave one out.");
      const { watchAndRun } = await import("../commands/watch.js");
      await onScreen((surroundings, screen) =>
        watchAndRun({ ...args, ...surroundings }, (own) => {
          screen.reset();
          args.report?.forEach(removeOldReport);
          return checkAndTell(args, (given) => run({ ...args, ...given, ...own }), surroundings, screen);
        }),
      );
    },
  );
}
