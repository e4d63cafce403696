import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { playFirst } from "../history/pin.js";
import { Spool } from "../history/spool.js";
import { isObject, type Json } from "../json/json.js";
import { WIDE_INTEGER } from "../json/wide-integer.js";
import { adding, draftReport } from "../judge/draft-report.js";
import { excusedByRules } from "../judge/tally-rules.js";
import { parseLoosely } from "../logs/json-line.js";
import { logAsEngine } from "../logs/log-as-engine.js";
import { LogFile } from "../logs/log-file.js";
import { type BareInputs, type Played, PlayLog } from "../logs/play-log.js";
import { replayLog } from "../logs/replay-log.js";
import { type LoggedScript, scriptOfLog } from "../logs/script-of-log.js";
import { HarnessError } from "../model/harness-error.js";
import type { DraftOf, Report } from "../model/report.js";
import type { Scenario, Script } from "../model/scenario.js";
import { sumOf, unclaimed } from "../model/tally.js";
import { clip, count } from "../model/words.js";
import type { Engine } from "../play/engine.js";
import { mainEngine, oneEngine } from "../play/engine-choice.js";
import type { Session } from "../play/session.js";
import { scenarioText } from "../suite/scenario-text.js";
import { SuiteFolder } from "../suite/suite-folder.js";
import { assertMayPin, type UpdateOptions, writePins } from "./update.js";
import { withSession } from "./with-session.js";

export interface ImportOptions extends UpdateOptions {
  log: string;
  id: string;
  game?: number;
  pin?: boolean;
  dt?: number;
  /** The options of `newGame`, as JSON. */
  start?: string;
}

function bareInputsOf({ dt, start }: ImportOptions): BareInputs | undefined {
  if (dt === undefined && start === undefined) return undefined;
  const usage = `A log of bare inputs needs both --dt, the length of a step, and --start, the options of newGame as JSON, as in --start '{"seed": 1}'.`;
  let options: Json;
  try {
    options = parseLoosely(start ?? "", (token) => (/\d/.test(token) ? { [WIDE_INTEGER]: token } : JSON.parse(token)));
  } catch {
    throw new HarnessError(usage);
  }
  if (dt === undefined || !isObject(options)) throw new HarnessError(usage);
  return { dt, options: isObject(options.newGame) && Object.keys(options).length === 1 ? options.newGame : options };
}

function assertPinnable(log: LogFile, { hasStartViews, withoutResult }: LoggedScript, { commands }: Script): void {
  const kept = commands.filter(({ kind }) => kind === "engine").length;
  const [, line] = [...withoutResult].find(([before]) => before < kept) ?? [];
  if (!hasStartViews)
    throw new HarnessError(
      `--pin takes the lock from the log's views, and ${log.path} has none right after its start. Log a checkpoint there, or leave --pin out and run \`harness update\`.`,
    );
  if (line)
    throw log.problem(
      line,
      '--pin locks each command\'s outcome, and this one has no "result". Log it, or leave --pin out and run `harness update`.',
    );
}

/** The scenario and its fixture, by their names in the suite. */
function filesOf({ id, log }: ImportOptions, script: Script, { save }: LoggedScript): Map<string, Buffer> {
  // An engine may tell a save's format by its name.
  const name = basename(save?.name.replaceAll("\\", "/") ?? "")
    .replace(/[^\p{L}\p{N}_.+-]/gu, "_")
    .replace(/^\.+/, "");
  const path = `fixtures/${id}/${name || "save"}`;
  const start = { ...script.start, fixture: save && { path, name, base64: () => save.data } };
  const text = scenarioText(id, `Imported from ${basename(log)}.`, { ...script, start });
  return new Map([
    ...(save ? [[path, Buffer.from(save.data, "base64")] as const] : []),
    [`scenarios/${id}.json`, Buffer.from(text)],
  ]);
}

/** Writes over nothing. Gives the names that are new: one that already holds the same is left to stand. */
export function writeNew(folder: SuiteFolder, files: Map<string, Buffer>): string[] {
  const taken = [...files].find(([name, bytes]) => folder.has(name) && !readFileSync(folder.path(name)).equals(bytes));
  if (taken)
    throw new HarnessError(
      `${folder.shown(taken[0])} is there already, and import overwrites nothing. Give another --id, or remove that file.`,
    );
  const added = [...files.keys()].filter((name) => !existsSync(folder.path(name)));
  for (const name of added) {
    mkdirSync(dirname(folder.path(name)), { recursive: true });
    writeFileSync(folder.path(name), files.get(name) as Buffer, { flag: "wx" });
  }
  return added;
}

async function checkImported(
  session: Session,
  options: ImportOptions,
  logged: LoggedScript,
  game: Engine,
): Promise<DraftOf<"import">> {
  const { suite } = session;
  const scenario = suite.scenarios.find(({ id }) => id === options.id.normalize()) as Scenario;
  const pinned = options.pin ?? false;
  // Bare inputs say nothing of what came of them.
  const isReplayed = mainEngine(session) !== undefined && options.dt === undefined;
  const verdict = isReplayed
    ? await replayLog(suite, scenario, logged, { game, engine: await oneEngine(session), pinned })
    : undefined;
  const lacking = !logged.hasViews ? "the log has no views" : !isReplayed && "there is no engine to replay it on";
  const unviewed = lacking ? 0 : logged.moves - logged.viewedMoves;
  const tally = sumOf([
    lacking !== false && unclaimed(`that the scenario plays as the live game did: ${lacking}`),
    unviewed > 0 &&
      unclaimed(
        `${pinned ? "" : "the views over "}the last ${count(unviewed, "step")}, after the log's last views${pinned ? ", which are left out" : ""}`,
      ),
    ...(lacking ? [] : excusedByRules(suite.config)),
  ]);
  const report = adding(
    {
      ...draftReport(session, "import", verdict ? [verdict.result.engine] : []),
      against: "the log",
      scenarios: verdict ? [verdict.result] : [],
    },
    verdict ?? {},
    { tally },
  );
  if (!options.pin) return report;
  return Spool.hold(session.suite.folder, async (spool) => {
    const { pin, findings } = await playFirst(session, scenario, game, spool);
    if (findings.length > 0)
      return { ...adding(report, { findings }), refused: "the log's views cannot be pinned as they are." };
    return { ...report, ...(await writePins(session, spool, { pins: [pin], whole: false, engine: game }, options)) };
  });
}

/** The script is let go once it is written, since the suite reads it again. `added` has the files that are new. */
async function writeScenario(
  folder: SuiteFolder,
  log: PlayLog,
  played: AsyncGenerator<Played[]>,
  options: ImportOptions,
): Promise<{ logged: LoggedScript; added: string[]; imported: Report["imported"] }> {
  const { script, ...logged } = await scriptOfLog(log, played, options.pin ?? false);
  if (options.pin) assertPinnable(log.file, logged, script);
  const files = filesOf(options, script, logged);
  const shown = [...files.keys()].map((name) => folder.shown(name));
  return {
    logged,
    added: writeNew(folder, files),
    imported: { files: shown, commands: script.commands.length, ticks: logged.ticks },
  };
}

export function assertFitId(id: string): void {
  if (!/^[^./\\:*?"<>|\p{Cc}][^/\\:*?"<>|\p{Cc}]*(\/[^./\\:*?"<>|\p{Cc}][^/\\:*?"<>|\p{Cc}]*)*$/u.test(id))
    throw new HarnessError(`--id takes a name below scenarios/, such as play/first-hour, and not "${clip(id, 100)}".`);
  if (/(^|\/)(con|prn|aux|nul|com\d|lpt\d)([./]|$)/i.test(id))
    throw new HarnessError(
      `--id ${id}: Windows can hold no file of that name, so the suite could not be cloned there. Give another.`,
    );
}

/** Makes a scenario from a play log, and checks that it replays as the log says. */
export async function importLog(options: ImportOptions): Promise<Report> {
  const { id, pin = false } = options;
  assertFitId(id);
  if (pin) assertMayPin();
  const [folder, bare] = [new SuiteFolder(options.suite), bareInputsOf(options)];
  const log = new PlayLog(await LogFile.open(options.log, options.signal));
  const read = (): AsyncGenerator<Played[]> => (bare ? log.bareInputs(bare) : log.game(options.game));
  const { logged, added, imported } = await writeScenario(folder, log, read(), options);
  const { remarks } = log;
  try {
    return await withSession(options, { lock: pin }, async (session) => {
      const game = logAsEngine(basename(options.log), log, read, session.playing);
      return adding({ ...(await checkImported(session, options, logged, game)), imported }, remarks);
    });
  } catch (error) {
    // A scenario that does not fit the suite would stop every other command.
    for (const name of added) rmSync(folder.path(name));
    if (error instanceof HarnessError) error.message += `\nNothing was imported from ${options.log}.`;
    throw error;
  }
}
