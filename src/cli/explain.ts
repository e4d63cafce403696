import type { Argv } from "yargs";
import { every, numberFlag, playing, report, rule, scenarios, switchFlag } from "./flags.js";
import { perform } from "./perform.js";

export function explainCommand(cli: Argv): void {
  cli.command(
    "explain [scenarios..]",
    "Look inside the step that differs, for the line that is wrong",
    (command) =>
      command.positional("scenarios", scenarios).options({
        ...playing,
        rule,
        every,
        report,
        fault: numberFlag("fault", "Begin with this fault, counted from 1"),
        fix: switchFlag("fix", "Try one-line edits, and print as a patch one that makes all agree"),
        time: numberFlag("time", "Seconds that --fix may take (default: 120)", { whole: false }),
        selftest: switchFlag("selftest", "Run the self-test, and look inside the laws that fail"),
      }),
    async (args) => {
      const { explain } = await import("../commands/explain.js");
      await perform(args, (surroundings) => explain({ ...args, ...surroundings }));
    },
  );
}
