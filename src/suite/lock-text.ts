import type { Row } from "../model/observation.js";
import { byText } from "../model/words.js";
import type { LockEntry } from "./lock.js";

/** One row a line. Channels that `order` lists come first, in that order. */
function rowsText(rows: readonly Row[], indent: string, order: readonly string[]): string {
  const lines = rows.map(({ label, digests }) => {
    const channels = new Set([...order.filter((channel) => digests.has(channel)), ...[...digests.keys()].sort(byText)]);
    return `${indent}  ${JSON.stringify({ label, ...Object.fromEntries([...channels].map((c) => [c, digests.get(c)])) })}`;
  });
  return rows.length === 0 ? "[]" : `[\n${lines.join(",\n")}\n${indent}]`;
}

export function lockText(
  { rows, input, version, textIsStream }: LockEntry,
  generator: { name: string; version: string },
): string {
  const members = [
    '"format": 1',
    `"input": "${input}"`,
    `"generator": ${JSON.stringify(generator)}`,
    ...(version === undefined ? [] : [`"version": ${JSON.stringify(version)}`]),
    ...(textIsStream === false ? ['"textIsStream": false'] : []),
    `"checkpoints": ${rowsText(rows, "  ", [])}`,
  ];
  return `{\n  ${members.join(",\n  ")}\n}\n`;
}

/** Channels keep the order that they have in the `old` file. */
export function singleLockText(entries: ReadonlyMap<string, LockEntry>, old: ReadonlyMap<string, LockEntry>): string {
  const orderOf = (entry: LockEntry | undefined): string[] => [...(entry?.rows[0]?.digests.keys() ?? [])];
  const usualOrder = [...new Set([...old.values()].flatMap(orderOf))];
  const members = [...entries]
    .sort(([a], [b]) => byText(a, b))
    .map(
      ([id, { rows }]) =>
        `    ${JSON.stringify(id)}: ${rowsText(rows, "    ", [...orderOf(old.get(id)), ...usualOrder])}`,
    );
  return `{\n  "scenarios": {\n${members.join(",\n")}\n  }\n}\n`;
}
