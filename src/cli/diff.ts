import type { Argv } from "yargs";
import { diff } from "../commands/diff.js";
import { comparing, every, scenarios } from "./flags.js";
import { perform } from "./perform.js";

export function diffCommand(cli: Argv): void {
  cli.command(
    "diff [scenarios..]",
    "Play two engines side by side: --engine A --engine B",
    (command) => command.positional("scenarios", scenarios).options({ ...comparing, every }),
    (args) => perform(args, (surroundings) => diff({ ...args, ...surroundings })),
  );
}
