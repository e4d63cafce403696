import { isObject, type Json } from "../json/json.js";
import type { Command, EngineCommand, Refusal, Script, Start } from "../model/scenario.js";
import type { SchemaCheck } from "./compile-schema.js";
import type { EngineSchema } from "./engine-schema.js";
import { REFERENCES, referenceKind } from "./input-files.js";
import { HARNESS_OPS } from "./scenario-reader.js";

function refusalFields(refusal: Refusal | undefined): object {
  return refusal ? { expectFail: true, reason: refusal.reason } : {};
}

function looksLikeReference(value: Json): boolean {
  const members = Array.isArray(value) ? value : isObject(value) ? Object.values(value) : [];
  return referenceKind(value) !== undefined || members.some(looksLikeReference);
}

/** Whether the harness would take the op, or one of its fields, for its own. */
function needsSend({ op, args }: EngineCommand): boolean {
  const ownField = Object.keys(args).some((key) => /^(op|expectFail|reason|\$.*)$/.test(key));
  return ownField || HARNESS_OPS.includes(op) || op.startsWith("$") || looksLikeReference(args);
}

/** The members of a scenario's `start` that are not the options of a load. */
const START_FIELDS = ["newGame", "fixture", "expectFail", "reason"];

function whyValueUnwritable(what: string, value: Json, check: SchemaCheck | undefined): string | undefined {
  const [violation] = check?.(value, "it") ?? [];
  return violation && `${what} does not fit schema.json: ${violation.message}`;
}

const namesFile = (what: string, value: Json): string | undefined =>
  looksLikeReference(value)
    ? `${what} has a member named ${REFERENCES.join(" or ")}, which in a scenario stands for a file of the suite.`
    : undefined;

/** Why a scenario with this start would be refused, or would read back as another. */
export function whyStartUnwritable({ options }: Start, isLoad: boolean, schema?: EngineSchema): string | undefined {
  if (!isLoad) return namesFile("its options", options) ?? whyValueUnwritable("newGame", options, schema?.newGame);
  const taken = START_FIELDS.find((field) => Object.hasOwn(options, field));
  if (taken) return `its load has an option named "${taken}", which a scenario's start keeps for itself.`;
  return whyValueUnwritable("load", options, schema?.load);
}

export function whyCommandUnwritable(command: Command, schema?: EngineSchema): string | undefined {
  if (command.kind === "engine") {
    if (schema?.ops && !schema.ops.has(command.op)) return `schema.json has no op "${command.op}".`;
    return whyValueUnwritable(`the op "${command.op}"`, command.args, schema?.ops?.get(command.op));
  }
  if (command.kind !== "tick") return undefined;
  if (command.dt < 0) return `its "dt" is ${command.dt}, and a scenario cannot step back in time.`;
  if (command.input === undefined) return undefined;
  return namesFile("its input", command.input) ?? whyValueUnwritable("a tick's input", command.input, schema?.input);
}

export function whyUnwritable({ start, commands }: Script, schema?: EngineSchema): string | undefined {
  let why = whyStartUnwritable(start, start.fixture !== undefined, schema);
  for (const command of commands) why ??= whyCommandUnwritable(command, schema);
  return why;
}

export function writtenCommand(command: Command): object {
  if (command.kind === "engine") {
    const { op, args, refusal } = command;
    return {
      ...(needsSend(command) ? { op: "$send", command: { op, args } } : { op, ...args }),
      ...refusalFields(refusal),
    };
  }
  const { kind, refusal, ...fields } = { refusal: undefined, ...command };
  return { op: kind, ...fields, ...refusalFields(refusal) };
}

/** A scenario file, one command a line. */
export function scenarioText(id: string | undefined, description: string, script: Script): string {
  const { fixture, options, refusal } = script.start;
  const start = {
    ...(fixture ? { fixture: fixture.path, ...options } : { newGame: options }),
    ...refusalFields(refusal),
  };
  const requires = script.requires?.length ? script.requires : undefined;
  const head = Object.entries({
    id,
    description,
    requires,
    outcomes: script.outcomes,
    checkpointEvery: script.checkpointEvery,
    start,
  })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `  "${key}": ${JSON.stringify(value)},\n`);
  const commands = script.commands.map((command) => `\n    ${JSON.stringify(writtenCommand(command))}`);
  return `{\n${head.join("")}  "commands": [${commands.join(",")}\n  ]\n}\n`;
}
