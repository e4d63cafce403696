import { compareChannel, differingChannels, sameRow, viewsOf } from "../compare/compare-checkpoints.js";
import { excerpts } from "../compare/difference-list.js";
import { canonicalJson } from "../json/canonical-json.js";
import type { Json } from "../json/json.js";
import { fromPointer, valueAt } from "../json/pointer.js";
import { allowancesOf, knownEntries } from "../judge/allowances.js";
import type { Comparison } from "../judge/judge.js";
import type { Drift, DriftPoint } from "../model/evidence.js";
import type { Finding } from "../model/finding.js";
import type { Checkpoint, Views } from "../model/observation.js";
import type { Facts } from "../model/report.js";
import { lockAsEngine } from "../play/engine.js";
import { labelsOf, planOf } from "../play/plan.js";
import { spread } from "../play/plan-edits.js";
import { playTogether } from "../play/play-together.js";
import type { Session } from "../play/session.js";
import { valuePaths } from "../suite/values-reader.js";
import { groupFaults } from "./faults.js";

const [MAX_FAULTS, MAX_POINTS, MAX_VALUE_LENGTH] = [12, 200, 60];

/** Both sides' values at a point. A long one is cut around where it differs from the other. */
export function driftValues(
  expected: Json | undefined,
  actual: Json | undefined,
): Pick<DriftPoint, "expected" | "actual"> {
  const isShort = (value: Json | undefined): boolean => typeof value !== "object" && typeof value !== "string";
  const [a = "", b = ""] = [expected, actual].map((value) =>
    typeof value === "string" ? value : canonicalJson(value ?? null),
  );
  const [wanted, given] = excerpts(a, b, MAX_VALUE_LENGTH);
  return { expected: isShort(expected) ? expected : wanted, actual: isShort(actual) ? actual : given };
}

/** The field to follow: one that can be plotted, if there is one. */
function rootPathOf({ differences = [] }: Finding): string | undefined {
  return (differences.find(({ expected }) => typeof expected === "number") ?? differences[0])?.path;
}

function driftPoint(path: string, expected: Views, actual: Checkpoint, differing: number): DriftPoint {
  const [channel = "", ...below] = fromPointer(path);
  const [wanted, given] = [expected, actual.values().views].map((views) => valueAt(views.get(channel), below));
  return { label: actual.label, tick: actual.at.tick, ...driftValues(wanted, given), differing };
}

/** Plays a scenario once more, to follow one field over its checkpoints. Nothing, where the expected values are not stored. */
async function driftOf(comparison: Comparison, root: Finding): Promise<Drift | undefined> {
  const { scenario, engines, allowances } = comparison;
  const [path, { label }] = [rootPathOf(root), root];
  if (path === undefined) return undefined;
  const labels = labelsOf(scenario);
  const first = labels.indexOf(label ?? "") + 1;
  const wanted = new Set([1, first - 1, first, first + 1, ...spread(0, labels.length, MAX_POINTS)]);
  const points: DriftPoint[] = [];
  let reached = 0;
  for await (const together of playTogether(engines, () => planOf(scenario), { fresh: true })) {
    const [expected, actual] = [together.expected?.next, together.actual.next];
    if (actual?.kind !== "checkpoint" || !expected || expected.kind === "outcome" || !wanted.has(++reached)) continue;
    let differing = 0;
    for (const channel of differingChannels(expected, actual)) {
      const compared = await compareChannel(channel, expected, actual, allowances);
      if (!compared) return undefined;
      differing += compared.unexcused.total;
    }
    points.push(driftPoint(path, await viewsOf(sameRow(expected, actual) ? actual : expected), actual, differing));
  }
  return { path, points, of: labels.length };
}

/** The report, with the drift of each of its first faults. */
export async function withDrift<R extends Facts>(session: Session, report: R): Promise<R> {
  const { suite, lock } = session;
  const findings = [...report.findings];
  for (const {
    findings: [lead = 0],
    engine,
  } of groupFaults(report).slice(0, MAX_FAULTS)) {
    const root = findings[lead];
    const scenario = suite.scenarios.find(({ id }) => id === root?.scenario);
    if (root?.kind !== "view" || !scenario) continue;
    const { id } = scenario;
    const expected =
      report.against === undefined
        ? lockAsEngine(lock.entries.get(id)?.rows ?? [], valuePaths(suite, id))
        : session.engine(report.against);
    const engines = { expected, actual: session.engine(engine) };
    const allowances = allowancesOf(suite, id, engines, knownEntries(suite, id, engine));
    findings[lead] = { ...root, drift: await driftOf({ scenario, engines, allowances }, root) };
  }
  return { ...report, findings };
}
