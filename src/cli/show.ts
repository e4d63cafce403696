import type { Argv } from "yargs";
import { show } from "../commands/show.js";
import { plainLine, plainText } from "../report/plain-text.js";
import { writeOutput } from "../report/report-files.js";
import { callsSideBySide, sideBySide } from "../report/side-by-side.js";
import { listFlag, playing, screenshots, step, textFlag } from "./flags.js";
import { EXIT, onScreen, printJson } from "./perform.js";

/** Of a view, at a terminal. */
const MAX_LINES = 200;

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
          in: textFlag("Print this function's calls in the step, with their arguments, values and results"),
          path: listFlag("Only these fields, as in /state/units/*/hp; repeatable"),
          save: textFlag("Write the engine's save there to this file, as a fixture"),
        }),
    (args) =>
      onScreen(
        async ({ signal, onProgress }, screen) => {
          if (args.in !== undefined) {
            const { showCalls } = await import("../commands/show-calls.js");
            const { heading, sides } = await showCalls({ ...args, in: args.in, signal, onProgress });
            if (args.json) return printJson({ ok: true, exit: 0, summary: [heading], calls: sides });
            return screen.print([plainLine(heading), ...callsSideBySide(sides)]);
          }
          const { views, save, findings, warnings } = await show({ ...args, save: args.save !== undefined, signal });
          const [first, second] = views;
          const lines =
            second && first
              ? sideBySide(first, second)
              : first
                ? plainText(JSON.stringify(Object.fromEntries(first[1]), null, 2)).split("\n")
                : [];
          const isCut = process.stdout.isTTY && !args.path && lines.length > MAX_LINES;
          const exit = findings.length > 0 ? EXIT.findings : EXIT.agreed;
          const byEngine = views.map(([name, own]) => [name, Object.fromEntries(own)]);
          if (args.json) printJson({ ok: exit === 0, exit, views: Object.fromEntries(byEngine), warnings });
          else
            screen.print(
              isCut
                ? [
                    ...lines.slice(0, MAX_LINES),
                    `and ${lines.length - MAX_LINES} more lines. Pick fields with --path, or send all to a file or a pager.`,
                  ]
                : lines,
            );
          if (save && args.save !== undefined) await writeOutput("--save", args.save, save);
          for (const line of [...warnings.map(plainLine), ...screen.text.findings({ findings, scenarios: [] })])
            console.error(line);
          process.exitCode = exit;
        },
        { json: Boolean(args.json) },
      ),
  );
}
