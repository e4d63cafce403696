import { styleText } from "node:util";
import type { Campaign, CheckResult, Report, ScenarioResult } from "../model/report.js";
import { listSome } from "../model/words.js";
import { type FindingText, findingText, type Group, groupsOf, groupTitle, joinLockGroups } from "./finding-text.js";
import { plainLine, plainText } from "./plain-text.js";
import { CHANGE_WORDS, NOTHING_UNVERIFIED, resultText, summaryLines } from "./summary.js";

type Style = "red" | "green" | "yellow" | "dim" | "bold";

const LIMITS = { maxFields: 10, valueLength: 110 };
const MAX_LISTED = 30;
const STATUS_STYLES: Record<string, Style> = { pass: "green", fail: "red" };

const indent = (lines: string[], by = "  "): string[] => lines.map((line) => by + line);
const linesOf = (text: string): string[] => plainText(text).split("\n");

/** A report as lines for a terminal or a pipe. All outside text is escaped before any colour is added. */
export class TerminalText {
  readonly #colour: boolean;

  constructor(colour: boolean) {
    this.#colour = colour;
  }

  #paint(style: Style, text: string): string {
    return this.#colour ? styleText(style, text, { validateStream: false }) : text;
  }

  #status(status: string, width: number): string {
    const word = status === "fail" ? "FAIL" : status.replace("-", " ");
    return this.#paint(STATUS_STYLES[status] ?? "yellow", word.padEnd(width));
  }

  scenario(result: ScenarioResult): string {
    const detail = this.#paint("dim", `${plainLine(result.engine)}, ${resultText(result)}`);
    return `${this.#status(result.status, 5)} ${plainLine(result.id)}  ${detail}`;
  }

  check({ id, status, title, detail }: CheckResult): string {
    const why = detail && status !== "fail" ? this.#paint("dim", ` (${plainLine(detail)})`) : "";
    return `${this.#status(status, 11)} ${plainLine(id).padEnd(18)} ${plainLine(title)}${why}`;
  }

  #finding({ finding, heading, place, fields, notes }: FindingText, names = ["expected", "actual  "]): string[] {
    const [first = "", ...rest] = linesOf(heading);
    const { log } = finding;
    const details = [
      ...rest,
      ...(place ? [this.#paint("dim", plainLine(place))] : []),
      ...fields.flatMap(({ path, expected, actual }) => [
        plainLine(path),
        `  ${names[0]} ${this.#paint("green", plainLine(expected))}`,
        `  ${names[1]} ${this.#paint("red", plainLine(actual))}`,
      ]),
      ...notes.map(({ name, text }) => `${this.#paint("yellow", `${name}:`)} ${plainLine(text)}`),
      ...(log ? ["the engine's last output:", ...indent(linesOf(log), "  | ")] : []),
    ];
    return [first, ...indent(details)];
  }

  #group(group: Group): string[] {
    const next = group.next.map((command) => `next: ${this.#paint("bold", plainLine(command))}`);
    const heading = `${this.#status(group.known ? "known" : "fail", 0)} ${this.#paint("bold", plainLine(groupTitle(group)))}`;
    return ["", heading, ...indent([...group.texts.flatMap((text) => this.#finding(text)), ...next])];
  }

  findings(report: Pick<Report, "findings" | "scenarios">): string[] {
    return joinLockGroups(groupsOf(report, LIMITS)).flatMap((group) => this.#group(group));
  }

  #changes({ changes = [] }: Report): string[] {
    return changes.flatMap(({ scenario, change, moved = [] }) => [
      `${this.#paint("bold", plainLine(scenario))}: ${CHANGE_WORDS[change]}`,
      ...indent(
        moved.flatMap((finding) =>
          this.#finding({ ...findingText(finding, LIMITS), heading: finding.message }, ["was", "now"]),
        ),
      ),
    ]);
  }

  ops({ ops }: Campaign): string[] {
    const width = Math.max(2, ...Object.keys(ops).map((op) => op.length));
    const row = (op: string, accepted: string | number, refused: string | number): string =>
      `${plainLine(op).padEnd(width)} ${String(accepted).padStart(9)} ${String(refused).padStart(9)}`;
    return [
      row("op", "accepted", "refused"),
      ...Object.entries(ops).map(([op, { accepted, refused }]) => row(op, accepted, refused)),
    ];
  }

  #rules({ rules = [], engines }: Report): string[] {
    return (rules.length > 0 ? engines : []).map((engine) => {
      const states = [...new Set(rules.map((rule) => rule.engines[engine]))].sort();
      const parts = states.map((state) => {
        const ids = rules.filter((rule) => rule.engines[engine] === state).map(({ id }) => id);
        return `${ids.length} ${state?.replace("-", " ")}${state === "pass" ? "" : ` (${listSome(ids)})`}`;
      });
      return plainLine(`Rules on ${engine}: ${parts.join(", ")}`);
    });
  }

  #list(heading: string, lines: string[]): string[] {
    const shown = lines.slice(0, MAX_LISTED).map((line) => `- ${plainLine(line)}`);
    if (lines.length > MAX_LISTED) shown.push(`and ${lines.length - MAX_LISTED} more, which --report lists`);
    return [this.#paint("yellow", heading), ...indent(shown)];
  }

  /** All but the lines of scenarios and checks, which are printed as they come. */
  report(report: Report): string[] {
    const { warnings, notVerified, campaign, ok } = report;
    return [
      ...this.#changes(report),
      ...this.findings(report),
      ...(campaign ? ["", ...this.ops(campaign)] : []),
      ...(warnings.length > 0 ? ["", ...this.#list("Warnings:", warnings)] : []),
      "",
      ...summaryLines(report).map((line) => this.#paint(ok ? "green" : "red", plainLine(line))),
      ...this.#rules(report),
      ...(notVerified.length > 0
        ? this.#list("Not verified:", notVerified)
        : [this.#paint("dim", `Not verified: ${NOTHING_UNVERIFIED}.`)]),
    ];
  }
}
