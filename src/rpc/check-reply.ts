import type { JsonObject } from "../json/json.js";
import { violations } from "../model/schema-errors.js";
import { response as fitsResponse } from "../model/validators.js";
import { clip } from "../model/words.js";
import { EngineFault } from "./engine-fault.js";

const { breaking } = EngineFault;

/** What is wrong with a message, as the reply to the request whose id is `due`. */
export function checkReply(reply: JsonObject, due: number | undefined): EngineFault | undefined {
  if ("method" in reply && !("result" in reply || "error" in reply)) {
    return breaking("echo-id", "sent a request, or echoed one. Only replies go to stdout; print to stderr");
  }
  if (due === undefined)
    return breaking("echo-id", "sent a reply that no request was waiting for. Send exactly one reply a request");
  if (reply.id === null && reply.error && due === 0) {
    const error = clip(JSON.stringify(reply.error), 200);
    return breaking(
      "framing",
      `answered its first input with the error ${error}. An engine that reads lines must skip those that do not start with "{"`,
    );
  }
  if (reply.id !== due) {
    // Ids count a process's requests, so naming one would make the report depend on --jobs. The log shows it.
    const sent =
      typeof reply.id === "number" ? "the wrong id" : typeof reply.id === "string" ? "a string for its id" : "no id";
    return breaking(
      "echo-id",
      `replied with ${sent}. Echo each request's id unchanged, reply once, and reply in order`,
    );
  }
  if (!fitsResponse(reply)) {
    return breaking(
      "result-shape",
      `sent a malformed reply: ${violations(fitsResponse.errors, "it")[0]?.message.slice(0, -1)}`,
    );
  }
  if (reply.error && reply.result != null)
    return breaking("result-shape", 'sent a reply with both "result" and "error". Send one of them');
  if (reply.error || "result" in reply) return undefined;
  return breaking("result-shape", 'sent a reply with neither "result" nor "error". To accept, send "result": null');
}
