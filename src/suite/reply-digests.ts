import { existsSync } from "node:fs";
import type { MatchedPatterns } from "../compare/apply-rules.js";
import { DIGEST_LENGTH } from "../json/digest.js";
import { digestOfText } from "../json/node-digest.js";
import type { Digests, Row } from "../model/observation.js";
import type { Scenario } from "../model/scenario.js";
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
  let text = JSON.stringify([input, config.written, streams, matched]) + hex;
  for (const { digests } of rows) {
    const channels = [...digests.keys()];
    if (channels.some((channel, i) => channel < (channels[i - 1] ?? ""))) channels.sort();
    for (const channel of channels) text += `${channel}:${digests.get(channel)}`;
    text += "\n";
  }
  return digestOfText(text);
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

/** A scenario's stored reply digests. A missing, damaged or stale file knows no reply, which only costs time. */
export class StoredReplies {
  readonly #hex: string;
  readonly #open: () => Map<string, Digests>;
  #known: Map<string, Digests> | undefined;

  /** `matched` is given the patterns that the stored replies matched, once one of them has come. */
  private constructor(suite: Suite, scenario: Scenario, rows: readonly Row[], matched: MatchedPatterns, bytes: Buffer) {
    const end = bytes.indexOf("\n");
    const head = JSON.parse(bytes.toString("utf8", 1, end));
    this.#hex = bytes.toString("hex", end + 1);
    this.#open = () => {
      const known = new Map<string, Digests>();
      if (head?.seal !== sealOf(suite, scenario, rows, head?.matched, this.#hex)) return known;
      for (const name of head.matched) matched.add(name);
      for (const [i, { digests }] of rows.entries())
        known.set(this.#hex.slice(i * DIGEST_LENGTH, (i + 1) * DIGEST_LENGTH), digests);
      known.delete(NO_DIGEST);
      return known;
    };
  }

  static read(
    suite: Suite,
    scenario: Scenario,
    rows: readonly Row[],
    matched: MatchedPatterns,
  ): StoredReplies | undefined {
    const path = suite.folder.path(`expected/${scenario.id}${REPLIES_SUFFIX}`);
    try {
      return existsSync(path) ? new StoredReplies(suite, scenario, rows, matched, readBytes(path)) : undefined;
    } catch {
      return undefined;
    }
  }

  /** The digests of the row that a reply gave. The seal is not checked for an engine that sends none of the replies. */
  get(replyDigest: string): Digests | undefined {
    if (!this.#known && this.#hex.includes(replyDigest)) this.#known = this.#open();
    return this.#known?.get(replyDigest);
  }
}
