import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import { blankComments } from "../json/blank-comments.js";
import { equalJson, isObject } from "../json/json.js";
import type { ReportOf } from "../model/report.js";
import type { Script } from "../model/scenario.js";
import type { Session } from "../play/session.js";
import { JsonFile } from "../suite/json-file.js";
import { Problems } from "../suite/problems.js";
import { scenarioText } from "../suite/scenario-text.js";
import type { Attempt, Attempter } from "./attempt.js";
import { type Divergence, type Kind, keyOfKind, mainKind } from "./divergence.js";
import { DEFAULT_MAX_TESTS, Shrinker } from "./shrinker.js";

export interface CorpusOptions {
  /** The default is scenarios/corpus in the suite. */
  out?: string;
  maxTests?: number;
}

/** Whether a file holds this very scenario, however it is described. */
function holds(path: string, text: string): boolean {
  const value = JsonFile.read(path, path, new Problems(), { clean: blankComments })?.value;
  return isObject(value) && equalJson({ ...value, description: "" }, { ...JSON.parse(text), description: "" });
}

/** Shrinks each distinct find, writes it as a scenario and adds it to the report. */
export class Corpus {
  readonly #session: Session;
  readonly #attempter: Attempter;
  readonly #report: ReportOf<"fuzz" | "shrink">;
  readonly #options: CorpusOptions;
  readonly #seenKinds = new Set<string>();

  constructor(session: Session, attempter: Attempter, report: ReportOf<"fuzz" | "shrink">, options: CorpusOptions) {
    this.#session = session;
    this.#attempter = attempter;
    this.#report = report;
    this.#options = options;
    report.written = [];
  }

  /** Where a scenario of this name goes. Outside scenarios/ it has no id, so that it is valid wherever it is moved to. */
  #place(name: string): { path: string; shown: string; id?: string } {
    const { folder } = this.#session.suite;
    const { out } = this.#options;
    const path = resolve(out ?? folder.path("scenarios/corpus"), `${name}.json`);
    const below = relative(folder.path("scenarios"), path).replaceAll(sep, "/");
    const shown =
      out === undefined ? folder.shown(`scenarios/${below}`) : posix.join(out.replaceAll(sep, "/"), `${name}.json`);
    return {
      path,
      shown,
      id: below.startsWith("../") || isAbsolute(below) ? undefined : below.slice(0, -".json".length),
    };
  }

  /** Never writes over a file. One that already holds this very script is left to stand for it. */
  #write(kind: Kind, description: string, script: Script): { shown: string; id?: string } {
    const stem = (kind.what === "view" ? kind.where : keyOfKind(kind))
      .replace(/[^A-Za-z0-9]+/g, "-")
      .slice(0, 60)
      .replace(/^-|-$/g, "")
      .toLowerCase();
    for (let number = 1; ; number++) {
      const place = this.#place(number > 1 ? `${stem}-${number}` : stem);
      const text = scenarioText(place.id, description, script);
      if (!existsSync(place.path)) {
        mkdirSync(join(place.path, ".."), { recursive: true });
        writeFileSync(place.path, text, { flag: "wx" });
      }
      if (holds(place.path, text)) return place;
    }
  }

  #record(shrinker: Shrinker, kind: Kind, origin: string, from: number): void {
    const { best, replays, minimal } = shrinker;
    const { finding, law, kinds } = best.divergence as Divergence;
    for (const seen of kinds.keys()) this.#seenKinds.add(seen);
    const { first, second } = this.#attempter;
    const engines = second ? [first.name, second.name] : [first.name];
    const description = `${origin} on ${engines.join(" against ")}: ${finding.check ?? finding.kind} at ${kind.where}.`;
    const { shown, id } = this.#write(kind, description, best.script);
    const repro =
      id === undefined ? undefined : this.#session.commandLine([second && !law ? "diff" : "selftest", id], engines);
    this.#report.findings.push({ ...finding, scenario: id ?? shown, source: shown, repro });
    if (id === undefined) this.#report.warnings.push(`To replay ${shown}, move it into the suite's scenarios/ folder.`);
    this.#report.written?.push({ file: shown, commands: best.script.commands.length, from, replays, minimal });
    this.#session.progress({ kind: "note", text: `found ${keyOfKind(kind)}: ${shown}` });
  }

  /** `origin` goes into the description. Shrinking stops at `deadline`, in the terms of `performance.now()`. */
  async add(found: Attempt, origin: string, deadline = Number.POSITIVE_INFINITY): Promise<void> {
    const [law, rough] = [found.divergence?.law, [...(found.divergence?.kinds.keys() ?? [])]];
    // A fault that most runs meet would otherwise be pinpointed in each of them.
    if (this.#seenKinds.has(rough.join()) || rough.every((kind) => this.#seenKinds.has(kind))) return;
    const { maxTests = DEFAULT_MAX_TESTS } = this.#options;
    const replay = (script: Script): Promise<Attempt> => this.#attempter.attempt(script, { laws: law ? [law] : [] });
    const mayGoOn = (replays: number): boolean => replays < maxTests && performance.now() < deadline;
    const shrinkerOf = (attempt: Attempt): [Shrinker, Kind] => [
      new Shrinker(attempt, replay, this.#session.suite.schema, mayGoOn),
      mainKind(attempt.divergence as Divergence),
    ];
    let [shrinker, kind] = shrinkerOf(found);
    try {
      [shrinker, kind] = shrinkerOf(await this.#attempter.sharpened(found));
      if (!this.#seenKinds.has(keyOfKind(kind))) await shrinker.run();
    } finally {
      // Also on Ctrl-C, which keeps the find as small as it has become.
      if (!this.#seenKinds.has(keyOfKind(kind))) this.#record(shrinker, kind, origin, found.script.commands.length);
      this.#seenKinds.add(rough.join());
    }
  }
}
