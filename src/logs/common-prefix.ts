import type { LogFile, LogPlace } from "./log-file.js";

/** A stretch that both logs have, as whole records. It says whether the stretch may be passed over. */
export type Skim = (stretch: Buffer) => boolean;

/** So much of what is equal is left to be read as rows, for the lines before a difference. */
const MARGIN = 200_000;

/** Four bytes at a time, since most of the time for equal logs goes here. */
function timesOfByte(bytes: Buffer, byte: number): number {
  const [view, pattern] = [new DataView(bytes.buffer, bytes.byteOffset, bytes.length), byte * 0x01010101];
  const whole = bytes.length - (bytes.length % 512);
  let times = 0;
  for (let at = 0; at < whole; ) {
    // Each byte of `lanes` counts the bytes in its place that are others.
    let lanes = 0;
    for (const end = at + 512; at < end; at += 4) {
      const word = view.getInt32(at, true) ^ pattern;
      lanes = (lanes + (((((word & 0x7f7f7f7f) + 0x7f7f7f7f) | word) >>> 7) & 0x01010101)) | 0;
    }
    times += 512 - (lanes & 255) - ((lanes >>> 8) & 255) - ((lanes >>> 16) & 255) - (lanes >>> 24);
  }
  for (let at = whole; at < bytes.length; at++) if (bytes[at] === byte) times++;
  return times;
}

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
  const lineEnd = logs[0].lineEnd.charCodeAt(0);
  const passed = { bytes: 0, lines: 0 };
  let held: Buffer[] = [];
  for await (const block of equalBlocks(logs, starts)) {
    const cut = block.lastIndexOf(boundary, Math.max(0, block.length - MARGIN), "latin1") + 1;
    if (cut <= 1) {
      // A record that is longer than this is read as a row.
      if (held.push(Buffer.from(block)) > 64) break;
      continue;
    }
    // Only the record that lies across two blocks is copied.
    const joint = block.indexOf(boundary, 0, "latin1") + 1;
    for (const part of [Buffer.concat([...held, block.subarray(0, joint)]), block.subarray(joint, cut)]) {
      if (!skim(part)) return passed;
      passed.bytes += part.length;
      passed.lines += timesOfByte(part, lineEnd);
    }
    held = [Buffer.from(block.subarray(cut))];
  }
  return passed;
}
