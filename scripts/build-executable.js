// Writes dist/harness: this Node with the package inside, by Node's own single-executable support.
import { execFileSync, execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serialize } from "node:v8";
import { gzipSync } from "node:zlib";

const { inject } = createRequire(import.meta.url)("postject");
const target = process.argv[2] ?? (process.platform === "win32" ? "dist/harness.exe" : "dist/harness");
const work = mkdtempSync(join(tmpdir(), "harness-executable-"));

const listed = JSON.parse(
  execSync("npm pack --dry-run --json --ignore-scripts", { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] }),
);
/** @type {string[]} */
const names = Object.values(listed)[0].files.map((/** @type {{ path: string }} */ { path }) => path);
const files = new Map(
  names.filter((name) => !name.startsWith("dist/types/")).map((name) => [name, readFileSync(name)]),
);
// The embedded script itself may not import a file.
files.set("start.cjs", Buffer.from('import(require("node:url").pathToFileURL(process.argv[1]));\n'));
const packed = gzipSync(serialize(files));
const assets = { files: join(work, "files"), digest: join(work, "digest") };
writeFileSync(assets.files, packed);
writeFileSync(assets.digest, createHash("sha256").update(packed).digest("hex").slice(0, 16));
const config = {
  main: "scripts/launcher.cjs",
  output: join(work, "blob"),
  disableExperimentalSEAWarning: true,
  assets,
};
writeFileSync(join(work, "config.json"), JSON.stringify(config));
execFileSync(process.execPath, ["--experimental-sea-config", join(work, "config.json")]);

rmSync(target, { force: true });
copyFileSync(process.execPath, target);
const isMac = process.platform === "darwin";
if (isMac) execFileSync("codesign", ["--remove-signature", target]);
await inject(target, "NODE_SEA_BLOB", readFileSync(config.output), {
  sentinelFuse: "NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2",
  machoSegmentName: "NODE_SEA",
});
if (isMac) execFileSync("codesign", ["--sign", "-", target]);
rmSync(work, { recursive: true });
console.log(`Wrote ${target}.`);
