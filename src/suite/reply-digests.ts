import { existsSync } from "node:fs";
import { DIGEST_LENGTH } from "../json/digest.js";
import { digestOfText } from "../json/node-digest.js";
import type { Digests, Row } from "../model/observation.js";
import type { Scenario } from "../model/scenario.js";
import { digestOfRows } from "./lock.js";
import { readBytes } from "./read-bytes.js";
import type { Suite } from "./suite.js";

export const REPLIES_SUFFIX = ".replies";

/** A smaller scenario is parsed in less time than the file is worth. */
const [MIN_BYTES, MIN_ROWS] = [1_000_000, 1000];
const NO_DIGEST = "0".repeat(DIGEST_LENGTH);

/** What the pinning engine's replies were, by which the same bytes are known again without parsing them. */
export interface ReplyDigests {
  /** For each row, the digest of the bytes that gave it. */
  digests: (string | undefined)[];
  /** The names of the patterns that those replies matched. */
  matched: string[];
  bytes: number;
}

/** Binds the digests to all that they depend on. If any of it has changed, the file is not used. */
function sealOf({ config }: Suite, { input }: Scenario, rows: readonly Row[], matched: string[], hex: string): string {
  const streams = [...config.channels].filter(([, { stream }]) => stream).map(([channel]) => channel);
  return digestOfText(JSON.stringify([input, config.written, streams, digestOfRows(rows), matched]) + hex);
}

/** A line of JSON, and then eight bytes for each row. The NUL in front makes git treat it as binary. */
export function replyDigestsFile(
  suite: Suite,
  scenario: Scenario,
  rows: readonly Row[],
  { digests, matched, bytes }: ReplyDigests,
): Buffer | undefined {
  if ((bytes < MIN_BYTES && rows.length < MIN_ROWS) || digests.every((digest) => !digest)) return undefined;
  const hex = digests.map((digest) => digest ?? NO_DIGEST).join("");
  const head = JSON.stringify({ seal: sealOf(suite, scenario, rows, matched, hex), matched });
  return Buffer.concat([Buffer.from(`\0${head}\n`), Buffer.from(hex, "hex")]);
}

/** Each row's digests, by the digest of its reply. A missing, damaged or stale file gives nothing, which only costs time. */
export function readReplyDigests(
  suite: Suite,
  scenario: Scenario,
  rows: readonly Row[],
): { known: Map<string, Digests>; matched: string[] } | undefined {
  const path = suite.folder.path(`expected/${scenario.id}${REPLIES_SUFFIX}`);
  try {
    if (!existsSync(path)) return undefined;
    const bytes = readBytes(path);
    const end = bytes.indexOf("\n");
    const { seal, matched } = JSON.parse(bytes.toString("utf8", 1, end));
    const hex = bytes.toString("hex", end + 1);
    if (seal !== sealOf(suite, scenario, rows, matched, hex)) return undefined;
    const known = new Map(
      rows.map(({ digests }, i) => [hex.slice(i * DIGEST_LENGTH, (i + 1) * DIGEST_LENGTH), digests]),
    );
    known.delete(NO_DIGEST);
    return { known, matched };
  } catch {
    return undefined;
  }
}
