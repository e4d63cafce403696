import type { Argv } from "yargs";
import { listFlag, maxTests, numberFlag, out, playing, report, shard, switchFlag } from "./flags.js";
import { perform } from "./perform.js";

const campaign = {
  seed: numberFlag("seed", "The same seed draws the same scenarios (default: a new one)", { least: 0 }),
  runs: numberFlag("runs", "How many scenarios to draw (default: 1000, or no limit with --time)"),
  time: numberFlag("time", "Seconds to go on for", { whole: false }),
  "without-op": listFlag("Draw no command of this op; repeatable"),
  set: listFlag(`Fix a drawn value, as '/newGame/kind="cave"'; repeatable`),
  "starts-only": switchFlag("starts-only", "Draw only starts, with no commands"),
  grow: switchFlag(
    "grow",
    "Write the fewest short scenarios that reach new code or catch mutants, under scenarios/grown",
  ),
  saves: switchFlag("saves", "Damage the suite's fixtures and the engine's own saves, and load those"),
};

export function fuzzCommand(cli: Argv): void {
  cli.command(
    "fuzz",
    "Draw scenarios from schema.json until two engines differ, or one breaks",
    (command) => command.options({ ...playing, ...campaign, shard, out, "max-tests": maxTests, report }),
    async (args) => {
      const { fuzz } = await import("../commands/fuzz.js");
      await perform(args, (surroundings) => fuzz({ ...args, ...surroundings }));
    },
  );
}
