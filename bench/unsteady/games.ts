// The games, none of which we wrote, and how each comes from its registry. games/NAME/ has our side of each suite.
import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export interface Game {
  language: "JavaScript" | "Python" | "Go" | "Rust";
  /** Its name in the registry, and the version. */
  from: [name: string, version: string];
  /** Files of this repository, by their place in the suite. */
  kit: Record<string, string>;
  /** Puts the game's source in `suite`. `scratch` is an empty folder. */
  fetch(from: Game["from"], suite: string, scratch: string): void;
}

export function run(cwd: string, program: string, ...args: string[]): string {
  return execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" });
}

/** Copies text files with plain line ends. The copies can be written to, though the originals may not be. */
function copySources(from: string, to: string, wanted: RegExp): void {
  for (const file of readdirSync(from, { recursive: true, encoding: "utf8" })) {
    if (!wanted.test(file) && !/^LICENSE/.test(file)) continue;
    mkdirSync(dirname(join(to, file)), { recursive: true });
    writeFileSync(join(to, file), readFileSync(join(from, file), "utf8").replaceAll("\r\n", "\n"));
  }
}

const npm = (from: Game["from"], wanted: RegExp): Game => ({
  language: "JavaScript",
  from,
  kit: { "kit.mjs": "dist/kit.js" },
  fetch([name, version], suite, scratch) {
    run(scratch, "tar", "xzf", run(scratch, "npm", "pack", "--silent", `${name}@${version}`).trim());
    copySources(join(scratch, "package"), join(suite, "game"), wanted);
    writeFileSync(join(suite, "game/package.json"), '{ "type": "commonjs" }\n');
  },
});

export const GAMES = {
  blocks: npm(["tetris-engine", "1.2.18"], /^dist\/.*\.js$/),
  crates: npm(["matter-js", "0.20.0"], /^src\/.*\.js$/),
  dominion: {
    language: "Python",
    from: ["pyminion", "0.4.0"],
    kit: { "kit.py": "adapters/kits/python/kit.py" },
    fetch([name, version], suite, scratch) {
      run(scratch, "python3", "-m", "pip", "install", "--no-deps", "--target", ".", `${name}==${version}`);
      copySources(join(scratch, name), join(suite, name), /\.py$/);
    },
  },
  snakes: {
    language: "Go",
    from: ["github.com/BattlesnakeOfficial/rules", "v1.2.3"],
    kit: { "kit/kit.go": "adapters/kits/go/kit/kit.go" },
    fetch([name, version], suite, scratch) {
      const { Dir } = JSON.parse(run(scratch, "go", "mod", "download", "-json", `${name}@${version}`));
      copySources(Dir, join(suite, "game"), /^(maps\/)?\w+(?<!_test)\.go$/);
      const engine = `module engine\n\ngo 1.22\n\nrequire ${name} ${version}\n\nreplace ${name} => ./game\n`;
      writeFileSync(join(suite, "go.mod"), engine);
      // Only its tests and its command line have dependencies.
      writeFileSync(join(suite, "game/go.mod"), `module ${name}\n\ngo 1.18\n`);
    },
  },
  wells: {
    language: "Rust",
    from: ["tetris_core", "0.2.1"],
    kit: { "kit.rs": "adapters/kits/rust/kit.rs", "Cargo.lock": "adapters/kits/rust/Cargo.lock" },
    fetch([name, version], suite, scratch) {
      run(scratch, "cargo", "init", "--lib", "--name", "scratch", "--vcs", "none");
      appendFileSync(join(scratch, "Cargo.toml"), `${name} = "=${version}"\n`);
      run(scratch, "cargo", "vendor");
      const game = join(suite, "game");
      copySources(join(scratch, "vendor", name), game, /^src\/.*\.rs$/);
      cpSync(join(scratch, "vendor", name, "Cargo.toml"), join(game, "Cargo.toml"));
      // What snapshot.rs needs.
      appendFileSync(join(game, "Cargo.toml"), 'serde = { version = "1", features = ["derive"] }\n');
      appendFileSync(join(game, "src/game.rs"), "\npub mod snapshot;\n");
      appendFileSync(join(game, "src/lib.rs"), "\npub use game::snapshot::Snapshot;\n");
      const parts = ["figure", "figure_type", "matrix", "utilities/geometry"].map((part) => `figure/${part}`);
      for (const part of ["board", "active_figure", ...parts]) {
        const path = join(game, `src/${part}.rs`);
        const derived = "#[derive(Debug, Clone, serde::Serialize, serde::Deserialize";
        writeFileSync(path, readFileSync(path, "utf8").replace(/#\[derive\(Debug(, Clone)?/g, derived));
      }
    },
  },
} satisfies Record<string, Game>;

export type GameName = keyof typeof GAMES;
