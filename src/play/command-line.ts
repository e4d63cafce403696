import { asRevision } from "../engines/revisions.js";
import { shellWord } from "../transport/platform.js";
import type { Session } from "./session.js";

/** yargs would read `help` as a call for help, and `-x` as a flag. A scenario's path names it as well as its id. */
const asArgument = (id: string): string => (id === "help" || id.startsWith("-") ? `scenarios/${id}.json` : id);

/** A command for the user to type, with the flags of this one that it needs. */
export function commandLine(
  session: Session,
  words: readonly string[],
  engines: readonly string[],
  more: readonly string[] = [],
): string {
  const { suite, timeout, every } = session.options;
  const flags = engines.flatMap((engine) => (engine.startsWith("-") ? `--engine=${engine}` : ["--engine", engine]));
  if (suite !== undefined) flags.push("--suite", suite);
  if (engines.some((engine) => asRevision(engine, session.suite.config)))
    for (const path of session.options.with ?? []) flags.push("--with", path);
  if (timeout !== undefined) flags.push("--timeout", String(timeout));
  if (every !== undefined && /^(diff|explain|selftest)$/.test(words[0] ?? "")) flags.push("--every", String(every));
  return ["harness", ...words.map(asArgument), ...flags, ...more].map(shellWord).join(" ");
}
