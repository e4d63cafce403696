import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

/** From this length of reply, collecting garbage takes far less time than reading the reply did. */
const HUGE_REPLY = 32 * 1024 * 1024;

let collect: (() => void) | undefined;

/** Reading a reply leaves several copies of it behind, and V8 lets those of many replies pile up before it collects. */
export function collectGarbageIfHuge(replyLength: number): void {
  if (replyLength < HUGE_REPLY) return;
  if (!collect) setFlagsFromString("--expose-gc");
  collect ??= runInNewContext("gc") as () => void;
  collect();
}
