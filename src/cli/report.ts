import type { Argv } from "yargs";
import { merge } from "../commands/merge.js";
import { report } from "./flags.js";
import { perform } from "./perform.js";

export function reportCommand(cli: Argv): void {
  cli.command(
    "report <files..>",
    "Render a JSON report, or merge those of a run's shards",
    (command) => command.positional("files", { type: "string", array: true, demandOption: true }).options({ report }),
    (args) =>
      perform(args, async ({ onProgress }) => {
        // Imported late, as other commands would pay for its validator at every start.
        const { readReport } = await import("../report/read-report.js");
        const whole = merge(args.files.map((file) => ({ file, report: readReport(file) })));
        for (const result of whole.scenarios) onProgress({ kind: "scenario", result });
        for (const result of whole.checks ?? []) onProgress({ kind: "check", result });
        return whole;
      }),
  );
}
