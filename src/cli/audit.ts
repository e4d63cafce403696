import type { Argv } from "yargs";
import { numberFlag, playing, report, rule, scenarios } from "./flags.js";
import { perform } from "./perform.js";

const time = numberFlag("time", "Seconds to go on for; a sample of the commands is then tried", { whole: false });

export function auditCommand(cli: Argv): void {
  cli.command(
    "audit [scenarios..]",
    "Find the commands that the suite would not miss",
    (command) => command.positional("scenarios", scenarios).options({ ...playing, rule, time, report }),
    async (args) => {
      const { audit } = await import("../commands/audit.js");
      await perform(args.report, (surroundings) => audit({ ...args, ...surroundings }));
    },
  );
}
