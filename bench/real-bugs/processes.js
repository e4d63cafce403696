import { spawn } from "node:child_process";

/**
 * Runs a command to its end, or until `seconds` have passed.
 * @param {string[]} command
 * @param {{ cwd?: string, env?: Record<string, string>, input?: string, seconds?: number }} options
 * @returns {Promise<{ status: number | null, late: boolean, stdout: string, stderr: string }>}
 */
export function run([program = "", ...words], { cwd, env, input = "", seconds = 600 } = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(program, words, { cwd, env: { ...process.env, ...env } });
    const timer = setTimeout(() => child.kill(), seconds * 1000);
    const output = { stdout: "", stderr: "" };
    for (const stream of /** @type {const} */ (["stdout", "stderr"])) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        if (output[stream].length < 50e6) output[stream] += text;
      });
    }
    // A program may end before it has read its input.
    child.stdin.on("error", () => {}).end(input);
    child.on("error", reject).on("close", (status) => {
      clearTimeout(timer);
      resolve({ status, late: child.killed, ...output });
    });
  });
}

/**
 * Maps in order, `jobs` at a time.
 * @template T, R
 * @param {T[]} items @param {number} jobs @param {(item: T) => Promise<R>} work
 */
export async function mapJobs(items, jobs, work) {
  /** @type {R[]} */
  const results = [];
  const queue = items.entries();
  const worker = async () => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: jobs }, worker));
  return results;
}
