import { spawn } from "node:child_process";
import type { Argv } from "yargs";
import { plainText } from "../report/plain-text.js";
import { writeOutput } from "../report/report-files.js";
import { shipped } from "../transport/shipped.js";
import { playing, step, suite, switchFlag, textFlag } from "./flags.js";
import { EXIT, onScreen, type Surroundings } from "./perform.js";
import type { Screen } from "./screen.js";

const launching = {
  under: textFlag('The debugger to start the engine under, as "gdb --args" or "python3 -m pdb"'),
  wait: switchFlag("wait", "Start nothing, and wait for a game that is run from its editor"),
  requests: textFlag("Only write the requests up to that step to this file, as lines"),
};

/**
 * A process of its own reads the line. The engine shares stdin, and may need it for a prompt, but once Node has opened
 * `process.stdin`, a pipe no longer blocks for anyone, and pdb takes that for its end.
 */
function enter(signal: AbortSignal): Promise<void> {
  const reader = spawn(process.execPath, [shipped("dist/await-enter.js")], {
    stdio: ["inherit", "ignore", "ignore"],
    signal,
  });
  return new Promise((resolve) => reader.once("error", () => resolve()).once("exit", () => resolve()));
}

export function debugCommand(cli: Argv): void {
  cli.command(
    "debug <id>",
    "Stop before a tick, for a debugger",
    (command) =>
      command
        .positional("id", { type: "string", demandOption: true, describe: "A scenario" })
        .options({ ...step, ...launching, suite, engine: playing.engine, with: playing.with, trace: playing.trace }),
    async (args) => {
      const { debug, requestsUpTo } = await import("../commands/debug.js");
      const work = async (surroundings: Surroundings, screen: Screen): Promise<void> => {
        const options = { ...args, ...surroundings };
        if (args.requests !== undefined) return writeOutput("--requests", args.requests, await requestsUpTo(options));
        const say = (line: string): void => {
          screen.print([plainText(line)]);
          screen.flush();
        };
        const findings = await debug(options, { say, goAhead: () => enter(surroundings.signal) });
        screen.print(screen.text.findings({ findings, scenarios: [] }));
        if (findings.length > 0) process.exitCode = EXIT.findings;
      };
      await onScreen(work, { leavesCtrlC: args.under !== undefined });
    },
  );
}
