import { spawnSync } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";

/** @typedef {{ command: string[], stdin?: string, status?: number }} Job */

export const MACHINE = `Node ${process.version}, ${process.platform} ${process.arch}, ${availableParallelism()} cores of ${cpus()[0]?.model}`;

/**
 * @param {number[]} values
 * @returns {number}
 */
export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

/**
 * Runs a whole process, which must exit with the job's status, with its output discarded.
 * @param {Job} job
 * @returns {{ ms: number, stderr: string }}
 */
export function runJob({ command: [program = "", ...args], stdin, status: wanted = 0 }) {
  const input = stdin === undefined ? "ignore" : openSync(stdin, "r");
  const began = performance.now();
  const { status, stderr } = spawnSync(program, args, {
    stdio: [input, "ignore", "pipe"],
    encoding: "utf8",
    env: { ...process.env, CI: "" },
  });
  const ms = performance.now() - began;
  if (input !== "ignore") closeSync(input);
  if (status !== wanted) throw new Error(`${[program, ...args].join(" ")} exited with ${status}:\n${stderr}`);
  return { ms, stderr };
}

/**
 * The median milliseconds of two jobs. They take turns, so that a busy moment slows both alike.
 * @param {Job} a
 * @param {Job} b
 * @param {number} rounds
 * @returns {[number, number]}
 */
export function sideBySide(a, b, rounds) {
  const times = Array.from({ length: rounds }, () => ({ a: runJob(a).ms, b: runJob(b).ms }));
  return [median(times.map((time) => time.a)), median(times.map((time) => time.b))];
}

/**
 * What a Node process has used as it exits. The CPU time of its children is read from /proc, so this needs Linux.
 * @param {Job} job
 * @returns {{ megabytes: number, ownMs: number, childrenMs: number }}
 */
export function usage({ command: [node = "", ...args], status }) {
  const probe = `import { readFileSync } from "node:fs";
    process.on("exit", () => {
      const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
      const [user, system] = readFileSync("/proc/self/stat", "utf8").split(") ")[1].split(" ").slice(13, 15);
      const childrenMs = 10 * (Number(user) + Number(system));
      console.error(JSON.stringify({ megabytes: maxRSS / 1024, ownMs: (userCPUTime + systemCPUTime) / 1000, childrenMs }));
    });`;
  const { stderr } = runJob({
    command: [node, "--import", `data:text/javascript,${encodeURIComponent(probe)}`, ...args],
    status,
  });
  return JSON.parse(stderr.trim().split("\n").at(-1) ?? "");
}
