import { canonicalJson } from "../json/canonical-json.js";
import { child, isObject, type JsonObject } from "../json/json.js";
import { digestOfText } from "../json/node-digest.js";
import { EngineFault } from "./engine-fault.js";
import { readMessage } from "./read-message.js";

/** A view of this much JSON is left out of an outline. */
const LARGE_VIEW = 64 * 1024;

/** A reply to `checkpoint` that is cheap to pass between threads: each large view is null, and has its digest beside it. */
export interface Outline {
  message: JsonObject;
  digests: Map<string, string>;
}

/** Gives nothing for any other message, or for a faulty one. Text is never left out, since transcripts need it. */
export function outlineOf(bytes: Buffer, framed: boolean): Outline | undefined {
  const message = readMessage(bytes, framed);
  const views = message instanceof EngineFault ? undefined : child(child(message, "result"), "views");
  if (!isObject(views)) return undefined;
  const digests = new Map<string, string>();
  for (const [channel, view] of Object.entries(views)) {
    const text = typeof view === "string" ? "" : canonicalJson(view);
    if (text.length < LARGE_VIEW) continue;
    digests.set(channel, digestOfText(text));
    views[channel] = null;
  }
  return { message: message as JsonObject, digests };
}
