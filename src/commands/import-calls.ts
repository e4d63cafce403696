import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { pythonHooks } from "../engines/hooks.js";
import { adding, draftReport } from "../judge/draft-report.js";
import { distinct, hintsOf, type KeptCall, type LoggedCall } from "../logs/calls.js";
import { HarnessError } from "../model/harness-error.js";
import { indexBy } from "../model/index-by.js";
import type { Report } from "../model/report.js";
import type { Command, Script } from "../model/scenario.js";
import { agreed, sumOf, unclaimed } from "../model/tally.js";
import { clip, count, listSome } from "../model/words.js";
import { mainEngine } from "../play/engine-choice.js";
import type { Session, SessionOptions } from "../play/session.js";
import { scenarioText, whyUnwritable } from "../suite/scenario-text.js";
import { runProgram } from "../transport/run-program.js";
import { shipped } from "../transport/shipped.js";
import { withTemporaryFolder } from "../transport/temporary-folder.js";
import { assertFitId, writeNew } from "./import.js";
import { withSession } from "./with-session.js";

export interface ImportCallsOptions extends SessionOptions {
  /** A line for the shell. */
  calls: string;
  id: string;
}

/** Runs the command with a hook in every Python and Node that it starts. */
async function callsOf(session: Session, command: string): Promise<{ calls: LoggedCall[]; warnings: string[] }> {
  const { engines } = session.suite.config;
  const name = mainEngine(session) ?? [...engines].find(([, entry]) => entry.functions)?.[0] ?? "";
  const { functions, env: own } = engines.get(name) ?? {};
  if (!functions)
    throw new HarnessError(
      `--calls records the module of a "functions" engine, and ${name || "harness.json"} has none. Name one with --engine.`,
    );
  const hook = `${process.env.NODE_OPTIONS ?? ""} --import ${pathToFileURL(shipped("adapters/hooks/node/calls.mjs"))}`;
  return withTemporaryFolder(async (folder) => {
    const env = {
      ...own,
      ...(functions.python ? pythonHooks(own) : { NODE_OPTIONS: hook }),
      HARNESS_CALLS: JSON.stringify({
        folder,
        module: functions.python ?? functions.node,
        from: session.suite.folder.root,
      }),
    };
    session.progress({ kind: "note", text: `running ${command}` });
    const { clean, how, log } = await runProgram(command, { cwd: process.cwd(), env, signal: session.playing.signal });
    const lines = readdirSync(folder)
      .sort()
      .flatMap((file) => readFileSync(join(folder, file), "utf8").split("\n").slice(0, -1));
    const said = clip(log.split("\n").slice(-5).join("\n"), 600);
    if (lines.length === 0)
      throw new HarnessError(
        `\`${command}\` ${how}, and made no call to ${functions.python ?? functions.node}. Does it import that module?\n${said}`,
      );
    return {
      calls: lines.map((line) => JSON.parse(line)),
      warnings: clean ? [] : [`\`${command}\` ${how}. The calls that it made are kept.`],
    };
  });
}

const commandOf = ({ op, args, kwargs }: KeptCall): Command => ({
  kind: "engine",
  op,
  args: { args, ...(kwargs && { kwargs }) },
});

/** Runs a command, and makes a scenario of the calls that it makes to the module of a `functions` engine. */
export function importCalls(options: ImportCallsOptions): Promise<Report> {
  assertFitId(options.id);
  return withSession(options, { lock: false }, async (session) => {
    const { folder, config, schema } = session.suite;
    const { calls, warnings } = await callsOf(session, options.calls);
    const scriptOf = (some: KeptCall[]): Script =>
      ({
        start: { options: {} },
        commands: some.map(commandOf),
        checkpointEvery: "command",
        outcomes: "locked",
      }) as Script;
    const judged = distinct(calls).map((call) =>
      call.skipped === undefined ? { ...call, skipped: whyUnwritable(scriptOf([call]), schema) } : call,
    );
    const kept = judged.filter((call) => call.skipped === undefined) as KeptCall[];
    const lost = Array.from(
      indexBy(judged, ({ skipped }) => (skipped ? [skipped] : [])),
      ([why, some]) => {
        const ops = listSome([...new Set(some.map(({ op }) => op))]);
        return `calls of ${ops} that could not be kept: ${why}`;
      },
    );
    if (kept.length === 0) throw new HarnessError(`No call could be kept:\n${lost.join("\n")}`);
    const text = scenarioText(options.id, `The calls of \`${options.calls}\`.`, scriptOf(kept));
    const files = new Map([[`scenarios/${options.id}.json`, Buffer.from(text)]]);
    if (!folder.has(config.schemaFile))
      files.set(config.schemaFile, Buffer.from(`${JSON.stringify({ hints: hintsOf(kept) }, null, 1)}\n`));
    writeNew(folder, files);
    const imported = { files: [...files.keys()].map((name) => folder.shown(name)), commands: kept.length, ticks: 0 };
    const repeats = calls.length - judged.length;
    const tally = sumOf([
      agreed(kept.length),
      ...lost.map(unclaimed),
      unclaimed(`what the ${count(kept.length, "call")} give: \`harness diff\` or \`harness update\` plays them`),
    ]);
    if (repeats > 0) session.progress({ kind: "note", text: `${count(repeats, "call")} repeated an earlier one` });
    return adding({ ...draftReport(session, "import", []), imported }, { warnings, tally });
  });
}
