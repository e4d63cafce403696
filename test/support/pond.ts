import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Project, ROOT } from "./harness.js";
import { scenario, tick } from "./suites.js";

const SOURCE = readFileSync(join(ROOT, "test/support/pond.py"), "utf8");

/** The line of pond.py that holds a text. */
export const pondLine = (text: string) => SOURCE.split("\n").findIndex((line) => line.includes(text)) + 1;

const withFault = (fault: string) =>
  SOURCE.replace(/FAULT == "(.*?)"/g, (_, name) => (name === fault ? "True" : "False"));

/** A suite whose engine `port` has one of the faults of pond.py, and whose reference has none. */
export function pond(fault: string) {
  return new Project({
    "pond.py": withFault(fault),
    "sound/pond.py": withFault(""),
    "harness.json": { engines: { ref: "python3 sound/pond.py", port: "python3 pond.py" }, reference: "ref" },
    "scenarios/summer.json": scenario([{ op: "splash" }, tick(120), { op: "reload" }, tick(80)], {
      checkpointEvery: 50,
    }),
  });
}
