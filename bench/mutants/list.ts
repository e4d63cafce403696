// The mutants that passed the screening.
import { readFileSync, writeFileSync } from "node:fs";
import type { Mutant } from "./generate.js";

const FILE = "bench/mutants/list.json";

export interface Listed extends Mutant {
  id: string;
  half: "tune" | "held-out";
}

export function readList(): Listed[] {
  return JSON.parse(readFileSync(FILE, "utf8"));
}

export function writeList(list: Listed[]): void {
  writeFileSync(FILE, `[\n${list.map((mutant) => `  ${JSON.stringify(mutant)}`).join(",\n")}\n]\n`);
}
