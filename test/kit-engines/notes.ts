import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Request } from "./wire.js";

export interface Note {
  name: string;
  value: unknown;
  at: string[];
}

export const NOTES_ON: Request = ["notes", { on: true }];
export const NOTES_OFF: Request = ["notes", { on: false }];

/** Mulberry32's first outputs from the seed 1. */
export const DRAWS = [2693262067, 11749833, 2265367787];

/** The source text at each of a note's places. */
export function linesAt({ at }: Note, folder: string) {
  return at.map((place) => {
    const [, file = "", line] = /^(.+):(\d+)$/.exec(place) ?? [];
    const path = file.startsWith("file:") ? fileURLToPath(file) : resolve(folder, file);
    return readFileSync(path, "utf8").split("\n")[Number(line) - 1];
  });
}
