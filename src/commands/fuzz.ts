import { Grower } from "../audit/grow.js";
import { Attempter } from "../fuzz/attempt.js";
import { schemaToDrawFrom } from "../fuzz/draw-from.js";
import { heldToFormats } from "../fuzz/formats.js";
import { Fuzzer, type FuzzOptions } from "../fuzz/fuzzer.js";
import { HarnessError } from "../model/harness-error.js";
import type { Draft, Report } from "../model/report.js";
import type { Session } from "../play/session.js";
import { NoEvidence } from "../trace/no-evidence.js";
import { Tracer } from "../trace/tracer.js";
import { withSession } from "./with-session.js";

/** With `--grow`, this share of `--time` goes to drawing, and the rest to shrinking and to mutants. */
const DRAWING = 0.4;

async function campaign(session: Session, options: FuzzOptions, tracer?: Tracer): Promise<Draft> {
  const deadline = performance.now() + (options.time ?? Number.POSITIVE_INFINITY) * 1000;
  const attempter = await Attempter.of(session);
  // Saves can be damaged with no schema, and then only ticks are played from them.
  const schema = (await schemaToDrawFrom(session, attempter.first)) ?? (options.saves ? heldToFormats({}) : undefined);
  if (options.startsOnly && schema && !schema.newGame)
    throw new HarnessError('--starts-only draws from "newGame" in schema.json, and there is none.');
  if (!schema)
    throw new HarnessError(
      `fuzz draws from ${session.suite.folder.shown("schema.json")}, and there is none. Write one with the engine's "newGame" and "ops".`,
    );
  const engine = attempter.second ?? attempter.first;
  const grower = tracer && new Grower(session, await tracer.meterOf(engine), engine);
  await grower?.learnSuite();
  const time = grower && options.time !== undefined ? DRAWING * options.time : options.time;
  const fuzzer = new Fuzzer(session, { ...options, time }, attempter, schema, grower);
  try {
    await fuzzer.run();
  } catch (error) {
    if (!options.signal?.aborted) throw error;
  }
  fuzzer.showProgress(true);
  const grown =
    tracer && !options.signal?.aborted
      ? await grower?.write(attempter, tracer.folder, deadline, options.out)
      : undefined;
  return {
    ...fuzzer.report,
    grown: grown?.written,
    warnings: [...fuzzer.report.warnings, ...(grown?.warnings ?? [])],
    tally: fuzzer.tally,
    campaign: fuzzer.campaign,
    viewsCompared: attempter.comparedViews === false ? 0 : undefined,
  };
}

/** Looks for divergences that no scenario has: between two engines, or of one engine from the determinism laws. */
export function fuzz(options: FuzzOptions): Promise<Report> {
  return withSession(options, { lock: false }, async (session) => {
    if (options.saves && options.startsOnly)
      throw new HarnessError("--saves and --starts-only draw different things. Give one of them.");
    if (options.grow && (options.saves || options.shard))
      throw new HarnessError("--grow goes with neither --saves nor --shard. Leave one out.");
    if (!options.grow) return campaign(session, options);
    return Tracer.with(session, (tracer) => campaign(session, options, tracer)).catch((error: unknown) => {
      throw error instanceof NoEvidence
        ? new HarnessError(`--grow cannot see what runs reach: ${error.message}`)
        : error;
    });
  });
}
