import type { Argv } from "yargs";
import { run } from "../commands/run.js";
import { comparing, scenarios, screenshots } from "./flags.js";
import { perform } from "./perform.js";

export function runCommand(cli: Argv): void {
  cli.command(
    "run [scenarios..]",
    "Replay scenarios against the lock",
    (command) => command.positional("scenarios", scenarios).options({ ...comparing, screenshots }),
    (args) => perform(args.report, (surroundings) => run({ ...args, ...surroundings })),
  );
}
