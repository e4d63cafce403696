import { note } from "../../kits/typescript/kit.js";
import type { Tower } from "./model.js";

/** Draws a number in [0, 1) from the tower's Mulberry32 stream. */
export function random(tower: Tower): number {
  tower.rng = (tower.rng + 0x6d2b79f5) >>> 0;
  let bits = Math.imul(tower.rng ^ (tower.rng >>> 15), tower.rng | 1);
  bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
  bits = (bits ^ (bits >>> 14)) >>> 0;
  note("draw", bits);
  return bits / 2 ** 32;
}
