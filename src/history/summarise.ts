import { channelsOf, sameRow } from "../compare/compare-checkpoints.js";
import { diffValues } from "../compare/diff-values.js";
import { reportedDifference } from "../compare/difference-list.js";
import { byPattern } from "../compare/fold-paths.js";
import { canonicalJson } from "../json/canonical-json.js";
import { child, isObject, type JsonObject } from "../json/json.js";
import { OUTCOMES } from "../model/channel-rules.js";
import type { FieldDifference } from "../model/finding.js";
import type { DifferenceAt, FieldChange, LockSummary } from "../model/lock-summary.js";
import type { Outcome, PinnedCheckpoint, Row, Views } from "../model/observation.js";
import { byText, clip } from "../model/words.js";
import { inParallel } from "../play/in-parallel.js";
import { outcomeText } from "../play/outcomes.js";
import type { Lock } from "../suite/lock.js";
import type { Suite } from "../suite/suite.js";
import { ValuesReader, valuePaths } from "../suite/values-reader.js";
import type { Gate } from "./gate.js";

const [MAX_FIELDS, MAX_PLACES] = [200, 20];

/** One scenario's rows in a lock, and where their values may be. */
export interface Stored {
  rows: readonly Row[];
  paths: string[];
}

export interface StoredPair {
  scenario: string;
  was?: Stored;
  now?: Stored;
}

type Moved = FieldDifference & Pick<FieldChange, "kind"> & Pick<DifferenceAt, "outcome">;

/** A difference in `$outcomes`, told of its command. Where that has turned from accepted to refused, the rest only follows. */
function ofOutcome(moved: Moved, before: Views, after: Views): Moved[] {
  const [channel, index = "", member] = moved.path;
  const [was, now] = [before, after].map((views) => child(views.get(OUTCOMES), index));
  if (channel !== OUTCOMES || !isObject(was) || !isObject(now) || was.op !== now.op) return [moved];
  if (was.ok !== now.ok && member !== "ok") return [];
  const told = (outcome: JsonObject): string =>
    outcomeText(outcome as Outcome) +
    (outcome.value === undefined ? "" : ` with the value ${clip(canonicalJson(outcome.value), 60)}`);
  return [{ ...moved, outcome: `\`${now.op}\` at tick ${now.tick}: ${told(was)}, now ${told(now)}` }];
}

function kindOf({ expected, actual }: FieldDifference): FieldChange["kind"] {
  return expected === undefined ? "added" : actual === undefined ? "removed" : "changed";
}

/** All that differs between two rows, with the channel as the first step of each path. */
async function movedBetween(was: PinnedCheckpoint, now: PinnedCheckpoint, gate: Gate): Promise<Moved[]> {
  const [before, after, moved] = [await was.load(), await now.load(), [] as Moved[]];
  const isStored = (channel: string): boolean =>
    before.has(channel) === was.digests.has(channel) && after.has(channel) === now.digests.has(channel);
  const channels = channelsOf(was, now).filter(
    (channel) => was.digests.get(channel) !== now.digests.get(channel) || gate.renamesIn(channel),
  );
  for (const channel of channels.filter((one) => !isStored(one)))
    moved.push({ path: [channel], kind: "unknown", expected: undefined, actual: undefined });
  const byChannel = (views: Views): JsonObject =>
    Object.fromEntries([...views].filter(([channel]) => channels.includes(channel) && isStored(channel)));
  diffValues(
    gate.renamed(byChannel(before)),
    byChannel(after),
    (difference) => moved.push(...ofOutcome({ ...difference, kind: kindOf(difference) }, before, after)),
    (path, sameLength) => !sameLength && !gate.reachesInto(path),
  );
  return moved;
}

/** What has moved in one scenario, each pattern as a change of that scenario alone. */
async function summariseScenario({ scenario, was, now }: StoredPair, gate: Gate): Promise<LockSummary> {
  if (!was || !now)
    return { fields: [], checkpoints: 0, identical: 0, unpaired: [{ scenario, change: was ? "removed" : "added" }] };
  const indexes = new Map(now.rows.map(({ label }, index) => [label, index]));
  const [before, after, fields] = [
    new ValuesReader(was.paths),
    new ValuesReader(now.paths),
    new Map<string, FieldChange>(),
  ];
  let [checkpoints, identical] = [0, 0];
  for (const [oldIndex, oldRow] of was.rows.entries()) {
    const [index = -1, { label }] = [indexes.get(oldRow.label), oldRow];
    const row = now.rows[index];
    if (!row) continue;
    checkpoints++;
    const moved =
      sameRow(oldRow, row) && ![...row.digests.keys()].some((channel) => gate.renamesIn(channel))
        ? []
        : await movedBetween(before.checkpoint(oldIndex, oldRow), after.checkpoint(index, row), gate);
    if (moved.length === 0) identical++;
    for (const [path, alike] of byPattern(moved, (one) => one.path)) {
      for (const kind of new Set(alike.map((one) => one.kind))) {
        const own = alike.filter((one) => one.kind === kind);
        const unallowed = own.find((one) => gate.isSet && (kind === "unknown" || !gate.allows(one.path)));
        const shown = unallowed ?? (own[0] as Moved);
        const last = { label, ...reportedDifference([], shown), outcome: shown.outcome };
        const earlier = fields.get(`${kind} ${path}`);
        const place = {
          scenario,
          checkpoints: (earlier?.checkpoints ?? 0) + 1,
          first: earlier?.where[0]?.first ?? last,
          last,
        };
        const refused = earlier?.refused ?? (unallowed && true);
        fields.set(`${kind} ${path}`, {
          path,
          kind,
          scenarios: 1,
          after: earlier?.after ?? index,
          checkpoints: place.checkpoints,
          where: [place],
          refused,
        });
      }
    }
  }
  await Promise.all([before.close(), after.close()]);
  const oldLabels = new Set(was.rows.map(({ label }) => label));
  const unpaired = [
    { scenario, change: "removed" as const, labels: [...oldLabels].filter((label) => !indexes.has(label)) },
    { scenario, change: "added" as const, labels: [...indexes.keys()].filter((label) => !oldLabels.has(label)) },
  ];
  return {
    fields: [...fields.values()],
    checkpoints,
    identical,
    unpaired: unpaired.filter(({ labels }) => labels.length > 0),
  };
}

/** What has moved between two locks, by field pattern. What the gate refuses comes first, and then what moved first. */
export async function summarise(pairs: readonly StoredPair[], gate: Gate): Promise<LockSummary> {
  const parts = await inParallel(pairs, 4, (pair) => summariseScenario(pair, gate));
  const joined = new Map<string, FieldChange>();
  for (const field of parts.flatMap(({ fields }) => fields)) {
    const {
      scenarios = 0,
      checkpoints = 0,
      where = [],
      refused,
      after = Number.POSITIVE_INFINITY,
    } = joined.get(`${field.kind} ${field.path}`) ?? {};
    joined.set(`${field.kind} ${field.path}`, {
      ...field,
      scenarios: scenarios + 1,
      checkpoints: checkpoints + field.checkpoints,
      after: Math.min(after, field.after ?? 0),
      where: ((field.after ?? 0) < after ? [...field.where, ...where] : [...where, ...field.where]).slice(
        0,
        MAX_PLACES,
      ),
      refused: refused ?? field.refused,
    });
  }
  const fields = [...joined.values()].sort(
    (a, b) => Number(!a.refused) - Number(!b.refused) || (a.after ?? 0) - (b.after ?? 0) || byText(a.path, b.path),
  );
  return {
    fields: fields.slice(0, MAX_FIELDS),
    omitted: fields.length > MAX_FIELDS ? fields.length - MAX_FIELDS : undefined,
    checkpoints: parts.reduce((sum, part) => sum + part.checkpoints, 0),
    identical: parts.reduce((sum, part) => sum + part.identical, 0),
    unpaired: parts.flatMap(({ unpaired }) => unpaired),
    renames: gate.renames,
  };
}

export function storedIn(suite: Pick<Suite, "folder" | "config">, lock: Lock, id: string): Stored | undefined {
  const entry = lock.entries.get(id);
  return entry && { rows: entry.rows, paths: valuePaths(suite, id) };
}
