import type { Argv } from "yargs";
import { playing, report, rule, scenarios } from "./flags.js";
import { perform } from "./perform.js";

export function selftestCommand(cli: Argv): void {
  cli.command(
    "selftest [scenarios..]",
    "Check that an engine speaks the protocol and is deterministic",
    (command) => command.positional("scenarios", scenarios).options({ ...playing, rule, report }),
    async (args) => {
      const { selftest } = await import("../commands/selftest.js");
      await perform(args.report, (surroundings) => selftest({ ...args, ...surroundings }));
    },
  );
}
