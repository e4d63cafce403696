import { groupFaults, isSameStep } from "../check/faults.js";
import { playsDiffer } from "../check/flaky.js";
import type { CheckId } from "../check/laws/requirements.js";
import { type Finding, WHOLE_SUITE } from "../model/finding.js";
import type { DraftOf } from "../model/report.js";
import type { Command, Script } from "../model/scenario.js";
import { byText } from "../model/words.js";
import { commandLine } from "../play/command-line.js";
import type { Session } from "../play/session.js";
import type { EngineSchema } from "../suite/engine-schema.js";
import { whyUnwritable } from "../suite/scenario-text.js";
import type { Attempt, Attempter } from "./attempt.js";
import { type Divergence, keyOfKind, mainKind } from "./divergence.js";
import { writeFind } from "./find-files.js";
import type { Limits } from "./limits.js";
import { DEFAULT_MAX_TESTS, Shrinker } from "./shrinker.js";

export interface FindsOptions {
  /** The default is scenarios/corpus in the suite. */
  out?: string;
  maxTests?: number;
}

/** A find is played in fresh processes this often, before it is believed or put down to chance. */
const CONFIRMATIONS = 3;
/** Where a tick's fault has shrunk to a known one this often, others that look like it are taken for it unshrunk. */
const SHRUNK_ALIKE = 2;
/** Breaking these laws is the very thing that a fresh process would not show again. */
const OF_REPEATING: (CheckId | undefined)[] = ["repeatable", "new-game"];

const opOf = (command: Command | undefined): string | undefined =>
  command?.kind === "engine" ? command.op : command?.kind;

/** A script's findings as a find: at its last step unless they have their own, and with all the ops that it has. */
function asFind(scenario: string, { commands }: Script, findings: readonly Finding[]): Finding[] {
  const needs = [...new Set(commands.flatMap((command) => opOf(command) ?? []))].sort(byText);
  return findings.map(
    (finding) => ({ ...finding, scenario, needs, op: finding.op ?? opOf(commands.at(-1)) }) as Finding,
  );
}

/** Confirms and shrinks each distinct find, writes it as a scenario and adds it to the report. */
export class Finds {
  readonly #session: Session;
  readonly #attempter: Attempter;
  readonly #report: DraftOf<"fuzz" | "shrink">;
  readonly #options: FindsOptions;
  readonly #schema: EngineSchema | undefined;
  readonly #limits: Limits | undefined;
  /** The findings of all finds, also of those that known.json excuses. */
  readonly #found: Finding[] = [];
  readonly #excused = new Set<Finding>();
  /** By how a find looked before it was sharpened: how often such a one has turned out to be a known one, and which. */
  readonly #repeats = new Map<string, { times: number; known: Finding }>();

  constructor(
    session: Session,
    attempter: Attempter,
    report: DraftOf<"fuzz" | "shrink">,
    options: FindsOptions,
    schema: EngineSchema | undefined,
    limits?: Limits,
  ) {
    this.#schema = schema;
    this.#session = session;
    this.#attempter = attempter;
    this.#report = report;
    this.#options = options;
    this.#limits = limits;
    report.written = [];
  }

  /** The earlier find that shows the same fault, by the grouping that reports use. */
  #earlierLike({ script, divergence }: Attempt, findings = divergence?.findings ?? []): Finding | undefined {
    const all = [...this.#found, ...asFind("", script, findings)];
    const fault = groupFaults({ findings: all }).find((one) => one.findings.includes(this.#found.length));
    return fault?.findings.map((index) => all[index]).find((finding) => finding?.scenario !== "");
  }

  #replay(script: Script, { divergence }: Attempt, fresh = false): Promise<Attempt> {
    const laws = divergence?.law ? [divergence.law] : [];
    return this.#attempter.attempt(this.#limits?.applied(script) ?? script, { laws, fresh });
  }

  /** The plays in fresh processes that do not show the find again. */
  async #failuresToRepeat(found: Attempt, tries: number): Promise<Attempt[]> {
    const failures: Attempt[] = [];
    for (let left = OF_REPEATING.includes(found.divergence?.law) ? 0 : tries; left > 0; left--) {
      const again = await this.#replay(found.script, found, true);
      if (!again.divergence) failures.push(again);
    }
    return failures;
  }

  /** Such a find is written as no scenario, since replaying that would pass. */
  #recordUnsteady(found: Attempt, failures: readonly Attempt[], origin: string): void {
    const { first, second } = this.#attempter;
    const firstVaried = failures.some(({ plays }) => playsDiffer(found.plays.expected, plays.expected));
    const { name } = second && !firstVaried ? second : first;
    const needsEarlierGame = failures.length === CONFIRMATIONS;
    this.#attempter.leaks ||= needsEarlierGame;
    const what = needsEarlierGame
      ? "a difference needs an earlier game in the same process, and fresh ones do not show it. Look for a global that newGame and load do not reset"
      : "a difference comes and goes in fresh processes. Look for a clock, an unseeded random number or a hash map's order";
    if (this.#report.findings.some(({ engine, message }) => engine === name && message.startsWith(what))) return;
    const { differences, omitted } = (found.divergence as Divergence).finding;
    const repro = commandLine(this.#session, ["selftest"], [name]);
    this.#report.findings.push({
      scenario: WHOLE_SUITE,
      engine: name,
      kind: "flaky",
      message: `${what}. ${origin.replace(/,$/, "")}`,
      differences,
      omitted,
      repro,
    });
  }

  #record(shrinker: Shrinker, findings: Finding[], origin: string, from: number): void {
    const { best, replays, minimal } = shrinker;
    const [divergence, { first, second }] = [best.divergence as Divergence, this.#attempter];
    const [kind, root] = [mainKind(divergence), findings[0] as Finding];
    const engines = second ? [first.name, second.name] : [first.name];
    const description = `${origin} on ${engines.join(" against ")}: ${root.check ?? root.kind} at ${kind.where}.`;
    const unwritable = whyUnwritable(best.script, this.#session.suite.schema);
    if (unwritable) {
      const placed = asFind(WHOLE_SUITE, best.script, findings);
      this.#found.push(...placed);
      this.#report.findings.push(placed[0] as Finding);
      this.#report.warnings.push(`${description} It is written as no scenario, since ${unwritable}`);
      return;
    }
    const { shown, id } = writeFind(
      this.#session.suite.folder,
      this.#options.out,
      kind.what === "view" ? kind.where : keyOfKind(kind),
      description,
      best.script,
    );
    const command = divergence.law || !second ? "selftest" : "diff";
    const repro = id === undefined ? undefined : commandLine(this.#session, [command, id], engines);
    const placed = asFind(id ?? shown, best.script, findings).map((finding) => ({ ...finding, source: shown, repro }));
    this.#found.push(...placed);
    this.#report.findings.push(
      placed[0] as Finding,
      ...placed.slice(1).filter((other) => other.kind === "view" && isSameStep(other, placed[0] as Finding)),
    );
    if (id === undefined) this.#report.warnings.push(`To replay ${shown}, move it into the suite's scenarios/ folder.`);
    this.#report.written?.push({ file: shown, commands: best.script.commands.length, from, replays, minimal });
    this.#session.progress({ kind: "note", text: `found ${keyOfKind(kind)}: ${shown}` });
  }

  /** Whether a find that `add` gave is one that known.json accepts. */
  isExcused(finding: Finding): boolean {
    return this.#excused.has(finding);
  }

  /** Takes a find for one that is accepted, so that its like is not written either. */
  async excuse(found: Attempt, id: string): Promise<void> {
    const { script, divergence } = await this.#attempter.sharpened(found);
    const findings = asFind(id, script, divergence?.findings ?? []).map((finding) => ({ ...finding, needs: [] }));
    for (const finding of findings) this.#excused.add(finding);
    this.#found.push(...findings);
  }

  /**
   * Gives the earlier find, where this one shows the same fault. `origin` goes into the description. Shrinking stops at
   * `deadline`, in the terms of `performance.now()`.
   */
  async add(found: Attempt, origin: string, deadline = Number.POSITIVE_INFINITY): Promise<Finding | undefined> {
    const { script, divergence } = found as Required<Attempt>;
    const since = script.commands.slice(
      script.commands.slice(0, -1).findLastIndex(({ kind }) => kind === "engine") + 1,
    );
    // A fault that most runs meet would otherwise be pinpointed in each of them. One step leaves nothing to pinpoint.
    const isSharp = divergence.finding.kind !== "view" || (since.length <= 1 && opOf(since[0]) !== "tick");
    const looks = `${keyOfKind(mainKind(divergence))} ${since.some(({ kind }) => kind === "tick")}`;
    const repeats = this.#repeats.get(looks);
    const ops = new Set(script.commands.map(opOf));
    const isRepeat = repeats && repeats.times >= SHRUNK_ALIKE && repeats.known.needs?.every((op) => ops.has(op));
    const known = isSharp ? this.#earlierLike(found) : isRepeat ? repeats.known : undefined;
    if (known) return known;
    const earlier = await this.#shrinkAndRecord(found, origin, deadline);
    if (earlier && !isSharp) this.#repeats.set(looks, { times: (repeats?.times ?? 0) + 1, known: earlier });
    return earlier;
  }

  async #shrinkAndRecord(found: Attempt, origin: string, deadline: number): Promise<Finding | undefined> {
    const { maxTests = DEFAULT_MAX_TESTS } = this.#options;

    const mayGoOn = (replays: number): boolean => replays < maxTests && performance.now() < deadline;
    const shrinkerOf = (attempt: Attempt, fresh = false): Shrinker =>
      new Shrinker(attempt, (script) => this.#replay(script, found, fresh), this.#schema, mayGoOn);
    let shrinker = shrinkerOf(found);
    let findings: Finding[];
    try {
      let failures = await this.#failuresToRepeat(found, 1);
      if (failures.length > 0)
        return void this.#recordUnsteady(
          found,
          [...failures, ...(await this.#failuresToRepeat(found, CONFIRMATIONS - 1))],
          origin,
        );
      const sharpened = await this.#attempter.sharpened(found);
      const known = opOf(sharpened.script.commands.at(-1)) === "tick" ? undefined : this.#earlierLike(sharpened);
      if (known) return known;
      for (const fresh of [false, true]) {
        shrinker = shrinkerOf(sharpened, fresh);
        await shrinker.run();
        const earlier = this.#earlierLike(shrinker.best);
        if (earlier) return earlier;
        // What a used process has kept may have stood in for a command that was dropped.
        failures = await this.#failuresToRepeat(shrinker.best, CONFIRMATIONS - 1);
        if (failures.length === 0) break;
      }
      if (failures.length > 0) return void this.#recordUnsteady(shrinker.best, failures, origin);
      findings = await this.#attempter.pinpointed(shrinker.best);
    } catch (error) {
      // Ctrl-C keeps the find as small as it has become.
      if (!this.#earlierLike(shrinker.best))
        this.#record(shrinker, shrinker.best.divergence?.findings ?? [], origin, found.script.commands.length);
      throw error;
    }
    const earlier = this.#earlierLike(shrinker.best, findings);
    if (!earlier) this.#record(shrinker, findings, origin, found.script.commands.length);
    return earlier;
  }
}
