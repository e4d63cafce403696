import { delimiter } from "node:path";
import { shipped } from "../transport/shipped.js";

/** What makes a Python process load the harness's hooks as it starts. */
export function pythonHooks(env: Record<string, string> | undefined): { PYTHONPATH: string } {
  const hooks = shipped("adapters/hooks/python");
  const others = (env?.PYTHONPATH ?? process.env.PYTHONPATH ?? "")
    .split(delimiter)
    .filter((path) => path && path !== hooks);
  return { PYTHONPATH: [hooks, ...others].join(delimiter) };
}
