// Tries one-line edits on a fault's suspects, for one with which the engines agree.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { groupFaults } from "../check/faults.js";
import { withSourceRoot } from "../engines/source-root.js";
import type { Suspect } from "../model/evidence.js";
import type { Finding } from "../model/finding.js";
import type { Patch } from "../model/mutant.js";
import type { Draft, Fault } from "../model/report.js";
import type { Scenario } from "../model/scenario.js";
import { count } from "../model/words.js";
import type { LiveEngine } from "../play/engine.js";
import { movesOf } from "../play/plan.js";
import type { Session } from "../play/session.js";
import { applied, type Edit, editsOf } from "../source/edits.js";
import { languageOf } from "../source/languages.js";
import { isBelow } from "../suite/suite-folder.js";
import { gather, NoEvidence } from "../trace/no-evidence.js";
import { syntaxReader } from "../trace/sources.js";
import { MutantRunner } from "./mutant-runner.js";
import { firstNoticing } from "./noticing.js";
import { fieldsOf, tryPatch } from "./try-patch.js";

/** Seconds for one request of an edited engine, which may loop for ever. */
const TIMEOUT = 4;

interface Candidate extends Edit {
  suspect: Suspect;
  path: string;
}

async function candidatesOf(suspects: readonly Suspect[]): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (const suspect of suspects) {
    const [path, language] = [resolve(suspect.file), languageOf(suspect.file)];
    if (!language) continue;
    await syntaxReader.load(language);
    const text = readFileSync(path, "utf8");
    const edits = syntaxReader.read(language, text, (syntax) => editsOf(syntax, language, text, { withSlips: true }));
    candidates.push(...edits.filter(({ line }) => line === suspect.line).map((edit) => ({ ...edit, suspect, path })));
  }
  return candidates;
}

export class Fixer {
  readonly #session: Session;
  readonly #report: Draft;
  readonly #folder: string;
  readonly #deadline: number;

  constructor(session: Session, report: Draft, folder: string, deadline: number) {
    this.#session = session;
    this.#report = report;
    this.#folder = folder;
    this.#deadline = deadline;
  }

  async #find(fault: Fault, root: Finding, reference: LiveEngine): Promise<Patch> {
    const [session, { findings, scenarios: results, against }] = [this.#session, this.#report];
    const engine = session.engine(fault.engine);
    const own = new Set(fault.findings.map((index) => findings[index]?.scenario));
    const statusOf = ({ id }: Scenario): string | undefined =>
      results.find((one) => one.id === id && one.engine === engine.name)?.status;
    const shortestFirst = session.suite.scenarios.toSorted((a, b) => movesOf(a) - movesOf(b));
    const ofOthers = findings.filter((one, index) => !one.known && !fault.findings.includes(index));
    const [others, theirFields] = [new Set(ofOthers.map(({ scenario }) => scenario)), ofOthers.flatMap(fieldsOf)];
    const ownFields = new Set(
      fault.findings
        .flatMap((index) => fieldsOf(findings[index] as Finding))
        .filter((field) => !theirFields.includes(field)),
    );
    const withoutOthers = (scenario: Scenario): Scenario => {
      const theirs = new Set(ofOthers.filter((one) => one.scenario === scenario.id).map(({ command }) => command));
      return { ...scenario, commands: scenario.commands.filter((_, index) => !theirs.has(index)) };
    };
    const mustAgree = [
      ...shortestFirst.filter(({ id }) => id === root.scenario),
      ...shortestFirst.filter(({ id }) => own.has(id) && id !== root.scenario && (root.isCall || !others.has(id))),
      ...shortestFirst.filter((scenario) => /pass|known/.test(statusOf(scenario) ?? "")),
    ].map((scenario) => (root.isCall ? withoutOthers(scenario) : scenario));
    const runner = new MutantRunner(
      session,
      await withSourceRoot(engine.pool.spec, session.playing.signal),
      this.#folder,
    );
    runner.timeout = Math.min(runner.timeout, TIMEOUT);
    const copiedRoot = await runner.withCopy(async ({ copied }) => copied.root.original);
    const candidates = (await candidatesOf(root.suspects ?? [])).filter(({ path }) => isBelow(copiedRoot, path));
    let tried = 0;
    for (const candidate of candidates) {
      if (tried > 0 && performance.now() > this.#deadline) break;
      session.progress({
        kind: "step",
        doing: "trying edits",
        done: tried++,
        total: candidates.length,
        alsoInPipe: true,
      });
      const text = readFileSync(candidate.path, "utf8");
      const verdict = await runner.withTexts(new Map([[candidate.path, applied(text, candidate)]]), async (edited) => {
        if (
          await firstNoticing(session, mustAgree, edited, against === undefined && !root.isCall ? undefined : reference)
        )
          return undefined;
        return tryPatch(session, [reference, engine, edited], ownFields, mustAgree);
      });
      if (!verdict?.holds) continue;
      const { suspect, line, column, from, to } = candidate;
      if (!verdict.isDrawn)
        this.#report.warnings.push(
          `The patch of ${suspect.file}:${line} was held only to the scenarios and to small changes of them. With a schema.json it would be fuzzed too.`,
        );
      const lines = text.replace(/\n$/, "").split(/\r?\n/);
      return {
        file: suspect.file,
        line,
        column,
        from,
        to,
        text: lines[line - 1],
        before: lines[line - 2],
        after: lines[line],
      };
    }
    throw new NoEvidence(
      `${count(tried, "edit")} of ${candidates.length} on the suspect lines were tried, and none makes all agree.`,
    );
  }

  /** The findings, with a patch for each explained fault that one mends. */
  async withFixes(referenceOf: (root: Finding) => LiveEngine | undefined): Promise<Finding[]> {
    const findings = [...this.#report.findings];
    for (const fault of groupFaults(this.#report)) {
      const lead = fault.findings[0] as number;
      const root = findings[lead] as Finding;
      const reference = root.suspects && !root.value?.source ? referenceOf(root) : undefined;
      if (!reference) continue;
      const { found: fix, lack } = await gather(() => this.#find(fault, root, reference));
      findings[lead] = Object.assign(
        { ...root },
        fix ? { fix } : { lacked: [...(root.lacked ?? []), { evidence: "fix", why: lack }] },
      );
    }
    return findings;
  }
}
