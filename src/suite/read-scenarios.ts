import { isObject, type Json, type JsonObject } from "../json/json.js";
import { digestOf } from "../json/node-digest.js";
import type { Path } from "../json/pointer.js";
import type { Scenario } from "../model/scenario.js";
import { command as fitsCommand, scenarioFile } from "../model/validators.js";
import { byText } from "../model/words.js";
import type { EngineSchema } from "./engine-schema.js";
import { InputFiles } from "./input-files.js";
import type { JsonFile } from "./json-file.js";
import { reasonOf } from "./read-bytes.js";
import { type ReadingAids, ScenarioReader } from "./scenario-reader.js";
import { filesBelow, isHidden, type SuiteFolder } from "./suite-folder.js";

/** A scenario with the file that it came from. */
export interface FiledScenario extends Scenario {
  file: JsonFile;
  /** Where a command stands in the file; the start, when there is no such command. */
  pathOf(command: number): Path;
}

type ScenarioFile = {
  id?: string;
  start: JsonObject;
  commands?: Json[];
  checkpointEvery?: number | "command";
  rules?: string[];
  requires?: string[];
  lock?: boolean;
  outcomes?: "asserted" | "locked";
};

function asObject(value: Json): ScenarioFile {
  if (Array.isArray(value)) return { start: { newGame: {} }, commands: value, checkpointEvery: "command" };
  return (value ?? {}) as ScenarioFile;
}

function withoutComment(command: Json): Json {
  if (!isObject(command) || !("$comment" in command)) return command;
  const { $comment: _comment, ...rest } = command;
  return rest;
}

function checkMeaning({ file, start, commands, locked }: FiledScenario, written: ScenarioFile): void {
  if (start.refusal && commands.length > 0) {
    file.problem(["commands"], "a start that must be refused leaves no game to play. Remove the commands.");
  }
  if (!start.refusal && !written.commands) file.problem([], 'the field "commands" is missing. For none, write [].');
  const asserts =
    start.refusal || commands.some((command) => command.kind === "expect" || ("refusal" in command && command.refusal));
  if (!locked && written.outcomes === "locked")
    file.problem(
      ["outcomes"],
      'with "lock": false there is no lock for the outcomes, so they would go unchecked. Remove one of the two.',
    );
  if (!locked && !asserts) {
    file.problem(
      ["lock"],
      'with "lock": false nothing would be checked. Add an "expect" op or a refusal, or remove "lock".',
    );
  }
}

function readScenario(
  id: string,
  file: JsonFile,
  aids: ReadingAids,
  rules: JsonObject,
  isOfFunctions: boolean,
): FiledScenario | undefined {
  const wellFormed = file.fits(scenarioFile);
  const own = asObject(file.value);
  const implied =
    isOfFunctions && own.lock !== false ? ({ checkpointEvery: "command", outcomes: "locked" } as const) : {};
  const written = { ...implied, ...own };
  const reader = new ScenarioReader(file, aids);
  const list = Array.isArray(written.commands) ? written.commands : [];
  const pathOf = (command: number): Path => {
    if (Array.isArray(file.value)) return [command];
    return command >= 0 && command < list.length ? ["commands", command] : ["start"];
  };
  if (typeof written.id === "string" && written.id !== id && written.id !== id.split("/").at(-1)) {
    file.problem(
      ["id"],
      `"id" must be "${id}", the file's path below scenarios/, or the file's own name, not "${written.id}".`,
    );
  }
  // The sound parts of a faulty file are still read, so that one pass shows all its problems.
  const commands = list.flatMap((command, i) =>
    wellFormed || fitsCommand(command) ? reader.command(command, pathOf(i)) : [],
  );
  const hasStart =
    isObject(written.start) && (isObject(written.start.newGame) || typeof written.start.fixture === "string");
  const start = hasStart ? reader.start(written.start) : undefined;
  if (!wellFormed || !start) return undefined;
  const { checkpointEvery, rules: cited = [], requires = [], lock = true } = written;
  const outcomes = written.outcomes === "locked" ? written.outcomes : undefined;
  const hashed = {
    ...(outcomes && { outcomes }),
    start: written.start,
    commands: list.map(withoutComment),
    checkpointEvery,
    files: reader.hashes,
    rules,
  };
  const scenario: FiledScenario = {
    id,
    start,
    commands,
    checkpointEvery,
    outcomes,
    rules: cited,
    requires,
    locked: lock,
    input: digestOf(hashed as JsonObject),
    source: (command) => file.line(pathOf(command)),
    file,
    pathOf,
  };
  checkMeaning(scenario, written);
  return scenario;
}

function hasExpectSchema({ value }: JsonFile): boolean {
  const { commands } = asObject(value);
  return (
    Array.isArray(commands) &&
    commands.some((command) => isObject(command) && command.op === "expect" && "schema" in command)
  );
}

/** The names to play. What looks like scenarios and cannot be played is told of, and never passed over in silence. */
function scenarioFiles(folder: SuiteFolder): string[] {
  const follows = (link: string): boolean => {
    try {
      return !isHidden(link) && Boolean(folder.inside(`scenarios/${link}`));
    } catch (error) {
      folder.problems.add(`${folder.shown(`scenarios/${link}`)}:1:1`, `cannot be played: ${reasonOf(error)}.`);
      return false;
    }
  };
  const names = filesBelow(folder.path("scenarios"), follows).filter((name) => !isHidden(name));
  for (const name of names.filter((other) => !/\.json$/i.test(other))) {
    const shown = folder.shown(`scenarios/${name}`);
    if (!folder.has(`scenarios/${name}`))
      folder.problems.add(
        `${shown}:1:1`,
        "it is a link to nothing, and may stand for scenarios. Mend it or remove it.",
      );
    else if (/\.json[c5]$/i.test(name))
      folder.problems.warnings.push(
        `${shown} is not played. A scenario's name ends in .json, with comments or without.`,
      );
  }
  return names.filter((name) => /\.json$/i.test(name));
}

/** Every scenario below scenarios/, sorted by id. `rules` are the channel rules that go into each `input`. In a suite of
 * `functions`, a scenario that does not say otherwise has a checkpoint after each call, and a call may throw. */
export async function readScenarios(
  folder: SuiteFolder,
  schema: EngineSchema | undefined,
  rules: JsonObject,
  isOfFunctions: boolean,
): Promise<FiledScenario[]> {
  const aids: ReadingAids = { inputs: new InputFiles(folder), schema };
  const idsIgnoringCase = new Map<string, string>();
  const scenarios: FiledScenario[] = [];
  for (const name of scenarioFiles(folder)) {
    // macOS may list a name with its accents decomposed.
    const id = name.slice(0, -".json".length).normalize();
    const refuse = (message: string): void => folder.problems.add(`${folder.shown(`scenarios/${name}`)}:1:1`, message);
    const twin = idsIgnoringCase.get(id.toLowerCase());
    idsIgnoringCase.set(id.toLowerCase(), id);
    if (twin)
      refuse(`its id differs from "${twin}" only in case, so the two collide on Windows and macOS. Rename one.`);
    if (/\.views$/i.test(id)) refuse('an id cannot end in ".views", which names stored values. Rename the file.');
    try {
      folder.inside(`scenarios/${name}`);
    } catch (error) {
      refuse(`cannot be read: ${reasonOf(error)}.`);
      continue;
    }
    const file = folder.readHandWritten(`scenarios/${name}`);
    if (file && !aids.compiler && hasExpectSchema(file))
      aids.compiler = new (await import("./compile-schema.js")).SchemaCompiler();
    const scenario = file && readScenario(id, file, aids, rules, isOfFunctions);
    if (scenario) scenarios.push(scenario);
  }
  return scenarios.sort((a, b) => byText(a.id, b.id));
}
