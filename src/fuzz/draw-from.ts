import { isObject, type JsonObject } from "../json/json.js";
import type { EngineSpec } from "../model/engine-spec.js";
import type { LiveEngine } from "../play/engine.js";
import type { Session } from "../play/session.js";
import { cannotStart } from "../rpc/engine-client.js";
import type { EngineSchema } from "../suite/engine-schema.js";
import { runProgram } from "../transport/run-program.js";
import { heldToFormats } from "./formats.js";

/** What an adapter of ours would write as schema.json, such as an environment's action space. */
async function adapterSchema(spec: EngineSpec, signal: AbortSignal): Promise<JsonObject | undefined> {
  if (!spec.schemaCommand) return undefined;
  const { clean, how, stdout, log } = await runProgram(spec.schemaCommand, { ...spec, signal });
  if (!clean) throw cannotStart(spec, `asked for its schema, it ${how}.`, log);
  return JSON.parse(stdout);
}

/** Hints say what to draw, and hold no scenario to anything. */
function withHints({ hints, ...document }: JsonObject): JsonObject {
  if (!isObject(hints)) return document;
  return { ...document, ...hints, ops: { ...(document.ops as JsonObject), ...(hints.ops as JsonObject) } };
}

export async function schemaToDrawFrom(
  { suite, playing }: Session,
  { pool }: LiveEngine,
): Promise<EngineSchema | undefined> {
  const document = suite.schema ? withHints(suite.schema.document) : await adapterSchema(pool.spec, playing.signal);
  return document && heldToFormats(document);
}
