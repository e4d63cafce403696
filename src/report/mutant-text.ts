import { indexBy } from "../model/index-by.js";
import { lineAfter, type Mutant, type Patch } from "../model/mutant.js";
import { count } from "../model/words.js";

/** The mutants of one function that the suite does not notice. */
export interface MissedText {
  heading: string;
  lines: string[];
}

/** A boundary or a number that is one off is often harmless. Another operator seldom is. */
const weightOf = ({ from }: Mutant): number => (/^([<>]=?|\d.*)$/.test(from) ? 1 : 3);

/** By function, the likeliest to matter first. */
export function missedTexts(mutants: readonly Mutant[], status: "survived" | "not-run"): MissedText[] {
  const byFunction = indexBy(mutants, (one) => (one.status === status ? [`${one.file} ${one.function}`] : []));
  const weight = (own: Mutant[]): number => own.reduce((sum, one) => sum + weightOf(one), 0);
  return [...byFunction.values()]
    .sort((a, b) => weight(b) - weight(a))
    .map((own) => {
      const { file, function: name } = own[0] as Mutant;
      const lines = [...indexBy(own, ({ line }) => [String(line)])].flatMap(([line, alike]) => [
        `${line.padStart(5)} - ${alike[0]?.text?.trim()}`,
        ...(status === "survived" ? alike.map((one) => `      + ${lineAfter(one).trim()}`) : []),
      ]);
      return { heading: `${file}${name ? ` in ${name}` : ""}: ${count(own.length, "mutant")}`, lines };
    });
}

export const MISSED_HEADINGS = [
  [
    "survived",
    "Mutants that ran and moved no view",
    "Each needs a scenario that tells the two apart, or a field in a view.",
  ],
  [
    "not-run",
    "Mutants that never run",
    "Each needs a scenario that reaches its line. `harness fuzz --grow` writes some.",
  ],
] as const;

export function mutantsLine(mutants: readonly Mutant[]): string {
  const [caught, survived, notRun, noBuild] = ["caught", "survived", "not-run", "no-build"].map(
    (one) => mutants.filter(({ status }) => status === one).length,
  );
  return `${count(mutants.length, "mutant")}: ${caught} caught, ${survived} survived, ${notRun} never run${noBuild ? `, ${noBuild} not built` : ""}.`;
}

/** As `git apply` and `patch -p1` read it. */
export function patchLines(patch: Patch): string[] {
  const [before = [], after = []] = [patch.before, patch.after].map((text) => (text === undefined ? [] : [` ${text}`]));
  const range = `${patch.line - before.length},${1 + before.length + after.length}`;
  const header = [`--- a/${patch.file}`, `+++ b/${patch.file}`, `@@ -${range} +${range} @@`];
  return [...header, ...before, `-${patch.text}`, `+${lineAfter(patch)}`, ...after];
}
