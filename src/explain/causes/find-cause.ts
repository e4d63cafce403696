import type { Cause, CauseId, Mismatch } from "../../model/finding.js";
import type { Detector } from "./evidence.js";
import { float32 } from "./float32.js";
import { keyName } from "./key-name.js";
import { lastBits } from "./last-bits.js";
import { nullVsAbsent } from "./null-vs-absent.js";
import { offByOneTick } from "./off-by-one-tick.js";
import { order } from "./order.js";
import { rngDraws } from "./rng-draws.js";
import { rounding } from "./rounding.js";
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
  "off-by-one-tick": offByOneTick,
  "rng-draws": rngDraws,
  order,
  swapped,
  rounding,
};

export function findCause(mismatch: Mismatch): Cause | null {
  if (mismatch.differences.length === 0) return null;
  for (const [id, detect] of Object.entries(DETECTORS)) {
    const evidence = detect(mismatch);
    if (evidence) return { id: id as CauseId, evidence };
  }
  return null;
}

/** An earlier difference elsewhere cannot bring these about. It can bring about all the others. */
const SELF_EVIDENT: CauseId[] = ["null-vs-absent", "key-name", "type", "wraparound", "float32"];

export function mayBeKnockOn({ id }: Cause): boolean {
  return !SELF_EVIDENT.includes(id);
}
