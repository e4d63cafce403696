import { spawn } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, expect } from "vitest";
import type { SavedReport as Report } from "../../src/model/report.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(ROOT, "dist/cli.js");

const folders: string[] = [];
afterAll(() => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}, 300_000);

/** A temporary folder to run the real binary in. Its name has a space, as users' folders do. */
export class Project {
  readonly dir = realpathSync(mkdtempSync(join(tmpdir(), "harness test-")));

  constructor(files: Record<string, unknown> = {}) {
    folders.push(this.dir);
    this.write(files);
  }

  path(name: string) {
    return join(this.dir, name);
  }

  /** Strings and buffers are written as they are, and anything else as indented JSON. */
  write(files: Record<string, unknown>) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      const isRaw = typeof content === "string" || Buffer.isBuffer(content);
      writeFileSync(this.path(name), isRaw ? content : JSON.stringify(content, null, 2));
    }
    return this;
  }

  /** Copies files and folders of the repository, under the same names. */
  copy(...names: string[]) {
    for (const name of names) cpSync(join(ROOT, name), this.path(name), { recursive: true });
    return this;
  }

  read(name: string) {
    return readFileSync(this.path(name), "utf8");
  }

  json(name: string) {
    return JSON.parse(this.read(name));
  }

  replace(name: string, old: string, replacement: string) {
    expect(this.read(name)).toContain(old);
    return this.write({ [name]: this.read(name).replace(old, replacement) });
  }

  start(args: string[], env: Record<string, string> = {}) {
    const child = spawn(process.execPath, [CLI, ...args], { cwd: this.dir, env: { ...process.env, ...env } });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text) => {
        output[name] += text;
      });
    }
    const done = new Promise<{ code: number | null; stdout: string; stderr: string; out: string }>((resolve) =>
      child.on("close", (code) => resolve({ code, ...output, out: output.stdout + output.stderr })),
    );
    return { child, output, done };
  }

  async harness(...args: string[]) {
    const result = await this.start(args).done;
    expect(result.stderr).not.toContain("Internal error");
    return result;
  }

  /** Runs a command that must exit 0. */
  async ok(...args: string[]) {
    const result = await this.harness(...args);
    expect(result.code, result.out).toBe(0);
    return result;
  }

  /** Runs a command with a JSON report. */
  async report(...args: string[]) {
    rmSync(this.path("report.json"), { force: true });
    const result = await this.harness(...args, "--report", "report.json");
    expect(result.stderr).toBe("");
    const report: Report = this.json("report.json");
    return { ...result, report, findings: report.findings };
  }
}
