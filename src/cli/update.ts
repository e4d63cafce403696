import type { Argv } from "yargs";
import { gate, keepVersion, playing, report, rule, scenarios, shard } from "./flags.js";
import { perform } from "./perform.js";

export function updateCommand(cli: Argv): void {
  cli.command(
    "update [scenarios..]",
    "Pin the lock from an engine",
    // --shard is taken only so that its refusal can say why.
    (command) =>
      command
        .positional("scenarios", scenarios)
        .options({ ...playing, ...gate, rule, report, "keep-version": keepVersion, shard: { ...shard, hidden: true } }),
    async (args) => {
      const { update } = await import("../commands/update.js");
      await perform(args, (surroundings) => update({ ...args, ...surroundings }));
    },
  );
}
