import type { Argv } from "yargs";
import { writeOutput } from "../report/report-files.js";
import { numberFlag, playing, report, rule, scenarios, switchFlag, textFlag } from "./flags.js";
import { perform } from "./perform.js";

const time = numberFlag("time", "Seconds to go on for; a sample of the commands is then tried", { whole: false });

const lines = switchFlag("lines", "List the engine's functions and lines that no scenario runs instead");
const lcov = textFlag("With --lines, write the counts to this file as LCOV");

export function auditCommand(cli: Argv): void {
  cli.command(
    "audit [scenarios..]",
    "Find the commands that the suite would not miss",
    (command) => command.positional("scenarios", scenarios).options({ ...playing, rule, time, lines, lcov, report }),
    async (args) => {
      if (args.lines || args.lcov !== undefined) {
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
