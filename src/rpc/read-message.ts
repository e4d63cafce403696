import { decodeUtf8 } from "../json/decode-utf8.js";
import { isObject, type JsonObject } from "../json/json.js";
import { parseJson } from "../json/parse-json.js";
import { EngineFault } from "./engine-fault.js";

function isMessage(value: unknown): value is JsonObject {
  if (!isObject(value)) return false;
  const isNotification = "method" in value && !("id" in value);
  return !isNotification && ("jsonrpc" in value || ("id" in value && ("result" in value || "error" in value)));
}

/** For text that strict parsing refused. A JSON log line may well hold a 64-bit timestamp. */
function looksLikeMessage(text: string): boolean {
  try {
    return isMessage(JSON.parse(text));
  } catch {
    const has = (key: string): boolean => new RegExp(`["']${key}["']\\s*:`).test(text);
    return has("jsonrpc") || (has("id") && (has("result") || has("error")));
  }
}

/** The message in a line or a frame's body, a fault, or nothing where it is only log. */
export function readMessage(bytes: Buffer, framed: boolean): JsonObject | EngineFault | undefined {
  if (!framed && bytes[0] !== "{".charCodeAt(0) && !/^\s*\{/.test(bytes.toString("utf8", 0, 64))) return undefined;
  try {
    const value = parseJson(decodeUtf8(bytes));
    if (isMessage(value)) return value;
    const isNotification = isObject(value) && "method" in value;
    return framed && !isNotification
      ? EngineFault.breaking("result-shape", "sent a frame that is no JSON-RPC reply")
      : undefined;
  } catch (error) {
    const problem = (error as Error).message;
    if (!framed && !looksLikeMessage(bytes.toString().trimStart())) return undefined;
    const lengthHint = `. Is its Content-Length of ${bytes.length} right? It counts the body's UTF-8 bytes`;
    const hint = framed && /^invalid/.test(problem) ? lengthHint : "";
    return EngineFault.breaking(hint ? "framing" : "exact-json", `sent a reply that cannot be used: ${problem}${hint}`);
  }
}

/** Whether a line of log is the reply that is due, with some other text before it. */
export function endsInReply(line: Buffer, due: number | undefined): boolean {
  const start = line.indexOf("{");
  const message = due !== undefined && start > 0 ? readMessage(line.subarray(start), false) : undefined;
  return message !== undefined && !(message instanceof EngineFault) && message.id === due && !("method" in message);
}
