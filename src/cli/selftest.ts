import type { Argv } from "yargs";
import { numberFlag, playing, report, rule, scenarios } from "./flags.js";
import { perform } from "./perform.js";

const budget = {
  time: numberFlag("time", "Seconds for each engine, after which the checks take a sample (default: no limit)", {
    whole: false,
  }),
  every: numberFlag("every", "Save and load after every Nth step, however long that takes"),
};

export function selftestCommand(cli: Argv): void {
  cli.command(
    "selftest [scenarios..]",
    "Check that an engine speaks the protocol and is deterministic",
    (command) => command.positional("scenarios", scenarios).options({ ...playing, ...budget, rule, report }),
    async (args) => {
      const { selftest } = await import("../commands/selftest.js");
      await perform(args, (surroundings) => selftest({ ...args, ...surroundings }));
    },
  );
}
