// The program of a thread that parses, checks and hashes large replies.
import { parentPort } from "node:worker_threads";
import { applyRules, digestSaysAll } from "../compare/apply-rules.js";
import { decodeUtf8 } from "../json/decode-utf8.js";
import type { Json } from "../json/json.js";
import { JsonError } from "../json/json-error.js";
import { digestOf } from "../json/node-digest.js";
import { parseJson } from "../json/parse-json.js";
import { ruleOf } from "../model/channel-rules.js";
import { PathPattern } from "../model/path-pattern.js";
import { checkpointResult } from "../model/validators.js";
import type { CheckpointResult } from "../rpc/engine-client.js";
import type { ThreadAnswer, ThreadRequest, WrittenPattern } from "./digest-threads.js";

function hash({ bytes, rules }: ThreadRequest): ThreadAnswer {
  const patterns = (written: WrittenPattern[]): PathPattern[] =>
    written.map(({ text, name }) => new PathPattern(text, name));
  // The brackets stand for the reply around the result, which counts towards the limit on nesting.
  const [result, ...more] = parseJson(`[${decodeUtf8(bytes)}]`) as Json[];
  if (more.length > 0 || !checkpointResult(result)) return undefined;
  const { views, caveats } = result as unknown as CheckpointResult;
  const [digests, matched] = [new Map<string, string>(), new Set<string>()];
  for (const [channel, view] of Object.entries(views)) {
    const written = rules.get(channel);
    const rule = written && {
      ...written,
      ignore: patterns(written.ignore),
      presence: patterns(written.presence),
      tolerance: patterns(written.tolerance).map((path) => ({ path })),
    };
    if (!digestSaysAll(view, rule?.stream ?? ruleOf(new Map(), channel).stream, caveats)) return undefined;
    digests.set(channel, digestOf(rule ? applyRules(view, rule, matched) : view));
  }
  return { digests, matched };
}

parentPort?.on("message", (request: ThreadRequest) => {
  try {
    parentPort?.postMessage(hash(request));
  } catch (error) {
    // The main thread reads a faulty reply again, to say what is wrong with it.
    if (!(error instanceof JsonError || error instanceof SyntaxError)) throw error;
    parentPort?.postMessage(undefined);
  }
});
