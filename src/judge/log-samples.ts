import { canonicalJson } from "../json/canonical-json.js";
import { equalJson, type JsonObject } from "../json/json.js";
import { fromPointer, valueAt } from "../json/pointer.js";
import { HarnessError } from "../model/harness-error.js";
import { clip } from "../model/words.js";
import type { LogFile } from "../suite/log-file.js";
import { isRequest, readPlayLog } from "../suite/play-log.js";

/** The views that a log holds for one moment. Several may share a tick, with `commands` between them. */
export interface Sample {
  tick: number;
  commands: number;
  line: number;
  views: JsonObject;
}

export const bySampleTime = (a: Sample, b: Sample): number => a.tick - b.tick || a.commands - b.commands;

/** A play log's ticks are counted from its start. */
export async function* samplesOfPlay(log: LogFile, game: number | undefined): AsyncGenerator<Sample> {
  let [tick, commands] = [0, 0];
  for await (const played of readPlayLog(log, game)) {
    if (played.kind === "views") yield { tick, commands, line: played.line, views: played.views };
    else if (played.kind === "tick" && played.outcome?.ok !== false) [tick, commands] = [tick + played.times, 0];
    else if (played.kind !== "start") commands++;
  }
}

/** Each line that has a tick at `pointer`, with its other members as the channels. Of a play log, those are its views. */
export async function* samplesByPointer(log: LogFile, pointer: string): AsyncGenerator<Sample> {
  const path = fromPointer(pointer);
  let last: Sample | undefined;
  for await (const { number: line, value } of log.lines()) {
    const record = isRequest(value) && "params" in value ? valueAt(value, ["result", "views"]) : value;
    const written = valueAt(record, path) ?? valueAt(value, path);
    if (written === undefined || typeof record !== "object" || record === null) {
      if (record === value) log.passOver();
      continue;
    }
    const tick = typeof written === "string" && /^-?\d+(\.\d+)?$/.test(written) ? Number(written) : written;
    if (typeof tick !== "number")
      throw log.problem(
        line,
        `${pointer} is ${clip(canonicalJson(written), 40)}, and a tick is a number. Give --tick another pointer.`,
      );
    const views = Object.fromEntries(Object.entries(record).filter(([key]) => path.length > 1 || key !== path[0]));
    if (last && tick < last.tick)
      throw log.problem(
        line,
        `the tick goes back from ${last.tick} to ${tick}. If a new game or a rollback starts here, split the log.`,
      );
    const isRepeated = last?.tick === tick;
    if (isRepeated && record === value && !equalJson(views, last?.views))
      throw log.problem(
        line,
        `tick ${tick} is on line ${last?.line} too, with other values. Keep one line for each tick.`,
      );
    // A play log may look twice at one tick, with a command between. Only the first look is sure to match another log's.
    if (isRepeated) continue;
    last = { tick, commands: 0, line, views };
    yield last;
  }
  if (!last)
    throw new HarnessError(
      `No line of ${log.path} has ${pointer}. Give --tick the JSON Pointer of the tick in a line, as in /frame.`,
    );
}
