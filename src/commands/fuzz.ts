import { adapterSchema } from "../fuzz/adapter-schema.js";
import { Attempter } from "../fuzz/attempt.js";
import { heldToFormats } from "../fuzz/formats.js";
import { Fuzzer, type FuzzOptions } from "../fuzz/fuzzer.js";
import { isObject, type JsonObject } from "../json/json.js";
import { HarnessError } from "../model/harness-error.js";
import type { Report } from "../model/report.js";
import { withSession } from "./with-session.js";

/** Hints say what to draw, and hold no scenario to anything. */
function withHints({ hints, ...document }: JsonObject): JsonObject {
  if (!isObject(hints)) return document;
  return { ...document, ...hints, ops: { ...(document.ops as JsonObject), ...(hints.ops as JsonObject) } };
}

/** Looks for divergences that no scenario has: between two engines, or of one engine from the determinism laws. */
export function fuzz(options: FuzzOptions): Promise<Report> {
  return withSession(options, { lock: false }, async (session) => {
    const { folder } = session.suite;
    if (options.saves && options.startsOnly)
      throw new HarnessError("--saves and --starts-only draw different things. Give one of them.");
    const attempter = await Attempter.of(session);
    const document = session.suite.schema?.document;
    const schema =
      (document && withHints(document)) ??
      (await adapterSchema(attempter.first.pool.spec, session.playing.signal)) ??
      // Saves can be damaged with no schema, and then only ticks are played from them.
      (options.saves ? {} : undefined);
    if (options.startsOnly && schema && !("newGame" in schema))
      throw new HarnessError('--starts-only draws from "newGame" in schema.json, and there is none.');
    if (!schema)
      throw new HarnessError(
        `fuzz draws from ${folder.shown("schema.json")}, and there is none. Write one with the engine's "newGame" and "ops".`,
      );
    const fuzzer = new Fuzzer(session, options, attempter, heldToFormats(schema));
    try {
      await fuzzer.run();
    } catch (error) {
      if (!options.signal?.aborted) throw error;
    }
    fuzzer.showProgress(true);
    return {
      ...fuzzer.report,
      tally: fuzzer.tally,
      campaign: fuzzer.campaign,
      viewsCompared: attempter.comparedViews === false ? 0 : undefined,
    };
  });
}
