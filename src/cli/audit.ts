import type { Argv } from "yargs";
import { HarnessError } from "../model/harness-error.js";
import { writeOutput } from "../report/report-files.js";
import { numberFlag, playing, report, rule, scenarios, shard, switchFlag, textFlag } from "./flags.js";
import { perform } from "./perform.js";

const time = numberFlag("time", "Seconds to go on for; a sample of the commands or mutants is then tried", {
  whole: false,
});

const lines = switchFlag("lines", "List the engine's functions and lines that no scenario runs instead");
const lcov = textFlag("With --lines, write the counts to this file as LCOV");
const mutants = switchFlag("mutants", "List the one-line edits of the engine that the suite would not notice instead");
const changed = textFlag("With --lines or --mutants: only the lines that have changed since this revision");

export function auditCommand(cli: Argv): void {
  cli.command(
    "audit [scenarios..]",
    "Find the commands, lines and edits that the suite would not miss",
    (command) =>
      command
        .positional("scenarios", scenarios)
        .options({ ...playing, rule, time, lines, lcov, mutants, changed, shard, report }),
    async (args) => {
      if (args.mutants) {
        const { auditMutants } = await import("../commands/audit-mutants.js");
        return perform(args, (surroundings) => auditMutants({ ...args, ...surroundings }));
      }
      if (args.shard) throw new HarnessError("--shard splits the mutants. Give --mutants too, or leave it out.");
      if (args.lines || args.lcov !== undefined || args.changed !== undefined) {
        const { auditUnrunLines } = await import("../commands/audit-lines.js");
        const onLcov = async (text: string): Promise<void> => {
          if (args.lcov !== undefined) await writeOutput("--lcov", args.lcov, text);
        };
        return perform(args, (surroundings) => auditUnrunLines({ ...args, ...surroundings, onLcov }));
      }
      const { audit } = await import("../commands/audit.js");
      await perform(args, (surroundings) => audit({ ...args, ...surroundings }));
    },
  );
}
