import { readFileSync, statSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { MAX_BYTES } from "../json/json.js";

/** A file's bytes. What is past the size limit, or would never end, is refused unread. */
export function readBytes(path: string): Buffer {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error("it is not a file");
  if (stats.size > MAX_BYTES) throw new Error("it is larger than the limit of 256 MiB");
  return readFileSync(path);
}

/** Why a call to the system failed, without the machine's path that Node adds. */
export function reasonOf(error: unknown): string {
  const { errno, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}
