import type { Argv } from "yargs";
import { validate } from "../commands/validate.js";
import { report, suite } from "./flags.js";
import { perform } from "./perform.js";

export function validateCommand(cli: Argv): void {
  cli.command("validate", "Check the suite, with no engine", { suite, report }, (args) =>
    perform(args, () => validate(args)),
  );
}
