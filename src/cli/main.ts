#!/usr/bin/env node
import yargs from "yargs";
import { HarnessError } from "../model/harness-error.js";
import { plainText } from "../report/plain-text.js";
import { removeOldReports, takeWordsAfterDashes, withPlainSwitches } from "./arguments.js";
import { auditCommand } from "./audit.js";
import { bisectCommand } from "./bisect.js";
import { changesCommand } from "./changes.js";
import { compareCommand } from "./compare.js";
import { debugCommand } from "./debug.js";
import { diffCommand } from "./diff.js";
import { explainCommand } from "./explain.js";
import { fuzzCommand } from "./fuzz.js";
import { hashCommand } from "./hash.js";
import { importCommand } from "./import.js";
import { initCommand } from "./init.js";
import { EXIT, Interrupted } from "./perform.js";
import { reportCommand } from "./report.js";
import { runCommand } from "./run.js";
import { selftestCommand } from "./selftest.js";
import { showCommand } from "./show.js";
import { shrinkCommand } from "./shrink.js";
import { updateCommand } from "./update.js";
import { validateCommand } from "./validate.js";

declare const HARNESS_VERSION: string;

const COMMANDS = [
  initCommand,
  validateCommand,
  selftestCommand,
  runCommand,
  diffCommand,
  explainCommand,
  fuzzCommand,
  shrinkCommand,
  updateCommand,
  changesCommand,
  bisectCommand,
  auditCommand,
  showCommand,
  debugCommand,
  importCommand,
  compareCommand,
  hashCommand,
  reportCommand,
];

const cli = yargs()
  .scriptName("harness")
  .usage("$0 <command>\n\nA referee for deterministic engines. Exit 0: all agreed. 1: findings. 2: could not run.")
  .version(HARNESS_VERSION)
  .alias("h", "help")
  .locale("en")
  .parserConfiguration({
    "boolean-negation": false,
    "dot-notation": false,
    "parse-positional-numbers": false,
    "populate--": true,
  })
  .middleware(takeWordsAfterDashes)
  .demandCommand(1, "Name a command.")
  .recommendCommands()
  .strict()
  .wrap(Math.min(110, process.stdout.columns || 110))
  .fail((message, error) => {
    throw message ? new HarnessError(`${message}\nSee harness --help, or harness <command> --help.`) : error;
  });
for (const add of COMMANDS) add(cli);

// A reader that has left, such as `head`, is no reason to lose the verdict.
process.stdout.on("error", () => {});

try {
  const args = process.argv.slice(2);
  removeOldReports(args);
  await cli.parseAsync(withPlainSwitches(args));
} catch (error) {
  // The system's errors, such as a full disk, say enough in their message. Anything else is a bug, and keeps its stack.
  const expected =
    error instanceof HarnessError || error instanceof Interrupted || (error instanceof Error && "syscall" in error);
  console.error(plainText(expected ? error.message : `Internal error: ${(error as Error).stack}`));
  process.exitCode = error instanceof Interrupted ? error.exitCode : EXIT.couldNotRun;
}
