import { patternsOf } from "../check/faults.js";
import { type CheckId, REQUIREMENTS } from "../check/laws/requirements.js";
import { withCauses } from "../check/with-causes.js";
import type { Allowances } from "../compare/compare-view.js";
import type { Comparison } from "../judge/judge.js";
import type { Finding } from "../model/finding.js";
import type { Script } from "../model/scenario.js";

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
  /** All that differs there, the same one first. */
  findings: Finding[];
  /** One for each field that differs, by its key. The first is the one that it goes by. */
  kinds: Map<string, Kind>;
  /** The determinism law that was being tried, with one engine. */
  law?: CheckId;
  allowances: Allowances;
}

export function mainKind({ kinds }: Divergence): Kind {
  return kinds.values().next().value as Kind;
}

function placesOf({ start, commands }: Script, finding: Finding): string[] {
  const paths = patternsOf(finding);
  const command = commands[finding.command ?? -1];
  const step = command?.kind === "engine" ? command.op : (command?.kind ?? "start");
  // A shrunk save must break its loader in the same way, and not merely break it.
  return paths.length > 0
    ? paths
    : [
        start.fixture && finding.kind === "protocol"
          ? `${step} ${finding.message.split("\n")[0]?.replace(/^.*error -?\d+: |\d+/g, "")}`
          : step,
      ];
}

export function divergenceOf(
  { scenario, engines, allowances }: Comparison,
  findings: Finding[],
  broken?: { law: CheckId; check: CheckId; sent: string },
): Divergence {
  // An event only tells of what the state shows.
  const told = withCauses(findings).map((one) => ({ ...one, mismatch: undefined }) as Finding);
  const isTelling = (one: Finding): boolean =>
    one.channel !== "events" && one.at?.move === told[0]?.at?.move && one.engine === told[0]?.engine;
  const first = (broken ? undefined : told.find(isTelling)) ?? (told[0] as Finding);
  const ofFirstEngine = !broken && engines.expected !== undefined && first.engine !== engines.actual.name;
  const others = broken ? [] : told.filter((one) => one !== first);
  const kinds = [first, ...told]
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
  return {
    finding,
    findings: [finding, ...others],
    kinds: new Map(kinds.map((kind) => [keyOfKind(kind), kind])),
    law: broken?.law,
    allowances,
  };
}
