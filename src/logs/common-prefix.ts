import { type Bytes, type LogFile, type LogPlace, timesIn } from "./log-file.js";

/** A stretch that both logs have, as whole records. It says whether the stretch may be passed over. */
export type Skim = (text: Bytes) => boolean;

/** So much of what is equal is left to be read as rows, for the lines before a difference. */
const MARGIN = 200_000;

/** The stretches of bytes that two logs have in common, from their starts up to the block in which they part. */
async function* equalBlocks(logs: readonly LogFile[], starts: readonly LogPlace[]): AsyncGenerator<Buffer> {
  const [first, second] = logs.map((log, i) => log.blocks(starts[i]?.offset ?? 0)) as [
    AsyncGenerator<Buffer>,
    AsyncGenerator<Buffer>,
  ];
  let [a, b]: (Buffer | undefined)[] = [Buffer.alloc(0), Buffer.alloc(0)];
  try {
    for (;;) {
      [a, b] = await Promise.all([
        a?.length ? a : first.next().then(({ value }) => value),
        b?.length ? b : second.next().then(({ value }) => value),
      ]);
      if (!a || !b) return;
      const length = Math.min(a.length, b.length);
      if (a.compare(b, 0, length, 0, length) !== 0) return;
      yield a.subarray(0, length);
      [a, b] = [a.subarray(length), b.subarray(length)];
    }
  } finally {
    await Promise.all([first.return(undefined), second.return(undefined)]);
  }
}

/**
 * How far two logs of one layout have the same bytes, which need no parsing. It stops some way short, at the start of a
 * record. `boundary` is what stands there, from the line end before it on.
 */
export async function commonPrefix(
  logs: readonly [LogFile, LogFile],
  starts: readonly LogPlace[],
  boundary: string,
  skim: Skim = () => true,
): Promise<{ bytes: number; lines: number }> {
  const { lineEnd } = logs[0];
  const passed = { bytes: 0, lines: 0 };
  let held: Bytes[] = [];
  for await (const block of equalBlocks(logs, starts)) {
    const text = block.toString("latin1");
    const cut = text.lastIndexOf(boundary, text.length - MARGIN) + 1;
    if (cut <= 1) {
      // A record that is longer than this is read as a row.
      if (held.push(text) > 64) break;
      continue;
    }
    // Only the record that lies across two blocks is copied.
    const joint = text.indexOf(boundary) + 1;
    for (const part of [held.join("") + text.slice(0, joint), text.slice(joint, cut)]) {
      if (!skim(part)) return passed;
      passed.bytes += part.length;
      passed.lines += timesIn(part, lineEnd);
    }
    held = [text.slice(cut)];
  }
  return passed;
}
