import type { Allowances } from "../compare/compare-view.js";
import { withCauses } from "../explain/with-causes.js";
import type { Comparison } from "../judge/judge.js";
import type { Finding } from "../model/finding.js";
import type { Script } from "../model/scenario.js";
import { type CheckId, REQUIREMENTS } from "../selftest/requirements.js";

/** What kind of divergence a play has. Two finds of one kind count as the same. */
export interface Kind {
  /** The finding's kind, or `selftest` for a broken law. */
  what: string;
  /** A fault of the first engine is a find too, and never the same one as a fault of the second. */
  ofFirstEngine: boolean;
  /** A path with no indices, or the op where there is no path. */
  where: string;
}

export const keyOfKind = ({ what, ofFirstEngine, where }: Kind): string =>
  `${ofFirstEngine ? "first-engine " : ""}${what} ${where}`;

/** Where a play first went wrong. */
export interface Divergence {
  finding: Finding;
  /** One for each field that differs, by its key. The first is the one that it goes by. */
  kinds: Map<string, Kind>;
  /** The determinism law that was being tried, with one engine. */
  law?: CheckId;
  allowances: Allowances;
}

export function mainKind({ kinds }: Divergence): Kind {
  return kinds.values().next().value as Kind;
}

function placesOf({ commands }: Script, finding: Finding): string[] {
  const paths = (finding.differences ?? []).map(({ path }) => path.replace(/\/\d+(?=\/|$)/g, "/*"));
  const command = commands[finding.command ?? -1];
  return paths.length > 0 ? paths : [command?.kind === "engine" ? command.op : (command?.kind ?? "start")];
}

export function divergenceOf(
  { scenario, engines, allowances }: Comparison,
  findings: Finding[],
  broken?: { law: CheckId; check: CheckId; sent: string },
): Divergence {
  const first = { ...(withCauses(findings)[0] as Finding), mismatch: undefined };
  const ofFirstEngine = !broken && engines.expected !== undefined && first.engine !== engines.actual.name;
  const kinds = findings
    .filter(({ engine }) => engine === first.engine)
    .flatMap((finding) =>
      placesOf(scenario, finding).map((where) => ({ what: broken ? "selftest" : finding.kind, ofFirstEngine, where })),
    );
  const finding: Finding = broken
    ? {
        ...first,
        kind: "selftest",
        check: broken.check,
        sent: broken.sent,
        fix: REQUIREMENTS[broken.check].fix,
        cause: null,
        rank: undefined,
      }
    : first;
  return { finding, kinds: new Map(kinds.map((kind) => [keyOfKind(kind), kind])), law: broken?.law, allowances };
}
