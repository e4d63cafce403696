import type { Argv } from "yargs";
import { show } from "../commands/show.js";
import { plainLine, plainText } from "../report/plain-text.js";
import { writeOutput } from "../report/report-files.js";
import { sideBySide } from "../report/side-by-side.js";
import { playing, screenshots, step, textFlag } from "./flags.js";
import { EXIT, onScreen } from "./perform.js";

export function showCommand(cli: Argv): void {
  cli.command(
    "show <id> [label]",
    "Print the views at a checkpoint or a tick, of one engine or two",
    (command) =>
      command
        .positional("id", { type: "string", demandOption: true, describe: "A scenario" })
        .positional("label", { type: "string", describe: "A checkpoint (default: final)" })
        .options({
          ...step,
          ...playing,
          screenshots,
          save: textFlag("Write the engine's save there to this file, as a fixture"),
        }),
    (args) =>
      onScreen(async ({ signal }, screen) => {
        const { views, save, findings, warnings } = await show({ ...args, save: args.save !== undefined, signal });
        const [first, second] = views;
        if (first)
          screen.print(
            second ? sideBySide(first, second) : [plainText(JSON.stringify(Object.fromEntries(first[1]), null, 2))],
          );
        if (save && args.save !== undefined) await writeOutput("--save", args.save, save);
        for (const line of [...warnings.map(plainLine), ...screen.text.findings({ findings, scenarios: [] })])
          console.error(line);
        if (findings.length > 0) process.exitCode = EXIT.findings;
      }),
  );
}
