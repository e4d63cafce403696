import { styleText } from "node:util";
import type { Inside, Suspect } from "../model/evidence.js";
import type { Campaign, CheckResult, Report, ScenarioResult } from "../model/report.js";
import { clip, listSome } from "../model/words.js";
import { excusingEntry, type FindingText, findingText, gridLines } from "./finding-text.js";
import {
  besideColumns,
  besideText,
  type EvidenceText,
  evidenceTexts,
  lackedLines,
  suspectPlace,
} from "./inside-text.js";
import { changeTexts, closingLines } from "./lock-summary-text.js";
import { logLines } from "./log-lines.js";
import { partingTexts } from "./log-text.js";
import { MISSED_HEADINGS, missedTexts } from "./mutant-text.js";
import { plainLine, plainText } from "./plain-text.js";
import { groupTitle, knownStoriesOf, othersLines, othersText, type Story, storiesOf } from "./stories.js";
import { CHANGE_WORDS, nothingUnverified, resultText, summaryLines, unrunLines } from "./summary.js";

type Style = "red" | "green" | "yellow" | "dim" | "bold";

/** So many suspects have the lines around them, beside those of their counterpart in a column of this width. */
const [SHOWN_BESIDE, COLUMN] = [1, 60];
const LIMITS = { maxFields: 6, valueLength: 110 };
const [MAX_SUSPECTS, MAX_STORIES] = [5, 30];
const MAX_LISTED = 30;
/** These take two columns. */
const WIDE = /[\p{Script=Han}\p{Script=Hangul}\u3000-\u30ff\uff01-\uff60\p{Emoji_Presentation}]/gu;
const STATUS_STYLES: Record<string, Style> = { pass: "green", fail: "red" };

const indent = (lines: string[], by = "  "): string[] => lines.map((line) => by + line);
const linesOf = (text: string): string[] => plainText(text).split("\n");

/** A mark to stand under the first character in which two strings differ, where they begin alike. */
function markOfDifference(expected: string, actual: string): string[] {
  const [first, second] = [[...expected], [...actual]];
  const common = first.slice(
    0,
    (first.length > second.length ? first : second).findIndex((_, i) => first[i] !== second[i]),
  );
  const width = common
    .join("")
    .replace(/[\p{M}\p{Cf}]/gu, "")
    .replace(WIDE, "  ").length;
  return /^["…]/.test(expected) && common.length > 1 && expected !== actual ? [`${" ".repeat(width)}^`] : [];
}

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
      ...fields.flatMap(({ path, expected, actual, like }) => [
        plainLine(path) + (like ? this.#paint("dim", plainLine(`  (${like})`)) : ""),
        `  ${names[0]} ${this.#paint("green", plainLine(expected))}`,
        `  ${names[1]} ${this.#paint("red", plainLine(actual))}`,
        ...indent(markOfDifference(plainLine(expected), plainLine(actual)), " ".repeat(3 + (names[1]?.length ?? 0))),
      ]),
      ...(finding.grid && fields.length > 0 ? gridLines(finding.grid).map(plainLine) : []),
      ...notes.map(({ name, text }) => this.#note(name, text)),
      ...(log ? ["the engine's last output:", ...indent(logLines(linesOf(log)), "  | ")] : []),
    ];
    return [first, ...indent(details)];
  }

  #note(name: string, text: string): string {
    return `${this.#paint("yellow", `${name}:`)} ${plainLine(text)}`;
  }

  #evidence(texts: readonly EvidenceText[]): string[] {
    return texts.flatMap(({ name, text, lines }) => [this.#note(name, text), ...indent(lines.map(plainLine))]);
  }

  #suspectLines(suspect: Suspect, isWide: boolean): string[] {
    const [beside, [left, right]] = [besideText(suspect), besideColumns(suspect)];
    if (!beside) return [plainLine(suspect.text)];
    const counterpart = left
      .find((line) => line.startsWith(">"))
      ?.slice(6)
      .trim();
    if (!isWide || left.length === 0)
      return [
        plainLine(suspect.text),
        this.#paint("dim", plainLine(beside)),
        ...(counterpart ? [plainLine(counterpart)] : []),
      ];
    const rows = Array.from({ length: Math.max(left.length, right.length) }, (_, i) =>
      `${clip(plainLine(left[i] ?? ""), COLUMN - 1).padEnd(COLUMN)} │ ${plainLine(right[i] ?? "")}`.trimEnd(),
    );
    return [this.#paint("dim", plainLine(beside)), ...rows];
  }

  #inside(inside: Inside): string[] {
    const suspects = (inside.suspects ?? [])
      .slice(0, MAX_SUSPECTS)
      .flatMap((suspect, i) => [
        `${i + 1}. ${this.#paint("bold", plainLine(suspectPlace(suspect)))}  ${this.#paint("dim", plainLine(suspect.why))}`,
        ...indent(this.#suspectLines(suspect, i < SHOWN_BESIDE), "     "),
      ]);
    return [
      ...this.#evidence(evidenceTexts(inside)),
      ...(suspects.length > 0 ? [this.#paint("yellow", "suspects:"), ...indent(suspects)] : []),
      ...lackedLines(inside).map((line) => this.#paint("dim", plainLine(line))),
    ];
  }

  #next(command: string): string {
    return `next: ${this.#paint("bold", plainLine(command))}`;
  }

  #story(story: Story, closing: readonly string[]): string[] {
    const heading = `${this.#status(story.known ? "known" : "fail", 0)} ${this.#paint("bold", plainLine(groupTitle(story)))}`;
    const others = othersText(story);
    const lead = story.texts[0]?.finding;
    const entry = lead && !lead.needs && !lead.suspects ? excusingEntry(lead) : undefined;
    const body = [
      ...story.texts.flatMap((text) => this.#finding(text)),
      ...this.#inside(story.texts[0]?.finding ?? {}),
      ...(others ? [this.#note("also in", others), ...indent(othersLines(story).map(plainLine))] : []),
      ...(entry ? [this.#paint("dim", plainLine(`to accept it, add to known.json: ${JSON.stringify(entry)}`))] : []),
      ...story.next.filter((command) => !closing.includes(command)).map((command) => this.#next(command)),
    ];
    return ["", heading, ...indent(body)];
  }

  /** The commands of `closing` are left for the end of the report. */
  findings(report: Pick<Report, "findings" | "scenarios">, closing: readonly string[] = []): string[] {
    const told = [...closing];
    const tell = (story: Story): string[] => {
      const lines = this.#story(story, told);
      told.push(...story.next);
      return lines;
    };
    return [knownStoriesOf(report, LIMITS), storiesOf(report, LIMITS)].flatMap((stories) => [
      ...stories.slice(0, MAX_STORIES).flatMap(tell),
      ...(stories.length > MAX_STORIES ? ["", `and ${stories.length - MAX_STORIES} more, which --report lists`] : []),
    ]);
  }

  #changes({ changes = [], summary }: Report): string[] {
    if (summary) {
      const fields = changeTexts(summary, 3).flatMap(({ heading, refused, lines }) => [
        this.#paint(refused ? "red" : "bold", plainLine(heading)),
        ...indent(lines.map(plainLine)),
      ]);
      const entries = changes
        .filter(({ change }) => change === "rewritten" || change === "values")
        .slice(0, MAX_LISTED);
      return [
        ...fields,
        ...[
          ...entries.map(({ scenario, change }) => `${scenario}: ${CHANGE_WORDS[change]}`),
          ...closingLines(summary),
        ].map(plainLine),
      ];
    }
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
    if (Object.keys(ops).length === 0) return [];
    const width = Math.max(2, ...Object.keys(ops).map((op) => op.length));
    const row = (op: string, accepted: string | number, refused: string | number): string =>
      `${plainLine(op).padEnd(width)} ${String(accepted).padStart(9)} ${String(refused).padStart(9)}`;
    return [
      row("op", "accepted", "refused"),
      ...Object.entries(ops).map(([op, { accepted, refused }]) => row(op, accepted, refused)),
    ];
  }

  #mutants({ mutants = [] }: Report): string[] {
    return MISSED_HEADINGS.flatMap(([status, heading, advice]) => {
      const texts = missedTexts(mutants, status);
      const shown = texts
        .slice(0, MAX_LISTED)
        .flatMap((one) => [this.#paint("bold", plainLine(one.heading)), ...one.lines.slice(0, 12).map(plainLine)]);
      const isCut = texts.length > MAX_LISTED || texts.some(({ lines }) => lines.length > 12);
      return texts.length > 0
        ? [
            "",
            this.#paint("yellow", `${heading}. ${advice}`),
            ...indent([...shown, ...(isCut ? ["and more, which --report lists"] : [])]),
          ]
        : [];
    });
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
    const { warnings, notVerified, campaign, ok, rows } = report;
    const [explain, unrun] = [Object.values(report.explain ?? {}), unrunLines(report)];
    return [
      ...(report.logs?.inputs && report.findings.length > 0 ? [plainLine(`${report.logs.inputs.text}.`)] : []),
      ...(rows ? [plainLine(`${rows.read}.`)] : []),
      ...this.#changes(report),
      ...this.findings(report, explain),
      ...indent(this.#evidence(partingTexts(report))),
      ...(unrun.length > 0 ? ["", ...this.#list("Lines that no scenario runs:", unrun)] : []),
      ...this.#mutants(report),
      ...(campaign && Object.keys(campaign.ops).length > 0 ? ["", ...this.ops(campaign)] : []),
      ...(warnings.length > 0 ? ["", ...this.#list("Warnings:", warnings)] : []),
      "",
      ...summaryLines(report).map((line) => this.#paint(ok ? "green" : "red", plainLine(line))),
      ...this.#rules(report),
      ...(notVerified.length > 0
        ? this.#list("Not verified:", notVerified)
        : [this.#paint("dim", `Not verified: ${nothingUnverified(report)}.`)]),
      ...[...new Set([...explain, ...(rows?.next ?? [])])].map((command) => this.#next(command)),
    ];
  }
}
