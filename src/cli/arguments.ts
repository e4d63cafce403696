// What must be done to the typed words before yargs reads them.
import { HarnessError } from "../model/harness-error.js";
import { SWITCHES } from "./flags.js";

/** yargs reads every value of a switch but `true` as off, so `--no-skips=1` would let skips pass. */
export function withPlainSwitches(args: string[]): string[] {
  return args.map((word) => {
    const [, name = "", value = ""] = /^--([\w-]+)=(.*)$/s.exec(word) ?? [];
    if (!SWITCHES.has(name.replace(/[A-Z]/g, "-$&").toLowerCase())) return word;
    if (/^(1|true|yes|on)$/i.test(value)) return `--${name}=true`;
    if (/^(0|false|no|off)$/i.test(value)) return `--${name}=false`;
    throw new HarnessError(`--${name} takes no value, or true or false, and not "${value}".`);
  });
}

/** yargs sets aside the words after `--`. They join the command's list of scenarios or files, or are refused. */
export function takeWordsAfterDashes(args: Record<string, unknown>): void {
  const words = ((args["--"] ?? []) as unknown[]).map(String);
  if (words.length === 0) return;
  const list = ["scenarios", "files"].find((name) => Array.isArray(args[name]));
  if (!list) throw new HarnessError(`This command takes nothing after --, but was given "${words[0]}".`);
  args[list] = [...(args[list] as string[]), ...words];
}
