// Makes each game's suite and each plant's copy of it, and keeps them until what they were made from changes.
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { GAMES, type Game, type GameName, run } from "./games.js";
import type { Plant } from "./plants.js";

export interface Truth {
  file: string;
  function: string;
  lines: number[];
}

const ours = (game: GameName) => join("bench/unsteady/games", game);
const read = (...path: string[]) => readFileSync(join(...path), "utf8");

function stampOf(game: GameName, edits: Plant["edits"]): string {
  const { from, kit } = GAMES[game];
  const entries = readdirSync(ours(game), { recursive: true, withFileTypes: true });
  const own = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  const texts = [...own.sort(), ...Object.values(kit), "bench/unsteady/games.ts"].map((path) => read(path));
  return createHash("sha256")
    .update(JSON.stringify([from, texts, edits]))
    .digest("hex");
}

/** Fills and builds the suite, unless it has that stamp. */
function kept(suite: string, game: GameName, stamp: string, fill: () => void): string {
  const stampFile = `${suite}.stamp`;
  if (existsSync(suite) && existsSync(stampFile) && read(stampFile) === stamp) return suite;
  for (const path of [stampFile, suite]) rmSync(path, { recursive: true, force: true });
  mkdirSync(suite, { recursive: true });
  fill();
  const { build } = JSON.parse(read(suite, "harness.json")).engines[game];
  if (build) run(suite, "sh", "-c", build);
  writeFileSync(stampFile, stamp);
  return suite;
}

export function soundSuite(folder: string, name: GameName): string {
  const [suite, game]: [string, Game] = [join(folder, "suites", name), GAMES[name]];
  return kept(suite, name, stampOf(name, []), () => {
    const scratch = mkdtempSync(join(tmpdir(), "harness-fetch-"));
    try {
      game.fetch(game.from, suite, scratch);
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
    cpSync(ours(name), suite, { recursive: true });
    for (const [to, from] of Object.entries(game.kit)) cpSync(from, join(suite, to));
  });
}

/** The text before and after the only `part`. */
function around(suite: string, file: string, part: string): [string, string] {
  const pieces = read(suite, file).split(part);
  if (pieces.length !== 2) throw new Error(`${join(suite, file)} has this ${pieces.length - 1} times: ${part}`);
  return pieces as [string, string];
}

export function plantedSuite(folder: string, name: string, { game, edits }: Plant): string {
  const [suite, sound] = [join(folder, "suites", name), soundSuite(folder, game)];
  return kept(suite, game, stampOf(game, edits), () => {
    // With their times, so that only the edited files are built again.
    cpSync(sound, suite, {
      recursive: true,
      preserveTimestamps: true,
      filter: (path) => !path.endsWith("__pycache__"),
    });
    for (const [file, find, replacement] of edits) {
      writeFileSync(join(suite, file), around(suite, file, find).join(replacement));
    }
  });
}

export function truthOf(suite: string, { truth }: Plant): Truth[] {
  return truth.map(([file, name, ...texts]) => ({
    file,
    function: name,
    lines: texts.map((text) => around(suite, file, text)[0].split("\n").length),
  }));
}
