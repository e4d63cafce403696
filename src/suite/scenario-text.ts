import { isObject, type Json } from "../json/json.js";
import type { Command, EngineCommand, Refusal, Script } from "../model/scenario.js";
import { referenceKind } from "./input-files.js";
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
