import type { JsonObject } from "../json/json.js";
import { EngineFault } from "./engine-fault.js";
import { readMessage } from "./read-message.js";
import type { Splitter } from "./splitter.js";

/** How often a silent engine is looked at. */
export const WATCH_MS = 100;
/** A frame that already holds a whole message is not waited for longer than this. */
const WRONG_LENGTH_MS = 1500;

export const SPOILT_REPLY = "printed text with no newline, which ran into the reply. Print to stderr";

/** What is known of an engine that owes a reply. */
export interface Silence {
  ms: number;
  /** In seconds. */
  timeout: number;
  replies: number;
  splitter: Splitter;
  /** Whether the reply came at the end of a line of log. */
  wasSpoilt: boolean;
  strayLine: string | undefined;
  unreachable: string | undefined;
}

/** The fault that a silence shows, once it has lasted long enough to show one. */
export function faultOfSilence({
  ms,
  timeout,
  replies,
  splitter,
  wasSpoilt,
  strayLine,
  unreachable,
}: Silence): EngineFault | undefined {
  const timedOut = ms > timeout * 1000;
  if (!timedOut && (ms < WRONG_LENGTH_MS || ms % WRONG_LENGTH_MS > 2 * WATCH_MS)) return undefined;
  const { bytes, announced } = splitter.unfinished;
  if (announced !== undefined && (readMessage(bytes, true) as JsonObject | undefined)?.id !== undefined)
    return EngineFault.breaking(
      "framing",
      `announced a Content-Length of ${announced}, but its message has ${bytes.length} bytes`,
    );
  if (!timedOut) return undefined;
  const misframed = (why: string): EngineFault =>
    new EngineFault("timeout", `gave no reply within --timeout, as it ${why}`, { breaks: "framing" });
  if (wasSpoilt) return misframed(SPOILT_REPLY);
  if (replies === 0 && strayLine === "{")
    return misframed("spread one over several lines. Write each reply as one line");
  if (unreachable) return new EngineFault("timeout", `gave no reply in ${timeout} s. ${unreachable}`);
  const hints = [
    announced !== undefined && `It has sent ${bytes.length} of the ${announced} bytes of its Content-Length.`,
    announced === undefined && splitter.midMessage && "It has begun a line, and no newline has ended it.",
    replies === 0 && "This was the first request: does it flush stdout after each reply?",
    "If it is only slow, raise --timeout",
  ];
  const breaks = splitter.midMessage ? "framing" : replies === 0 ? "flush" : undefined;
  return new EngineFault("timeout", `gave no reply in ${timeout} s. ${hints.filter(Boolean).join(" ")}`, { breaks });
}
