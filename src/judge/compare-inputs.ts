import { canonicalJson } from "../json/canonical-json.js";
import { digestOfText } from "../json/node-digest.js";
import { clip } from "../model/words.js";
import type { LogFile } from "../suite/log-file.js";
import { type Played, readPlayLog } from "../suite/play-log.js";

type Input = Exclude<Played, { kind: "views" }>;

async function* inputsOf(log: LogFile, game: number | undefined): AsyncGenerator<Input, undefined> {
  for await (const played of readPlayLog(log, game)) if (played.kind !== "views") yield played;
}

function inputText(input: Input): string {
  if (input.kind === "command") return `${input.op} ${canonicalJson(input.args)}`;
  if (input.kind === "tick")
    return `a tick of ${input.dt}${input.input === undefined ? "" : ` with ${canonicalJson(input.input)}`}`;
  return `${input.save ? `a load of the save ${digestOfText(input.save.data)}` : "newGame"} ${canonicalJson(input.options)}`;
}

/** Whether two play logs asked the same of their games, as far as both go. Runs of ticks may be cut differently. */
export async function compareInputs(
  logs: [LogFile, LogFile],
  game: number | undefined,
): Promise<{ same: boolean; text: string; tick: number }> {
  const [first, second] = logs.map((log) => inputsOf(log, game)) as [
    ReturnType<typeof inputsOf>,
    ReturnType<typeof inputsOf>,
  ];
  let [a, b, tick] = [(await first.next()).value, (await second.next()).value, 0];
  const rest = async (input: Input, taken: number, more: typeof first): Promise<Input | undefined> =>
    input.kind === "tick" && input.times > taken ? { ...input, times: input.times - taken } : (await more.next()).value;
  try {
    while (a && b) {
      if (inputText(a) !== inputText(b)) {
        const sides = [a, b].map((input, i) => `${logs[i]?.path}:${input.line} has ${clip(inputText(input), 150)}`);
        return {
          same: false,
          tick,
          text: `The inputs differ ${a.kind === "start" ? "at the start" : `after tick ${tick}`}: ${sides.join(", and ")}`,
        };
      }
      const times = a.kind === "tick" && b.kind === "tick" ? Math.min(a.times, b.times) : 0;
      tick += a.outcome?.ok === false ? 0 : times;
      [a, b] = [await rest(a, times, first), await rest(b, times, second)];
    }
    return {
      same: true,
      tick,
      text: `The inputs are the same${a || b ? `, up to tick ${tick}, where ${logs[a ? 1 : 0].path} ends` : ""}`,
    };
  } finally {
    await Promise.all([first.return(undefined), second.return(undefined)]);
  }
}
