import { equalJson } from "../json/json.js";
import type { Command, Script, TickCommand } from "../model/scenario.js";
import { whyCommandUnwritable, whyStartUnwritable } from "../suite/scenario-text.js";
import type { Played, PlayLog } from "./play-log.js";

/** A scenario is read whole, which takes many times its size. */
const MAX_COMMANDS = 2_000_000;

/** What a log holds beside its commands. */
export interface LoggedScript {
  save?: { name: string; data: string };
  hasViews: boolean;
  hasStartViews: boolean;
  /** The steps up to its last views, and in all. */
  viewedMoves: number;
  moves: number;
  ticks: number;
  /** The line of each command that has no result, by how many commands come before it. */
  withoutResult: Map<number, number>;
}

function addTick(commands: Command[], tick: TickCommand): void {
  const last = commands.at(-1);
  const isSame =
    last?.kind === "tick" && !last.refusal && !tick.refusal && last.dt === tick.dt && equalJson(last.input, tick.input);
  if (isSame) last.times += tick.times;
  else commands.push(tick);
}

/** Where the views come after every Nth tick and nowhere else, `checkpointEvery` says so, and the ticks around them join. */
function compacted(commands: readonly Command[], ticks: number): Pick<Script, "commands" | "checkpointEvery"> {
  const viewed: number[] = [];
  let tick = 0;
  for (const [i, command] of commands.entries()) {
    if (command.kind === "tick" && !command.refusal) tick += command.times;
    const before = commands[i - 1];
    if (command.kind === "checkpoint") viewed.push(before?.kind === "tick" && !before.refusal ? tick : -1);
  }
  const [every = -1] = viewed;
  const due = Math.floor(ticks / every);
  // The views that a recorder writes as it closes are those of `final`.
  const closes = commands.at(-1)?.kind === "checkpoint" && viewed.length === due + 1;
  const isRegular =
    every > 0 &&
    viewed.length === due + Number(closes) &&
    viewed.slice(0, due).every((at, i) => at === (i + 1) * every);
  if (!isRegular) return { commands: commands.at(-1)?.kind === "checkpoint" ? commands.slice(0, -1) : [...commands] };
  const joined: Command[] = [];
  for (const command of commands) {
    if (command.kind === "tick") addTick(joined, { ...command });
    else if (command.kind !== "checkpoint") joined.push(command);
  }
  return { commands: joined, checkpointEvery: every };
}

/** Reads a log into a scenario with a checkpoint wherever the log has views. `endAtViews` leaves out all after the last. */
export async function scriptOfLog(
  { file }: PlayLog,
  game: AsyncGenerator<Played[]>,
  endAtViews: boolean,
): Promise<LoggedScript & { script: Script }> {
  const found: LoggedScript & { script: Script } = {
    script: { start: { options: {} }, commands: [] },
    hasViews: false,
    withoutResult: new Map(),
    hasStartViews: false,
    viewedMoves: 0,
    moves: 0,
    ticks: 0,
  };
  const commands: Command[] = [];
  let [viewed, previous] = [
    { commands: 0, ticks: 0 },
    { tick: -1, repeats: 0 },
  ];
  let engineCommands = 0;
  const refuse = (line: number, why: string | undefined): void => {
    if (why)
      throw file.problem(
        line,
        `this cannot be replayed as it was logged: ${why} Mend the line, or cut the log off before it.`,
      );
  };
  const take = ({ line, what: one }: Played): void => {
    if (commands.length > MAX_COMMANDS)
      throw file.problem(line, "here the scenario passes the limit of 2,000,000 commands. Import a shorter log.");
    if (one.kind !== "views" && one.unsendable)
      refuse(line, `the game was given ${one.unsendable}, which no request can carry.`);
    if (one.kind === "start") {
      refuse(line, whyStartUnwritable(one, one.save !== undefined));
      [found.script.start.options, found.save] = [one.options, one.save];
    } else if (one.kind === "command") {
      commands.push({ kind: "engine", op: one.op, args: one.args });
      found.moves++;
      if (!one.outcome) found.withoutResult.set(engineCommands, line);
      engineCommands++;
    } else if (one.kind === "tick") {
      const refusal = one.outcome?.ok === false ? { reason: one.outcome.reason } : undefined;
      const tick: TickCommand = { kind: "tick", dt: one.dt, times: one.times, input: one.input, refusal };
      addTick(commands, tick);
      if (commands.at(-1) === tick) refuse(line, whyCommandUnwritable(tick));
      found.moves += refusal ? 1 : one.times;
      found.ticks += refusal ? 0 : one.times;
    } else {
      found.hasViews = true;
      previous = { tick: found.ticks, repeats: previous.tick === found.ticks ? previous.repeats + 1 : 0 };
      if (found.moves === 0 && !found.hasStartViews) found.hasStartViews = true;
      else
        commands.push({
          kind: "checkpoint",
          label: `tick ${found.ticks}${previous.repeats > 0 ? `.${previous.repeats}` : ""}`,
        });
      [found.viewedMoves, viewed] = [found.moves, { commands: commands.length, ticks: found.ticks }];
    }
  };
  for await (const batch of game) batch.forEach(take);
  const ticks = endAtViews ? viewed.ticks : found.ticks;
  return {
    ...found,
    ticks,
    script: {
      ...found.script,
      outcomes: "locked",
      ...compacted(endAtViews ? commands.slice(0, viewed.commands) : commands, ticks),
    },
  };
}
