#!/usr/bin/env node
import yargs from "yargs";
import { HarnessError } from "../model/harness-error.js";
import { plainText } from "../report/plain-text.js";
import { takeWordsAfterDashes, withPlainSwitches } from "./arguments.js";
import { auditCommand } from "./audit.js";
import { bisectCommand } from "./bisect.js";
import { changesCommand } from "./changes.js";
import { compareCommand } from "./compare.js";
import { debugCommand } from "./debug.js";
import { diffCommand } from "./diff.js";
import { explainCommand } from "./explain.js";
import { switchFlag } from "./flags.js";
import { fuzzCommand } from "./fuzz.js";
import { hashCommand } from "./hash.js";
import { importCommand } from "./import.js";
import { initCommand } from "./init.js";
import { guardOutputs, removeOldReports } from "./outputs.js";
import { EXIT, Interrupted, printJson } from "./perform.js";
import { reportCommand } from "./report.js";
import { runCommand } from "./run.js";
import { selftestCommand } from "./selftest.js";
import { showCommand } from "./show.js";
import { shrinkCommand } from "./shrink.js";
import { updateCommand } from "./update.js";
import { validateCommand } from "./validate.js";

declare const HARNESS_VERSION: string;

const USAGE = "A referee for deterministic engines. Exit 0: all agreed. 1: findings. 2: could not run.";
const WIDTH = Math.min(110, process.stdout.columns || 110);

const COMMANDS_BY_JOB = {
  "Plug an engine in:": [initCommand, validateCommand, selftestCommand],
  "Check a port:": [runCommand, diffCommand, explainCommand, fuzzCommand, shrinkCommand],
  "Guard one engine, with run and explain:": [updateCommand, changesCommand, bisectCommand, debugCommand, auditCommand],
  "Explain a desync:": [importCommand, compareCommand],
  "Look at what is stored:": [showCommand, hashCommand, reportCommand],
};

/** yargs lists all of a program's commands as one, so each job's are listed as if they were a program. */
async function helpByJob(): Promise<string> {
  const lists: string[] = [];
  for (const [job, commands] of Object.entries(COMMANDS_BY_JOB)) {
    const own = yargs().scriptName("harness").locale("en").usage("").help(false).version(false).wrap(WIDTH);
    for (const add of commands) add(own);
    lists.push((await own.getHelp()).replace(/^.*Commands:/s, job).trimEnd());
  }
  const more = "harness <command> --help lists a command's flags, and harness --version gives the version.";
  return ["harness <command>", USAGE, ...lists, more].join("\n\n");
}

function refuseJsonWithoutReport({ json, _: [command] }: { json?: boolean; _: (string | number)[] }): void {
  if (json && (command === "init" || command === "hash" || command === "debug"))
    throw new HarnessError(`${command} makes no report, so it has no --json. Leave that out.`);
}

const cli = yargs()
  .scriptName("harness")
  .usage(`$0 <command>\n\n${USAGE}`)
  .version(HARNESS_VERSION)
  .alias("h", "help")
  .locale("en")
  .parserConfiguration({
    "boolean-negation": false,
    "dot-notation": false,
    "parse-positional-numbers": false,
    "populate--": true,
  })
  .option("json", switchFlag("json", "Print one short JSON object, and nothing else"))
  .middleware([takeWordsAfterDashes, guardOutputs, refuseJsonWithoutReport])
  .demandCommand(1, "Name a command.")
  .recommendCommands()
  .strict()
  .wrap(WIDTH)
  .fail((message, error) => {
    throw message ? new HarnessError(`${message}\nSee harness --help, or harness <command> --help.`) : error;
  });
for (const add of Object.values(COMMANDS_BY_JOB).flat()) add(cli);

// A reader that has left, such as `head`, is no reason to lose the verdict.
process.stdout.on("error", () => {});

try {
  const args = process.argv.slice(2);
  removeOldReports(args);
  if (/^(--help|-h|help)$/.test(args.join(" "))) console.log(await helpByJob());
  else await cli.parseAsync(withPlainSwitches(args));
} catch (error) {
  // The system's errors, such as a full disk, say enough in their message. Anything else is a bug, and keeps its stack.
  const expected =
    error instanceof HarnessError || error instanceof Interrupted || (error instanceof Error && "syscall" in error);
  const message = expected ? error.message : `Internal error: ${(error as Error).stack}`;
  process.exitCode = error instanceof Interrupted ? error.exitCode : EXIT.couldNotRun;
  console.error(plainText(message));
  if (process.argv.includes("--json")) printJson({ ok: false, exit: process.exitCode, error: message });
}
