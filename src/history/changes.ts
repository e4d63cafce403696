import { existsSync } from "node:fs";
import { compareChannel, differingChannels, sameRow } from "../compare/compare-checkpoints.js";
import { NO_ALLOWANCES } from "../compare/compare-view.js";
import type { ViewFinding } from "../model/finding.js";
import type { Row } from "../model/observation.js";
import type { Change } from "../model/report.js";
import { count, listSome } from "../model/words.js";
import type { Session } from "../play/session.js";
import { ValuesReader, valuePaths } from "../suite/values-reader.js";
import type { Pin } from "./pin.js";

/** For each channel, this many of the checkpoints that moved show their fields. */
const MAX_SHOWN = 3;

/** Views of the old lock that the pin gives another digest, or no longer has. Rows are paired by label. */
async function whatMoved(session: Session, pin: Pin, old: readonly Row[], engine: string): Promise<ViewFinding[]> {
  const common = { scenario: pin.scenario.id, engine, kind: "view" } as const;
  const indexes = new Map(pin.rows.map(({ label }, index) => [label, index]));
  const [before, after] = [
    new ValuesReader(valuePaths(session.suite, pin.scenario.id)),
    new ValuesReader([pin.valuesPath]),
  ];
  const byChannel = new Map<string, { shown: ViewFinding[]; more: number }>();
  for (const [oldIndex, oldRow] of old.entries()) {
    const index = indexes.get(oldRow.label) ?? -1;
    const row = pin.rows[index];
    if (!row) continue;
    const [was, is] = [before.checkpoint(oldIndex, oldRow), after.checkpoint(index, row)];
    for (const channel of differingChannels(oldRow, row)) {
      const moves = byChannel.get(channel) ?? { shown: [], more: 0 };
      byChannel.set(channel, moves);
      if (moves.shown.length === MAX_SHOWN) moves.more++;
      else {
        const compared = await compareChannel(channel, was, is, NO_ALLOWANCES);
        const message = `${channel} moved at ${row.label}${compared ? "" : " (its old values were not stored)"}`;
        moves.shown.push({
          ...common,
          label: row.label,
          channel,
          message,
          ...compared?.unexcused.report([channel]),
        });
      }
    }
  }
  await Promise.all([before.close(), after.close()]);
  const gone = old.filter(({ label }) => !indexes.has(label)).map(({ label }) => label);
  return [
    ...[...byChannel].flatMap(([channel, { shown, more }]) =>
      more > 0
        ? [...shown, { ...common, channel, message: `${channel} moved at ${count(more, "later checkpoint")} too` }]
        : shown,
    ),
    ...(gone.length > 0 ? [{ ...common, message: `no longer recorded: ${listSome(gone)}` }] : []),
  ];
}

/** Whether the suite holds exactly the values that it should: all of them, in its format, or none. */
async function valuesAreCurrent({ suite }: Session, { scenario, rows }: Pin): Promise<boolean> {
  const [wanted = "", other = ""] = valuePaths(suite, scenario.id);
  if (suite.config.values === "none" || rows.length === 0) return !existsSync(wanted) && !existsSync(other);
  const values = new ValuesReader([wanted]);
  let whole = !existsSync(other);
  for (const [index, row] of rows.entries()) whole &&= (await values.views(index, row)).size === row.digests.size;
  await values.close();
  return whole;
}

export interface Planned {
  pin: Pin;
  change: Change;
  writesValues: boolean;
}

/** What pinning this would change in the suite, if anything. */
export async function planChange(session: Session, pin: Pin, engine: string): Promise<Planned | undefined> {
  const { id, input } = pin.scenario;
  const old = session.lock.entries.get(id);
  if (!old) return { pin, change: { scenario: id, change: "added" }, writesValues: true };
  const sameRows = old.rows.length === pin.rows.length && old.rows.every((row, i) => sameRow(row, pin.rows[i] as Row));
  const moved = sameRows ? [] : await whatMoved(session, pin, old.rows, engine);
  if (moved.length > 0) return { pin, change: { scenario: id, change: "moved", moved }, writesValues: true };
  const writesValues = !sameRows || !(await valuesAreCurrent(session, pin));
  const { version, isUnversioned } = session.suite.config;
  const sameHead = session.lock.single || (old.input === input && (old.version === version || isUnversioned(id)));
  if (!sameRows || !sameHead) return { pin, change: { scenario: id, change: "rewritten" }, writesValues };
  return writesValues ? { pin, change: { scenario: id, change: "values" }, writesValues } : undefined;
}
