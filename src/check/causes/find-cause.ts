import { byPattern } from "../../compare/fold-paths.js";
import type { Cause, CauseId } from "../../model/difference.js";
import type { Hint } from "../../model/evidence.js";
import type { Mismatch } from "../../model/finding.js";
import type { Detector } from "./evidence.js";
import { float32 } from "./float32.js";
import { keyName } from "./key-name.js";
import { lastBits } from "./last-bits.js";
import { nullVsAbsent } from "./null-vs-absent.js";
import { offByOneTick } from "./off-by-one-tick.js";
import { order } from "./order.js";
import { rngDraws } from "./rng-draws.js";
import { rounding } from "./rounding.js";
import { signedRemainder } from "./signed-remainder.js";
import { swapped } from "./swapped.js";
import { type } from "./type.js";
import { wraparound } from "./wraparound.js";

/** Where two detectors would both speak, the one whose evidence is less likely to be chance comes first. */
const DETECTORS: Record<CauseId, Detector> = {
  "null-vs-absent": nullVsAbsent,
  "key-name": keyName,
  type,
  wraparound,
  "last-bits": lastBits,
  float32,
  "signed-remainder": signedRemainder,
  "off-by-one-tick": offByOneTick,
  "rng-draws": rngDraws,
  order,
  swapped,
  rounding,
};

/** An earlier difference elsewhere cannot bring these about. It can bring about all the others. */
const SELF_EVIDENT: CauseId[] = ["null-vs-absent", "key-name", "type", "wraparound", "float32"];
/** Some fields among many do not fit these by chance. */
const TELLING_IN_PART: CauseId[] = [...SELF_EVIDENT, "last-bits", "signed-remainder"];

function firstThatFits(mismatch: Mismatch, ids: readonly CauseId[] | undefined): Cause | null {
  for (const [id, detect] of Object.entries(DETECTORS) as [CauseId, Detector][]) {
    const evidence = (ids?.includes(id) ?? true) && detect(mismatch);
    if (evidence) return { id, evidence };
  }
  return null;
}

/** What explains all the differences. */
export function findCause(mismatch: Mismatch, mayBeEffect = false): Cause | null {
  return mismatch.differences.length > 0 ? firstThatFits(mismatch, mayBeEffect ? SELF_EVIDENT : undefined) : null;
}

/** What explains all the differences of a pattern, where nothing explains all of the channel's. */
export function findHints(channel: string, mismatch: Mismatch, mayBeEffect: boolean): Hint[] {
  const hints = new Map<CauseId, Hint>();
  for (const [path, differences] of byPattern(mismatch.differences, (one) => [channel, ...one.path])) {
    const cause = firstThatFits({ ...mismatch, differences }, mayBeEffect ? SELF_EVIDENT : TELLING_IN_PART);
    if (cause && !hints.get(cause.id)?.paths.push(path)) hints.set(cause.id, { ...cause, paths: [path] });
  }
  return [...hints.values()].map((hint) => ({ ...hint, paths: hint.paths.slice(0, 20) }));
}
