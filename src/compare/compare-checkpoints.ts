import type { ViewPair } from "../model/finding.js";
import type { Checkpoint, PinnedCheckpoint, Row, Views } from "../model/observation.js";
import { type Allowances, compareView, type ViewComparison } from "./compare-view.js";

/** A live engine's checkpoint, or a lock's row with its stored values. */
export type AnyCheckpoint = Checkpoint | PinnedCheckpoint;

export function viewsOf(checkpoint: AnyCheckpoint): Views | Promise<Views> {
  return checkpoint.kind === "pinned" ? checkpoint.load() : checkpoint.values().views;
}

/** The channels of either row, in order. */
export function channelsOf(a: Row, b: Row): string[] {
  return [...new Set([...a.digests.keys(), ...b.digests.keys()])].sort();
}

export function differingChannels(a: Row, b: Row): string[] {
  return channelsOf(a, b).filter((channel) => a.digests.get(channel) !== b.digests.get(channel));
}

export function sameRow(a: Row, b: Row): boolean {
  return a.label === b.label && differingChannels(a, b).length === 0;
}

/** The fields in which one channel differs. Gives nothing where a row's values were not stored. */
export async function compareChannel(
  channel: string,
  expected: AnyCheckpoint,
  actual: AnyCheckpoint,
  allowances: Allowances,
): Promise<(ViewComparison & ViewPair) | undefined> {
  const wanted = (await viewsOf(expected)).get(channel);
  if (wanted === undefined && expected.digests.has(channel)) return undefined;
  const given = (await viewsOf(actual)).get(channel);
  if (given === undefined && actual.digests.has(channel)) return undefined;
  return { ...compareView(channel, wanted, given, allowances), expected: wanted, actual: given };
}
